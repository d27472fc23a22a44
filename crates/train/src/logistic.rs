/// The probability that has these log odds.
///
/// The one in `stats` has its own exponential, which rounds differently and would move thresholds.
pub(crate) fn logistic(log_odds: f64) -> f64 {
    1.0 / (1.0 + (-log_odds).exp())
}
