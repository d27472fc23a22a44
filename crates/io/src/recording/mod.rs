//! Recordings: channels of samples that are read piece by piece.

mod arrays;
pub(crate) mod audio;
mod blocks;
mod checks;
mod contents;
mod description;
pub(crate) mod edf;
mod hdf5;
mod joining;
mod losses;
mod opened;
mod options;
mod raw;
mod reading;
pub(crate) mod seismic;
mod series;
pub(crate) mod sigmf;
mod text;
pub(crate) mod wfdb;

pub use description::{Channel, Description};
pub use joining::{Outline, runs};
pub use losses::Losses;
pub use opened::Recording;
pub use options::RecordingOptions;
pub use raw::RawStream;
