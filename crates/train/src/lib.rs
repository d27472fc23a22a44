//! Learns a [`Model`](sigdet_pipeline::Model), and sets its thresholds.
//!
//! [`train_on_table`] learns from labelled windows, and [`train_on_recordings`] from annotated recordings.
//! Nothing here reads a file or prints.

mod candidates;
mod checking;
mod error;
mod flaw;
mod gaussian;
mod groups;
mod kind_counts;
mod logistic;
mod options;
mod promise;
mod recordings;
mod reliability;
mod selection;
mod training;
mod windows;

pub use checking::{Answer, Checklist, CurvePoint, Detection, Sample};
pub use error::Error;
pub use flaw::Flaw;
pub use kind_counts::KindCounts;
pub use options::{Options, Rule, WignerSelection};
pub use promise::{Shortfall, Terms, Unit};
pub use recordings::{
    Annotated, Clip, LEAST_EVENTS, calibrate_on_recordings, train_on_clips, train_on_recordings,
};
pub use sigdet_srm::wigner::Reference;
pub use training::{Calibrated, Example, Merit, Scored, Standing, Training, WignerSearch};
pub use windows::{Table, calibrate, train, train_on_table};
