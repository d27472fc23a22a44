//! Vector arithmetic and elementary functions, with instructions chosen at run time.
//!
//! A kernel is written once over [`Vector`], and [`with_simd!`] compiles it for every instruction
//! set. The environment variable `SIGDET_INSTRUCTIONS` caps the choice at `avx2` or at `scalar`.

mod aligned;
mod complex;
mod dispatch;
mod elementary;
mod real;
pub mod scalar;
mod simd;
mod vector;

pub use aligned::Aligned;
pub use complex::ComplexVector;
#[doc(hidden)]
pub use dispatch::{Arch, chosen};
pub use dispatch::{CAP_VARIABLE, cap_at_avx2, enable, instructions, prefetch};
pub use pulp::Scalar;
pub use real::Real;
pub use simd::Simd;
pub use vector::{MOST_LANES, Vector};
