//! A detector for real backgrounds, where levels span orders of magnitude and the noise is other
//! events.
//!
//! It keeps Richard and Lengellé's idea of pooling a distribution over cells, but takes
//! spectrograms of every power-of-two length and works in logarithms. Three more [views](View) of a
//! window add what spectra cannot see. Each view has its own kernel ridge regression, and their
//! held-out scores say how much each of those counts.

mod contests;
mod detector;
mod error;
mod expert;
mod features;
mod lanes;
mod layout;
mod reduction;
mod regression;
mod spectra;
mod stacking;
mod training;
mod waveform;

pub use detector::{Parts, Pooled};
pub use error::Error;
pub use expert::Expert;
pub use layout::{Layout, Level, View, hop_for};
pub use training::{Fit, Lesson, Settings, fit};
