use std::ops::{Add, Mul, Sub};

use crate::simd::Simd;
use crate::{Real, Vector};

/// A complex number in each lane.
#[derive(Clone, Copy)]
pub struct ComplexVector<S: Simd, T: Real> {
    /// The real parts.
    pub re: Vector<S, T>,
    /// The imaginary parts.
    pub im: Vector<S, T>,
    _alignment: [S::Two; 0],
}

impl<S: Simd, T: Real> ComplexVector<S, T> {
    /// Joins real and imaginary parts.
    #[inline(always)]
    pub fn new(re: Vector<S, T>, im: Vector<S, T>) -> Self {
        Self { re, im, _alignment: [] }
    }

    /// The same number in every lane.
    #[inline(always)]
    pub fn splat(simd: S, [re, im]: [T; 2]) -> Self {
        Self::new(Vector::splat(simd, re), Vector::splat(simd, im))
    }

    /// Zero in every lane.
    #[inline(always)]
    pub fn zero(simd: S) -> Self {
        Self::splat(simd, [T::of(0.0); 2])
    }

    /// The first values of a slice of real parts and of one of imaginary parts.
    #[inline(always)]
    pub fn load(simd: S, re: &[T], im: &[T]) -> Self {
        Self::new(Vector::load(simd, re), Vector::load(simd, im))
    }

    /// Exchanges the parts. Doing so before and after a forward transform inverts it.
    #[inline(always)]
    pub fn swapped(self) -> Self {
        Self::new(self.im, self.re)
    }

    /// `i self`
    #[inline(always)]
    pub fn times_i(self) -> Self {
        Self::new(self.im.constant(0.0) - self.im, self.re)
    }

    /// `self + i other` and `self - i other`
    #[inline(always)]
    pub fn plus_and_minus_i(self, other: Self) -> (Self, Self) {
        (
            Self::new(self.re - other.im, self.im + other.re),
            Self::new(self.re + other.im, self.im - other.re),
        )
    }

    /// `self * conj(other)`
    #[inline(always)]
    pub fn correlate(self, other: Self) -> Self {
        Self::new(
            self.im.mul_add(other.im, self.re * other.re),
            self.re.negate_mul_add(other.im, self.im * other.re),
        )
    }

    /// The product with a real weight for each lane.
    #[inline(always)]
    pub fn weighted(self, weights: Vector<S, T>) -> Self {
        Self::new(self.re * weights, self.im * weights)
    }

    /// `self + other * weights`
    #[inline(always)]
    pub fn plus_weighted(self, other: Self, weights: Vector<S, T>) -> Self {
        Self::new(other.re.mul_add(weights, self.re), other.im.mul_add(weights, self.im))
    }

    /// The squared magnitudes.
    #[inline(always)]
    pub fn power(self) -> Vector<S, T> {
        self.re.mul_add(self.re, self.im * self.im)
    }
}

impl<S: Simd, T: Real> Add for ComplexVector<S, T> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self::new(self.re + other.re, self.im + other.im)
    }
}

impl<S: Simd, T: Real> Sub for ComplexVector<S, T> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self::new(self.re - other.re, self.im - other.im)
    }
}

impl<S: Simd, T: Real> Mul for ComplexVector<S, T> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, other: Self) -> Self {
        self.swapped().correlate(other).swapped()
    }
}
