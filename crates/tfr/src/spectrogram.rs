use std::sync::Arc;

use rustfft::{Fft, FftPlanner};

use crate::Complex64;
use crate::kernel::half_hamming;

/// The spectrogram, which is cheaper from frames than from lag products.
pub(crate) struct Spectrogram {
    window: Vec<f64>,
    fft: Arc<dyn Fft<f64>>,
}

impl Spectrogram {
    pub(crate) fn new(window: usize, bins: usize) -> Self {
        let half: Vec<f64> = half_hamming(window).collect();
        let mut window: Vec<f64> = half[1..].iter().rev().chain(&half).copied().collect();
        let norm = window.iter().map(|weight| weight * weight).sum::<f64>().sqrt();
        window.iter_mut().for_each(|weight| *weight /= norm);
        Self { window, fft: FftPlanner::new().plan_fft_forward(2 * bins) }
    }

    /// The first sample under the window centred on `time`, and the weights from there on.
    pub(crate) fn frame(&self, time: usize) -> (usize, &[f64]) {
        let reach = self.window.len() / 2;
        (time.saturating_sub(reach), &self.window[reach.saturating_sub(time)..])
    }

    /// Fills a row for each of the times.
    pub(crate) fn fill(
        &self,
        signal: &[Complex64],
        times: impl Iterator<Item = usize>,
        rows: &mut [f64],
    ) {
        let size = self.fft.len();
        let mut frame = vec![Complex64::ZERO; size];
        let mut scratch = vec![Complex64::ZERO; self.fft.get_inplace_scratch_len()];
        for (row, time) in rows.chunks_exact_mut(size / 2).zip(times) {
            let (start, weights) = self.frame(time);
            frame.fill(Complex64::ZERO);
            // A window longer than the transform wraps round, which samples the same spectrum.
            for (samples, weights) in signal[start..].chunks(size).zip(weights.chunks(size)) {
                for ((slot, sample), weight) in frame.iter_mut().zip(samples).zip(weights) {
                    *slot += sample * weight;
                }
            }
            self.fft.process_with_scratch(&mut frame, &mut scratch);
            row.iter_mut().zip(&frame).for_each(|(power, value)| *power = value.norm_sqr());
        }
    }
}
