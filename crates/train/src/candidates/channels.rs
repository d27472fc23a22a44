//! Lets the filters of one series serve for several channels that are interleaved in a window.

use sigdet_core::{Examples, Windows};
use sigdet_numeric::{Matrix, View, dot, evenly};
use sigdet_srm::{Complex64, Filter, FilterBank};

use crate::Error;

/// A value is predicted from about this many before it, over all channels, and this many of each.
const ORDER: usize = 384;
const MOST_LAGS: usize = 24;
/// Runs of noise beyond this many no longer improve the prediction.
const MOST_RUNS: usize = 1 << 14;
/// The share of the mean power that is taken to be unpredictable, which bounds the gain.
const RIDGE: f64 = 1e-4;

/// The lower triangular map that makes noise white across time and channels, with unit power.
pub(super) struct CrossWhitening {
    series: usize,
    /// For each place in a run, the weights of the values up to it.
    rows: Vec<Vec<f64>>,
}

impl CrossWhitening {
    /// Learns from windows of noise in which this many series are interleaved.
    pub(super) fn fit(noise: &Windows<'_>, series: usize) -> Self {
        let length = (ORDER / series).clamp(2, MOST_LAGS).saturating_mul(series).min(noise.width());
        let runs: Vec<&[f64]> =
            noise.rows().flat_map(|row| row.windows(length).step_by(series)).collect();
        let runs: Vec<&[f64]> = evenly(runs.len(), MOST_RUNS).map(|run| runs[run]).collect();
        let values = runs.concat();
        let data = View::of_rows(&values, length);
        let mut covariance: Matrix = data.t().times(data).scaled(1.0 / runs.len() as f64);
        let ridge = RIDGE * (dot(&values, &values) / values.len() as f64).max(1e-100);
        (0..length).for_each(|place| covariance[(place, place)] += ridge);

        // Gram-Schmidt, with the covariance as the inner product.
        let mut rows: Vec<Vec<f64>> = Vec::new();
        for (place, covariances) in covariance.rows().enumerate() {
            let mut row = vec![0.0; place];
            let mut variance = covariances[place];
            for earlier in &rows {
                let shared = dot(earlier, &covariances[..earlier.len()]);
                row.iter_mut().zip(earlier).for_each(|(weight, other)| *weight -= shared * other);
                variance -= shared * shared;
            }
            row.push(1.0);
            rows.push(row.iter().map(|weight| weight / variance.max(ridge).sqrt()).collect());
        }
        Self { series, rows }
    }

    /// The first place that a window's value is predicted from, and the weights from there.
    fn row(&self, place: usize) -> (usize, &[f64]) {
        let beyond = (place + 1).saturating_sub(self.rows.len()).next_multiple_of(self.series);
        (beyond, &self.rows[place - beyond])
    }

    pub(super) fn apply(&self, examples: &Examples<'_>) -> Result<Examples<'static>, Error> {
        let mut values = Vec::with_capacity(examples.windows().values().len());
        for window in examples.windows().rows() {
            values.extend((0..window.len()).map(|place| {
                let (first, weights) = self.row(place);
                dot(weights, &window[first..=place])
            }));
        }
        Ok(Examples::new(Windows::new(values, examples.shape())?, examples.labels().to_vec())?)
    }

    /// Turns filters of whitened windows into those of raw ones that give the same scores.
    pub(super) fn fold_into(&self, bank: &FilterBank) -> Result<FilterBank, Error> {
        let fold = |filter: &Filter| {
            let mut taps = vec![Complex64::ZERO; filter.taps.len()];
            for (place, tap) in filter.taps.iter().enumerate() {
                let (first, weights) = self.row(place);
                taps[first..]
                    .iter_mut()
                    .zip(weights)
                    .for_each(|(sum, weight)| *sum += tap * weight);
            }
            Filter { taps, ..*filter }
        };
        let filters = bank.filters().iter().map(fold).collect();
        Ok(FilterBank::new(sigdet_core::Scorer::shape(bank), filters, bank.offset())?)
    }
}
