//! Computes features with a stretch of signal in each lane of a vector, so that every step is
//! plain arithmetic on one sample at a time.

use rayon::prelude::*;
use sigdet_core::Field;
use sigdet_numeric::{Simd, Vector, with_simd};

use crate::layout::{Layout, Resolution};
use crate::spectra::{self, Transform};
use crate::waveform;

/// The most lanes of any instruction set.
pub(crate) const MOST_LANES: usize = 16;
/// Samples beyond this multiple of the usual level would overflow single precision.
const LOUDEST: f64 = 1e12;
/// The variance, against the usual one, at which a window counts as silent.
const SILENCE: f64 = 1e-14;

pub(crate) type Lanes<S> = Vector<S, f32>;

/// The level and the features so far of one window in each lane.
pub(crate) struct Window<S: Simd> {
    pub(crate) mean: Lanes<S>,
    pub(crate) variance: Lanes<S>,
    pub(crate) features: Vec<Lanes<S>>,
}

/// A layout with its tables.
#[derive(Clone)]
pub(crate) struct Extractor {
    pub(crate) layout: Layout,
    pub(crate) feature_count: usize,
    spectra: Vec<(Resolution, Transform)>,
}

impl Extractor {
    pub(crate) fn new(layout: Layout) -> Self {
        let with_transform = |resolution: Resolution| {
            let transform = Transform::new(resolution.frame);
            (resolution, transform)
        };
        Self {
            layout,
            feature_count: layout.feature_count(),
            spectra: layout.resolutions().into_iter().map(with_transform).collect(),
        }
    }

    /// The features of separate windows, window after window.
    pub(crate) fn of_windows(&self, values: &[f64]) -> Vec<f32> {
        let width = self.layout.shape.width();
        let mut features = vec![0.0; values.len() / width * self.feature_count];
        let batches = features
            .par_chunks_mut(MOST_LANES * self.feature_count)
            .zip(values.par_chunks(MOST_LANES * width));
        batches.for_each(|(features, values)| {
            with_simd!(|simd| self.fill(simd, values, width, 1, features))
        });
        features
    }

    /// The features of the `count` windows that start at each hop of a stretch.
    pub(crate) fn of_stretch(&self, values: &[f64], count: usize) -> Vec<f32> {
        let mut features = vec![0.0; count * self.feature_count];
        let per_lane = count.div_ceil(MOST_LANES);
        let spacing = per_lane * self.layout.hop() * self.layout.shape.field.values_per_sample();
        with_simd!(|simd| self.fill(simd, values, spacing, per_lane, &mut features));
        features
    }

    /// Each lane starts `spacing` values after the last, and holds `per_lane` windows a hop apart.
    #[inline(always)]
    fn fill<S: Simd>(
        &self,
        simd: S,
        values: &[f64],
        spacing: usize,
        per_lane: usize,
        features: &mut [f32],
    ) {
        let (layout, lanes) = (&self.layout, Lanes::<S>::LANES);
        let samples = (per_lane - 1) * layout.hop() + layout.shape.length;
        for (batch, features) in
            features.chunks_mut(lanes * per_lane * self.feature_count).enumerate()
        {
            let [re, im] = self.gather(simd, &values[batch * lanes * spacing..], spacing, samples);
            let mut waveform = re.clone();
            for (magnitude, &im) in waveform.iter_mut().zip(&im) {
                *magnitude = magnitude.mul_add(*magnitude, im * im).sqrt();
            }

            let mut windows = Vec::with_capacity(per_lane);
            for window in 0..per_lane {
                windows.push(self.start(&waveform[window * layout.hop()..][..layout.shape.length]));
            }
            for (resolution, transform) in &self.spectra {
                spectra::add(resolution, transform, &re, &im, &mut windows);
            }
            waveform::add(layout, waveform, &mut windows);

            for (place, features) in features.chunks_exact_mut(self.feature_count).enumerate() {
                for (feature, computed) in
                    features.iter_mut().zip(&windows[place % per_lane].features)
                {
                    *feature = computed.lanes()[place / per_lane];
                }
            }
        }
    }

    /// The real and imaginary parts of each lane's samples. Real input has no imaginary ones.
    #[inline(always)]
    fn gather<S: Simd>(
        &self,
        simd: S,
        values: &[f64],
        spacing: usize,
        samples: usize,
    ) -> [Vec<Lanes<S>>; 2] {
        let Layout { shape, offset, level } = self.layout;
        let (lanes, parts, gain) =
            (Lanes::<S>::LANES, shape.field.values_per_sample(), 1.0 / level);
        let mut gathered = vec![0.0; samples * parts * lanes];
        for lane in 0..lanes {
            let values = values.get(lane * spacing..).unwrap_or_default();
            for (slots, value) in gathered.chunks_exact_mut(lanes).zip(values) {
                slots[lane] = ((value - offset) * gain).clamp(-LOUDEST, LOUDEST) as f32;
            }
        }
        let mut split = [Vec::with_capacity(samples), Vec::new()];
        for (place, slots) in gathered.chunks_exact(lanes).enumerate() {
            split[place & (parts - 1)].push(Lanes::load(simd, slots));
        }
        split
    }

    #[inline(always)]
    fn start<S: Simd>(&self, waveform: &[Lanes<S>]) -> Window<S> {
        let mean = mean(waveform);
        let centre = if self.layout.shape.field == Field::Real { mean } else { mean.constant(0.0) };
        let variance = mean_square(waveform, centre) + mean.constant(SILENCE);
        let mut features = Vec::with_capacity(self.feature_count);
        features.extend([variance.ln(), asinh(mean / variance.sqrt())]);
        Window { mean, variance, features }
    }
}

#[inline(always)]
pub(crate) fn mean<S: Simd>(values: &[Lanes<S>]) -> Lanes<S> {
    let mut total = values[0];
    for &value in &values[1..] {
        total += value;
    }
    total * total.constant(1.0 / values.len() as f64)
}

#[inline(always)]
pub(crate) fn mean_square<S: Simd>(values: &[Lanes<S>], centre: Lanes<S>) -> Lanes<S> {
    let mut total = centre.constant(0.0);
    for &value in values {
        total = (value - centre).mul_add(value - centre, total);
    }
    total * total.constant(1.0 / values.len() as f64)
}

/// Linear near zero and logarithmic far from it, on both sides.
#[inline(always)]
pub(crate) fn asinh<S: Simd>(x: Lanes<S>) -> Lanes<S> {
    let zero = x.constant(0.0);
    let size = x.max(zero - x).min(x.constant(1e15));
    let result = (size + size.mul_add(size, x.constant(1.0)).sqrt()).ln();
    x.if_greater(zero, result, zero - result)
}
