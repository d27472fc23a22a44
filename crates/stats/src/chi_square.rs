//! Chi-square laws. Degrees of freedom may be fractional; outside a law's range of parameters
//! the result is NaN.

use crate::GaussianQuadratic;
use crate::saddle::Term;
use crate::tails::Tails;

/// The probability that a chi-square variable exceeds `x`. NaN unless `degrees > 0`.
pub fn chi_square_tail(degrees: f64, x: f64) -> f64 {
    noncentral_chi_square_tail(degrees, 0.0, x)
}

/// The `x` that a chi-square variable exceeds with probability `p`. NaN unless `degrees > 0`
/// and `0 <= p <= 1`.
pub fn inverse_chi_square_tail(degrees: f64, p: f64) -> f64 {
    inverse_noncentral_chi_square_tail(degrees, 0.0, p)
}

/// The probability that a noncentral chi-square variable exceeds `x`: Marcum's Q function.
///
/// `noncentrality` (lambda) is the sum of the squared means. NaN unless it is at least zero and
/// `degrees > 0`.
pub fn noncentral_chi_square_tail(degrees: f64, noncentrality: f64, x: f64) -> f64 {
    if !is_law(degrees, noncentrality) {
        f64::NAN
    } else if x <= 0.0 {
        1.0
    } else {
        chi_square(degrees, noncentrality).tail(x)
    }
}

/// The `x` at which [`noncentral_chi_square_tail`] is `p`. NaN unless `0 <= p <= 1`.
pub fn inverse_noncentral_chi_square_tail(degrees: f64, noncentrality: f64, p: f64) -> f64 {
    match p {
        _ if !is_law(degrees, noncentrality) || !(0.0..=1.0).contains(&p) => f64::NAN,
        0.0 => f64::INFINITY,
        1.0 => 0.0,
        _ => chi_square(degrees, noncentrality).locate(Tails::from_upper(p)).max(0.0),
    }
}

fn is_law(degrees: f64, noncentrality: f64) -> bool {
    degrees > 0.0 && noncentrality >= 0.0 && (degrees + noncentrality).is_finite()
}

/// Expands `(z + sqrt(noncentrality))^2`.
pub(crate) fn chi_square(degrees: f64, noncentrality: f64) -> GaussianQuadratic {
    let term = Term { weight: 1.0, degrees, linear: 2.0 * noncentrality.sqrt() };
    GaussianQuadratic::from_terms(vec![term], noncentrality)
}

/// A chi-square whose noncentrality is itself a gamma variable with this mean and shape.
///
/// The generating function of that mixture factors into those of two central chi-squares, the
/// first of which may have negative degrees of freedom.
pub(crate) fn fluctuating_chi_square(degrees: f64, mean: f64, shape: f64) -> GaussianQuadratic {
    let terms = vec![
        Term { weight: 1.0, degrees: degrees - 2.0 * shape, linear: 0.0 },
        Term { weight: 1.0 + mean / (2.0 * shape), degrees: 2.0 * shape, linear: 0.0 },
    ];
    GaussianQuadratic::from_terms(terms, 0.0)
}
