//! The one layer that has weights, and its gradients.

use std::ops::Range;

use sigdet_vector::with_simd;

use super::kernels::{self, Taps};
use super::sheet::Sheet;

/// At each position, a weighted sum of runs of input values. Time and frequency are both offsets
/// into a flat [`Sheet`], so this serves for one dimension or two.
#[derive(Clone, Debug)]
pub(crate) struct Convolution {
    /// The input values from one position to the next.
    pub(crate) step: usize,
    /// The values in a run, a multiple of four.
    pub(crate) run: usize,
    /// Where each run starts, from the position.
    pub(crate) offsets: Vec<isize>,
    /// The outputs at each position, a multiple of sixteen.
    pub(crate) outputs: usize,
    /// Where its weights start among the network's: a row for each input, and then the biases.
    pub(crate) first_weight: usize,
}

impl Convolution {
    /// The inputs of one output.
    pub(crate) fn inputs(&self) -> usize {
        self.offsets.len() * self.run
    }

    pub(crate) fn weights(&self) -> Range<usize> {
        self.first_weight..self.first_weight + self.inputs() * self.outputs
    }

    pub(crate) fn biases(&self) -> Range<usize> {
        self.weights().end..self.weights().end + self.outputs
    }

    fn taps<'a>(&self, input: &'a Sheet, step: usize, run: usize, sign: isize) -> Taps<'a> {
        let start = |offset: &isize| Sheet::MARGIN.wrapping_add_signed(sign * offset);
        Taps {
            values: input.with_margins(),
            starts: self.offsets.iter().map(start).collect(),
            step,
            run,
        }
    }

    /// Adds its outputs to those already there.
    pub(crate) fn add(&self, weights: &[f32], input: &Sheet, output: &mut Sheet) {
        let taps = self.taps(input, self.step, self.run, 1);
        let biases = &weights[self.biases()];
        let weights = &weights[self.weights()];
        with_simd!(|simd| kernels::add_products(simd, &taps, weights, biases, output));
    }

    /// Adds to the gradient of its weights, given that of its outputs.
    pub(crate) fn add_weight_gradient(
        &self,
        input: &Sheet,
        of_output: &Sheet,
        gradient: &mut [f32],
    ) {
        let taps = self.taps(input, self.step, self.run, 1);
        with_simd!(|simd| {
            kernels::add_correlations(simd, &taps, of_output, &mut gradient[self.weights()]);
            let of_biases = &mut gradient[self.biases()];
            for position in of_output.chunks_exact(self.outputs) {
                for (sum, value) in of_biases.iter_mut().zip(position) {
                    *sum += value;
                }
            }
        });
    }

    /// Sets the gradient of its inputs, for a layer whose runs are whole positions.
    pub(crate) fn input_gradient(&self, weights: &[f32], of_output: &Sheet, of_input: &mut Sheet) {
        debug_assert_eq!(self.run, self.step);
        let mut transposed = Vec::with_capacity(self.weights().len());
        for tap in weights[self.weights()].chunks(self.run * self.outputs) {
            for output in 0..self.outputs {
                transposed.extend(tap[output..].iter().step_by(self.outputs));
            }
        }
        let back = |offset: &isize| offset / self.step as isize * self.outputs as isize;
        let reversed = Self { offsets: self.offsets.iter().map(back).collect(), ..*self };
        let taps = reversed.taps(of_output, self.outputs, self.outputs, -1);
        of_input.reset(of_output.len() / self.outputs * self.step);
        let zeros = vec![0.0; self.run];
        with_simd!(|simd| kernels::add_products(simd, &taps, &transposed, &zeros, of_input));
    }
}

#[cfg(test)]
mod tests {
    use sigdet_core::Random;

    use super::*;

    #[test]
    fn the_kernel_gives_the_plain_sums() {
        let mut random = Random::new(0, 0);
        for (step, run, outputs, positions) in [(8, 20, 16, 23), (32, 32, 48, 7), (16, 16, 32, 100)]
        {
            let layer =
                Convolution { step, run, offsets: vec![-40, 0, 64], outputs, first_weight: 0 };
            let weights: Vec<f32> =
                layer.weights().chain(layer.biases()).map(|_| random.normal() as f32).collect();
            let (mut input, mut output) = (Sheet::default(), Sheet::default());
            input.reset(positions * step);
            input.fill_with(|| random.normal() as f32);
            output.reset(positions * outputs);
            layer.add(&weights, &input, &mut output);

            for (index, found) in output.iter().enumerate() {
                let (position, column) = (index / outputs, index % outputs);
                let term = |row: usize| {
                    let place =
                        (position * step + row % run).checked_add_signed(layer.offsets[row / run]);
                    place.and_then(|place| input.get(place)).unwrap_or(&0.0)
                        * weights[row * outputs + column]
                };
                let expected =
                    weights[layer.biases()][column] + (0..layer.inputs()).map(term).sum::<f32>();
                assert!((found - expected).abs() < 1e-4, "{found} against {expected}");
            }
        }
    }
}
