//! The vocabulary that the sigdet crates share.
//!
//! One rule holds everywhere: a higher score means signal, and a window is detected when
//! `score > threshold`.

mod error;
mod event;
mod examples;
mod grid;
mod kinds;
mod monitor;
mod named;
mod note;
mod probability;
mod proposer;
mod random;
mod scorer;
mod source;
mod spans;
mod windows;

pub use error::Error;
pub use event::{Event, Mark, Span};
pub use examples::Examples;
pub use grid::whole_cells;
pub use kinds::{Kinds, Labels};
pub use monitor::{Cancelled, Monitor, Unmonitored};
pub use note::Note;
pub use probability::Probability;
pub use proposer::{Proposal, Proposer};
pub use random::Random;
pub use scorer::Scorer;
pub use source::{ReadError, Samples, Source};
pub use spans::Spans;
pub use windows::{Field, Shape, Windows};
