use std::f64::consts::LN_2;

use crate::simd::Simd;
use crate::{Real, Vector};

/// The Taylor coefficients of `2^x`.
const fn exp2_series<const N: usize>() -> [f64; N] {
    let (mut series, mut power) = ([1.0; N], 1);
    while power < N {
        series[power] = series[power - 1] * LN_2 / power as f64;
        power += 1;
    }
    series
}

/// The coefficients of `2 atanh(x) / x`, in powers of `x²`.
const fn atanh_series<const N: usize>() -> [f64; N] {
    let (mut series, mut power) = ([0.0; N], 0);
    while power < N {
        series[power] = 2.0 / (2 * power + 1) as f64;
        power += 1;
    }
    series
}

impl<S: Simd, T: Real> Vector<S, T> {
    const IS_SINGLE: bool = size_of::<T>() == size_of::<f32>();

    /// Evaluates a polynomial, given its constant term first.
    #[inline(always)]
    pub fn polynomial<const N: usize>(self, coefficients: &[f64; N]) -> Self {
        /// From this many terms on, one chain of steps would keep the processor waiting.
        const LONG: usize = 8;
        if N < LONG {
            return self.horner(coefficients, 0, 1);
        }
        let square = self * self;
        let fourth = square * square;
        let low =
            fourth.horner(coefficients, 1, 4).mul_add(self, fourth.horner(coefficients, 0, 4));
        let high =
            fourth.horner(coefficients, 3, 4).mul_add(self, fourth.horner(coefficients, 2, 4));
        high.mul_add(square, low)
    }

    /// The polynomial whose coefficients are `step` apart, from place `first` on.
    #[inline(always)]
    fn horner<const N: usize>(self, coefficients: &[f64; N], first: usize, step: usize) -> Self {
        let degree = (N - 1 - first) / step;
        let mut sum = self.constant(coefficients[first + degree * step]);
        for power in (0..degree).rev() {
            sum = sum.mul_add(self, self.constant(coefficients[first + power * step]));
        }
        sum
    }

    /// `2^self`, to a few units in the last place, for results that do not overflow.
    ///
    /// Results never fall below the square root of the least normal number, so that their
    /// products stay clear of subnormal arithmetic, which is slow.
    #[inline(always)]
    pub fn exp2(self) -> Self {
        let bias = f64::from(T::EXPONENT_BIAS);
        let x = self.max(self.constant(-bias / 2.0));
        // Adding this rounds to an integer, and leaves that plus the bias in the lowest bits.
        let rounder = self.constant((3_u64 << (T::FRACTION_BITS - 1)) as f64 + bias);
        let rounded = x + rounder;
        let fraction = x - (rounded - rounder);
        let series = match Self::IS_SINGLE {
            true => fraction.polynomial(&const { exp2_series::<7>() }),
            false => fraction.polynomial(&const { exp2_series::<14>() }),
        };
        series * Self { raw: T::shift_into_exponent(self.simd, rounded.raw), ..self }
    }

    /// The natural logarithm of positive, normal numbers, to a few units in the last place.
    #[inline(always)]
    pub fn ln(self) -> Self {
        let [exponent, mantissa] = T::split_exponent(self.simd, self.raw);
        let carried = (1_u64 << T::FRACTION_BITS) as f64 + f64::from(T::EXPONENT_BIAS);
        let exponent = Self { raw: exponent, ..self } - self.constant(carried);
        let (mantissa, one) = (Self { raw: mantissa, ..self }, self.constant(1.0));

        // ln m = 2 atanh((m - 1) / (m + 1))
        let ratio = (mantissa - one) / (mantissa + one);
        let series = match Self::IS_SINGLE {
            true => (ratio * ratio).polynomial(&const { atanh_series::<4>() }),
            false => (ratio * ratio).polynomial(&const { atanh_series::<11>() }),
        };
        exponent.mul_add(self.constant(LN_2), series * ratio)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::with_simd;

    #[inline(always)]
    fn check<S: Simd>(simd: S) {
        for step in -6000..6000 {
            let x = step as f32 / 100.3;
            let exact = f64::from(x).exp2();
            let single = Vector::splat(simd, x).exp2().largest();
            let double = Vector::splat(simd, f64::from(x)).exp2().largest();
            assert!((f64::from(single) / exact - 1.0).abs() < 4e-7, "2^{x} is not {single}");
            assert!((double / exact - 1.0).abs() < 5e-16, "2^{x} is not {double}");
            let logarithm = Vector::splat(simd, single).ln().largest();
            assert!((logarithm - single.ln()).abs() <= 3e-7 * single.ln().abs(), "ln {single}");
            let logarithm = Vector::splat(simd, double).ln().largest();
            assert!((logarithm - double.ln()).abs() <= 6e-16 * double.ln().abs(), "ln {double}");
        }
        assert!(Vector::splat(simd, f32::NEG_INFINITY).exp2().largest() < 1e-19);
    }

    #[test]
    fn every_instruction_set_matches_the_standard_library() {
        with_simd!(|simd| check(simd));
        check(pulp::Scalar::new());
        #[cfg(target_arch = "x86_64")]
        if let Some(simd) = pulp::x86::V3::try_new() {
            check(simd);
        }
    }
}
