//! Eight complex numbers side by side: the unit of all the arithmetic in this crate.

use std::ops::{Add, Sub};

use bytemuck::{Pod, Zeroable, cast_slice, cast_slice_mut};
pub(crate) use pulp::Simd;

use crate::Complex64;

/// Runs code with the best instruction set of this processor. What it calls must be inlined.
macro_rules! vectorised {
    (|$simd:ident| $body:expr) => {
        match pulp::Arch::new() {
            #[cfg(target_arch = "x86_64")]
            pulp::Arch::V4($simd) => vectorised!(@enable $simd, $body),
            #[cfg(target_arch = "x86_64")]
            pulp::Arch::V3($simd) => vectorised!(@enable $simd, $body),
            #[cfg(target_arch = "aarch64")]
            pulp::Arch::Neon($simd) => vectorised!(@enable $simd, $body),
            _ => {
                let $simd = pulp::Scalar::new();
                $body
            }
        }
    };
    (@enable $simd:ident, $body:expr) => {
        $crate::block::enable($simd, #[inline(always)] || $body)
    };
}
pub(crate) use vectorised;

/// The bound makes the closure `FnOnce` itself. The shim for any other kind is not inlined.
#[inline(always)]
pub(crate) fn enable<R>(simd: impl Simd, kernel: impl FnOnce() -> R) -> R {
    simd.vectorize(kernel)
}

pub(crate) const LANES: usize = 8;

/// Eight real numbers: one register of the widest kind, or several narrower ones.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C, align(64))]
pub(crate) struct Lanes(pub(crate) [f64; LANES]);

/// Applies an instruction to each register of its operands.
macro_rules! each_register {
    ($simd:expr, $instruction:ident($($operand:expr),*)) => {{
        let mut result = Lanes::ZERO;
        for (index, register) in cast_slice_mut(&mut result.0).iter_mut().enumerate() {
            *register = $simd.$instruction($(cast_slice(&$operand.0)[index]),*);
        }
        result
    }};
}

/// Builds lanes from an expression in the lane's number.
macro_rules! lanes {
    (|$lane:ident| $value:expr) => {{
        let mut lanes = $crate::block::Lanes::ZERO;
        for ($lane, slot) in lanes.0.iter_mut().enumerate() {
            *slot = $value;
        }
        lanes
    }};
}
pub(crate) use lanes;

impl Lanes {
    pub(crate) const ZERO: Self = Self([0.0; LANES]);

    #[inline(always)]
    pub(crate) fn splat(value: f64) -> Self {
        Self([value; LANES])
    }

    #[inline(always)]
    pub(crate) fn load(values: &[f64]) -> Self {
        bytemuck::pod_read_unaligned(cast_slice(&values[..LANES]))
    }

    #[inline(always)]
    pub(crate) fn reversed(self) -> Self {
        lanes!(|lane| self.0[LANES - 1 - lane])
    }
}

/// Eight complex numbers in memory.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Block {
    pub(crate) re: Lanes,
    pub(crate) im: Lanes,
}

impl Block {
    pub(crate) const ZERO: Self = Self { re: Lanes::ZERO, im: Lanes::ZERO };

    #[inline(always)]
    pub(crate) fn on<S: Simd>(self, simd: S) -> Wide<S> {
        Wide { simd, block: self }
    }
}

/// A block with the instruction set that does its arithmetic.
#[derive(Clone, Copy)]
pub(crate) struct Wide<S> {
    simd: S,
    pub(crate) block: Block,
}

impl<S: Simd> Wide<S> {
    #[inline(always)]
    fn with(self, re: Lanes, im: Lanes) -> Self {
        Block { re, im }.on(self.simd)
    }

    #[inline(always)]
    pub(crate) fn conj(self) -> Self {
        self.with(self.block.re, each_register!(self.simd, neg_f64s(self.block.im)))
    }

