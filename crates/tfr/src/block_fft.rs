//! Eight FFTs at once, one in each lane of a [`Block`].
//!
//! A distribution needs thousands of transforms of one size. Side by side they need no shuffles
//! and use the widest registers, which makes them about three times as fast as one at a time.

use std::f64::consts::TAU;

use crate::Complex64;
use crate::block::{Block, Lanes, Simd, vectorised};

const RADICES: [usize; 7] = [13, 11, 7, 5, 3, 4, 2];
/// Blocks that fit in the first-level cache.
const CACHED: usize = 256;

/// One pass of the mixed-radix Cooley-Tukey algorithm, over runs of `radix * stride` blocks.
struct Pass {
    radix: usize,
    stride: usize,
    /// The `radix`-th roots of one.
    roots: Vec<Complex64>,
    /// `radix - 1` factors for each place within the stride.
    twiddles: Vec<Complex64>,
}

pub(crate) struct BlockFft {
    size: usize,
    passes: Vec<Pass>,
}

/// `exp(-2πi k / size)` for each `k`, from few enough sines that planning stays cheap.
pub(crate) fn roots_of_one(size: usize) -> Vec<Complex64> {
    let root = |turn: usize| Complex64::cis(-TAU * turn as f64 / size as f64);
    let fine: Vec<Complex64> = (0..size.isqrt()).map(root).collect();
    let coarse = (0..size).step_by(fine.len()).map(root);
    coarse.flat_map(|coarse| fine.iter().map(move |fine| coarse * fine)).take(size).collect()
}

impl BlockFft {
    /// Whether the size has only small prime factors.
    pub(crate) fn supports(size: usize) -> bool {
        radices(size).iter().product::<usize>() == size
    }

    /// The least size from `least` up that has only the quickest factors.
    pub(crate) fn quick_size(least: usize) -> usize {
        let sizes = [1, 3, 5, 9].map(|odd: usize| odd * least.div_ceil(odd).next_power_of_two());
        sizes.into_iter().fold(usize::MAX, usize::min)
    }

    /// The processor cycles that a transform takes, roughly.
    pub(crate) fn cost(size: usize) -> f64 {
        1.5 * size as f64 * (size as f64).log2()
    }

    pub(crate) fn new(size: usize) -> Self {
        let circle = roots_of_one(size);
        let mut stride = size;
        let plan_pass = |radix: usize| {
            let turn = size / stride;
            stride /= radix;
            let twiddles =
                (0..stride).flat_map(|place| (1..radix).map(move |leg| place * leg * turn));
            let roots = circle.iter().step_by(size / radix).copied().collect();
            Pass { radix, stride, roots, twiddles: twiddles.map(|turn| circle[turn]).collect() }
        };
        Self { size, passes: radices(size).into_iter().map(plan_pass).collect() }
    }

    pub(crate) fn size(&self) -> usize {
        self.size
    }

    /// Where a scrambled sequence keeps item `index`.
    pub(crate) fn place_of(&self, mut index: usize) -> usize {
        let mut place = 0;
        for pass in &self.passes {
            place += index % pass.radix * pass.stride;
            index /= pass.radix;
        }
        place
    }

    /// The forward transform, from natural order to scrambled.
    pub(crate) fn scramble(&self, blocks: &mut [Block]) {
        let (wide, narrow, run) = self.split_passes();
        wide.iter().for_each(|pass| pass.apply::<true>(blocks));
        for blocks in blocks.chunks_exact_mut(run) {
            narrow.iter().for_each(|pass| pass.apply::<true>(blocks));
        }
    }

    /// The forward transform, from scrambled order to natural.
    pub(crate) fn unscramble(&self, blocks: &mut [Block]) {
        let (wide, narrow, run) = self.split_passes();
        for blocks in blocks.chunks_exact_mut(run) {
            narrow.iter().rev().for_each(|pass| pass.apply::<false>(blocks));
        }
        wide.iter().rev().for_each(|pass| pass.apply::<false>(blocks));
    }

    /// The passes that outgrow the cache, those that do not, and the run that the latter cover.
    fn split_passes(&self) -> (&[Pass], &[Pass], usize) {
        let wide = self.passes.partition_point(|pass| pass.radix * pass.stride > CACHED);
        let (wide, narrow) = self.passes.split_at(wide);
        (wide, narrow, wide.last().map_or(self.size, |pass| pass.stride))
    }
}

fn radices(mut size: usize) -> Vec<usize> {
    let mut radices = Vec::new();
    for radix in RADICES {
        while size.is_multiple_of(radix) {
            radices.push(radix);
            size /= radix;
        }
    }
    radices
}

