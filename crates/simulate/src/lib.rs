//! Detection problems whose best possible detector is known, and example recordings.

mod catalogue;
mod problem;
mod recording;

pub use catalogue::NAMES;
pub use problem::{Problem, Signal};
pub use recording::Song;
