//! The vocabulary that the sigdet crates share.
//!
//! One rule holds everywhere: a higher score means signal, and a window is detected when
//! `score > threshold`.

mod error;
mod examples;
mod monitor;
mod named;
mod probability;
mod random;
mod scorer;
mod source;
mod windows;

pub use error::Error;
pub use examples::Examples;
pub use monitor::{Cancelled, Monitor, Unmonitored};
pub use probability::Probability;
pub use random::Random;
pub use scorer::Scorer;
pub use source::{ReadError, Samples, Source, Span};
pub use windows::{Field, Shape, Windows};
