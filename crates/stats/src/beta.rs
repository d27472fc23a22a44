//! The Beta law, for shapes up to the largest counts.

use std::f64::consts::TAU;

use statrs::function::gamma::ln_gamma;

use crate::tails::Tails;
use sigdet_vector::scalar::polynomial;

/// The distribution function of Beta(a, b) at `x`: the regularised incomplete beta function.
/// NaN unless both shapes are positive and finite.
pub fn beta_cdf(a: f64, b: f64, x: f64) -> f64 {
    beta_tails(a, b, x).lower
}

/// The `x` at which [`beta_cdf`] is `p`. NaN unless `0 <= p <= 1`.
pub fn beta_quantile(a: f64, b: f64, p: f64) -> f64 {
    match p {
        _ if !is_law(a, b) || !(0.0..=1.0).contains(&p) => f64::NAN,
        0.0 | 1.0 => p,
        _ => locate_beta(a, b, Tails::from_upper(p).swapped()),
    }
}

/// The point at which Beta(a, b) has these tails.
pub(crate) fn locate_beta(a: f64, b: f64, tails: Tails) -> f64 {
    tails.locate(|x| beta_tails(a, b, x), a / (a + b)).clamp(0.0, 1.0)
}

pub(crate) fn beta_tails(a: f64, b: f64, x: f64) -> Tails {
    if !is_law(a, b) || x.is_nan() {
        Tails::from_upper(f64::NAN)
    } else if x <= 0.0 || x >= 1.0 {
        Tails::from_upper(f64::from(x <= 0.0))
    } else if x < (a + 1.0) / (a + b + 2.0) {
        Tails::from_upper(lower_tail(a, b, x, 1.0 - x)).swapped()
    } else {
        Tails::from_upper(lower_tail(b, a, 1.0 - x, x))
    }
}

fn is_law(a: f64, b: f64) -> bool {
    a > 0.0 && b > 0.0 && (a + b).is_finite()
}

/// The continued fraction of DiDonato and Morris, by Lentz's method. It takes `y = 1 - x` too,
/// since either may have been rounded to one.
fn lower_tail(a: f64, b: f64, x: f64, y: f64) -> f64 {
    // The worst case, at the mean, takes about the cube root of the shapes.
    const MOST_TERMS: u32 = 20_000_000;
    let offset = a * y - b * x + 1.0;
    let mut fraction = a / (a + 1.0) * offset;
    let (mut forward, mut backward) = (fraction, 0.0);
    for m in (1..MOST_TERMS).map(f64::from) {
        let span = a + (2.0 * m - 1.0);
        let shared = m * (b - m) * x / span;
        let numerator = shared * (a + (m - 1.0)) / span * (a + b + (m - 1.0)) * x;
        let denominator = m + shared + (a + m) / (span + 2.0) * (offset + m * (1.0 + y));
        forward = denominator + numerator / forward;
        backward = 1.0 / (denominator + numerator * backward);
        fraction *= forward * backward;
        if (forward * backward - 1.0).abs() <= 2.0 * f64::EPSILON {
            break;
        }
    }
    power_terms(a, b, x, y) / fraction
}

/// `x^a y^b / B(a, b)` in Loader's form, whose large logarithms cancel on paper.
fn power_terms(a: f64, b: f64, x: f64, y: f64) -> f64 {
    let total = a + b;
    let exponent = stirling_error(total)
        - stirling_error(a)
        - stirling_error(b)
        - deviance(a, total * x)
        - deviance(b, total * y);
    (a / total * b / TAU).sqrt() * exponent.exp()
}

/// `ln(n!)` less Stirling's approximation to it.
fn stirling_error(n: f64) -> f64 {
    /// From here up, four terms of the series reach about double precision.
    const SERIES_FROM: f64 = 25.0;

    if n < SERIES_FROM {
        return ln_gamma(n + 1.0) - (n * n.ln() - n + 0.5 * (TAU * n).ln());
    }
    polynomial(n.powi(-2), &[1.0 / 12.0, -1.0 / 360.0, 1.0 / 1260.0, -1.0 / 1680.0]) / n
}

/// `count ln(count / mean) + mean - count`, without cancellation when the two are close.
fn deviance(count: f64, mean: f64) -> f64 {
    let ratio = (count - mean) / (count + mean);
    if ratio.abs() > 0.1 {
        return count * (count.ln() - mean.ln()) + mean - count;
    }
    let series: f64 = (1..10).map(|k| ratio.powi(2 * k + 1) / f64::from(2 * k + 1)).sum();
    (count - mean) * ratio + 2.0 * count * series
}
