//! Changes the sample rate and picks out a band, with one windowed-sinc filter.

use std::f64::consts::{PI, TAU};
use std::ops::Range;

use sigdet_core::Field;
use sigdet_vector::{Simd, Vector};

/// The filter's reach on each side, in samples of the lower rate. With the Kaiser window below, it
/// is flat to 85% of that rate's band, and 70 dB down from 115%.
const REACH: f64 = 16.0;
const KAISER_BETA: f64 = 7.0;
/// Weights are padded to a multiple of this, which whole registers cover.
const PADDING: usize = 16;
/// The sets of weights for each sample of the lower rate, and the fewest for an input sample.
const PHASES: f64 = 1024.0;
const FEWEST_PHASES: f64 = 64.0;

pub(crate) struct Resampler {
    /// Input samples for each output sample.
    ratio: f64,
    reach: usize,
    /// Input samples under the weights, with their padding.
    taps: usize,
    input_parts: usize,
    /// For each fraction of a sample, the weights that give each part of the output.
    phases: Vec<Vec<Vec<f64>>>,
}

impl Resampler {
    /// `centre` is in cycles per input sample.
    pub(crate) fn new(ratio: f64, centre: f64, input: Field, output: Field) -> Self {
        let stretch = ratio.max(1.0);
        let reach = (REACH * stretch).ceil() as usize;
        let taps = (2 * reach + 2).next_multiple_of(PADDING);
        let phase_count =
            if ratio.fract() == 0.0 { 1 } else { (PHASES / stretch).max(FEWEST_PHASES) as usize };
        let phase = |index: usize| {
            let lags =
                (0..taps).map(|tap| tap as f64 - reach as f64 - index as f64 / phase_count as f64);
            let lowpass: Vec<(f64, f64)> =
                lags.map(|lag| (lag, windowed_sinc(lag / stretch))).collect();
            let total: f64 = lowpass.iter().map(|tap| tap.1).sum();
            let turned = |&(lag, weight): &(f64, f64)| {
                let (sine, cosine) = (-TAU * centre * lag).sin_cos();
                [cosine, sine].map(|part| part * weight / total)
            };
            let mut weights: Vec<[f64; 2]> = lowpass.iter().map(turned).collect();
            if centre != 0.0 {
                // Even 70 dB down, a large constant offset would leak into the band.
                let leak = weights
                    .iter()
                    .fold([0.0; 2], |sum, weight| [sum[0] + weight[0], sum[1] + weight[1]]);
                for (weight, tap) in weights.iter_mut().zip(&lowpass) {
                    *weight = [0, 1].map(|part| weight[part] - leak[part] * tap.1 / total);
                }
            }
            let rows = [|[re, im]: [f64; 2]| [re, -im], |[re, im]: [f64; 2]| [im, re]];
            let row = |of: fn([f64; 2]) -> [f64; 2]| {
                weights
                    .iter()
                    .flat_map(|&weight| of(weight).into_iter().take(input.values_per_sample()))
                    .collect()
            };
            rows.into_iter().take(output.values_per_sample()).map(row).collect()
        };
        Self {
            ratio,
            reach,
            taps,
            input_parts: input.values_per_sample(),
            phases: (0..phase_count).map(phase).collect(),
        }
    }

    /// The first input sample under an output's weights, and which weights those are.
    #[inline(always)]
    fn place(&self, output: u64) -> (i64, usize) {
        let position = output as f64 * self.ratio;
        let phase = (position.fract() * self.phases.len() as f64) as usize;
        (position as i64 - self.reach as i64, phase)
    }

    /// The input samples that some outputs depend on. They may lie outside the recording.
    pub(crate) fn inputs(&self, outputs: &Range<u64>) -> Range<i64> {
        self.place(outputs.start).0..self.place(outputs.end - 1).0 + self.taps as i64
    }

    /// The outputs that depend on any of some inputs.
    pub(crate) fn outputs(&self, inputs: Range<u64>) -> Range<u64> {
        let first = (inputs.start as f64 - (self.taps - self.reach) as f64) / self.ratio;
        first as u64..((inputs.end + self.reach as u64) as f64 / self.ratio) as u64 + 1
    }

    /// Fills the outputs from number `first` on. `input` starts at sample `origin`.
    #[inline(always)]
    pub(crate) fn apply<S: Simd>(
        &self,
        simd: S,
        input: &[f64],
        origin: i64,
        first: u64,
        output: &mut [f64],
    ) {
        let lanes = Vector::<S, f64>::LANES;
        for (index, parts) in (first..).zip(output.chunks_exact_mut(self.phases[0].len())) {
            let (start, phase) = self.place(index);
            let samples = &input[(start - origin) as usize * self.input_parts..];
            for (part, weights) in parts.iter_mut().zip(&self.phases[phase]) {
                let mut sums = [Vector::of(simd, 0.0); 2];
                for (weights, samples) in
                    weights.chunks_exact(2 * lanes).zip(samples.chunks_exact(2 * lanes))
                {
                    sums[0] =
                        Vector::load(simd, weights).mul_add(Vector::load(simd, samples), sums[0]);
                    sums[1] = Vector::load(simd, &weights[lanes..])
                        .mul_add(Vector::load(simd, &samples[lanes..]), sums[1]);
                }
                *part = (sums[0] + sums[1]).sum();
            }
        }
    }
}

fn windowed_sinc(x: f64) -> f64 {
    if x.abs() >= REACH {
        return 0.0;
    }
    // The series of the modified Bessel function I0.
    let quarter_square = KAISER_BETA.powi(2) * (1.0 - (x / REACH).powi(2)) / 4.0;
    let window = (1..=18).rev().fold(1.0, |sum, k| 1.0 + sum * quarter_square / f64::from(k * k));
    window * if x == 0.0 { 1.0 } else { (PI * x).sin() / (PI * x) }
}
