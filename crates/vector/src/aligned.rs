use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};

use crate::Real;

const LINE_BYTES: usize = 64;

#[derive(Clone, Copy, Debug, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(64))]
struct CacheLine([u8; LINE_BYTES]);

/// A buffer of whole cache lines, so that no [`Vector`](crate::Vector) load straddles two.
#[derive(Clone, Debug)]
pub struct Aligned<T> {
    lines: Vec<CacheLine>,
    values: PhantomData<T>,
}

impl<T: Real> Aligned<T> {
    /// The values in a cache line.
    pub const BLOCK: usize = LINE_BYTES / size_of::<T>();

    /// At least `count` zeros: the length is rounded up to a multiple of [`Self::BLOCK`].
    pub fn zeros(count: usize) -> Self {
        let lines = vec![CacheLine([0; LINE_BYTES]); count.div_ceil(Self::BLOCK)];
        Self { lines, values: PhantomData }
    }

    /// The given values, converted, and then zeros to the end of the last block.
    pub fn padded(values: impl ExactSizeIterator<Item = f64>) -> Self {
        let mut buffer = Self::zeros(values.len());
        buffer.iter_mut().zip(values).for_each(|(slot, value)| *slot = T::of(value));
        buffer
    }
}

impl<T: Real> Deref for Aligned<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        bytemuck::cast_slice(&self.lines)
    }
}

impl<T: Real> DerefMut for Aligned<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        bytemuck::cast_slice_mut(&mut self.lines)
    }
}
