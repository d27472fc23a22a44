use std::f64::consts::LN_2;

use pulp::Simd;

use crate::{Real, Vector};

/// The Taylor coefficients of `2^x`.
const EXP2_SERIES: [f64; 14] = {
    let mut series = [1.0; 14];
    let mut power = 1;
    while power < series.len() {
        series[power] = series[power - 1] * LN_2 / power as f64;
        power += 1;
    }
    series
};

impl<S: Simd, T: Real> Vector<S, T> {
    /// `2^self`, to a few units in the last place, for results that do not overflow.
    ///
    /// Results never fall below the square root of the least normal number, so that their
    /// products stay clear of subnormal arithmetic, which is slow.
    #[inline(always)]
    pub fn exp2(self) -> Self {
        let simd = self.simd;
        let bias = f64::from(T::EXPONENT_BIAS);
        let x = self.max(Self::of(simd, -bias / 2.0));
        // Adding this rounds to an integer, and leaves that plus the bias in the lowest bits.
        let rounder = Self::of(simd, (3_u64 << (T::FRACTION_BITS - 1)) as f64 + bias);
        let rounded = x + rounder;
        let fraction = x - (rounded - rounder);

        let degree = if size_of::<T>() == 4 { 6 } else { 13 };
        let mut series = Self::of(simd, EXP2_SERIES[degree]);
        for &coefficient in EXP2_SERIES[..degree].iter().rev() {
            series = series.mul_add(fraction, Self::of(simd, coefficient));
        }
        series * Self { simd, raw: T::shift_into_exponent(simd, rounded.raw) }
    }
}

impl<S: Simd> Vector<S, f32> {
    /// The natural logarithm of positive, normal numbers, to a few units in the last place.
    #[inline(always)]
    pub fn ln(self) -> Self {
        let simd = self.simd;
        let from_bits = simd.transmute_u32s_f32s(self.raw);
        // Moves the step between exponents from 1 to sqrt(1/2), so the mantissa is near one.
        let low = std::f32::consts::FRAC_1_SQRT_2.to_bits();
        let bits = simd.add_u32s(from_bits, simd.splat_u32s(1_f32.to_bits() - low));
        let fraction = simd.and_u32s(bits, simd.splat_u32s((1 << 23) - 1));
        let mantissa = Self::from_bits(simd, simd.add_u32s(fraction, simd.splat_u32s(low)));
        // An integer in the lowest bits of 2^23 reads as 2^23 plus that integer.
        let carrier = (1 << 23) as f32;
        let exponent = simd.wrapping_dyn_shr_u32s(bits, simd.splat_u32s(23));
        let exponent = simd.or_u32s(exponent, simd.splat_u32s(carrier.to_bits()));
        let exponent = Self::from_bits(simd, exponent) - Self::splat(simd, carrier + 127.0);

        // ln m = 2 atanh((m - 1) / (m + 1))
        let one = Self::of(simd, 1.0);
        let ratio = (mantissa - one) / (mantissa + one);
        let mut series = Self::of(simd, 2.0 / 7.0);
        for coefficient in [2.0 / 5.0, 2.0 / 3.0, 2.0] {
            series = series.mul_add(ratio * ratio, Self::of(simd, coefficient));
        }
        exponent.mul_add(Self::of(simd, LN_2), series * ratio)
    }

    #[inline(always)]
    fn from_bits(simd: S, bits: S::u32s) -> Self {
        Self { simd, raw: simd.transmute_f32s_u32s(bits) }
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
