//! Thresholds that hold a false-alarm rate for any noise law, given independent noise windows
//! that played no part in training or selection.

use crate::beta::beta_tails;
use crate::roots::first_where;
use crate::{Error, Probability, check, poisson_upper_bound};

/// The fewest noise windows whose largest score holds this rate: 299 for 1% at 95%.
pub fn noise_windows_needed(false_alarm_rate: Probability, confidence: Probability) -> u64 {
    let windows = (-confidence.get()).ln_1p() / (-false_alarm_rate.get()).ln_1p();
    // Rounding must not ask for one more window than an exact answer does.
    ((windows * (1.0 - 1e-14)).ceil() as u64).max(1)
}

/// The lowest false-alarm rate that `count` noise windows can promise.
pub fn supported_false_alarm_rate(count: usize, confidence: Probability) -> f64 {
    -((-confidence.get()).ln_1p() / count as f64).exp_m1()
}

/// The rank (k, counted from one at the least score) of the threshold among `count` noise
/// scores: the least k with `P(Binomial(count, 1 - rate) >= k) <= 1 - confidence`.
/// `None` if there are too few scores.
pub fn order_statistic_rank(
    count: usize,
    false_alarm_rate: Probability,
    confidence: Probability,
) -> Option<usize> {
    let count = count as u64;
    // The false-alarm rate of the k-th score is Beta(count - k + 1, k).
    let holds = |rank| {
        let rate = beta_tails((count - rank + 1) as f64, rank as f64, false_alarm_rate.get());
        rate.upper <= 1.0 - confidence.get()
    };
    (count >= noise_windows_needed(false_alarm_rate, confidence))
        .then(|| first_where(1, count, holds) as usize)
}

/// The least noise score that, as a threshold, holds the false-alarm rate with this confidence.
///
/// # Errors
/// If a score is NaN, or there are fewer than [`noise_windows_needed`].
pub fn order_statistic_threshold(
    noise_scores: &[f64],
    false_alarm_rate: Probability,
    confidence: Probability,
) -> Result<f64, Error> {
    check::scores(noise_scores)?;
    let count = noise_scores.len();
    let Some(rank) = order_statistic_rank(count, false_alarm_rate, confidence) else {
        return Err(Error::TooFewNoiseWindows {
            count,
            needed: noise_windows_needed(false_alarm_rate, confidence),
            supported: round_up(supported_false_alarm_rate(count, confidence)),
            false_alarm_rate,
            confidence,
        });
    };
    Ok(*noise_scores.to_vec().select_nth_unstable_by(rank - 1, f64::total_cmp).1)
}

/// Rounds up to three digits, so that a rate copied from a message is accepted.
fn round_up(rate: f64) -> f64 {
    let per_unit = 10_f64.powf(2.0 - rate.log10().floor());
    (rate * per_unit).ceil() / per_unit
}

/// The largest count of alarms whose [`poisson_upper_bound`] is at most `expected`, which is the
/// allowed rate times the length of the background. `None` if even no alarm would not prove it.
pub fn alarms_allowed(expected: f64, confidence: Probability) -> Option<u64> {
    let fails = |count| poisson_upper_bound(count, confidence) > expected;
    // No probability that a float can hold lies further than this from a Poisson mean.
    let reach = 40.0 * expected.sqrt() + 800.0;
    if expected == f64::INFINITY {
        return Some(u64::MAX);
    }
    first_where((expected - reach) as u64, (expected + reach) as u64, fails).checked_sub(1)
}
