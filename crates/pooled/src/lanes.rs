//! Arithmetic with a stretch of signal in each lane of a vector, so that every step is plain
//! arithmetic on one sample at a time.

use sigdet_vector::{Simd, Vector};

pub(crate) type Lanes<S> = Vector<S, f32>;

/// The level and the features so far of one window in each lane.
pub(crate) struct Window<S: Simd> {
    pub(crate) mean: Lanes<S>,
    pub(crate) variance: Lanes<S>,
    pub(crate) features: Vec<Lanes<S>>,
}

#[inline(always)]
pub(crate) fn mean<S: Simd>(values: &[Lanes<S>]) -> Lanes<S> {
    let mut total = values[0];
    for &value in &values[1..] {
        total += value;
    }
    total * total.constant(1.0 / values.len() as f64)
}

#[inline(always)]
pub(crate) fn mean_square<S: Simd>(values: &[Lanes<S>], centre: Lanes<S>) -> Lanes<S> {
    let mut total = centre.constant(0.0);
    for &value in values {
        total = (value - centre).mul_add(value - centre, total);
    }
    total * total.constant(1.0 / values.len() as f64)
}

/// Linear near zero and logarithmic far from it, on both sides.
#[inline(always)]
pub(crate) fn asinh<S: Simd>(x: Lanes<S>) -> Lanes<S> {
    let zero = x.constant(0.0);
    let size = x.max(zero - x).min(x.constant(1e15));
    let result = (size + size.mul_add(size, x.constant(1.0)).sqrt()).ln();
    x.if_greater(zero, result, zero - result)
}
