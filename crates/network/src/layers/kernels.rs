//! The two products in which fitting and scoring spend their time.
//!
//! The matrices are narrow and their rows overlap in memory, so each works on a tile of registers
//! straight from the sheet, without the packing that a general product does.

use sigdet_vector::{Simd, Vector};

/// Positions whose outputs are summed at once. With two vectors each, they fill AVX2's registers.
const POSITIONS: usize = 6;
/// Inputs whose correlations are summed at once.
const INPUTS: usize = 4;
/// Positions that stay in the first cache while every weight's correlation passes over them.
const CACHED_POSITIONS: usize = 96;

/// A matrix whose row `p` is the runs of `run` values at each `starts[tap] + p * step`.
pub(crate) struct Taps<'a> {
    pub(crate) values: &'a [f32],
    pub(crate) starts: Vec<usize>,
    pub(crate) step: usize,
    pub(crate) run: usize,
}

/// `output += taps · weights + biases`
#[inline(always)]
pub(crate) fn add_products<S: Simd>(
    simd: S,
    taps: &Taps<'_>,
    weights: &[f32],
    biases: &[f32],
    output: &mut [f32],
) {
    if biases.len().is_multiple_of(2 * Vector::<S, f32>::LANES) {
        products::<S, 2>(simd, taps, weights, biases, output);
    } else {
        products::<S, 1>(simd, taps, weights, biases, output);
    }
}

#[inline(always)]
fn products<S: Simd, const VECTORS: usize>(
    simd: S,
    taps: &Taps<'_>,
    weights: &[f32],
    biases: &[f32],
    output: &mut [f32],
) {
    let (width, mut position) = (biases.len(), 0);
    let mut tiles = output.chunks_exact_mut(POSITIONS * width);
    for tile in &mut tiles {
        product_tile::<S, POSITIONS, VECTORS>(simd, taps, position, weights, biases, tile);
        position += POSITIONS;
    }
    for row in tiles.into_remainder().chunks_exact_mut(width) {
        product_tile::<S, 1, VECTORS>(simd, taps, position, weights, biases, row);
        position += 1;
    }
}

#[inline(always)]
#[allow(clippy::needless_range_loop, reason = "constant ranges keep the tile in registers")]
fn product_tile<S: Simd, const ROWS: usize, const VECTORS: usize>(
    simd: S,
    taps: &Taps<'_>,
    position: usize,
    weights: &[f32],
    biases: &[f32],
    output: &mut [f32],
) {
    let (lanes, width, run) = (Vector::<S, f32>::LANES, biases.len(), taps.run);
    for column in (0..width).step_by(VECTORS * lanes) {
        let mut sums = [load::<S, VECTORS>(simd, &biases[column..]); ROWS];
        let mut weights = weights.chunks_exact(width);
        for start in &taps.starts {
            let mut rows = [&taps.values[..run]; ROWS];
            for row in 0..ROWS {
                rows[row] = &taps.values[start + (position + row) * taps.step..][..run];
            }
            for (input, weights) in (0..run).zip(&mut weights) {
                let weights = load::<S, VECTORS>(simd, &weights[column..]);
                for row in 0..ROWS {
                    let value = Vector::splat(simd, rows[row][input]);
                    for vector in 0..VECTORS {
                        sums[row][vector] = value.mul_add(weights[vector], sums[row][vector]);
                    }
                }
            }
        }
        for row in 0..ROWS {
            add_to(simd, sums[row], &mut output[row * width + column..]);
        }
    }
}

/// `sums += tapsᵀ · other`
#[inline(always)]
pub(crate) fn add_correlations<S: Simd>(simd: S, taps: &Taps<'_>, other: &[f32], sums: &mut [f32]) {
    let width = sums.len() / (taps.starts.len() * taps.run);
    if width.is_multiple_of(2 * Vector::<S, f32>::LANES) {
        correlations::<S, 2>(simd, taps, other, width, sums);
    } else {
        correlations::<S, 1>(simd, taps, other, width, sums);
    }
}

#[inline(always)]
#[allow(clippy::needless_range_loop, reason = "constant ranges keep the tile in registers")]
fn correlations<S: Simd, const VECTORS: usize>(
    simd: S,
    taps: &Taps<'_>,
    other: &[f32],
    width: usize,
    totals: &mut [f32],
) {
    let lanes = Vector::<S, f32>::LANES;
    for (block, other) in other.chunks(CACHED_POSITIONS * width).enumerate() {
        for (tile, totals) in totals.chunks_exact_mut(INPUTS * width).enumerate() {
            let (tap, input) = (tile * INPUTS / taps.run, tile * INPUTS % taps.run);
            let first = taps.starts[tap] + input + block * CACHED_POSITIONS * taps.step;
            for column in (0..width).step_by(VECTORS * lanes) {
                let mut sums = [[Vector::of(simd, 0.0); VECTORS]; INPUTS];
                let mut place = first;
                for other in other.chunks_exact(width) {
                    let other = load::<S, VECTORS>(simd, &other[column..]);
                    let inputs = &taps.values[place..place + INPUTS];
                    for row in 0..INPUTS {
                        let value = Vector::splat(simd, inputs[row]);
                        for vector in 0..VECTORS {
                            sums[row][vector] = value.mul_add(other[vector], sums[row][vector]);
                        }
                    }
                    place += taps.step;
                }
                for row in 0..INPUTS {
                    add_to(simd, sums[row], &mut totals[row * width + column..]);
                }
            }
        }
    }
}

#[inline(always)]
fn load<S: Simd, const VECTORS: usize>(simd: S, values: &[f32]) -> [Vector<S, f32>; VECTORS] {
    let lanes = Vector::<S, f32>::LANES;
    let values = &values[..VECTORS * lanes];
    let mut vectors = [Vector::of(simd, 0.0); VECTORS];
    for (index, vector) in vectors.iter_mut().enumerate() {
        *vector = Vector::load(simd, &values[index * lanes..]);
    }
    vectors
}

#[inline(always)]
fn add_to<S: Simd, const VECTORS: usize>(
    simd: S,
    sums: [Vector<S, f32>; VECTORS],
    values: &mut [f32],
) {
    for (index, sum) in sums.into_iter().enumerate() {
        let values = &mut values[index * Vector::<S, f32>::LANES..];
        (Vector::load(simd, values) + sum).store(values);
    }
}
