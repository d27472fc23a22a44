#![doc = include_str!("../README.md")]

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
pub use sigdet_core::{Examples, Monitor, Random, Scorer, Shape, Unmonitored, Windows};
pub use sigdet_stats::{Folds, HeldOut};
pub use tuning::{Grid, Tuned};
