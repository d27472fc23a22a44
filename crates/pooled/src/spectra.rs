//! Log energies of one spectrogram, pooled over the whole window and over each part of it.

use std::f64::consts::PI;

use sigdet_fft::LaneFft;
use sigdet_vector::{ComplexVector, Simd};

use crate::lanes::{Lanes, Window, mean};
use crate::layout::Resolution;

/// What is added to each energy before its logarithm, as a share of the window's variance.
const FLOOR: f64 = 1e-3;

/// A Hann window of unit energy, and its Fourier transform.
pub(crate) struct Transform {
    weights: Vec<f32>,
    fft: LaneFft<f32>,
    /// Where the transform leaves each bin that is wanted.
    places: Vec<usize>,
}

impl Transform {
    pub(crate) fn new(size: usize, bins: &[usize]) -> Self {
        let gain = (3.0 * size as f64 / 8.0).sqrt().recip();
        let hann = |n: usize| (PI * (n as f64 + 0.5) / size as f64).sin().powi(2);
        let fft = LaneFft::new(size);
        Self {
            weights: (0..size).map(|n| (gain * hann(n)) as f32).collect(),
            places: bins.iter().map(|&bin| fft.place_of(bin)).collect(),
            fft,
        }
    }

    /// Transforms one frame. A real one loses its mean first, or that would leak into every bin.
    #[inline(always)]
    fn apply<S: Simd>(
        &self,
        re: &[Lanes<S>],
        im: Option<&[Lanes<S>]>,
        spectrum: &mut [ComplexVector<S, f32>],
    ) {
        let zero = re[0].constant(0.0);
        let centre = if im.is_some() { zero } else { mean(re) };
        for (n, (slot, &weight)) in spectrum.iter_mut().zip(&self.weights).enumerate() {
            let im = if let Some(im) = im { im[n] } else { zero };
            let weight = Lanes::splat(zero.simd(), weight);
            *slot = ComplexVector::new(re[n] - centre, im).weighted(weight);
        }
        self.fft.forward(zero.simd(), spectrum);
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
    let mut spectrum = vec![ComplexVector::zero(zero.simd()); resolution.frame];
    let mut magnitudes = Vec::with_capacity(frames * bins);
    for frame in 0..frames {
        let first = frame * resolution.frames.step;
        let samples = first..first + resolution.frame;
        transform.apply(&re[samples.clone()], im.get(samples), &mut spectrum);
        for &place in &transform.places {
            magnitudes.push(spectrum[place].power().sqrt());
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
    let frames = resolution.frames.count;
    let parts = resolution.parts();
    let bins = resolution.bins.len();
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
    // Unlike the parts' energies, the bin's share and its steadiness do not depend on the level.
    let per_frame = zero.constant(1.0 / frames as f64);
    let energy = total_energy.mul_add(per_frame, floor);
    let magnitude = total_magnitude * per_frame;
    window.features.push((energy / window.variance).ln());
    if parts > 0 {
        window.features.push((magnitude.mul_add(magnitude, floor) / energy).ln());
    }
}

#[cfg(test)]
mod tests {
    use std::f64::consts::TAU;

    use sigdet_core::Random;

    use super::*;

    #[test]
    fn the_transform_equals_the_direct_sum() {
        let (simd, size) = (sigdet_vector::Scalar::new(), 32);
        let values = Random::new(0, 0).normals(2 * size);
        let lanes: Vec<_> = values.iter().map(|&value| Lanes::of(simd, value)).collect();
        let mut spectrum = vec![ComplexVector::zero(simd); size];
        let transform = Transform::new(size, &Vec::from_iter(0..size));
        transform.apply(&lanes[..size], Some(&lanes[size..]), &mut spectrum);
        for (bin, re) in transform.places.iter().map(|&place| spectrum[place].re).enumerate() {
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
