use std::sync::Arc;

use rayon::prelude::*;
use sigdet_core::{Scorer, Shape};
use sigdet_kernel_svm::Gram;
use sigdet_numeric::dot;
use sigdet_vector::MOST_LANES;

use crate::features::{Extractor, Features};
use crate::{Error, Expert, Layout, Level, View};

/// Separate windows that one task scores.
const BATCH: usize = 48;
/// The most windows in each lane, and samples between them. More share more, and need more memory.
const WINDOWS_PER_LANE: usize = 16;
const SAMPLES_PER_LANE: usize = 1 << 14;

/// Everything that defines the [`Pooled`] detectors of some kinds of signal.
#[derive(Clone, Debug, PartialEq)]
pub struct Parts {
    /// The form of a window.
    pub layout: Layout,
    /// The level of each channel.
    pub levels: Vec<Level>,
    /// The taps of the filters of [`View::Contests`], if an expert has that view.
    pub filters: Vec<i8>,
    /// The regressions whose scores are added.
    pub experts: Vec<Expert>,
}

impl Parts {
    fn kind_count(&self) -> usize {
        self.experts.first().map_or(0, |expert| expert.coefficients.len())
    }

    fn views(&self) -> Vec<View> {
        self.experts.iter().map(|expert| expert.view).collect()
    }

    pub(crate) fn extractor(&self) -> Extractor {
        Extractor::new(self.layout, &self.levels, &self.filters, &self.views())
    }

    fn is_sound(&self) -> bool {
        let Self { layout, levels, filters, experts } = self;
        let has_contests = self.views().contains(&View::Contests);
        let fits = |own: &Expert| own.is_sound(layout.feature_count(own.view), self.kind_count());
        layout.window().length > 0
            && self.kind_count() > 0
            && levels.len() == layout.channels
            && levels.iter().all(|level| level.offset.is_finite() && level.size.is_normal())
            && (!has_contests || filters.len() == layout.tap_count())
            && experts.iter().all(fits)
    }
}

/// What the detectors of several kinds share.
pub(crate) struct Stack {
    parts: Parts,
    extractor: Extractor,
    grams: Vec<Gram>,
}

impl Stack {
    pub(crate) fn new(parts: Parts) -> Result<Self, Error> {
        if !parts.is_sound() {
            return Err(Error::BadCoefficients);
        }
        let grams = parts.experts.iter().map(Expert::gram).collect::<Result<_, _>>()?;
        Ok(Self { extractor: parts.extractor(), grams, parts })
    }

    /// The score of each kind, window after window.
    pub(crate) fn score(&self, values: &[f64]) -> Vec<f64> {
        let batches = values.par_chunks(BATCH * self.parts.layout.window().width());
        batches.flat_map_iter(|own| self.score_features(&self.extractor.of_windows(own))).collect()
    }

    fn score_features(&self, features: &Features<'_>) -> Vec<f64> {
        let kinds = self.parts.kind_count();
        let mut scores = vec![0.0; features.window_count() * kinds];
        for (expert, gram) in self.parts.experts.iter().zip(&self.grams) {
            let kernel = expert.kernel(gram, features);
            for (scores, row) in scores.chunks_exact_mut(kinds).zip(kernel.rows()) {
                for (score, coefficients) in scores.iter_mut().zip(&expert.coefficients) {
                    *score += dot(row, coefficients);
                }
            }
        }
        scores
    }
}

/// The fitted detector of one kind. Its scores are about -1 for noise and 1 for that kind.
#[derive(Clone)]
pub struct Pooled {
    stack: Arc<Stack>,
    kind: usize,
}

impl Pooled {
    /// Checks that the parts fit together, and gives the detector of each kind.
    pub fn of_each_kind(parts: Parts) -> Result<Vec<Self>, Error> {
        let stack = Arc::new(Stack::new(parts)?);
        Ok((0..stack.parts.kind_count()).map(|kind| Self { stack: stack.clone(), kind }).collect())
    }

    /// What it and the detectors of the other kinds are made of.
    pub fn parts(&self) -> &Parts {
        &self.stack.parts
    }

    /// The number of its kind, and how many kinds share its parts.
    pub fn kind_of(&self) -> (usize, usize) {
        (self.kind, self.parts().kind_count())
    }

    /// The score of each of those kinds, window after window, for the price of one. The values are
    /// as for [`Scorer::score_into`].
    pub fn score_kinds(&self, values: &[f64]) -> Vec<f64> {
        self.stack.score(values)
    }

    fn keep_own(&self, all: &[f64], scores: &mut [f64]) {
        let rows = all.chunks_exact(self.parts().kind_count());
        scores.iter_mut().zip(rows).for_each(|(score, row)| *score = row[self.kind]);
    }
}

impl std::fmt::Debug for Pooled {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "Pooled({:?} of {})", self.parts().views(), self.shape())
    }
}

impl Scorer for Pooled {
    fn shape(&self) -> Shape {
        self.parts().layout.window()
    }

    fn score_into(&self, values: &[f64], scores: &mut [f64]) {
        self.keep_own(&self.score_kinds(values), scores);
    }

    fn slide(&self, values: &[f64], hop: usize, scores: &mut [f64]) {
        let layout = self.parts().layout;
        if hop != layout.hop() * layout.channels {
            return self.slide_window_by_window(values, hop, scores);
        }
        let per_lane = SAMPLES_PER_LANE.div_ceil(hop).min(WINDOWS_PER_LANE);
        let batches = scores.len().div_ceil(MOST_LANES * per_lane).max(1);
        let windows = scores.len().div_ceil(batches).max(1);
        for (batch, scores) in scores.chunks_mut(windows).enumerate() {
            let values = &values[batch * windows * layout.hop() * layout.stride()..];
            let features = self.stack.extractor.of_stretch(values, scores.len());
            for (scores, features) in scores.chunks_mut(BATCH).zip(features.batches(BATCH)) {
                self.keep_own(&self.stack.score_features(&features), scores);
            }
        }
    }

    /// Lanes are independent, so a window's score is the same wherever a stretch is cut.
    fn grain(&self, _hop: usize) -> usize {
        1
    }
}
