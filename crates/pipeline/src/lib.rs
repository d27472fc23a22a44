//! The model that users train: a front end, a detector, a threshold, and what that promises.
//!
//! [`train`] learns from labelled windows and [`train_on_recordings`] from annotated recordings.
//! Nothing here reads a file or prints.

mod candidates;
mod detector;
mod error;
mod file;
mod gaussianity;
mod model;
mod options;
mod promise;
mod recordings;
mod sensitivity;
mod training;
mod windows;

pub use detector::Detector;
pub use error::Error;
pub use file::finite_or_text;
pub use model::Model;
pub use options::{Method, Options, Rule, WignerSelection};
pub use promise::Promise;
pub use recordings::{Annotated, calibrate_on_recordings, train_on_recordings};
pub use sensitivity::Sensitivity;
pub use sigdet_srm::wigner::Reference;
pub use training::{Standing, Training, WignerSearch};
pub use windows::{calibrate, train};
