//! sigdet's jobs on files, which the command line and Python share.

mod archive;
mod calibrate;
mod channels;
mod clip_folders;
mod clips;
mod describe;
mod distribution;
mod error;
mod estimate;
mod evaluate;
mod inputs;
mod journal;
mod notes;
mod outputs;
mod pairing;
mod picture;
mod recordings;
pub mod reports;
pub mod review;
mod scan;
mod simulate;
mod stream;
mod threshold;
mod train;

pub use archive::{ScanOutcome, scan_files};
pub use calibrate::CalibrationJob;
pub use channels::Channels;
pub use clip_folders::ClipFolders;
pub use clips::ClipsJob;
pub use describe::{
    Facts, held_out_facts, model_facts, model_summary, standings_table, training_summary,
};
pub use distribution::{DistributionJob, DistributionOutcome};
pub use error::Error;
pub use evaluate::{RecordingEvaluation, ScoredWindows, WindowEvaluation};
pub use inputs::{Reading, load_model};
pub use journal::Journal;
pub use notes::{FileNote, Listener, Notes};
pub use outputs::Outputs;
pub use pairing::Unpaired;
pub use recordings::{Marks, Recordings, Signal};
pub use scan::{ChannelScan, scan_signal, trace_signal, write_events};
pub use simulate::Simulation;
pub use stream::scan_stream;
pub use threshold::{Threshold, with_thresholds};
pub use train::{Trained, TrainingJob};
