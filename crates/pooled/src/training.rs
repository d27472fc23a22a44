use rayon::prelude::*;
use sigdet_core::{Field, Kinds, Monitor, Windows};
use sigdet_numeric::{Matrix, evenly, median};
use sigdet_stats::Folds;

use crate::detector::Stack;
use crate::features::Extractor;
use crate::reduction::{Equations, Reduction};
use crate::regression::{Regression, members_of};
use crate::{Error, Expert, Layout, Level, Parts, Pooled, View, contests, stacking};

/// The most examples that weigh the views and offer the centres. Time grows as the cube of this.
const MOST_WEIGHING: usize = 1280;
/// The most examples that the centres' weights are fitted to.
const MOST_FITTED: usize = 20_000;
/// The values of the windows that are worked on at once, which bounds the memory.
const BATCH_VALUES: usize = 1 << 18;
/// Enough windows to tell their level.
const TYPICAL_WINDOWS: usize = 500;
/// With this share of the weight on the samples themselves, a scan must meet an event more exactly.
const ALIGNED_SHARE: f64 = 0.25;
const ALIGNED_HOPS_PER_WINDOW: usize = 16;

/// What to look at, and how much to keep.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Settings {
    /// The views that may count. There must be one at least.
    pub views: &'static [View],
    /// The most examples that a view keeps. Scoring takes time in proportion.
    pub most_centres: usize,
    /// The seed of the filters.
    pub seed: u64,
}

impl Default for Settings {
    fn default() -> Self {
        let views = &[View::Spectra, View::Shape, View::Contests, View::Samples];
        Self { views, most_centres: 640, seed: 0 }
    }
}

/// What is learned from. Each list has an entry for each window.
#[derive(Clone, Copy, Debug)]
pub struct Lesson<'a> {
    /// The windows.
    pub windows: &'a Windows<'a>,
    /// The number of real series that are interleaved in a window, or one.
    pub channels: usize,
    /// The number of the kind of signal, or nothing for noise.
    pub kinds: &'a [Option<usize>],
    /// The windows of a group are held out together.
    pub groups: &'a [usize],
    /// Folds that keep those whole and test every window, for when there are too many windows to
    /// leave out each group in turn.
    pub folds: &'a Folds,
}

/// The fitted detectors, with their held-out scores.
#[derive(Clone, Debug)]
pub struct Fit {
    /// One for each kind.
    pub detectors: Vec<Pooled>,
    /// The score of each kind, window after window, by detectors that had not seen its group.
    pub held_out: Vec<f64>,
    /// The samples between the windows of a scan.
    pub hop: usize,
}

/// Fits a regression to each view, and weighs them by their held-out scores.
pub fn fit(lesson: Lesson<'_>, settings: Settings, monitor: &dyn Monitor) -> Result<Fit, Error> {
    let layout = Layout::new(lesson.windows.shape(), lesson.channels);
    let levels: Vec<Level> = (0..layout.channels).map(|channel| lesson.level(channel)).collect();
    let filters = contests::draw(layout, settings.seed);
    let trainer = Trainer { lesson, targets: targets(lesson.kinds), monitor };

    let weighing = thinned(lesson.kinds, MOST_WEIGHING);
    let extractor = Extractor::new(layout, &levels, &filters, settings.views);
    let (regressions, weights): (Vec<_>, Vec<_>) =
        trainer.weigh(&extractor, settings.views, &weighing)?.into_iter().unzip();
    let share_of = |view| -> f64 {
        let own = regressions.iter().zip(&weights).filter(|(own, _)| own.expert.view == view);
        own.map(|(_, weight)| weight).sum()
    };
    let hop = match share_of(View::Samples) < ALIGNED_SHARE {
        true => layout.hop(),
        false => layout.shape.length.div_ceil(ALIGNED_HOPS_PER_WINDOW),
    };
    let filters = if share_of(View::Contests) > 0.0 { filters } else { Vec::new() };

    let blended = blend(&regressions, &weights);
    let experts = regressions.into_iter().map(|own| own.expert).collect();
    let parts = Parts { layout, levels, filters, experts };

    let is_whole = weighing.len() == lesson.kinds.len();
    let (parts, held_out) = if is_whole && weighing.len() <= settings.most_centres {
        let experts =
            parts.experts.into_iter().zip(weights).map(|(own, weight)| own.weighted(weight));
        (Parts { experts: experts.collect(), ..parts }, blended)
    } else {
        let reduction = Reduction::new(parts, weights, &weighing, settings.most_centres);
        if is_whole {
            // With its weightiest centres, a regression scores much as it does with them all.
            let equations = trainer.equations(&reduction.parts, &weighing)?;
            (reduction.solve(&[&equations], &[])?, blended)
        } else {
            trainer.fit_by_folds(&reduction)?
        }
    };
    Ok(Fit { detectors: Pooled::of_each_kind(parts)?, held_out, hop })
}

struct Trainer<'a> {
    lesson: Lesson<'a>,
    targets: Matrix,
    monitor: &'a dyn Monitor,
}

