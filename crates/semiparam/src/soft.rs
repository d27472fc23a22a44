use rayon::prelude::*;
use sigdet_core::{Monitor, Probability, Random, Scorer, Shape, Windows};
use sigdet_numeric::{Matrix, dot};
use sigdet_stats::{inverse_q, invert_decreasing, q_into};

use crate::precision::{AIMED_PRECISION, MAX_DRAWS, RATE_PRECISION};
use crate::{Error, Law, Subspace};

/// Windows that one task scores, and draws in each random stream.
const BATCH: usize = 4096;
/// The streams of the first round of simulation, and the factor by which each round has more.
const FIRST_STREAMS: usize = 16;
const GROWTH: usize = 4;
/// The least weight of the matched filter, so that it breaks ties even when `ρ` is zero.
const LEAST_RHO: f64 = 1e-3;

/// Soft fusion: the log-likelihood ratio of the modelled part, plus a learned one, `g`, of the
/// rest.
///
/// It keeps what the published test's single bit discards, and its false-alarm rate is exact
/// however wrong `g` is.
#[derive(Clone, Debug, PartialEq)]
pub struct SoftTest {
    subspace: Subspace,
    law: Law,
}

impl SoftTest {
    /// Learns `g` from windows that hold the signal. The noise's law is known, so it needs no
    /// other.
    ///
    /// # Errors
    /// If there are no windows, their shape is not the subspace's, or their law is not finite.
    pub fn fit(subspace: Subspace, signal_windows: &Windows<'_>, seed: u64) -> Result<Self, Error> {
        subspace.shape().require(signal_windows.shape())?;
        if signal_windows.is_empty() {
            return Err(sigdet_core::Error::OneClass { noise: 0, signal: 0 }.into());
        }
        let points = Matrix::new(
            subspace.split(signal_windows.values()).1,
            signal_windows.len(),
            subspace.unmodelled_length(),
        );
        let law = Law::learn(&points.scaled(1.0 / subspace.deviation()), seed);
        Self::new(subspace, law)
    }

    /// Builds the test for a given law of `z_q / σ`.
    ///
    /// # Errors
    /// If the law does not fit the subspace, or a weight, mean or variance is out of range.
    pub fn new(subspace: Subspace, law: Law) -> Result<Self, Error> {
        if law.fits(subspace.unmodelled_length()) {
            Ok(Self { subspace, law })
        } else {
            Err(Error::BadLaw)
        }
    }

    /// The model.
    pub fn subspace(&self) -> &Subspace {
        &self.subspace
    }

    /// The learned law.
    pub fn law(&self) -> &Law {
        &self.law
    }

    /// The threshold `L` whose false-alarm rate is the given one, to within 2% of it.
    ///
    /// That rate is the mean over noise of `Q((L - g) / ρ + ρ / 2)`. Half the draws come from the
    /// learned law instead and are weighted back, which reaches far into the tail.
    ///
    /// # Errors
    /// If simulation cannot fix so low a rate to within 2%, or the monitor cancels.
    pub fn threshold(
        &self,
        false_alarm_rate: Probability,
        seed: u64,
        monitor: &dyn Monitor,
    ) -> Result<f64, Error> {
        let (rho, target) = (self.weight(), false_alarm_rate.get());
        let draw = |stream: usize| {
            self.law.draw_log_ratios(
                self.subspace.unmodelled_length(),
                BATCH,
                &mut Random::new(seed, stream as u64),
            )
        };
        let mut threshold = rho * inverse_q(target) - rho * rho / 2.0;
        let mut ratios: Vec<f64> = Vec::new();
        loop {
            monitor.report("simulating noise", ratios.len() as u64, MAX_DRAWS as u64)?;
            let streams = ratios.len() / BATCH;
            let wanted = (GROWTH * streams).max(FIRST_STREAMS);
            ratios.par_extend((streams..wanted).into_par_iter().flat_map_iter(draw));
            let weights: Vec<f64> =
                ratios.iter().map(|g| 2.0 / (1.0 + g.exp()) / ratios.len() as f64).collect();
            let terms = |threshold: f64| {
                let levels: Vec<f64> =
                    ratios.iter().map(|g| (threshold - g) / rho + rho / 2.0).collect();
                let mut tails = vec![0.0; levels.len()];
                q_into(&levels, &mut tails);
                tails.iter_mut().zip(&weights).for_each(|(tail, weight)| *tail *= weight / target);
                tails
            };
            threshold =
                invert_decreasing(|threshold| terms(threshold).iter().sum(), 1.0, threshold);

            let terms = terms(threshold);
            let error = (dot(&terms, &terms) - 1.0 / terms.len() as f64).max(0.0).sqrt();
            let exhausted = ratios.len() >= MAX_DRAWS;
            let allowed = if exhausted { RATE_PRECISION } else { AIMED_PRECISION };
            if threshold.is_finite() && error < allowed {
                return Ok(threshold);
            } else if exhausted || !threshold.is_finite() {
                return Err(Error::RateTooLow(false_alarm_rate));
            }
        }
    }

    fn weight(&self) -> f64 {
        self.subspace.rho().max(LEAST_RHO)
    }
}

impl Scorer for SoftTest {
    fn shape(&self) -> Shape {
        self.subspace.shape()
    }

    fn score_into(&self, values: &[f64], scores: &mut [f64]) {
        let (rho, length) = (self.weight(), self.subspace.unmodelled_length());
        let batches =
            scores.par_chunks_mut(BATCH).zip(values.par_chunks(BATCH * self.shape().width()));
        batches.for_each(|(scores, values)| {
            let (matched, mut points) = self.subspace.split(values);
            scores
                .iter_mut()
                .zip(matched)
                .for_each(|(score, matched)| *score = rho * (matched - rho / 2.0));
            points.iter_mut().for_each(|value| *value /= self.subspace.deviation());
            self.law.add_log_ratios(&points, length, scores);
        });
    }
}
