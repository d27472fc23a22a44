use std::fmt::Debug;
use std::ops::{Add, AddAssign, Div, Mul, Neg, Sub};

use bytemuck::Pod;
use pulp::Simd;

/// Evaluates an expression with the best instruction set of this processor.
///
/// What the expression calls must be `#[inline(always)]`, or it is compiled without those
/// instructions. That goes for closures too, so kernels are written with plain loops.
#[macro_export]
macro_rules! with_simd {
    (|$simd:ident| $body:expr) => {
        match $crate::pulp::Arch::new() {
            #[cfg(target_arch = "x86_64")]
            $crate::pulp::Arch::V4($simd) => $crate::with_simd!(@enable $simd, $body),
            #[cfg(target_arch = "x86_64")]
            $crate::pulp::Arch::V3($simd) => $crate::with_simd!(@enable $simd, $body),
            #[cfg(target_arch = "aarch64")]
            $crate::pulp::Arch::Neon($simd) => $crate::with_simd!(@enable $simd, $body),
            _ => {
                let $simd = $crate::pulp::Scalar::new();
                $body
            }
        }
    };
    (@enable $simd:ident, $body:expr) => {
        $crate::enable($simd, #[inline(always)] || $body)
    };
}

/// The bound makes the closure `FnOnce` itself. The shim for any other kind is not inlined.
#[doc(hidden)]
#[inline(always)]
pub fn enable<R>(simd: impl Simd, kernel: impl FnOnce() -> R) -> R {
    simd.vectorize(kernel)
}

/// `f32` or `f64`, with the instructions that a [`Vector`] of it is made from.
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
    fn select_greater<S: Simd>(simd: S, operands: [Self::Raw<S>; 4]) -> Self::Raw<S>;
    fn sqrt<S: Simd>(simd: S, a: Self::Raw<S>) -> Self::Raw<S>;
    fn reduce_sum<S: Simd>(simd: S, a: Self::Raw<S>) -> Self;
    fn reduce_max<S: Simd>(simd: S, a: Self::Raw<S>) -> Self;
    fn shift_into_exponent<S: Simd>(simd: S, a: Self::Raw<S>) -> Self::Raw<S>;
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
    ($real:ident, $bits:ident, $raw:ident, $splat:ident, $mul_add:ident, $select:ident,
     $greater:ident, $sqrt:ident, $sum:ident, $max:ident, $($op:ident => $method:ident),*) => {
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
        }
    };
}

implement_real!(
    f32, u32, f32s, splat_f32s, mul_add_e_f32s, select_f32s, greater_than_f32s, sqrt_f32s,
    reduce_sum_f32s, reduce_max_f32s, Add => add_f32s, Sub => sub_f32s, Mul => mul_f32s,
    Div => div_f32s, Min => min_f32s, Max => max_f32s
);
implement_real!(
    f64, u64, f64s, splat_f64s, mul_add_e_f64s, select_f64s, greater_than_f64s, sqrt_f64s,
    reduce_sum_f64s, reduce_max_f64s, Add => add_f64s, Sub => sub_f64s, Mul => mul_f64s,
    Div => div_f64s, Min => min_f64s, Max => max_f64s
);

/// As many values of `T` as a register of the instruction set `S` holds.
#[derive(Clone, Copy)]
pub struct Vector<S: Simd, T: Real> {
    pub(crate) simd: S,
    pub(crate) raw: T::Raw<S>,
}

impl<S: Simd, T: Real> Vector<S, T> {
    /// The number of values, which divides [`Aligned::BLOCK`](crate::Aligned::BLOCK).
    pub const LANES: usize = size_of::<T::Raw<S>>() / size_of::<T>();

    /// The same value in every lane.
    #[inline(always)]
    pub fn splat(simd: S, value: T) -> Self {
        Self { simd, raw: T::splat(simd, value) }
    }

    /// A constant in every lane.
    #[inline(always)]
    pub fn of(simd: S, value: f64) -> Self {
        Self::splat(simd, T::of(value))
    }

    /// The first [`Self::LANES`] values of a slice.
    #[inline(always)]
    pub fn load(simd: S, values: &[T]) -> Self {
        let bytes = bytemuck::cast_slice(&values[..Self::LANES]);
        Self { simd, raw: bytemuck::pod_read_unaligned(bytes) }
    }

    /// Overwrites the first [`Self::LANES`] values of a slice.
    #[inline(always)]
    pub fn store(self, values: &mut [T]) {
        values[..Self::LANES].copy_from_slice(self.lanes());
    }

    /// The values.
    #[inline(always)]
    pub fn lanes(&self) -> &[T] {
        bytemuck::cast_slice(std::slice::from_ref(&self.raw))
    }

    /// `self * factor + addend`, fused where the processor can.
    #[inline(always)]
    pub fn mul_add(self, factor: Self, addend: Self) -> Self {
        Self { raw: T::mul_add(self.simd, [self.raw, factor.raw, addend.raw]), ..self }
    }

    /// `yes` in the lanes where `self > other`, and `no` in the rest.
    #[inline(always)]
    pub fn if_greater(self, other: Self, yes: Self, no: Self) -> Self {
        Self { raw: T::select_greater(self.simd, [self.raw, other.raw, yes.raw, no.raw]), ..self }
    }

    /// The smaller value in each lane.
    #[inline(always)]
    pub fn min(self, other: Self) -> Self {
        self.binary(Binary::Min, other)
    }

    /// The larger value in each lane.
    #[inline(always)]
    pub fn max(self, other: Self) -> Self {
        self.binary(Binary::Max, other)
    }

    /// The square root of each lane.
    #[inline(always)]
    pub fn sqrt(self) -> Self {
        Self { raw: T::sqrt(self.simd, self.raw), ..self }
    }

    /// A constant in every lane, on the same instruction set.
    #[inline(always)]
    pub fn constant(self, value: f64) -> Self {
        Self::of(self.simd, value)
    }

    /// The sum of the lanes.
    #[inline(always)]
    pub fn sum(self) -> T {
        T::reduce_sum(self.simd, self.raw)
    }

    /// The largest lane.
    #[inline(always)]
    pub fn largest(self) -> T {
        T::reduce_max(self.simd, self.raw)
    }

    #[inline(always)]
    fn binary(self, op: Binary, other: Self) -> Self {
        Self { raw: T::binary(self.simd, op, self.raw, other.raw), ..self }
    }
}

macro_rules! implement_operators {
    ($($op:ident $method:ident),*) => {$(
        impl<S: Simd, T: Real> $op for Vector<S, T> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                self.binary(Binary::$op, other)
            }
        }
    )*};
}

implement_operators!(Add add, Sub sub, Mul mul, Div div);

impl<S: Simd, T: Real> AddAssign for Vector<S, T> {
    #[inline(always)]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}