    /// Exchanges the parts. Doing so before and after a forward transform inverts it.
    #[inline(always)]
    pub(crate) fn swapped(self) -> Self {
        self.with(self.block.im, self.block.re)
    }

    /// `self + i other` and `self - i other`
    #[inline(always)]
    pub(crate) fn plus_and_minus_i(self, other: Self) -> (Self, Self) {
        let (sum, difference) = ((self + other.swapped()).block, (self - other.swapped()).block);
        (self.with(difference.re, sum.im), self.with(sum.re, difference.im))
    }

    /// The product with one complex number.
    #[inline(always)]
    pub(crate) fn times(self, factor: Complex64) -> Self {
        self.swapped()
            .correlate(Block { re: Lanes::splat(factor.re), im: Lanes::splat(factor.im) })
            .swapped()
    }

    /// `self * conj(other)`
    #[inline(always)]
    pub(crate) fn correlate(self, other: Block) -> Self {
        let (Block { re, im }, start) = (self.block, self.weighted(other.re).block);
        self.with(
            each_register!(self.simd, mul_add_e_f64s(im, other.im, start.re)),
            each_register!(self.simd, negate_mul_add_e_f64s(re, other.im, start.im)),
        )
    }

    /// The product with a real weight for each lane.
    #[inline(always)]
    pub(crate) fn weighted(self, weights: Lanes) -> Self {
        self.with(
            each_register!(self.simd, mul_f64s(self.block.re, weights)),
            each_register!(self.simd, mul_f64s(self.block.im, weights)),
        )
    }

    /// Adds `a.re * b.re` to the real part and `a.im * b.im` to the imaginary part.
    #[inline(always)]
    pub(crate) fn plus_partwise(self, a: Block, b: Block) -> Self {
        self.with(
            each_register!(self.simd, mul_add_e_f64s(a.re, b.re, self.block.re)),
            each_register!(self.simd, mul_add_e_f64s(a.im, b.im, self.block.im)),
        )
    }

    /// `self + other * weights`
    #[inline(always)]
    pub(crate) fn plus_weighted(self, other: Block, weights: Lanes) -> Self {
        self.plus_partwise(other, Block { re: weights, im: weights })
    }
}

macro_rules! implement_operator {
    ($operator:ident, $method:ident, $instruction:ident) => {
        impl<S: Simd> $operator for Wide<S> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                self.with(
                    each_register!(self.simd, $instruction(self.block.re, other.block.re)),
                    each_register!(self.simd, $instruction(self.block.im, other.block.im)),
                )
            }
        }
    };
}

implement_operator!(Add, add, add_f64s);
implement_operator!(Sub, sub, sub_f64s);

/// Swaps rows and columns, by three perfect shuffles.
#[inline(always)]
pub(crate) fn transpose(simd: impl Simd, mut rows: [Lanes; LANES]) -> [Lanes; LANES] {
    for row in &mut rows {
        *row = in_registers(simd, *row);
    }
    shuffle(simd, shuffle(simd, shuffle(simd, rows)))
}

#[inline(always)]
fn shuffle(simd: impl Simd, [a, b, c, d, e, f, g, h]: [Lanes; LANES]) -> [Lanes; LANES] {
    bytemuck::cast([zip(simd, a, e), zip(simd, b, f), zip(simd, c, g), zip(simd, d, h)])
}

#[inline(always)]
fn zip(simd: impl Simd, Lanes(a): Lanes, Lanes(b): Lanes) -> [Lanes; 2] {
    let low = Lanes([a[0], b[0], a[1], b[1], a[2], b[2], a[3], b[3]]);
    let high = Lanes([a[4], b[4], a[5], b[5], a[6], b[6], a[7], b[7]]);
    [in_registers(simd, low), in_registers(simd, high)]
}

/// Adds zero, which makes the compiler shuffle whole registers instead of moving single values.
#[inline(always)]
fn in_registers(simd: impl Simd, lanes: Lanes) -> Lanes {
    each_register!(simd, add_f64s(lanes, Lanes::ZERO))
}
