use sigdet_numeric::log_sum_exp;
use sigdet_stats::Calibration;

/// How the scores of a window become probabilities, at the proportions of the training windows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Odds {
    /// The log odds against noise of the kind that scores highest, if there is noise.
    pub signal: Option<Calibration>,
    /// The log odds between two kinds, for each unit between their scores.
    pub sharpness: f64,
}

impl Odds {
    /// The logarithm of the probability of noise, and then of each kind, given their scores.
    pub fn log_probabilities(&self, scores: &[f64]) -> Vec<f64> {
        let best = scores.iter().copied().fold(f64::MIN, f64::max);
        let (noise, leader) = match self.signal {
            Some(calibration) => (0.0, calibration.log_odds(best)),
            None => (f64::NEG_INFINITY, 0.0),
        };
        let kinds = scores.iter().map(|score| leader + self.sharpness * (score - best));
        let odds: Vec<f64> = [noise].into_iter().chain(kinds).collect();
        let total = log_sum_exp(&odds);
        odds.iter().map(|own| own - total).collect()
    }
}
