//! How a model does on data with known answers.

mod curve;
mod events;
mod pairing;
mod promise;
mod windows;

pub(crate) use curve::Curve;
pub use events::RecordingEvaluation;
pub use windows::{ScoredWindows, WindowEvaluation};
