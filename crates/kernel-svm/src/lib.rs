#![doc = include_str!("../README.md")]
#![warn(clippy::missing_errors_doc)]

mod cache;
mod error;
mod gram;
mod kernel;
mod model;
mod points;
mod settings;
mod smo;
mod solver;
mod tiles;
mod tuning;

pub use error::Error;
pub use gram::{Gram, gram};
pub use kernel::{Kernel, KernelFunction};
pub use model::Svm;
pub use settings::{Fit, Settings};
pub use sigdet_core::{
    Cancelled, Error as CoreError, Examples, Field, Monitor, Probability, Random, Scorer, Shape,
    Unmonitored, Windows,
};
pub use sigdet_stats::{Calibration, Error as StatsError, Folds, HeldOut, Link, Split};
pub use tuning::{Grid, Tuned};
