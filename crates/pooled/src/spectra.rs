//! Log energies of one spectrogram, pooled over the whole window and over each part of it.

use std::f64::consts::{PI, TAU};

use sigdet_numeric::Simd;

use crate::lanes::{Lanes, Window, mean};
use crate::layout::Resolution;

/// What is added to each energy before its logarithm, as a share of the window's variance.
const FLOOR: f64 = 1e-3;

/// A Hann window of unit energy, and the tables of a radix-2 FFT.
#[derive(Clone)]
pub(crate) struct Transform {
    /// Each sample's weight, and its place in bit-reversed order.
    inputs: Vec<(f64, usize)>,
    roots: Vec<(f64, f64)>,
}

impl Transform {
    pub(crate) fn new(size: usize) -> Self {
        let gain = (3.0 * size as f64 / 8.0).sqrt().recip();
        let input = |n: usize| {
            (
                gain * (PI * (n as f64 + 0.5) / size as f64).sin().powi(2),
                n.reverse_bits() >> (usize::BITS - size.ilog2()),
            )
        };
        let roots =
            (0..size / 2).map(|turn| (-TAU * turn as f64 / size as f64).sin_cos()).collect();
        Self { inputs: (0..size).map(input).collect(), roots }
    }

    /// Transforms one frame. A real one loses its mean first, or that would leak into every bin.
    #[inline(always)]
    fn apply<S: Simd>(
        &self,
        re: &[Lanes<S>],
        im: Option<&[Lanes<S>]>,
        spectrum: &mut [[Lanes<S>; 2]],
    ) {
        let zero = re[0].constant(0.0);
        let centre = if im.is_some() { zero } else { mean(re) };
        for (n, &(weight, place)) in self.inputs.iter().enumerate() {
            let weight = zero.constant(weight);
            spectrum[place] =
                [(re[n] - centre) * weight, if let Some(im) = im { im[n] * weight } else { zero }];
        }
        for stage in 0..spectrum.len().ilog2() {
            let (half, stride) = (1 << stage, self.roots.len() >> stage);
            for run in spectrum.chunks_exact_mut(2 * half) {
                let (evens, odds) = run.split_at_mut(half);
                for (k, (even, odd)) in evens.iter_mut().zip(odds).enumerate() {
                    let (sine, cosine) = (
                        zero.constant(self.roots[k * stride].0),
                        zero.constant(self.roots[k * stride].1),
                    );
                    let turned =
                        [odd[0] * cosine - odd[1] * sine, odd[0].mul_add(sine, odd[1] * cosine)];
                    (*even, *odd) = (
                        [even[0] + turned[0], even[1] + turned[1]],
                        [even[0] - turned[0], even[1] - turned[1]],
                    );
                }
            }
        }
    }
}

/// Computes each frame once, and adds this resolution's features to every window.
#[inline(always)]
pub(crate) fn add<S: Simd>(
    resolution: &Resolution,
    transform: &Transform,
    re: &[Lanes<S>],
    im: &[Lanes<S>],
    windows: &mut [Window<S>],
) {
    let (zero, bins) = (re[0].constant(0.0), resolution.bins.len());
    let frames = resolution.frames.of_window(windows.len() - 1).end;
    let mut spectrum = vec![[zero; 2]; resolution.frame];
    let mut magnitudes = Vec::with_capacity(frames * bins);
    for frame in 0..frames {
        let samples =
            frame * resolution.frames.step..frame * resolution.frames.step + resolution.frame;
        transform.apply(&re[samples.clone()], im.get(samples), &mut spectrum);
        for &bin in &resolution.bins {
            let [re, im] = spectrum[bin];
            magnitudes.push(re.mul_add(re, im * im).sqrt());
        }
    }
    for (index, window) in windows.iter_mut().enumerate() {
        let frames = resolution.frames.of_window(index);
        for bin in 0..bins {
            pool(resolution, &magnitudes[frames.start * bins + bin..], window);
        }
    }
}

/// The features of one bin, whose magnitudes are a row of bins apart.
#[inline(always)]
fn pool<S: Simd>(resolution: &Resolution, magnitudes: &[Lanes<S>], window: &mut Window<S>) {
    let (frames, parts, bins) =
        (resolution.frames.count, resolution.parts(), resolution.bins.len());
    let zero = window.variance.constant(0.0);
    let floor = window.variance * zero.constant(FLOOR);
    let (mut total_energy, mut total_magnitude) = (zero, zero);
    for part in 0..parts.max(1) {
        let within = part * frames / parts.max(1)..(part + 1) * frames / parts.max(1);
        let mut energy = zero;
        for frame in within.clone() {
            let magnitude = magnitudes[frame * bins];
            energy = magnitude.mul_add(magnitude, energy);
            total_magnitude += magnitude;
        }
        total_energy += energy;
        if parts > 0 {
            window
                .features
                .push(energy.mul_add(zero.constant(1.0 / within.len() as f64), floor).ln());
        }
    }
    // The parts carry the level. These two do not: the bin's share, and how steady it is.
    let per_frame = zero.constant(1.0 / frames as f64);
    let (energy, magnitude) = (total_energy.mul_add(per_frame, floor), total_magnitude * per_frame);
    window.features.push((energy / window.variance).ln());
    if parts > 0 {
        window.features.push((magnitude.mul_add(magnitude, floor) / energy).ln());
    }
}

#[cfg(test)]
mod tests {
    use sigdet_core::Random;

    use super::*;

    #[test]
    fn the_transform_equals_the_direct_sum() {
        let (simd, size) = (sigdet_numeric::pulp::Scalar::new(), 32);
        let values = Random::new(0, 0).normals(2 * size);
        let lanes: Vec<_> = values.iter().map(|&value| Lanes::of(simd, value)).collect();
        let mut spectrum = vec![[lanes[0]; 2]; size];
        Transform::new(size).apply(&lanes[..size], Some(&lanes[size..]), &mut spectrum);
        for (bin, [re, _]) in spectrum.into_iter().enumerate() {
            let term = |n: usize| {
                let (sine, cosine) = (TAU * (n * bin) as f64 / 32.0).sin_cos();
                (1.0 - (TAU * (n as f64 + 0.5) / 32.0).cos())
                    * (values[n] * cosine + values[size + n] * sine)
            };
            assert!(
                (f64::from(re.sum()) - (0..size).map(term).sum::<f64>() / 48_f64.sqrt()).abs()
                    < 1e-5
            );
        }
    }
}