impl Trainer<'_> {
    /// The regression of each view that counts on some examples, and its weight.
    fn weigh(
        &self,
        extractor: &Extractor,
        views: &[View],
        examples: &[usize],
    ) -> Result<Vec<(Regression, f64)>, Error> {
        let features = extractor.of_windows(self.lesson.windows.select(examples).values());
        let targets = self.targets.select_rows(examples);
        let groups: Vec<usize> = examples.iter().map(|&own| self.lesson.groups[own]).collect();
        let regress = |&view: &View| {
            self.report()?;
            Regression::fit(&features, view, &targets, &groups)
        };
        let regressions: Vec<_> = views.par_iter().map(regress).collect::<Result<_, _>>()?;
        let held_out: Vec<&[f64]> = regressions.iter().map(|own| own.held_out.values()).collect();
        let weights = stacking::weights(&held_out, targets.values());
        Ok(regressions.into_iter().zip(weights).filter(|&(_, weight)| weight > 0.0).collect())
    }

    /// Gives the experts their coefficients, and scores each fold with those of the other folds.
    fn fit_by_folds(&self, reduction: &Reduction) -> Result<(Parts, Vec<f64>), Error> {
        let splits = self.lesson.folds.splits();
        let kinds = self.targets.column_count();
        let fitted = thinned(self.lesson.kinds, MOST_FITTED);
        let of_fold = |tested: &[usize]| {
            let own = tested.iter().copied().filter(|own| fitted.binary_search(own).is_ok());
            self.equations(&reduction.parts, &own.collect::<Vec<_>>())
        };
        let by_fold: Vec<Vec<Equations>> =
            splits.par_iter().map(|split| of_fold(&split.test)).collect::<Result<_, _>>()?;
        let by_fold: Vec<&[Equations]> = by_fold.iter().map(Vec::as_slice).collect();

        let mut held_out = vec![0.0; self.targets.values().len()];
        for (fold, split) in splits.iter().enumerate() {
            let others = [&by_fold[..fold], &by_fold[fold + 1..]].concat();
            let stack = Stack::new(reduction.solve(&others, &split.test)?)?;
            for batch in split.test.chunks(self.batch() * rayon::current_num_threads()) {
                self.report()?;
                let scores = stack.score(self.lesson.windows.select(batch).values());
                for (example, scores) in batch.iter().zip(scores.chunks(kinds)) {
                    held_out[example * kinds..][..kinds].copy_from_slice(scores);
                }
            }
        }
        Ok((reduction.solve(&by_fold, &[])?, held_out))
    }

    /// The equations of each expert on some examples.
    fn equations(&self, parts: &Parts, examples: &[usize]) -> Result<Vec<Equations>, Error> {
        let extractor = parts.extractor();
        let kinds = self.targets.column_count();
        let grams: Vec<_> = parts.experts.iter().map(Expert::gram).collect::<Result<_, _>>()?;
        let empty = |expert: &Expert| Equations::empty(expert.centre_count(), kinds);
        let mut sums: Vec<Equations> = parts.experts.iter().map(empty).collect();
        for batch in examples.chunks(self.batch()) {
            self.report()?;
            let features = extractor.of_windows(self.lesson.windows.select(batch).values());
            let targets = self.targets.select_rows(batch);
            for ((sum, expert), gram) in sums.iter_mut().zip(&parts.experts).zip(&grams) {
                let kernel = expert.kernel(gram, &features);
                *sum = Equations::of_examples(kernel.view(), targets.view()).plus(sum);
            }
        }
        Ok(sums)
    }

    fn batch(&self) -> usize {
        (BATCH_VALUES / self.lesson.windows.width()).clamp(64, 1024)
    }

    fn report(&self) -> Result<(), Error> {
        Ok(self.monitor.report("weighing the views of a window", 0, 1)?)
    }
}

/// The held-out scores of the regressions together.
fn blend(regressions: &[Regression], weights: &[f64]) -> Vec<f64> {
    let mut held_out = vec![0.0; regressions[0].held_out.values().len()];
    for (own, weight) in regressions.iter().zip(weights) {
        let terms = held_out.iter_mut().zip(own.held_out.values());
        terms.for_each(|(sum, score)| *sum += weight * score);
    }
    held_out
}

/// A column for each kind. Against noise, its regression estimates how much likelier that kind is
/// than noise, so the highest score names the likeliest kind, and zero parts it from noise.
fn targets(kinds: &[Option<usize>]) -> Matrix {
    let count = Kinds::count_in(kinds);
    let other_kind = if kinds.contains(&None) { 0.0 } else { -1.0 };
    Matrix::from_fn(kinds.len(), count, |example, kind| match kinds[example] {
        Some(own) if own == kind => 1.0,
        Some(_) => other_kind,
        None => -1.0,
    })
}

/// At most `total` of the examples, in order, taking from the larger classes first.
fn thinned(kinds: &[Option<usize>], total: usize) -> Vec<usize> {
    let (mut classes, mut kept) = (members_of(kinds), Vec::new());
    classes.sort_by_key(Vec::len);
    for (done, class) in classes.iter().enumerate() {
        let share = (total - kept.len()) / (classes.len() - done);
        kept.extend(evenly(class.len(), share).map(|place| class[place]));
    }
    kept.sort_unstable();
    kept
}

impl Lesson<'_> {
    /// Medians, so that one loud window sets neither the offset nor the size.
    fn level(&self, channel: usize) -> Level {
        let means = |term: &dyn Fn(f64) -> f64| -> Vec<f64> {
            let mean = |row: usize| {
                let values = self.windows.row(row)[channel..].iter().step_by(self.channels);
                let count = values.len() as f64;
                values.map(|&value| term(value)).sum::<f64>() / count
            };
            evenly(self.windows.len(), TYPICAL_WINDOWS).map(mean).collect()
        };
        let offset = match self.windows.shape().field {
            Field::Real => median(means(&|value| value)).unwrap_or(0.0),
            Field::Complex => 0.0,
        };
        let mut sizes = means(&|value| (value - offset).abs());
        sizes.retain(|size| size.is_normal());
        Level { offset, size: median(sizes).unwrap_or(1.0) }
    }
}
