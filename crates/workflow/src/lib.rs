//! sigdet's jobs on files, which the command line and Python share.

mod calibrate;
mod channel_choice;
mod channels;
mod clip_folders;
mod clips;
mod describe;
mod distribution;
mod error;
mod estimate;
mod evaluate;
mod gallery;
mod inputs;
mod kind_table;
mod model_file;
mod notes;
mod outputs;
mod pairing;
mod picture;
mod recordings;
pub mod reports;
pub mod review;
mod scan;
mod signal;
mod simulate;
mod threshold;
mod train;

pub use calibrate::CalibrationJob;
pub use channels::Channels;
pub use clip_folders::ClipFolders;
pub use clips::ClipsJob;
pub use describe::{
    Facts, held_out_facts, model_facts, model_summary, standings_table, training_summary,
};
pub use distribution::{DistributionJob, DistributionOutcome, check_one_sided};
pub use error::{Error, Unpaired};
pub use evaluate::{RecordingEvaluation, ScoredWindows, WindowEvaluation};
pub use inputs::Reading;
pub use model_file::load_model;
pub use notes::{FileNote, Listener, Notes};
pub use outputs::Outputs;
pub use pairing::{Events, Lacking};
pub use recordings::{Marks, Recordings};
pub use scan::{
    ChannelScan, Journal, Member, ScanOutcome, Stretch, plan_scan, scan_files, scan_signal,
    scan_stream, trace_signal, write_events,
};
pub use signal::Signal;
pub use simulate::Simulation;
pub use threshold::{Threshold, with_thresholds};
pub use train::{Trained, TrainingJob};
