#![doc = include_str!("../README.md")]
#![warn(clippy::missing_errors_doc)]

pub mod eigen;
mod error;
mod filter;
mod filter_bank;
mod form;
mod overlap_save;
pub mod wigner;

pub use error::Error;
pub use filter::Filter;
pub use filter_bank::FilterBank;
pub use form::QuadraticForm;
pub use sigdet_core::{
    Cancelled, Error as CoreError, Examples, Field, Monitor, Probability, Random, Scorer, Shape,
    Unmonitored, Windows,
};
pub use sigdet_stats::{
    Calibration, Error as StatsError, Folds, GaussianQuadratic, HeldOut, Link, Split,
};
pub use sigdet_tfr::{Complex64, Error as DistributionError, Kernel};
