#![doc = include_str!("../README.md")]

mod ambiguity;
mod block;
mod block_fft;
mod buffer;
mod error;
mod form;
mod half_band;
mod kernel;
mod plan;
mod products;
mod smoothing;
mod spectrogram;
mod to_bins;

pub use ambiguity::{ambiguity, cross_wigner};
pub use buffer::Buffer;
pub use error::Error;
pub use half_band::HalfBand;
pub use kernel::Kernel;
pub use num_complex::Complex64;
pub use plan::{Grid, Plan};

/// The most values that one call returns.
pub const MAX_VALUES: usize = 1 << 31;
