//! Whether a detector of windows is worth saving.

use sigdet_core::{Examples, Probability};
use sigdet_pipeline::{Model, Promise};
use sigdet_stats::{HeldOut, Roc};

use crate::{Error, Flaw};

/// The standard errors by which the AUC must pass one half. It was chosen as the best of many, so
/// that on random labels it is about one above, and at times three.
const SIGNIFICANT: f64 = 3.5;
/// While the AUC may be as high as this, there are too few windows to tell.
const USEFUL_AUC: f64 = 0.7;
/// Enough windows of each class to show that a detector gives both answers.
const TRIED_WINDOWS: usize = 100;

pub(super) fn flaw(
    model: &Model,
    held_out: Option<&HeldOut>,
    examples: &Examples<'_>,
) -> Result<Option<Flaw>, Error> {
    let chance = held_out.map(|own| chance(own.scores(), own.labels())).transpose()?.flatten();
    // An exact rate may be far too low for any example to pass.
    if chance.is_some() || matches!(model.promise, Promise::Gaussian { .. }) {
        return Ok(chance);
    }
    let own_scores = |label| model.score(&examples.sample(label, TRIED_WINDOWS));
    let scores = match held_out {
        Some(held_out) => held_out.scores(),
        None => &[own_scores(false)?, own_scores(true)?].concat(),
    };
    Ok(only_answer(scores, model.threshold()).map(|fires| Flaw::OneAnswer { fires }))
}

/// The flaw of the first kind, if no kind is told from the others. Each window has a score of each.
pub(super) fn chance_among_kinds(
    by_kind: &[f64],
    kinds: &[Option<usize>],
) -> Result<Option<Flaw>, Error> {
    let count = by_kind.len() / kinds.len();
    let of_kind = |kind: usize| {
        let scores: Vec<f64> = by_kind[kind..].iter().step_by(count).copied().collect();
        chance(&scores, &kinds.iter().map(|&own| own == Some(kind)).collect::<Vec<_>>())
    };
    let flaws: Option<Vec<Flaw>> = (0..count).map(of_kind).collect::<Result<_, _>>()?;
    Ok(flaws.and_then(|flaws| flaws.into_iter().next()))
}

fn chance(scores: &[f64], labels: &[bool]) -> Result<Option<Flaw>, Error> {
    let roc = Roc::new(scores, labels)?;
    let count = labels.len() as f64;
    let signal = labels.iter().filter(|&&label| label).count() as f64;
    // The standard error of Mann and Whitney's statistic, for scores that say nothing.
    let standard_error = ((count + 1.0) / (12.0 * signal * (count - signal))).sqrt();
    let auc = roc.auc();
    let interval = roc.auc_interval(Probability::USUAL_CONFIDENCE);
    let is_chance = auc < 0.5 + SIGNIFICANT * standard_error && interval.high < USEFUL_AUC;
    Ok(is_chance.then_some(Flaw::ChanceOnWindows { auc, interval }))
}

/// The answer that a threshold gives to all these scores, if it gives only one.
pub(super) fn only_answer(scores: &[f64], threshold: f64) -> Option<bool> {
    let first = *scores.first()? > threshold;
    scores.iter().all(|&score| (score > threshold) == first).then_some(first)
}
