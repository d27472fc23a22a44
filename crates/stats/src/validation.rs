use rayon::prelude::*;

use crate::roc::Ranking;
use crate::{Calibration, Confusion, Error, Folds, Split, check};

/// Runs the splits in parallel, and gathers the held-out scores of each of several settings.
///
/// `fit_and_score` fits on `split.train` and returns, for each setting, the scores of
/// `split.test`. The result, and which error is returned, do not depend on the thread count.
///
/// # Errors
/// If `fit_and_score` fails or returns wrong sizes or NaN, or `labels` does not fit the folds.
pub fn cross_validate<E: Send + From<Error>>(
    folds: &Folds,
    labels: &[bool],
    fit_and_score: impl Fn(&Split) -> Result<Vec<Vec<f64>>, E> + Sync,
) -> Result<Vec<HeldOut>, E> {
    check::count("examples in the folds", folds.example_count(), labels.len())?;
    let results: Vec<_> = folds.splits().par_iter().map(&fit_and_score).collect();
    let by_split = results.into_iter().collect::<Result<Vec<_>, E>>()?;

    let setting_count = by_split.first().map_or(0, Vec::len);
    for (split, settings) in folds.splits().iter().zip(&by_split) {
        check::count("settings that a split scored", settings.len(), setting_count)?;
        for scores in settings {
            check::count("scores from a split", scores.len(), split.test.len())?;
        }
    }
    let tested: Vec<usize> = folds.splits().iter().flat_map(|split| &split.test).copied().collect();
    let labels = select(labels, &tested);
    let gather = |setting: usize| {
        let scores = by_split.iter().flat_map(|settings| &settings[setting]).copied().collect();
        HeldOut::new(tested.clone(), scores, labels.clone())
    };
    let held_out: Vec<_> = (0..setting_count).into_par_iter().map(gather).collect();
    held_out.into_iter().map(|result| result.map_err(E::from)).collect()
}

/// The place of the setting with the least log-loss: the first on ties, and zero if there is none.
pub fn best_by_log_loss(settings: &[HeldOut]) -> usize {
    let by_loss = |&a: &usize, &b: &usize| settings[a].log_loss.total_cmp(&settings[b].log_loss);
    (0..settings.len()).min_by(by_loss).unwrap_or(0)
}

/// Scores of examples that the model had not seen, with their calibration.
#[derive(Clone, Debug, PartialEq)]
pub struct HeldOut {
    indices: Vec<usize>,
    scores: Vec<f64>,
    labels: Vec<bool>,
    calibration: Calibration,
    log_loss: f64,
}

impl HeldOut {
    /// Takes the number, score and label of each tested example, in any order, and calibrates
    /// the scores.
    ///
    /// # Errors
    /// If the lengths differ, a score is NaN, a class is absent, or an example occurs twice.
    pub fn new(indices: Vec<usize>, scores: Vec<f64>, labels: Vec<bool>) -> Result<Self, Error> {
        check::count("example numbers", indices.len(), scores.len())?;
        check::labelled(&scores, &labels)?;
        let mut order: Vec<usize> = (0..indices.len()).collect();
        // A stable sort merges the ascending runs that the splits supply.
        order.sort_by_key(|&place| indices[place]);
        let indices = select(&indices, &order);
        let scores = select(&scores, &order);
        let labels = select(&labels, &order);
        if let Some([index, _]) = indices.array_windows().find(|[a, b]| a == b) {
            return Err(Error::TestedTwice { place: index.saturating_add(1) });
        }
        let calibration = Calibration::fit(&scores, &labels);
        let log_loss = calibration.log_loss(&scores, &labels);
        Ok(Self { indices, scores, labels, calibration, log_loss })
    }

    /// The numbers of the tested examples, ascending.
    pub fn indices(&self) -> &[usize] {
        &self.indices
    }

    /// The score of each tested example.
    pub fn scores(&self) -> &[f64] {
        &self.scores
    }

    /// The label of each tested example.
    pub fn labels(&self) -> &[bool] {
        &self.labels
    }

    /// The map from these scores to log odds.
    pub fn calibration(&self) -> &Calibration {
        &self.calibration
    }

    /// The mean log-loss of the calibrated scores, in nats.
    pub fn log_loss(&self) -> f64 {
        self.log_loss
    }

    /// The log-loss summed over the examples, in nats.
    pub fn total_log_loss(&self) -> f64 {
        self.log_loss * self.scores.len() as f64
    }

    /// The share of these examples that [`HeldOut::threshold`] gets wrong.
    pub fn error_rate(&self) -> f64 {
        Confusion::at(&self.scores, &self.labels, self.threshold()).error_rate()
    }

    /// The threshold with the least expected error at these examples' class proportions.
    ///
    /// It is the score of even odds, which is much steadier than the cut with the fewest counted
    /// errors. That cut is taken instead when it makes no error, or significantly fewer. The
    /// result is `+inf` when never detecting is best, and `-inf` when always detecting is.
    pub fn threshold(&self) -> f64 {
        /// In standard errors; high because the best cut was picked for looking good.
        const SIGNIFICANT: f64 = 2.5;

        let even_odds = self.calibration.even_odds();
        let cut = self.best_cut();
        let [fitted, best] = [even_odds, cut].map(|t| Confusion::at(&self.scores, &self.labels, t));
        // McNemar's test, on the examples between the two thresholds.
        let disputed = fitted.detections.abs_diff(best.detections)
            + fitted.false_alarms.abs_diff(best.false_alarms);
        let extra_errors = fitted.errors().saturating_sub(best.errors());
        if best.errors() == 0 || extra_errors as f64 > SIGNIFICANT * (disputed as f64).sqrt() {
            cut
        } else if fitted.detections + fitted.false_alarms == 0 {
            f64::INFINITY
        } else {
            even_odds
        }
    }

    /// The highest threshold with the fewest errors, midway between the scores around it.
    fn best_cut(&self) -> f64 {
        let (mut best_gain, mut gap, mut above) = (0, None, f64::INFINITY);
        Ranking::of_checked(&self.scores, &self.labels).sweep(|below, [noise, signal]| {
            if signal > noise + best_gain {
                (best_gain, gap) = (signal - noise, Some((below, above)));
            }
            above = below;
        });
        gap.map_or(f64::INFINITY, |(below, above)| self.calibration.midway(below, above))
    }
}

fn select<T: Copy>(values: &[T], indices: &[usize]) -> Vec<T> {
    indices.iter().map(|&index| values[index]).collect()
}
