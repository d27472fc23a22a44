//! Coordinates in which the noise is white, and in which most signals are sparse.

use std::sync::Arc;

use sigdet_core::{Field, Shape};
use sigdet_fft::Fft;

use super::whitening::{Whitening, energy};
use crate::Complex64;

/// The spectrum of a whitened window, scaled so that noise has unit variance in each real part.
/// Real windows keep only their frequencies from zero up.
pub(super) struct Spectra {
    shape: Shape,
    whitening: Whitening,
    gains: Vec<f64>,
    of_window: Arc<dyn Fft<f64>>,
    to_envelope: Arc<dyn Fft<f64>>,
    from_envelope: Arc<dyn Fft<f64>>,
}

impl Spectra {
    pub(super) fn new(shape: Shape, whitening: Whitening) -> Self {
        let Shape { length, field } = shape;
        let bins = if field == Field::Real { length / 2 + 1 } else { length };
        let parts = |bin: usize| {
            if field == Field::Real && (2 * bin).is_multiple_of(length) { 1.0 } else { 2.0 }
        };
        let gains = (0..bins).map(|bin| (parts(bin) / length as f64).sqrt()).collect();
        let to_envelope = sigdet_fft::inverse(bins);
        let from_envelope = sigdet_fft::forward(bins);
        Self {
            shape,
            whitening,
            gains,
            of_window: sigdet_fft::forward(length),
            to_envelope,
            from_envelope,
        }
    }

    pub(super) fn of(&self, values: &[f64]) -> Vec<Complex64> {
        let mut window = samples(values, self.shape.field);
        self.whitening.apply(&mut window);
        self.of_window.process(&mut window);
        window.iter().zip(&self.gains).map(|(value, gain)| value * gain).collect()
    }

    /// The taps on a raw window whose output is its spectrum's correlation with `direction`.
    pub(super) fn taps_along(&self, direction: &[Complex64]) -> Vec<Complex64> {
        let mut taps: Vec<_> =
            direction.iter().zip(&self.gains).map(|(value, gain)| value.conj() * gain).collect();
        taps.resize(self.shape.length, Complex64::ZERO);
        self.of_window.process(&mut taps);
        self.whitening.fold_into(&taps)
    }

    /// Shrinks the frequencies, and then the times, at which an estimate is mostly error.
    ///
    /// `error` is the expected energy of the error, which is spread evenly. Where the estimate is
    /// well above that, it is left almost as it is.
    pub(super) fn denoise(&self, estimate: &mut [Complex64], error: f64) {
        let bins = estimate.len() as f64;
        let error = shrink(estimate, error / bins);
        self.to_envelope.process(estimate);
        shrink(estimate, error * bins);
        self.from_envelope.process(estimate);
        estimate.iter_mut().for_each(|value| *value /= bins);
    }
}

pub(super) fn samples(values: &[f64], field: Field) -> Vec<Complex64> {
    match field {
        Field::Real => values.iter().map(Complex64::from).collect(),
        Field::Complex => bytemuck::cast_slice(values).to_vec(),
    }
}

/// An empirical Wiener filter on the local power. Returns the error that is left in each value.
fn shrink(values: &mut [Complex64], error: f64) -> f64 {
    const NEIGHBOURS: [f64; 5] = [1.0 / 9.0, 2.0 / 9.0, 3.0 / 9.0, 2.0 / 9.0, 1.0 / 9.0];
    /// Error alone seldom lifts the local power to this multiple of its mean.
    const MARGIN: f64 = 1.5;

    let count = values.len();
    let power = |place: usize| values[place % count].norm_sqr();
    let gain = |place: usize| {
        let local: f64 = (place + 2 * count - 2..)
            .zip(NEIGHBOURS)
            .map(|(near, share)| share * power(near))
            .sum();
        (1.0 - MARGIN * error / local).max(0.0)
    };
    let gains: Vec<f64> = (0..count).map(gain).collect();
    let shrunk: Vec<Complex64> =
        values.iter().zip(&gains).map(|(value, gain)| value * gain).collect();
    // An estimate that is all error still has to point somewhere.
    if energy(&shrunk) > 0.0 {
        values.copy_from_slice(&shrunk);
    }
    error * gains.iter().map(|gain| gain * gain).sum::<f64>() / count as f64
}
