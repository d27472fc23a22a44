#![doc = include_str!("../README.md")]
#![warn(clippy::missing_errors_doc)]

mod ambiguity;
mod buffer;
mod error;
mod form;
mod frame;
mod grid;
mod half_band;
mod kernel;
mod lagged;
mod plan;
mod products;
mod reassignment;
mod ridges;
mod side_by_side;
mod smoothing;
mod stft;
mod tasks;
mod to_bins;
mod weights;
mod window;

pub use ambiguity::{ambiguity, cross_wigner};
pub use buffer::Buffer;
pub use error::{Error, MAX_VALUES};
pub use frame::{FrameScratch, FrameTransform};
pub use grid::Grid;
pub use half_band::HalfBand;
pub use kernel::Kernel;
pub use plan::Plan;
pub use ridges::Ridges;
pub use sigdet_core::Field;
pub use sigdet_fft::{Complex, Complex32, Complex64, Precision};
pub use stft::Stft;
pub use window::Window;
