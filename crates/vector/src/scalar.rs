//! The elementary functions on single numbers.
//!
//! They have no calls or tables, so a loop over them vectorises. They use no fused multiply-add,
//! so they give the same bits on every instruction set.

use std::f64::consts::LOG2_E;

use pulp::Scalar;

use crate::{Vector, with_simd};

#[inline(always)]
fn alone(x: f64) -> Vector<Scalar, f64> {
    Vector::splat(Scalar::new(), x)
}

/// `exp(x)`, to 2e-13 relative, until it underflows or nearly overflows.
#[inline(always)]
pub fn exp(x: f64) -> f64 {
    // `exp2` stops at the square root of the least number, and the fourth power goes past zero.
    let root = alone(x * (LOG2_E / 4.0)).exp2().sum();
    if x.is_nan() { x } else { (root * root) * (root * root) }
}

/// `ln(x)` for a positive, normal `x`.
#[inline(always)]
pub fn ln(x: f64) -> f64 {
    alone(x).ln().sum()
}

/// Evaluates a polynomial, given its constant term first.
#[inline(always)]
pub fn polynomial<const N: usize>(x: f64, coefficients: &[f64; N]) -> f64 {
    alone(x).polynomial(coefficients).sum()
}

/// Sets each output to `function` of its input, with the widest instructions that there are.
/// `function` must be a closure marked `#[inline(always)]`.
#[inline(always)]
pub fn map<T>(inputs: &[f64], outputs: &mut [T], function: impl Fn(f64) -> T) {
    with_simd!(|_simd| for (&input, output) in inputs.iter().zip(outputs) {
        *output = function(input);
    });
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn exp_holds_to_the_end_of_the_range() {
        for x in (-7080..7080).map(|tenths| f64::from(tenths) / 10.0) {
            assert!((exp(x) / x.exp() - 1.0).abs() < 2e-13, "exp({x})");
        }
        assert_eq!([exp(0.0), exp(-746.0), exp(f64::NEG_INFINITY)], [1.0, 0.0, 0.0]);
        assert!(exp(f64::NAN).is_nan());
    }
}
