use std::sync::Arc;

use rayon::prelude::*;
use sigdet_fft::Fft;

use crate::error::{count_signals, require_nonzero};
use crate::{Complex64, Error};

/// Samples that are worth a task of their own.
const TASK_SAMPLES: usize = 1 << 14;

/// The linear map that puts a signal's whole spectrum between 0 and 1/2 cycle per sample, where
/// every distribution shows it without folding.
pub struct HalfBand {
    complex_input: bool,
    forward: Arc<dyn Fft<f64>>,
    inverse: Arc<dyn Fft<f64>>,
}

impl HalfBand {
    /// The analytic signal of `length` real samples, whose real part is the input.
    ///
    /// # Errors
    /// If the length is zero.
    pub fn real(length: usize) -> Result<Self, Error> {
        Self::new(length, false)
    }

    /// Oversamples `length` complex samples by two and shifts them up, so that the bins of a
    /// distribution run from minus to plus half the original rate.
    ///
    /// # Errors
    /// If the length is zero.
    pub fn complex(length: usize) -> Result<Self, Error> {
        Self::new(length, true)
    }

    fn new(length: usize, complex_input: bool) -> Result<Self, Error> {
        require_nonzero(&[("the length", length)])?;
        let inverse = sigdet_fft::inverse(if complex_input { 2 * length } else { length });
        Ok(Self { complex_input, forward: sigdet_fft::forward(length), inverse })
    }

    /// The samples in each result.
    pub fn output_length(&self) -> usize {
        self.inverse.len()
    }

    /// The input's frequencies that a distribution of the result spans, in cycles a sample.
    pub fn band(&self) -> [f64; 2] {
        let length = self.forward.len();
        let lowest = -((length / 2) as f64) / length as f64;
        if self.complex_input { [lowest, lowest + 1.0] } else { [0.0, 0.5] }
    }

    /// The share of some signals' energy that a distribution would fold or drop without this map.
    /// It is zero for real signals, which have no frequencies of their own below zero.
    ///
    /// # Errors
    /// As for [`Self::apply`].
    pub fn negative_share(&self, values: &[f64]) -> Result<f64, Error> {
        count_signals(values, self.output_length())?;
        if !self.complex_input || values.is_empty() {
            return Ok(0.0);
        }
        let (mut spectra, length) = (bytemuck::cast_slice(values).to_vec(), self.forward.len());
        self.forward.process(&mut spectra);
        let energy = |bins: &[Complex64]| bins.iter().map(Complex64::norm_sqr).sum::<f64>();
        let negative: f64 = spectra.chunks(length).map(|own| energy(&own[length / 2 + 1..])).sum();
        Ok(negative / energy(&spectra).max(f64::MIN_POSITIVE))
    }

    /// Maps signals that are stored one after another. A complex sample is two values.
    ///
    /// # Errors
    /// If the values are not finite, or not whole signals.
    pub fn apply(&self, values: &[f64]) -> Result<Vec<Complex64>, Error> {
        // Either way, a result has as many samples as its input has values.
        let width = self.output_length();
        count_signals(values, width)?;
        let mut results = vec![Complex64::ZERO; values.len()];
        let share = TASK_SAMPLES.next_multiple_of(width);
        results.par_chunks_mut(share).zip(values.par_chunks(share)).for_each(
            |(results, values)| {
                let scratch = self
                    .forward
                    .get_inplace_scratch_len()
                    .max(self.inverse.get_inplace_scratch_len());
                let mut scratch = vec![Complex64::ZERO; scratch];
                for (result, values) in
                    results.chunks_exact_mut(width).zip(values.chunks_exact(width))
                {
                    self.spectrum(values, result, &mut scratch);
                    self.inverse.process_with_scratch(result, &mut scratch);
                }
            },
        );
        Ok(results)
    }

    fn spectrum(&self, values: &[f64], result: &mut [Complex64], scratch: &mut [Complex64]) {
        let length = self.forward.len();
        let (spectrum, scale) = (&mut result[..length], 1.0 / length as f64);
        if self.complex_input {
            let samples: &[Complex64] = bytemuck::cast_slice(values);
            spectrum.iter_mut().zip(samples).for_each(|(slot, sample)| *slot = sample * scale);
            self.forward.process_with_scratch(spectrum, scratch);
            spectrum.rotate_right(length / 2);
        } else {
            spectrum.iter_mut().zip(values).for_each(|(slot, value)| slot.re = value * scale);
            self.forward.process_with_scratch(spectrum, scratch);
            spectrum[1..length.div_ceil(2)].iter_mut().for_each(|positive| *positive *= 2.0);
            spectrum[length / 2 + 1..].fill(Complex64::ZERO);
        }
    }
}
