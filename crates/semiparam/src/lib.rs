#![doc = include_str!("../README.md")]
#![warn(clippy::missing_errors_doc)]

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
#[cfg(feature = "linfa")]
pub use linfa_svm::Svm;
pub use rates::{Performance, Rate};
pub use sigdet_core::{
    Cancelled, Error as CoreError, Examples, Field, Monitor, Probability, Random, Scorer, Shape,
    Unmonitored, Windows,
};
pub use sigdet_stats::Interval;
pub use soft::SoftTest;
pub use subspace::Subspace;
