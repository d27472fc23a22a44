//! A filter bank as fast convolution, in single precision.

use std::sync::Arc;

use sigdet_core::{Field, Shape};
use sigdet_fft::Complex32;
use sigdet_fft::Fft;
use sigdet_numeric::dot;
use sigdet_vector::with_simd;

use crate::{Complex64, Filter};

/// A filter of unit norm, whose gain has moved into its weights.
struct Response {
    spectrum: Vec<Complex32>,
    centre: Complex64,
    squared: [f64; 2],
    linear: f64,
}

pub(crate) struct OverlapSave {
    shape: Shape,
    offset: f64,
    responses: Vec<Response>,
    forward: Arc<dyn Fft<f32>>,
    inverse: Arc<dyn Fft<f32>>,
}

struct Buffers {
    spectrum: Vec<Complex32>,
    output: Vec<Complex32>,
    scratch: Vec<Complex32>,
}

impl OverlapSave {
    pub(crate) fn new(shape: Shape, filters: &[Filter], offset: f64) -> Self {
        // Longer blocks waste less on their overlap, while they fit in the cache.
        let size = (8 * shape.length).clamp(512, 4096).max(4 * shape.length).next_power_of_two();
        let forward = sigdet_fft::forward(size);
        let inverse = sigdet_fft::inverse(size);
        let respond = |filter: &Filter| {
            let values: &[f64] = bytemuck::cast_slice(&filter.taps);
            let gain = Some(dot(values, values).sqrt()).filter(|&gain| gain > 0.0).unwrap_or(1.0);
            let mut spectrum = vec![Complex32::ZERO; size];
            for (slot, tap) in spectrum.iter_mut().zip(&filter.taps) {
                let tap = tap / gain / size as f64;
                *slot = Complex32::new(tap.re as f32, tap.im as f32);
            }
            // The inverse transform of the taps turns convolution into correlation.
            inverse.process(&mut spectrum);
            let squared = filter.squared.map(|weight| weight * gain * gain);
            Response {
                spectrum,
                centre: filter.centre / gain,
                squared,
                linear: filter.linear * gain,
            }
        };
        Self { shape, offset, responses: filters.iter().map(respond).collect(), forward, inverse }
    }

    pub(crate) fn windows_per_block(&self, hop: usize) -> usize {
        (self.forward.len() - self.shape.length) / hop + 1
    }

    pub(crate) fn slide(&self, values: &[f64], hop: usize, scores: &mut [f64]) {
        let scratch =
            self.forward.get_inplace_scratch_len().max(self.inverse.get_inplace_scratch_len());
        let zeros = |count| vec![Complex32::ZERO; count];
        let size = self.forward.len();
        let mut buffers =
            Buffers { spectrum: zeros(size), output: zeros(size), scratch: zeros(scratch) };
        let parts = self.shape.field.values_per_sample();
        let windows = self.windows_per_block(hop);
        for (block, scores) in scores.chunks_mut(windows).enumerate() {
            let samples = (scores.len() - 1) * hop + self.shape.length;
            let values = &values[block * windows * hop * parts..][..samples * parts];
            with_simd!(|_simd| self.block(values, hop, scores, &mut buffers));
        }
    }

    #[inline(always)]
    fn block(&self, values: &[f64], hop: usize, scores: &mut [f64], buffers: &mut Buffers) {
        let Buffers { spectrum, output, scratch } = buffers;
        // Each block is scaled by a power of two to fit single precision, whatever its unit.
        let exponents = values.iter().map(|value| value.abs().to_bits() >> 52);
        let level = f64::from_bits(exponents.fold(1, u64::max) << 52);
        let gain = 1.0 / level;
        let samples = values.len() / self.shape.field.values_per_sample();
        if self.shape.field == Field::Real {
            for (slot, value) in spectrum.iter_mut().zip(values) {
                *slot = Complex32::new((value * gain) as f32, 0.0);
            }
        } else {
            for (slot, value) in bytemuck::cast_slice_mut::<_, f32>(spectrum).iter_mut().zip(values)
            {
                *slot = (value * gain) as f32;
            }
        }
        spectrum[samples..].fill(Complex32::ZERO);
        self.forward.process_with_scratch(spectrum, scratch);

        scores.fill(self.offset);
        for response in &self.responses {
            for ((product, value), factor) in
                output.iter_mut().zip(&*spectrum).zip(&response.spectrum)
            {
                *product = value * factor;
            }
            self.inverse.process_with_scratch(output, scratch);
            if hop > 1 {
                (0..scores.len()).for_each(|window| output[window] = output[window * hop]);
            }
            let Response { centre, squared, linear, .. } = *response;
            for (score, y) in scores.iter_mut().zip(&*output) {
                let re = f64::from(y.re) * level - centre.re;
                let im = f64::from(y.im) * level - centre.im;
                *score += (squared[0] * re + linear) * re + squared[1] * im * im;
            }
        }
    }
}
