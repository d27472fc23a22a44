use rayon::prelude::*;
use sigdet_core::{Monitor, Random, Scorer, Shape};

use crate::precision::{AIMED_PRECISION, MAX_DRAWS};
use crate::{Error, Performance, Rate, Subspace};

/// Simulated windows in each random stream, and streams in each round.
const STREAM_DRAWS: usize = 4096;
const ROUND_STREAMS: usize = 16;

/// The published test (Amehraye and Fillatre, eq. 12): the matched filter on the modelled part,
/// plus a constant when an inner detector fires on the rest.
///
/// The inner detector is any [`Scorer`] of `z_q`. It fires when its score is above zero.
#[derive(Clone, Debug)]
pub struct HardTest<S> {
    subspace: Subspace,
    inner: S,
    performance: Performance,
}

impl<S: Scorer> HardTest<S> {
    /// Measures the inner false-alarm rate on simulated noise.
    ///
    /// `beta` counts its hits on signal windows that it was not trained on.
    ///
    /// # Errors
    /// If `inner` does not take `z_q`, `beta` is not a valid rate, or the monitor cancels.
    pub fn new(
        subspace: Subspace,
        inner: S,
        beta: Rate,
        seed: u64,
        monitor: &dyn Monitor,
    ) -> Result<Self, Error> {
        let length = subspace.unmodelled_length();
        inner.shape().require(Shape::real(length))?;
        let hits_in = |stream: usize| {
            let mut noise = Random::new(seed, stream as u64).normals(STREAM_DRAWS * length);
            noise.iter_mut().for_each(|value| *value *= subspace.deviation());
            let mut scores = vec![0.0; STREAM_DRAWS];
            inner.score_into(&noise, &mut scores);
            Rate::of_scores(scores).hits
        };
        let (mut streams, mut hits, enough) = (0, 0, AIMED_PRECISION.powi(-2) as u64);
        while hits < enough && streams * STREAM_DRAWS < MAX_DRAWS {
            monitor.report("simulating noise", hits, enough)?;
            hits += (streams..streams + ROUND_STREAMS).into_par_iter().map(hits_in).sum::<u64>();
            streams += ROUND_STREAMS;
        }
        Self::with_rates(
            subspace,
            inner,
            Rate { hits, trials: (streams * STREAM_DRAWS) as u64 },
            beta,
        )
    }

    /// Takes both inner rates as given. Rates from the inner detector's own training set, which
    /// the paper uses, make the false-alarm rate higher than eq. 13 says.
    ///
    /// # Errors
    /// If `inner` does not take `z_q`, or a rate has no trials, or more hits than trials.
    pub fn with_rates(
        subspace: Subspace,
        inner: S,
        alpha: Rate,
        beta: Rate,
    ) -> Result<Self, Error> {
        inner.shape().require(Shape::real(subspace.unmodelled_length()))?;
        Ok(Self { performance: Performance::new(subspace.rho(), alpha, beta)?, subspace, inner })
    }

    /// The model.
    pub fn subspace(&self) -> &Subspace {
        &self.subspace
    }

    /// The inner detector.
    pub fn inner(&self) -> &S {
        &self.inner
    }

    /// Its thresholds and error rates.
    pub fn performance(&self) -> &Performance {
        &self.performance
    }
}

impl<S: Scorer> Scorer for HardTest<S> {
    fn shape(&self) -> Shape {
        self.subspace.shape()
    }

    fn score_into(&self, values: &[f64], scores: &mut [f64]) {
        let (matched, unmodelled) = self.subspace.split(values);
        self.inner.score_into(&unmodelled, scores);
        for (score, matched) in scores.iter_mut().zip(matched) {
            *score = self.performance.statistic(matched, *score);
        }
    }
}
