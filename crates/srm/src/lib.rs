#![doc = include_str!("../README.md")]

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
pub use sigdet_core::{Examples, Field, Monitor, Random, Scorer, Shape, Unmonitored, Windows};
pub use sigdet_stats::{Folds, HeldOut};
pub use sigdet_tfr::{Complex64, Kernel};
