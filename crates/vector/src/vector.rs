use std::ops::{Add, AddAssign, Div, Mul, Sub};

use crate::real::{Binary, Real};
use crate::simd::Simd;

/// The most lanes of any [`Vector`].
pub const MOST_LANES: usize = 16;

/// As many values of `T` as a register of the instruction set `S` holds.
#[derive(Clone, Copy)]
pub struct Vector<S: Simd, T: Real> {
    pub(crate) simd: S,
    pub(crate) raw: T::Raw<S>,
    pub(crate) _alignment: [S::One; 0],
}

impl<S: Simd, T: Real> Vector<S, T> {
    /// The number of values, which divides [`Aligned::BLOCK`](crate::Aligned::BLOCK).
    pub const LANES: usize = size_of::<T::Raw<S>>() / size_of::<T>();

    /// The same value in every lane.
    #[inline(always)]
    pub fn splat(simd: S, value: T) -> Self {
        Self { simd, raw: T::splat(simd, value), _alignment: [] }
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
        Self { simd, raw: bytemuck::pod_read_unaligned(bytes), _alignment: [] }
    }

    /// Overwrites the first [`Self::LANES`] values of a slice.
    #[inline(always)]
    pub fn store(self, values: &mut [T]) {
        values[..Self::LANES].copy_from_slice(self.lanes());
    }

    /// Its instruction set.
    #[inline(always)]
    pub fn simd(self) -> S {
        self.simd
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

    /// `addend - self * factor`, fused where the processor can.
    #[inline(always)]
    pub fn negate_mul_add(self, factor: Self, addend: Self) -> Self {
        Self { raw: T::negate_mul_add(self.simd, [self.raw, factor.raw, addend.raw]), ..self }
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

impl<S: Simd> Vector<S, f64> {
    /// Swaps the rows and the columns of the square that the first [`Self::LANES`] vectors make.
    #[inline(always)]
    pub fn transpose(rows: &mut [Self]) {
        Self::exchange::<1>(rows);
        Self::exchange::<2>(rows);
        Self::exchange::<4>(rows);
    }

    /// Swaps one bit of each value's row with the same bit of its lane.
    #[inline(always)]
    fn exchange<const BIT: usize>(rows: &mut [Self]) {
        for upper in 0..Self::LANES {
            if upper & BIT != 0 {
                let (low, high) = (rows[upper - BIT], rows[upper]);
                [rows[upper - BIT].raw, rows[upper].raw] = low.simd.zip::<BIT>(low.raw, high.raw);
            }
        }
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::with_simd;

    #[inline(always)]
    fn check_transpose<S: Simd>(simd: S) {
        let side = Vector::<S, f64>::LANES;
        let values: Vec<f64> = (0..side * side).map(|place| place as f64).collect();
        let mut rows: Vec<_> = values.chunks(side).map(|row| Vector::load(simd, row)).collect();
        Vector::transpose(&mut rows);
        for (place, value) in values.iter().enumerate() {
            assert_eq!(rows[place % side].lanes()[place / side], *value);
        }
    }

    #[test]
    fn a_transpose_swaps_rows_and_lanes() {
        with_simd!(|simd| check_transpose(simd));
    }
}
