use std::sync::Arc;

use num_complex::Complex;
use realfft::{ComplexToReal, RealToComplex};
use rustfft::Fft;
use sigdet_core::Field;

use crate::planning::{Precision, forward, inverse};

/// The Fourier transform of real or complex samples, and its inverse. A complex sample is two
/// values.
///
/// Each call overwrites its input, and grows `scratch` as it needs. It panics on wrong lengths.
pub struct Transform<T>(Plans<T>);

enum Plans<T> {
    Real(Arc<dyn RealToComplex<T>>, Arc<dyn ComplexToReal<T>>),
    Complex(Arc<dyn Fft<T>>, Arc<dyn Fft<T>>),
}

impl<T: Precision> Transform<T> {
    /// Plans for `size` samples.
    pub fn new(field: Field, size: usize) -> Self {
        Self(match field {
            Field::Real => {
                let (forward, inverse) = T::plan_real(size);
                Plans::Real(forward, inverse)
            }
            Field::Complex => Plans::Complex(forward(size), inverse(size)),
        })
    }

    /// The values in a spectrum. That of real samples has no negative frequencies.
    pub fn bins(&self) -> usize {
        match &self.0 {
            Plans::Real(forward, _) => forward.complex_len(),
            Plans::Complex(forward, _) => forward.len(),
        }
    }

    /// From samples to bins.
    pub fn forward(
        &self,
        values: &mut [T],
        bins: &mut Vec<Complex<T>>,
        scratch: &mut Vec<Complex<T>>,
    ) {
        bins.resize(self.bins(), Complex::default());
        match &self.0 {
            Plans::Real(forward, _) => forward
                .process_with_scratch(values, bins, at_least(scratch, forward.get_scratch_len()))
                .expect("the lengths are its own"),
            Plans::Complex(forward, _) => forward.process_outofplace_with_scratch(
                bytemuck::cast_slice_mut(values),
                bins,
                at_least(scratch, forward.get_outofplace_scratch_len()),
            ),
        }
    }

    /// From bins to samples. For real ones, it ignores the imaginary parts that they cannot have.
    pub fn inverse(
        &self,
        bins: &mut [Complex<T>],
        values: &mut [T],
        scratch: &mut Vec<Complex<T>>,
    ) {
        match &self.0 {
            Plans::Real(_, inverse) => {
                bins[0].im = T::of(0.0);
                if inverse.len().is_multiple_of(2) {
                    bins[bins.len() - 1].im = T::of(0.0);
                }
                inverse
                    .process_with_scratch(
                        bins,
                        values,
                        at_least(scratch, inverse.get_scratch_len()),
                    )
                    .expect("the lengths are its own");
            }
            Plans::Complex(_, inverse) => inverse.process_outofplace_with_scratch(
                bins,
                bytemuck::cast_slice_mut(values),
                at_least(scratch, inverse.get_outofplace_scratch_len()),
            ),
        }
    }
}

fn at_least<T: Precision>(scratch: &mut Vec<Complex<T>>, size: usize) -> &mut [Complex<T>] {
    scratch.resize(scratch.len().max(size), Complex::default());
    &mut scratch[..size]
}
