//! How likely a detection of some score is to be right, from a few that were checked.
//!
//! It is a logistic curve, averaged over a grid of places and slopes by their posterior weight. The
//! prior keeps it sensible with no checks, or with checks of one answer.

use crate::logistic::logistic;

/// The prior's deviation of where a curve is a half, in units of score. Its mean is `even`.
const PLACE_DEVIATION: f64 = 1.2;
/// The prior of the logarithm of a curve's slope, in log odds for each unit of score.
const LOG_SLOPE_MEAN: f64 = 0.4;
const LOG_SLOPE_DEVIATION: f64 = 0.5;
/// The grid reaches this many steps to each side.
const STEPS: i32 = 15;
const STEPS_PER_DEVIATION: f64 = 5.0;
/// The share of answers that are slips, which keeps one of them from moving the curve far.
const SLIPS: f64 = 0.01;
/// Curves of less weight than this, beside the best, are dropped.
const NEGLIGIBLE: f64 = 1e-3;

pub(crate) struct Reliability {
    /// Each curve's weight, the score at which it is a half, and its slope in log odds.
    curves: Vec<[f64; 3]>,
}

impl Reliability {
    /// Before any checks, the odds are even at `even`, and a usual event is two units above that.
    pub(crate) fn fit(even: f64, unit: f64, checked: &[(f64, bool)]) -> Self {
        let deviations = || (-STEPS..=STEPS).map(|step| f64::from(step) / STEPS_PER_DEVIATION);
        let curve = |(along, steeper): (f64, f64)| {
            let place = even + unit * (along * PLACE_DEVIATION);
            let slope = (LOG_SLOPE_MEAN + steeper * LOG_SLOPE_DEVIATION).exp() / unit;
            let log_likelihood = |&(score, is_right): &(f64, bool)| {
                let odds = slope * (score - place);
                (SLIPS + logistic(if is_right { odds } else { -odds })).ln()
            };
            let log_prior = -0.5 * (along * along + steeper * steeper);
            [log_prior + checked.iter().map(log_likelihood).sum::<f64>(), place, slope]
        };
        let grid = deviations().flat_map(|along| deviations().map(move |steeper| (along, steeper)));
        let mut curves: Vec<[f64; 3]> = grid.map(curve).collect();
        let best = curves.iter().map(|curve| curve[0]).fold(f64::MIN, f64::max);
        curves.iter_mut().for_each(|[weight, ..]| *weight = (*weight - best).exp());
        curves.retain(|&[weight, ..]| weight > NEGLIGIBLE);
        Self { curves }
    }

    pub(crate) fn probability(&self, score: f64) -> f64 {
        self.mean(|place, slope| logistic(slope * (score - place)))
    }

    /// The score at which a detection is as likely right as wrong.
    pub(crate) fn even_score(&self) -> f64 {
        self.mean(|place, _| place)
    }

    fn mean(&self, value: impl Fn(f64, f64) -> f64) -> f64 {
        let weighted =
            self.curves.iter().map(|&[weight, place, slope]| weight * value(place, slope));
        weighted.sum::<f64>() / self.curves.iter().map(|[weight, ..]| weight).sum::<f64>()
    }
}

#[cfg(test)]
mod tests {
    use sigdet_core::Random;

    use super::*;

    #[test]
    fn checks_move_the_curve_from_its_prior_to_the_truth() {
        assert!((Reliability::fit(10.0, 4.0, &[]).probability(10.0) - 0.5).abs() < 1e-9);
        let mut random = Random::new(0, 0);
        let truth = |score: f64| logistic(0.6 * (score - 16.0));
        let check = |score: f64| (score, random.uniform() < truth(score));
        let checked: Vec<_> = (0..1000).map(|step| 0.03 * f64::from(step)).map(check).collect();
        let fitted = Reliability::fit(10.0, 4.0, &checked);
        assert!((fitted.even_score() - 16.0).abs() < 0.8, "{}", fitted.even_score());
        assert!((fitted.probability(19.0) - truth(19.0)).abs() < 0.07);
    }
}
