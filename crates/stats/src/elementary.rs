//! Elementary functions without calls or tables, so that a loop over them vectorises.
//!
//! They use no fused multiply-add, and so give the same bits on every instruction set.

use std::f64::consts::{FRAC_1_SQRT_2, LN_2, LOG2_E};

const MANTISSA_BITS: u32 = 52;
/// Adding this rounds to an integer, and leaves that integer in the low bits.
const ROUNDER: f64 = (3_u64 << (MANTISSA_BITS - 1)) as f64;

/// Sets each output to `function` of its input, with the widest instructions that the CPU has.
/// `function` must be a closure marked `#[inline(always)]`.
#[inline(always)]
pub(crate) fn map_vectorised<T>(inputs: &[f64], outputs: &mut [T], function: impl Fn(f64) -> T) {
    struct Map<'a, T, F>(&'a [f64], &'a mut [T], F);

    impl<T, F: Fn(f64) -> T> pulp::WithSimd for Map<'_, T, F> {
        type Output = ();

        #[inline(always)]
        fn with_simd<S: pulp::Simd>(self, _: S) {
            for (&input, output) in self.0.iter().zip(self.1) {
                *output = self.2(input);
            }
        }
    }
    pulp::Arch::new().dispatch(Map(inputs, outputs, function));
}

/// Evaluates a polynomial, constant term first, as four interleaved Horner chains.
#[inline(always)]
pub(crate) fn polynomial<const N: usize>(x: f64, coefficients: &[f64; N]) -> f64 {
    const { assert!(N.is_multiple_of(4)) };
    let square = x * x;
    let (rows, _) = coefficients.as_chunks::<4>();
    let mut chains = rows[N / 4 - 1];
    for row in rows[..N / 4 - 1].iter().rev() {
        for (chain, coefficient) in chains.iter_mut().zip(row) {
            *chain = *chain * (square * square) + coefficient;
        }
    }
    (chains[0] + chains[1] * x) + (chains[2] + chains[3] * x) * square
}

/// `exp(-x)` for `x >= 0`.
#[inline(always)]
pub(crate) fn exp_negative(x: f64) -> f64 {
    /// The leading bits of ln 2, whose product with an exponent is exact, and the rest.
    const LN_2_PARTS: [f64; 2] = [0.693_147_180_369_123_8, 1.908_214_929_270_587_7e-10];
    /// Keeps the power of two normal until the last product, which may underflow.
    const HEADROOM: u64 = 128;
    const TAYLOR: [f64; 12] = {
        let (mut terms, mut k) = ([1.0; 12], 1);
        while k < terms.len() {
            terms[k] = terms[k - 1] / (k + 1) as f64;
            k += 1;
        }
        terms
    };
    let x = if x > 750.0 { 750.0 } else { x };
    let rounded = ROUNDER - x * LOG2_E;
    let exponent = rounded - ROUNDER;
    let rest = -x - exponent * LN_2_PARTS[0] - exponent * LN_2_PARTS[1];
    let power = f64::from_bits(rounded.to_bits().wrapping_add(1023 + HEADROOM) << MANTISSA_BITS);
    (1.0 + rest * polynomial(rest, &TAYLOR))
        * power
        * f64::from_bits((1023 - HEADROOM) << MANTISSA_BITS)
}

/// `ln(x)` for a positive, normal `x`.
#[inline(always)]
pub(crate) fn ln(x: f64) -> f64 {
    const ATANH: [f64; 12] = {
        let (mut terms, mut k) = ([0.0; 12], 0);
        while k < terms.len() {
            terms[k] = 2.0 / (2 * k + 1) as f64;
            k += 1;
        }
        terms
    };
    // Splits off the power of two that leaves a mantissa between 1/sqrt(2) and sqrt(2).
    let bits = x.to_bits().wrapping_add(1_f64.to_bits() - FRAC_1_SQRT_2.to_bits());
    let exponent = f64::from_bits(ROUNDER.to_bits() | bits >> MANTISSA_BITS) - (ROUNDER + 1023.0);
    let mantissa = f64::from_bits(bits % (1 << MANTISSA_BITS) + FRAC_1_SQRT_2.to_bits());
    let ratio = (mantissa - 1.0) / (mantissa + 1.0);
    exponent * LN_2 + ratio * polynomial(ratio * ratio, &ATANH)
}
