//! Fits every candidate, and chooses one by the held-out loss of each window.

use rayon::prelude::*;
use sigdet_core::{Kinds, Note};
use sigdet_numeric::{median, sum};
use sigdet_pipeline::{Detector, Method, Odds, Promise};
use sigdet_stats::HeldOut;

use super::{odds, worth};
use crate::candidates::{Candidate, Data, Fitted, FittedKinds, Task, candidates};
use crate::selection::choose;
use crate::{Error, Scored, Standing, WignerSearch};

/// The chosen method's detector of each kind, and its held-out results.
pub(super) struct Winner {
    pub(super) method: Method,
    pub(super) detectors: Vec<Detector>,
    pub(super) hop: usize,
    /// Signal against noise, by the highest score of any kind.
    pub(super) held_out: Option<HeldOut>,
    /// With several kinds, the score of each, window after window.
    pub(super) by_kind: Vec<f64>,
    /// The odds that fit those.
    pub(super) odds_of_kinds: Option<Odds>,
    pub(super) wigner: Option<WignerSearch>,
    pub(super) notes: Vec<Note>,
}

impl Winner {
    fn of_one_kind(candidate: &dyn Candidate, task: &Task<'_>) -> Result<Self, Error> {
        let fitted = candidate.fit(task)?;
        let hop = fitted.hop(candidate, task);
        let Fitted { detector, held_out, wigner, notes, .. } = fitted;
        Ok(Self {
            method: candidate.method(),
            detectors: vec![detector],
            hop,
            held_out,
            by_kind: Vec::new(),
            odds_of_kinds: None,
            wigner,
            notes,
        })
    }

    pub(super) fn of_kinds(
        method: Method,
        FittedKinds { detectors, held_out: by_kind, hop }: FittedKinds,
        kinds: &[Option<usize>],
    ) -> Result<Self, Error> {
        let rows = by_kind.chunks(detectors.len());
        let highest = rows.map(|row| row.iter().copied().fold(f64::MIN, f64::max)).collect();
        let flags = kinds.iter().map(Option::is_some).collect();
        let held_out =
            kinds.contains(&None).then(|| HeldOut::new((0..kinds.len()).collect(), highest, flags));
        Ok(Self {
            method,
            hop,
            held_out: held_out.transpose()?,
            odds_of_kinds: Some(odds::fit(&by_kind, kinds)),
            wigner: None,
            notes: Vec::new(),
            detectors,
            by_kind,
        })
    }

    /// Its odds, if anything was held out to fit them to.
    pub(super) fn odds(&self) -> Option<Odds> {
        let of_one = |own: &HeldOut| Odds { signal: Some(*own.calibration()), sharpness: 0.0 };
        self.odds_of_kinds.or(self.held_out.as_ref().map(of_one))
    }

    /// The threshold with the fewest held-out errors, unless that is to give one answer to everything.
    pub(super) fn least_error(&self) -> (f64, Promise) {
        let Some(held_out) = &self.held_out else { return (0.0, Promise::Margin) };
        let threshold = match self.odds_of_kinds.and_then(|odds| odds.signal) {
            // A kind must be likelier than noise by itself, or naming it is likelier to be wrong.
            Some(odds) => -odds.intercept / odds.slope,
            None => held_out.threshold(),
        };
        if worth::only_answer(held_out.scores(), threshold).is_none() {
            return (threshold, Promise::LeastError);
        }
        let scored = Scored::from(held_out);
        let [noise, signal] = [false, true].map(|label| median(scored.class(label)).unwrap_or(0.0));
        (noise.midpoint(signal), Promise::Midway)
    }

    /// The log-loss of each held-out window, in their order.
    fn log_losses(&self, kinds: &[Option<usize>]) -> Vec<f64> {
        let (Some(held_out), Some(odds)) = (&self.held_out, self.odds()) else { return Vec::new() };
        let scores = if self.by_kind.is_empty() { held_out.scores() } else { &self.by_kind };
        let loss = |(scores, &window): (&[f64], &usize)| {
            -odds.log_probabilities(scores)[Kinds::column(kinds[window])]
        };
        scores.chunks(self.detectors.len()).zip(held_out.indices()).map(loss).collect()
    }
}

/// The kinds are those of the task's examples.
pub(super) fn compete(
    task: &Task<'_>,
    kinds: &[Option<usize>],
) -> Result<(Winner, Vec<Standing>), Error> {
    let has_several = Kinds::count_in(kinds) > 1;
    let data = match has_several {
        true => Data::SeveralKinds { kinds, groups: task.groups },
        false => Data::OneKind { shape: task.examples.shape(), examples: kinds.len() },
    };
    let enter = |&candidate: &&dyn Candidate| match has_several {
        true => Winner::of_kinds(candidate.method(), candidate.fit_kinds(task, kinds)?, kinds),
        false => Winner::of_one_kind(candidate, task),
    };
    let entrants: Vec<_> = candidates(task.options, data).par_iter().map(enter).collect();
    let mut entrants = entrants.into_iter().collect::<Result<Vec<_>, _>>()?;
    let losses: Vec<Vec<f64>> = entrants.iter().map(|own| own.log_losses(kinds)).collect();

    let mut standings = Vec::new();
    for (entrant, losses) in entrants.iter().zip(&losses) {
        let Some(held_out) = &entrant.held_out else { continue };
        standings.push(Standing::of_windows(
            entrant.method,
            held_out,
            sum(losses) / losses.len() as f64,
        )?);
    }
    Ok((entrants.swap_remove(choose(&losses)), standings))
}
