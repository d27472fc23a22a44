use std::sync::Arc;

use num_complex::Complex64;
use realfft::{ComplexToReal, RealFftPlanner, RealToComplex};
use rustfft::{Fft, FftPlanner};
use sigdet_core::Field;

/// The Fourier transform of real or complex samples, and its inverse. Neither is normalised, and
/// each overwrites its input.
pub(crate) enum Transform {
    Real(Arc<dyn RealToComplex<f64>>, Arc<dyn ComplexToReal<f64>>),
    Complex(Arc<dyn Fft<f64>>, Arc<dyn Fft<f64>>),
}

impl Transform {
    pub(crate) fn new(field: Field, length: usize) -> Self {
        match field {
            Field::Real => {
                let mut planner = RealFftPlanner::new();
                Self::Real(planner.plan_fft_forward(length), planner.plan_fft_inverse(length))
            }
            Field::Complex => {
                let mut planner = FftPlanner::new();
                Self::Complex(planner.plan_fft_forward(length), planner.plan_fft_inverse(length))
            }
        }
    }

    pub(crate) fn bins(&self) -> usize {
        match self {
            Self::Real(forward, _) => forward.complex_len(),
            Self::Complex(forward, _) => forward.len(),
        }
    }

    pub(crate) fn forward(&self, values: &mut [f64], bins: &mut Vec<Complex64>) {
        bins.resize(self.bins(), Complex64::ZERO);
        match self {
            Self::Real(forward, _) => {
                forward.process(values, bins).expect("the lengths are its own")
            }
            Self::Complex(forward, _) => {
                bins.copy_from_slice(bytemuck::cast_slice(values));
                forward.process(bins);
            }
        }
    }

    pub(crate) fn inverse(&self, bins: &mut [Complex64], values: &mut [f64]) {
        match self {
            Self::Real(_, inverse) => {
                (bins[0].im, bins[bins.len() - 1].im) = (0.0, 0.0);
                inverse.process(bins, values).expect("the lengths are its own");
            }
            Self::Complex(_, inverse) => {
                inverse.process(bins);
                values.copy_from_slice(bytemuck::cast_slice(bins));
            }
        }
    }
}
