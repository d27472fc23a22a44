//! The libraries' planners. They take half a minute to compile, so each precision has one copy of
//! them here, in place of one in every crate that plans.

use std::sync::Arc;

use realfft::{ComplexToReal, RealFftPlanner, RealToComplex};
use rustfft::{Fft, FftDirection, FftNum, FftPlanner};
use sigdet_vector::Real;

type RealPlans<T> = (Arc<dyn RealToComplex<T>>, Arc<dyn ComplexToReal<T>>);

/// `f32` or `f64`.
pub trait Precision: Real + FftNum + Default {
    #[doc(hidden)]
    fn plan(size: usize, direction: FftDirection) -> Arc<dyn Fft<Self>>;
    #[doc(hidden)]
    fn plan_real(size: usize) -> RealPlans<Self>;
}

macro_rules! implement_precision {
    ($($real:ty),*) => {$(
        impl Precision for $real {
            #[inline(never)]
            fn plan(size: usize, direction: FftDirection) -> Arc<dyn Fft<Self>> {
                FftPlanner::new().plan_fft(size, direction)
            }

            #[inline(never)]
            fn plan_real(size: usize) -> RealPlans<Self> {
                let mut planner = RealFftPlanner::new();
                (planner.plan_fft_forward(size), planner.plan_fft_inverse(size))
            }
        }
    )*};
}

implement_precision!(f32, f64);

/// The forward transform of `size` complex values.
pub fn forward<T: Precision>(size: usize) -> Arc<dyn Fft<T>> {
    T::plan(size, FftDirection::Forward)
}

/// The inverse transform of `size` complex values.
pub fn inverse<T: Precision>(size: usize) -> Arc<dyn Fft<T>> {
    T::plan(size, FftDirection::Inverse)
}
