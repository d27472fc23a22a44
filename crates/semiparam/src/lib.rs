#![doc = include_str!("../README.md")]

mod error;
mod hard;
mod law;
mod learn;
#[cfg(feature = "linfa")]
mod linfa;
mod mixture;
mod precision;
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
