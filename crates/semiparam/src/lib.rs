#![doc = include_str!("../README.md")]

mod error;
mod hard;
mod law;
mod learn;
#[cfg(feature = "linfa")]
mod linfa;
mod mixture;
mod rates;
mod soft;
mod subspace;

pub use error::Error;
pub use hard::HardTest;
pub use law::{Component, Law};
#[cfg(feature = "linfa")]
pub use linfa::LinfaSvm;
pub use rates::{Performance, Rate};
pub use sigdet_core::{
    Examples, Monitor, Probability, Random, Scorer, Shape, Unmonitored, Windows,
};
pub use soft::SoftTest;
pub use subspace::Subspace;

/// The largest relative standard error of a simulated false-alarm rate. Three of them make 2%.
const RATE_PRECISION: f64 = 0.02 / 3.0;
/// Simulation aims for this, so that a threshold seldom comes near the limit above.
const AIMED_PRECISION: f64 = 0.004;
/// The most windows of noise that are simulated.
const MAX_DRAWS: usize = 1 << 22;
