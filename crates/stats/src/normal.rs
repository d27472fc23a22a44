//! The tail of the standard normal law.
//!
//! Each function computes all its cases and then selects one, so the same code serves a single
//! value and a vectorised loop.

mod fits;

use rayon::prelude::*;

use sigdet_vector::scalar::{self, exp, ln};

/// `Q(x)`: the probability that a standard normal variable exceeds `x`, to 1e-12 relative.
#[inline(always)]
pub fn q(x: f64) -> f64 {
    let tail = exp(-0.5 * x * x) * fits::scaled_tail(x.abs());
    if x < 0.0 { 1.0 - tail } else { tail }
}

/// `ln Q(x)`, to 1e-12 relative, also where `Q(x)` underflows or rounds to one.
#[inline(always)]
pub fn log_q(x: f64) -> f64 {
    let (exponent, scaled) = (0.5 * x * x, fits::scaled_tail(x.abs()));
    let tail = exp(-exponent) * scaled;
    let body = 1.0 - tail;
    let logarithm = ln(if x < 0.0 { body } else { scaled });
    // On the left, restore what rounding took from `1 - tail`.
    logarithm - if x < 0.0 { (tail - (1.0 - body)) / body } else { exponent }
}

/// The `x` with `Q(x) = p`, to 1e-12 relative: infinite at 0 and 1, and NaN outside them.
#[inline(always)]
pub fn inverse_q(p: f64) -> f64 {
    /// Lifts a subnormal `p` into the range of `ln`.
    const LIFT: f64 = (1_u64 << 54) as f64;
    let depth = ln(LIFT) - ln(4.0 * LIFT * p * (1.0 - p));
    let edge = if p == 0.0 || p == 1.0 { f64::INFINITY } else { f64::NAN };
    (1.0 - 2.0 * p) * if p > 0.0 && p < 1.0 { fits::quantile_ratio(depth) } else { edge }
}

macro_rules! slice_form {
    ($name:ident, $function:ident) => {
        #[doc = concat!("Writes [`", stringify!($function), "`] of each input, on all threads.")]
        ///
        /// Like `zip`, it stops at the end of the shorter slice.
        pub fn $name(inputs: &[f64], outputs: &mut [f64]) {
            const BLOCK: usize = 1 << 14;
            inputs.par_chunks(BLOCK).zip(outputs.par_chunks_mut(BLOCK)).for_each(|(from, to)| {
                scalar::map(
                    from,
                    to,
                    #[inline(always)]
                    |x| $function(x),
                )
            });
        }
    };
}

slice_form!(q_into, q);
slice_form!(log_q_into, log_q);
slice_form!(inverse_q_into, inverse_q);
