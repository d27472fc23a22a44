//! Computes the features of some views, for separate windows or for overlapping ones.

use std::borrow::Cow;
use std::ops::Range;

use rayon::prelude::*;
use sigdet_core::Field;
use sigdet_vector::{MOST_LANES, Simd, with_simd};

use crate::contests::{self, Contest};
use crate::lanes::{Lanes, Window, asinh, mean, mean_square};
use crate::layout::{Layout, Level, Resolution, View};
use crate::spectra::{self, Transform};
use crate::waveform;

/// Samples beyond this multiple of the usual level would overflow single precision.
const LOUDEST: f64 = 1e12;
/// The variance, against the usual one, at which a window counts as silent.
const SILENCE: f64 = 1e-14;

/// The features of each channel of each window.
pub(crate) struct Features<'a> {
    values: Cow<'a, [f32]>,
    extractor: &'a Extractor,
}

impl Features<'_> {
    pub(crate) fn window_count(&self) -> usize {
        self.values.len() / self.extractor.per_window()
    }

    pub(crate) fn batches(&self, windows: usize) -> impl Iterator<Item = Features<'_>> {
        let batches = self.values.chunks(windows * self.extractor.per_window());
        batches.map(|values| Features { values: values.into(), extractor: self.extractor })
    }

    /// A view's features of each channel of each window, with the place of the first in its view.
    pub(crate) fn runs(&self, view: View) -> impl Iterator<Item = (usize, &[f32])> {
        let Extractor { layout, ranges, per_channel, .. } = self.extractor;
        let range = &ranges[view as usize];
        let firsts = (0..layout.channels).map(|channel| channel * range.len()).cycle();
        firsts.zip(self.values.chunks_exact(*per_channel).map(|all| &all[range.clone()]))
    }

    /// The mean and the deviation of each feature of a view.
    pub(crate) fn moments(&self, view: View) -> (Vec<f32>, Vec<f32>) {
        let count = self.extractor.layout.feature_count(view);
        let rows = self.window_count() as f64;
        let (mut sums, mut squares) = (vec![0.0; count], vec![0.0; count]);
        for (first, values) in self.runs(view) {
            let totals = sums[first..].iter_mut().zip(&mut squares[first..]);
            for ((sum, square), &value) in totals.zip(values) {
                *sum += f64::from(value);
                *square += f64::from(value).powi(2);
            }
        }
        let summarise = |(sum, square): (f64, f64)| {
            let mean = sum / rows;
            (mean as f32, (square / rows - mean * mean).max(0.0).sqrt() as f32)
        };
        sums.into_iter().zip(squares).map(summarise).unzip()
    }
}

/// A layout with its tables. Those of a view that is not wanted are empty.
pub(crate) struct Extractor {
    layout: Layout,
    levels: Vec<Level>,
    spectra: Vec<(Resolution, Transform)>,
    contests: Vec<Contest>,
    /// Where each view lies among the features of a channel.
    ranges: [Range<usize>; 4],
    per_channel: usize,
}

impl Extractor {
    pub(crate) fn new(layout: Layout, levels: &[Level], filters: &[i8], views: &[View]) -> Self {
        let with_transform = |resolution: Resolution| {
            let transform = Transform::new(resolution.frame, &resolution.bins);
            (resolution, transform)
        };
        let resolutions = layout.resolutions().into_iter();
        let resolutions = resolutions.filter(|_| views.contains(&View::Spectra));
        let filters = if views.contains(&View::Contests) { filters } else { &[] };
        let ranges = layout.ranges(views);
        Self {
            layout,
            levels: levels.into(),
            spectra: resolutions.map(with_transform).collect(),
            contests: contests::prepare(filters),
            per_channel: ranges[View::Samples as usize].end,
            ranges,
        }
    }

    fn per_window(&self) -> usize {
        self.layout.channels * self.per_channel
    }

