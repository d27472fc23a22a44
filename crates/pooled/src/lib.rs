//! A detector for real backgrounds, where levels span orders of magnitude and the noise is other
//! events.
//!
//! It keeps Richard and Lengellé's idea of pooling a distribution over cells, but takes
//! spectrograms of every power-of-two length and works in logarithms. Three more [views](View) of a
//! window add what spectra cannot see. Each view has its own kernel ridge regression, and their
//! held-out scores say how much each of those counts.

mod contests;
mod detector;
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
pub use expert::Expert;
pub use layout::{Layout, Level, View, hop_for};
pub use training::{Fit, Lesson, Settings, fit};

/// Why a detector cannot be fitted or built.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum Error {
    #[error(transparent)]
    Core(#[from] sigdet_core::Error),
    #[error(transparent)]
    Stats(#[from] sigdet_stats::Error),
    #[error(transparent)]
    Kernel(#[from] sigdet_kernel_svm::Error),
    #[error(transparent)]
    Cancelled(#[from] sigdet_core::Cancelled),
    #[error("the pooled detector's coefficients are not finite, or do not fit its window")]
    BadCoefficients,
}
