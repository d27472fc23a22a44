//! sigdet's jobs on files, which the command line and Python share.

mod archive;
mod channels;
mod describe;
mod distribution;
mod error;
mod evaluate;
mod inputs;
mod journal;
mod outputs;
mod picture;
mod recordings;
pub mod reports;
mod scan;
mod simulate;
mod stream;
mod train;

pub use archive::{ScanOutcome, scan_files};
pub use channels::Channels;
pub use describe::{Facts, model_facts, model_summary, standings_table, training_summary};
pub use distribution::{DistributionJob, DistributionOutcome};
pub use error::Error;
pub use evaluate::{RecordingEvaluation, ScoredWindows, WindowEvaluation};
pub use inputs::{Reading, load_model};
pub use outputs::Outputs;
pub use recordings::{Marks, Recordings, Signal};
pub use scan::{ChannelScan, scan_signal, write_events};
pub use simulate::Simulation;
pub use stream::scan_stream;
pub use train::{CalibrationJob, TrainingJob};

use sigdet_core::{Monitor, Unmonitored};

/// Hears a job's progress, and what the user should know of it.
pub trait Listener: Monitor {
    /// Something was inferred, left out, or looks wrong. The job goes on.
    fn note(&self, text: &str);
}

impl Listener for Unmonitored {
    fn note(&self, _text: &str) {}
}