    /// The features of separate windows.
    pub(crate) fn of_windows(&self, values: &[f64]) -> Features<'_> {
        let width = self.layout.window().width();
        let mut features = vec![0.0; values.len() / width * self.per_window()];
        let batches = features
            .par_chunks_mut(MOST_LANES * self.per_window())
            .zip(values.par_chunks(MOST_LANES * width));
        batches.for_each(|(features, values)| {
            with_simd!(|simd| self.fill(simd, values, width, 1, features))
        });
        Features { values: features.into(), extractor: self }
    }

    /// The features of the `count` windows that start at each hop of a stretch.
    pub(crate) fn of_stretch(&self, values: &[f64], count: usize) -> Features<'_> {
        let mut features = vec![0.0; count * self.per_window()];
        let per_lane = count.div_ceil(MOST_LANES);
        let spacing = per_lane * self.layout.hop() * self.layout.stride();
        with_simd!(|simd| self.fill(simd, values, spacing, per_lane, &mut features));
        Features { values: features.into(), extractor: self }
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
        let (layout, lanes) = (self.layout, Lanes::<S>::LANES);
        let samples = (per_lane - 1) * layout.hop() + layout.shape.length;
        let batches = features.chunks_mut(lanes * per_lane * self.per_window());
        for (batch, features) in batches.enumerate() {
            for (channel, &level) in self.levels.iter().enumerate() {
                let values = &values[batch * lanes * spacing + channel..];
                let re = self.gather(simd, values, level, spacing, samples);
                let im = match layout.shape.field {
                    Field::Real => Vec::new(),
                    Field::Complex => self.gather(simd, &values[1..], level, spacing, samples),
                };
                let windows = self.compute(&re, &im, per_lane);
                for (place, row) in features.chunks_exact_mut(self.per_window()).enumerate() {
                    let computed = &windows[place % per_lane].features;
                    let lane = place / per_lane;
                    for (feature, all) in row[channel * self.per_channel..].iter_mut().zip(computed)
                    {
                        *feature = all.lanes()[lane];
                    }
                }
            }
        }
    }

    /// The features of one channel in `count` windows a hop apart. Real input has no `im`.
    #[inline(always)]
    fn compute<S: Simd>(&self, re: &[Lanes<S>], im: &[Lanes<S>], count: usize) -> Vec<Window<S>> {
        let layout = self.layout;
        let mut waveform = re.to_vec();
        for (magnitude, &im) in waveform.iter_mut().zip(im) {
            *magnitude = magnitude.mul_add(*magnitude, im * im).sqrt();
        }
        let mut windows = Vec::with_capacity(count);
        for window in 0..count {
            windows.push(self.start(&waveform[layout.series(1, 1).of_window(window)]));
        }
        for (resolution, transform) in &self.spectra {
            spectra::add(resolution, transform, re, im, &mut windows);
        }
        waveform::add(layout, &waveform, &mut windows);
        for (index, window) in windows.iter_mut().enumerate() {
            let own = layout.series(1, 1).of_window(index);
            if !self.contests.is_empty() {
                contests::add(layout, &self.contests, &waveform[own.clone()], window);
            }
            if !self.ranges[View::Samples as usize].is_empty() {
                for part in &[re, im][..layout.shape.field.values_per_sample()] {
                    waveform::add_samples(layout, &part[own.clone()], window);
                }
            }
        }
        windows
    }

    /// One real series of each lane.
    #[inline(always)]
    fn gather<S: Simd>(
        &self,
        simd: S,
        values: &[f64],
        Level { offset, size }: Level,
        spacing: usize,
        samples: usize,
    ) -> Vec<Lanes<S>> {
        let (lanes, gain) = (Lanes::<S>::LANES, 1.0 / size);
        let mut gathered = vec![0.0; samples * lanes];
        for lane in 0..lanes {
            let own = values.get(lane * spacing..).unwrap_or_default();
            let own = own.iter().step_by(self.layout.stride());
            for (slots, value) in gathered.chunks_exact_mut(lanes).zip(own) {
                slots[lane] = ((value - offset) * gain).clamp(-LOUDEST, LOUDEST) as f32;
            }
        }
        let mut series = Vec::with_capacity(samples);
        for slots in gathered.chunks_exact(lanes) {
            series.push(Lanes::load(simd, slots));
        }
        series
    }

    #[inline(always)]
    fn start<S: Simd>(&self, waveform: &[Lanes<S>]) -> Window<S> {
        let mean = mean(waveform);
        let centre = if self.layout.shape.field == Field::Real { mean } else { mean.constant(0.0) };
        let variance = mean_square(waveform, centre) + mean.constant(SILENCE);
        let mut features = Vec::with_capacity(self.per_channel);
        features.extend([variance.ln(), asinh(mean / variance.sqrt())]);
        Window { mean, variance, features }
    }
}
