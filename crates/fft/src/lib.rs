//! Fourier transforms for the sigdet crates. None is normalised.
//!
//! Single transforms come from RustFFT and RealFFT. Where thousands of one size are needed, they run
//! side by side in the lanes of a vector, which takes no shuffles.

mod any_size;
mod butterflies;
mod chirp;
mod lanes;
mod planning;
mod sums;
mod transform;

pub use any_size::AnySizeFft;
pub use lanes::LaneFft;
pub use num_complex::{Complex, Complex32, Complex64};
pub use planning::{Precision, forward, inverse};
pub use rustfft::Fft;
pub use transform::Transform;
