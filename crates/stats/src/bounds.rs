//! Confidence intervals, distribution-free margins and the sample sizes that they imply.

use crate::beta::locate_beta;
use crate::chi_square::chi_square;
use crate::roots::first_where;
use crate::tails::Tails;
use crate::{Error, Probability, check};

/// A range of values, ends included.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Interval {
    /// The lower end.
    pub low: f64,
    /// The upper end.
    pub high: f64,
}

impl Interval {
    /// Whether the value lies in the interval.
    pub fn contains(self, value: f64) -> bool {
        (self.low..=self.high).contains(&value)
    }
}

/// The tails at the upper end of a two-sided interval.
pub(crate) fn upper_end(confidence: Probability) -> Tails {
    Tails::from_upper((1.0 - confidence.get()) / 2.0)
}

/// The exact two-sided interval for a binomial rate. With no trials it is all of `[0, 1]`.
///
/// # Errors
/// If there are more successes than trials.
pub fn clopper_pearson(
    successes: u64,
    trials: u64,
    confidence: Probability,
) -> Result<Interval, Error> {
    let failures =
        trials.checked_sub(successes).ok_or(Error::TooManySuccesses { successes, trials })?;
    let (a, b, end) = (successes as f64, failures as f64, upper_end(confidence));
    Ok(Interval {
        low: if successes == 0 { 0.0 } else { locate_beta(a, b + 1.0, end.swapped()) },
        high: if failures == 0 { 1.0 } else { locate_beta(a + 1.0, b, end) },
    })
}

/// The exact one-sided upper bound on a Poisson mean: about 3 for a count of zero at 95%.
pub fn poisson_upper_bound(count: u64, confidence: Probability) -> f64 {
    locate_arrival(count as f64 + 1.0, Tails::from_upper(confidence.get()).swapped())
}

/// Garwood's exact two-sided interval for a Poisson mean.
pub fn poisson_interval(count: u64, confidence: Probability) -> Interval {
    let end = upper_end(confidence);
    Interval {
        low: if count == 0 { 0.0 } else { locate_arrival(count as f64, end.swapped()) },
        high: locate_arrival(count as f64 + 1.0, end),
    }
}

/// A quantile of the time that a Poisson process of unit rate takes to reach `count`.
fn locate_arrival(count: f64, tails: Tails) -> f64 {
    chi_square(2.0 * count, 0.0).locate(tails) / 2.0
}

/// The mean, and Student's two-sided interval for it.
///
/// # Errors
/// If there are fewer than two values, or one is not finite.
pub fn mean_interval(values: &[f64], confidence: Probability) -> Result<(f64, Interval), Error> {
    let count = values.len() as f64;
    check::range("the number of values", count, count >= 2.0, "at least 2")?;
    check::finite("value", values)?;
    let mean: f64 = values.iter().map(|value| value / count).sum();
    let spread = values.iter().fold(0.0, |norm: f64, value| norm.hypot(value - mean));
    // With d degrees of freedom, t^2 / (d + t^2) is Beta(1/2, d/2).
    let share = crate::beta_quantile(0.5, (count - 1.0) / 2.0, confidence.get());
    let margin = spread * (share / (1.0 - share).max(f64::EPSILON) / count).sqrt();
    Ok((mean, Interval { low: mean - margin, high: mean + margin }))
}

/// Hoeffding's two-sided margin for the mean of `n` independent values in `[0, 1]`:
/// `sqrt(ln(2 / (1 - confidence)) / 2n)`.
pub fn hoeffding_margin(n: usize, confidence: Probability) -> f64 {
    (-upper_end(confidence).upper.ln() / (2.0 * n as f64)).sqrt()
}

/// The Dvoretzky-Kiefer-Wolfowitz margin, which holds for an empirical distribution function
/// at every threshold at once. With Massart's constant it equals Hoeffding's.
pub fn dkw_margin(n: usize, confidence: Probability) -> f64 {
    hoeffding_margin(n, confidence)
}

/// Vapnik's bound on how far the error rate exceeds the training error, for `n` examples and
/// a class of this VC dimension (v): `sqrt((v (ln(2n/v) + 1) - ln((1 - confidence) / 4)) / n)`.
pub fn vc_margin(dimension: usize, n: usize, confidence: Probability) -> f64 {
    let n = n as f64;
    // Past 2n the formula would fall, though a larger class can only shatter more.
    let v = (dimension as f64).min(2.0 * n);
    let capacity = if v == 0.0 { 0.0 } else { v * ((2.0 * n / v).ln() + 1.0) };
    ((capacity - ((1.0 - confidence.get()) / 4.0).ln()) / n).sqrt()
}

/// The least `n` whose [`hoeffding_margin`] is at most `margin`.
///
/// # Errors
/// If the margin is not positive, or too small for any count in a `usize`.
pub fn hoeffding_sample_size(margin: f64, confidence: Probability) -> Result<usize, Error> {
    sample_size(margin, |n| hoeffding_margin(n, confidence))
}

/// The least `n` whose [`dkw_margin`] is at most `margin`.
///
/// # Errors
/// If the margin is not positive, or too small for any count in a `usize`.
pub fn dkw_sample_size(margin: f64, confidence: Probability) -> Result<usize, Error> {
    sample_size(margin, |n| dkw_margin(n, confidence))
}

/// The least `n` whose [`vc_margin`] is at most `margin`.
///
/// # Errors
/// If the margin is not positive, or too small for any count in a `usize`.
pub fn vc_sample_size(
    dimension: usize,
    margin: f64,
    confidence: Probability,
) -> Result<usize, Error> {
    sample_size(margin, |n| vc_margin(dimension, n, confidence))
}

/// The least number of trials whose [`clopper_pearson`] interval is sure to reach no further
/// than `margin` from its centre, whatever the count.
///
/// # Errors
/// As [`hoeffding_sample_size`].
pub fn clopper_pearson_sample_size(margin: f64, confidence: Probability) -> Result<usize, Error> {
    // The interval is widest when half the trials succeed.
    let half_width = |n| {
        let half = n as f64 / 2.0;
        locate_beta(half + 1.0, half, upper_end(confidence)) - 0.5
    };
    // Hoeffding's size is always enough, and spares the search the costly, huge shapes.
    let enough = hoeffding_sample_size(margin, confidence)?;
    Ok(first_where(1, enough as u64, |n| half_width(n) <= margin) as usize)
}

fn sample_size(margin: f64, margin_of: impl Fn(usize) -> f64) -> Result<usize, Error> {
    let reachable = margin >= margin_of(usize::MAX);
    check::range("the margin", margin, reachable, "positive, and reachable by a countable sample")?;
    Ok(first_where(1, usize::MAX as u64, |n| margin_of(n as usize) <= margin) as usize)
}
