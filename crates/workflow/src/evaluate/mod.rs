//! How a model does on data with known answers.

mod curve;
mod events;
mod pairing;
mod windows;

use sigdet_core::{Note, note};

pub(crate) use curve::Curve;
pub use events::RecordingEvaluation;
pub use windows::{ScoredWindows, WindowEvaluation};

fn broken_promise(rate: f64) -> Note {
    note!(
        "the false alarms here are clearly above the promised rate of {rate}, so this noise is \
         unlike that which set the promise, or holds unmarked signal; calibrate on noise like it"
    )
}
