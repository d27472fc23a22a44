use std::fmt::Debug;
use std::ops::{Add, Mul, Neg, Sub};

use bytemuck::Pod;
use pulp::Simd;

/// `f32` or `f64`, with the instructions that a [`Vector`](crate::Vector) of it is made from.
#[allow(missing_docs, reason = "each primitive is documented on `Vector`")]
pub trait Real:
    Pod
    + Debug
    + Send
    + Sync
    + PartialOrd
    + Into<f64>
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Neg<Output = Self>
{
    /// The register type.
    type Raw<S: Simd>: Pod + Send + Sync;
    /// The gap between one and the next value.
    const EPSILON: f64;
    /// The number of stored bits below the exponent.
    const FRACTION_BITS: u32;
    /// The stored exponent of one.
    const EXPONENT_BIAS: u32;

    /// The nearest value of this type.
    fn of(value: f64) -> Self;
    fn splat<S: Simd>(simd: S, value: Self) -> Self::Raw<S>;
    fn binary<S: Simd>(simd: S, op: Binary, a: Self::Raw<S>, b: Self::Raw<S>) -> Self::Raw<S>;
    fn mul_add<S: Simd>(simd: S, operands: [Self::Raw<S>; 3]) -> Self::Raw<S>;
    fn negate_mul_add<S: Simd>(simd: S, operands: [Self::Raw<S>; 3]) -> Self::Raw<S>;
    fn select_greater<S: Simd>(simd: S, operands: [Self::Raw<S>; 4]) -> Self::Raw<S>;
    fn sqrt<S: Simd>(simd: S, a: Self::Raw<S>) -> Self::Raw<S>;
    fn reduce_sum<S: Simd>(simd: S, a: Self::Raw<S>) -> Self;
    fn reduce_max<S: Simd>(simd: S, a: Self::Raw<S>) -> Self;
    /// Two to the power of the biased exponent that the lowest bits hold.
    fn shift_into_exponent<S: Simd>(simd: S, a: Self::Raw<S>) -> Self::Raw<S>;
    /// The biased exponent plus two to the power of [`Self::FRACTION_BITS`], and a mantissa between
    /// the square roots of one half and of two.
    fn split_exponent<S: Simd>(simd: S, a: Self::Raw<S>) -> [Self::Raw<S>; 2];
}

/// The operations on two registers. Inlining removes the choice.
#[derive(Clone, Copy)]
#[allow(missing_docs)]
pub enum Binary {
    Add,
    Sub,
    Mul,
    Div,
    Min,
    Max,
}

macro_rules! implement_real {
    ($real:ident, $bits:ident, $raw:ident, $splat:ident, $mul_add:ident, $negate:ident,
     $select:ident, $greater:ident, $sqrt:ident, $sum:ident, $max:ident,
     $($op:ident => $method:ident),*) => {
        impl Real for $real {
            type Raw<S: Simd> = S::$raw;
            const EPSILON: f64 = $real::EPSILON as f64;
            const FRACTION_BITS: u32 = $real::MANTISSA_DIGITS - 1;
            const EXPONENT_BIAS: u32 = $real::MAX_EXP as u32 - 1;

            #[inline(always)]
            fn of(value: f64) -> Self {
                value as $real
            }
            #[inline(always)]
            fn splat<S: Simd>(simd: S, value: Self) -> S::$raw {
                simd.$splat(value)
            }
            #[inline(always)]
            fn binary<S: Simd>(simd: S, op: Binary, a: S::$raw, b: S::$raw) -> S::$raw {
                match op { $(Binary::$op => simd.$method(a, b)),* }
            }
            #[inline(always)]
            fn mul_add<S: Simd>(simd: S, [a, b, c]: [S::$raw; 3]) -> S::$raw {
                simd.$mul_add(a, b, c)
            }
            #[inline(always)]
            fn negate_mul_add<S: Simd>(simd: S, [a, b, c]: [S::$raw; 3]) -> S::$raw {
                simd.$negate(a, b, c)
            }
            #[inline(always)]
            fn select_greater<S: Simd>(simd: S, [a, b, yes, no]: [S::$raw; 4]) -> S::$raw {
                simd.$select(simd.$greater(a, b), yes, no)
            }
            #[inline(always)]
            fn sqrt<S: Simd>(simd: S, a: S::$raw) -> S::$raw {
                simd.$sqrt(a)
            }
            #[inline(always)]
            fn reduce_sum<S: Simd>(simd: S, a: S::$raw) -> Self {
                simd.$sum(a)
            }
            #[inline(always)]
            fn reduce_max<S: Simd>(simd: S, a: S::$raw) -> Self {
                simd.$max(a)
            }
            #[inline(always)]
            fn shift_into_exponent<S: Simd>(_: S, mut a: S::$raw) -> S::$raw {
                // pulp has no 64-bit shift, but this loop compiles to one.
                for bits in bytemuck::cast_slice_mut::<_, $bits>(std::slice::from_mut(&mut a)) {
                    *bits <<= Self::FRACTION_BITS;
                }
                a
            }
            #[inline(always)]
            fn split_exponent<S: Simd>(_: S, a: S::$raw) -> [S::$raw; 2] {
                let lowest = std::$real::consts::FRAC_1_SQRT_2.to_bits();
                let implicit_bit: $bits = 1 << Self::FRACTION_BITS;
                let mut parts = [a, a];
                let bits = bytemuck::cast_slice_mut::<_, $bits>(&mut parts);
                let (exponents, mantissas) = bits.split_at_mut(bits.len() / 2);
                for (exponent, mantissa) in exponents.iter_mut().zip(mantissas) {
                    // This moves the step between exponents from one to the lowest mantissa.
                    let moved = mantissa.wrapping_add($real::to_bits(1.0) - lowest);
                    *exponent = (implicit_bit as $real).to_bits() | moved >> Self::FRACTION_BITS;
                    *mantissa = moved % implicit_bit + lowest;
                }
                parts
            }
        }
    };
}

implement_real!(
    f32, u32, f32s, splat_f32s, mul_add_e_f32s, negate_mul_add_e_f32s, select_f32s,
    greater_than_f32s, sqrt_f32s, reduce_sum_f32s, reduce_max_f32s, Add => add_f32s,
    Sub => sub_f32s, Mul => mul_f32s, Div => div_f32s, Min => min_f32s, Max => max_f32s
);
implement_real!(
    f64, u64, f64s, splat_f64s, mul_add_e_f64s, negate_mul_add_e_f64s, select_f64s,
    greater_than_f64s, sqrt_f64s, reduce_sum_f64s, reduce_max_f64s, Add => add_f64s,
    Sub => sub_f64s, Mul => mul_f64s, Div => div_f64s, Min => min_f64s, Max => max_f64s
);
