use std::ops::{Deref, DerefMut};

use sigdet_vector::{Aligned, Simd, Vector, with_simd};

/// The values of each position in turn, between margins of zeros that convolutions may read.
#[derive(Clone, Debug)]
pub(crate) struct Sheet {
    values: Aligned<f32>,
    len: usize,
}

impl Default for Sheet {
    fn default() -> Self {
        Self { values: Aligned::zeros(0), len: 0 }
    }
}

impl Sheet {
    /// No convolution reaches further than this many values.
    pub(crate) const MARGIN: usize = 4096;

    /// Makes it `len` zeros.
    pub(crate) fn reset(&mut self, len: usize) {
        if len == self.len && !self.values.is_empty() {
            self.fill(0.0);
        } else {
            *self = Self { values: Aligned::zeros(len + 2 * Self::MARGIN), len };
        }
    }

    pub(crate) fn with_margins(&self) -> &[f32] {
        &self.values
    }

    /// Takes the largest of each `group` positions of `width` values, or zero if that is larger.
    pub(crate) fn rectify(&mut self, input: &Self, width: usize, group: usize) {
        // Every value is about to be written, so an old sheet of this size needs no clearing.
        if self.len != input.len / group || self.values.is_empty() {
            self.reset(input.len / group);
        }
        with_simd!(|simd| {
            for (largest, group) in
                self.chunks_exact_mut(width).zip(input.chunks_exact(group * width))
            {
                fill_largest(simd, group, largest);
            }
        });
    }

    /// Replaces the input of [`Self::rectify`] by its gradient, given its output and that one's.
    pub(crate) fn unrectify(&mut self, output: &Self, of_output: &Self, width: usize) {
        let group = self.len / output.len;
        let outputs = output.chunks_exact(width).zip(of_output.chunks_exact(width));
        with_simd!(|_simd| {
            for (group, (largest, gradient)) in self.chunks_exact_mut(group * width).zip(outputs) {
                for position in group.chunks_exact_mut(width) {
                    let pairs =
                        largest.as_chunks::<16>().0.iter().zip(gradient.as_chunks::<16>().0);
                    for (value, (&largest, &gradient)) in
                        position.as_chunks_mut::<16>().0.iter_mut().zip(pairs)
                    {
                        for lane in 0..16 {
                            value[lane] =
                                if value[lane] == largest[lane] { gradient[lane] } else { 0.0 };
                        }
                    }
                }
            }
        });
    }

    /// Adds a gradient wherever the rectified values that it belongs to are positive.
    pub(crate) fn add_where_active(&mut self, gradient: &Self, rectified: &Self) {
        with_simd!(|_simd| {
            for ((sum, &gradient), &value) in self.iter_mut().zip(&**gradient).zip(&**rectified) {
                *sum += if value > 0.0 { gradient } else { 0.0 };
            }
        });
    }
}

/// The largest of each column of some rows, or zero if that is larger.
#[inline(always)]
fn fill_largest<S: Simd>(simd: S, rows: &[f32], largest: &mut [f32]) {
    let (lanes, width) = (Vector::<S, f32>::LANES, largest.len());
    for (column, target) in largest.chunks_exact_mut(lanes).enumerate() {
        let (mut most, mut place) = (Vector::of(simd, 0.0), column * lanes);
        while let Some(values) = rows.get(place..place + lanes) {
            let values = Vector::load(simd, values);
            most = values.if_greater(most, values, most);
            place += width;
        }
        most.store(target);
    }
}

impl Deref for Sheet {
    type Target = [f32];

    #[inline(always)]
    fn deref(&self) -> &[f32] {
        &self.values[Self::MARGIN..][..self.len]
    }
}

impl DerefMut for Sheet {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [f32] {
        &mut self.values[Self::MARGIN..][..self.len]
    }
}