impl Pass {
    fn apply<const TWIDDLE_LAST: bool>(&self, blocks: &mut [Block]) {
        match self.radix {
            2 => self.butterflies::<2, TWIDDLE_LAST>(blocks),
            3 => self.butterflies::<3, TWIDDLE_LAST>(blocks),
            4 => self.butterflies::<4, TWIDDLE_LAST>(blocks),
            5 => self.butterflies::<5, TWIDDLE_LAST>(blocks),
            7 => self.butterflies::<7, TWIDDLE_LAST>(blocks),
            11 => self.butterflies::<11, TWIDDLE_LAST>(blocks),
            _ => self.butterflies::<13, TWIDDLE_LAST>(blocks),
        }
    }

    fn butterflies<const RADIX: usize, const TWIDDLE_LAST: bool>(&self, blocks: &mut [Block]) {
        let (roots, stride) = (&self.roots[..RADIX], self.stride);
        if stride == 1 {
            return vectorised!(|simd| for legs in blocks.as_chunks_mut::<RADIX>().0 {
                *legs = small_dft(simd, *legs, roots);
            });
        }
        vectorised!(|simd| for run in blocks.chunks_exact_mut(RADIX * stride) {
            for (place, twiddles) in self.twiddles.chunks_exact(RADIX - 1).enumerate() {
                let mut legs = [Block::ZERO; RADIX];
                for leg in 0..RADIX {
                    legs[leg] = run[place + leg * stride];
                }
                if TWIDDLE_LAST {
                    legs = small_dft(simd, legs, roots);
                }
                for leg in 1..RADIX {
                    legs[leg] = legs[leg].on(simd).times(twiddles[leg - 1]).block;
                }
                if !TWIDDLE_LAST {
                    legs = small_dft(simd, legs, roots);
                }
                for leg in 0..RADIX {
                    run[place + leg * stride] = legs[leg];
                }
            }
        });
    }
}

/// The transform of size 2, 4 or an odd number.
#[inline(always)]
fn small_dft<const SIZE: usize>(
    simd: impl Simd,
    x: [Block; SIZE],
    roots: &[Complex64],
) -> [Block; SIZE] {
    let (first, mut y) = (x[0].on(simd), x);
    if SIZE == 2 {
        (y[0], y[1]) = ((first + x[1].on(simd)).block, (first - x[1].on(simd)).block);
    } else if SIZE == 4 {
        let (second, third, fourth) = (x[1].on(simd), x[2].on(simd), x[3].on(simd));
        let (even, odd) = (first + third, second + fourth);
        let (plus, minus) = (first - third).plus_and_minus_i(second - fourth);
        (y[0], y[1], y[2], y[3]) =
            ((even + odd).block, minus.block, (even - odd).block, plus.block);
    } else {
        for k in 1..SIZE / 2 + 1 {
            let (mut cosine, mut sine) = (first, Block::ZERO.on(simd));
            for n in 1..SIZE / 2 + 1 {
                let (early, late, root) =
                    (x[n].on(simd), x[SIZE - n].on(simd), roots[k * n % SIZE]);
                cosine = cosine.plus_weighted((early + late).block, Lanes::splat(root.re));
                sine = sine.plus_weighted((early - late).block, Lanes::splat(root.im));
            }
            let (plus, minus) = cosine.plus_and_minus_i(sine);
            let total = y[0].on(simd) + (x[k].on(simd) + x[SIZE - k].on(simd));
            (y[0], y[k], y[SIZE - k]) = (total.block, plus.block, minus.block);
        }
    }
    y
}

#[cfg(test)]
mod tests {
    use rustfft::FftPlanner;

    use super::*;

    #[test]
    fn both_orders_match_rustfft() {
        for size in (1..700).chain([4096, 30030]).filter(|&size| BlockFft::supports(size)) {
            let input: Vec<_> = (0..size).map(|t| Complex64::cis((t * t) as f64)).collect();
            let mut expected = input.clone();
            FftPlanner::new().plan_fft_forward(size).process(&mut expected);

            let fft = BlockFft::new(size);
            let splat = |value: &Complex64| Block {
                re: Lanes::splat(value.re),
                im: Lanes::splat(value.im),
            };
            let mut natural: Vec<Block> = input.iter().map(splat).collect();
            let mut scrambled = natural.clone();
            (0..size).for_each(|index| scrambled[fft.place_of(index)] = natural[index]);
            fft.scramble(&mut natural);
            fft.unscramble(&mut scrambled);
            for (index, expected) in expected.iter().enumerate() {
                for found in [natural[fft.place_of(index)], scrambled[index]] {
                    let error = (Complex64::new(found.re.0[7], found.im.0[7]) - expected).norm();
                    assert!(error < 1e-14 * (size as f64).sqrt(), "size {size}: {error}");
                }
            }
        }
    }
}
