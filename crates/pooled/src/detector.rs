use std::ops::Range;

use rayon::prelude::*;
use sigdet_core::{Scorer, Shape, Windows};
use sigdet_kernel_svm::{Kernel, Svm};

use crate::features::{Extractor, MOST_LANES};
use crate::{Error, Layout};

/// The kernel's `gamma` for the spectra and for the waveform's shape, times their feature counts.
const GAMMAS: [f64; 2] = [0.8, 0.5];
/// Standardised features are counted in these steps of a deviation, up to four deviations.
const STEPS: f32 = 32.0;
/// Separate windows that one task scores.
const BATCH: usize = 64;
/// The most windows in each lane, and samples between them. More share more, and need more memory.
const WINDOWS_PER_LANE: usize = 16;
const SAMPLES_PER_LANE: usize = 1 << 14;

/// Everything that defines a [`Pooled`] detector.
#[derive(Clone, Debug, PartialEq)]
pub struct Parts {
    /// The features.
    pub layout: Layout,
    /// The mean of each feature in training.
    pub means: Vec<f32>,
    /// The deviation of each feature in training.
    pub deviations: Vec<f32>,
    /// The standardised features of each training window, in 32nds of a deviation.
    pub centres: Vec<i8>,
    /// The weight of each of those windows.
    pub coefficients: Vec<f64>,
    /// The share of the kernel that compares the waveform's shape alone.
    pub shape_share: f64,
    /// The factor on both kernels' `gamma`.
    pub sharpness: f64,
}

impl Parts {
    /// Features in steps from their mean. The limit keeps one odd feature from outweighing the
    /// rest.
    pub(crate) fn standardise(&self, features: &[f32]) -> Vec<f32> {
        let mut steps = features.to_vec();
        for row in steps.chunks_exact_mut(self.means.len()) {
            for ((value, mean), deviation) in row.iter_mut().zip(&self.means).zip(&self.deviations)
            {
                *value = ((*value - mean) * STEPS / deviation).clamp(-127.0, 127.0);
            }
        }
        steps
    }
}

/// Some of the features, and the Gaussian kernel on them.
#[derive(Clone)]
pub(crate) struct View {
    features: Range<usize>,
    feature_count: usize,
    pub(crate) gamma: f64,
}

impl View {
    pub(crate) fn both(parts: &Parts) -> [Self; 2] {
        let (ranges, feature_count) = (parts.layout.views(), parts.layout.feature_count());
        let gamma = |view: usize| {
            parts.sharpness * GAMMAS[view] / ranges[view].len() as f64 / f64::from(STEPS * STEPS)
        };
        [0, 1].map(|view| Self {
            features: ranges[view].clone(),
            feature_count,
            gamma: gamma(view),
        })
    }

    pub(crate) fn of<T: Copy + Into<f64>>(&self, steps: &[T]) -> Windows<'static> {
        let mut values = Vec::with_capacity(steps.len() / self.feature_count * self.features.len());
        for row in steps.chunks_exact(self.feature_count) {
            values.extend(row[self.features.clone()].iter().map(|&value| value.into()));
        }
        Windows::real(values, self.features.len()).expect("standardised features are bounded")
    }
}

/// The fitted detector. Its scores are about -1 for noise and 1 for signal.
#[derive(Clone)]
pub struct Pooled {
    parts: Parts,
    extractor: Extractor,
    expansions: Vec<(View, Svm)>,
}

impl Pooled {
    /// Checks that the parts fit together.
    pub fn new(parts: Parts) -> Result<Self, Error> {
        let Parts { layout, means, deviations, centres, coefficients, shape_share, .. } = &parts;
        let usable = layout.shape.length > 0
            && [means.len(), deviations.len()] == [layout.feature_count(); 2]
            && centres.len() == coefficients.len() * means.len()
            && layout.offset.is_finite()
            && layout.level.is_normal()
            && means.iter().all(|mean| mean.is_finite())
            && deviations.iter().all(|deviation| deviation.is_normal())
            && (0.0..=1.0).contains(shape_share);
        if !usable {
            return Err(Error::BadCoefficients);
        }
        let expand = |(view, share): (View, f64)| {
            let weights: Vec<f64> =
                coefficients.iter().map(|coefficient| share * coefficient).collect();
            let bias = weights.iter().sum();
            let expansion =
                Svm::new(Kernel::Gaussian { gamma: view.gamma }, view.of(centres), weights, bias)?;
            Ok((view, expansion))
        };
        let views = View::both(&parts).into_iter().zip([1.0 - shape_share, *shape_share]);
        let expansions =
            views.filter(|view| view.1 > 0.0).map(expand).collect::<Result<_, Error>>()?;
        Ok(Self { extractor: Extractor::new(*layout), expansions, parts })
    }

    /// What it is made of.
    pub fn parts(&self) -> &Parts {
        &self.parts
    }

    fn score_features(&self, features: &[f32], scores: &mut [f64]) {
        let (steps, mut terms) = (self.parts.standardise(features), vec![0.0; scores.len()]);
        scores.fill(0.0);
        for (view, expansion) in &self.expansions {
            expansion.score_into(view.of(&steps).values(), &mut terms);
            scores.iter_mut().zip(&terms).for_each(|(score, term)| *score += term);
        }
    }
}

impl std::fmt::Debug for Pooled {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "Pooled({} features of {})", self.parts.means.len(), self.shape())
    }
}

impl Scorer for Pooled {
    fn shape(&self) -> Shape {
        self.parts.layout.shape
    }

    fn score_into(&self, values: &[f64], scores: &mut [f64]) {
        let batches =
            scores.par_chunks_mut(BATCH).zip(values.par_chunks(BATCH * self.shape().width()));
        batches.for_each(|(scores, values)| {
            self.score_features(&self.extractor.of_windows(values), scores)
        });
    }

    fn slide(&self, values: &[f64], hop: usize, scores: &mut [f64]) {
        if hop != self.parts.layout.hop() {
            return self.slide_window_by_window(values, hop, scores);
        }
        let per_lane = SAMPLES_PER_LANE.div_ceil(hop).min(WINDOWS_PER_LANE);
        let batches = scores.len().div_ceil(MOST_LANES * per_lane).max(1);
        let windows = scores.len().div_ceil(batches).max(1);
        for (batch, scores) in scores.chunks_mut(windows).enumerate() {
            let values = &values[batch * windows * hop * self.shape().field.values_per_sample()..];
            let features = self.extractor.of_stretch(values, scores.len());
            for (scores, features) in
                scores.chunks_mut(BATCH).zip(features.chunks(BATCH * self.extractor.feature_count))
            {
                self.score_features(features, scores);
            }
        }
    }

    /// Lanes are independent, so a window's score is the same wherever a stretch is cut.
    fn grain(&self, _hop: usize) -> usize {
        1
    }
}
