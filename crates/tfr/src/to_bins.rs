//! The Fourier transform from lags to frequency bins, for eight times at once. Products are
//! Hermitian in the lag, so only lags from zero up are stored and the result is real.

use std::sync::Arc;

use rustfft::{Fft, FftPlanner};

use crate::Complex64;
use crate::block::{Block, LANES, Lanes, Simd, Wide, lanes, transpose};
use crate::block_fft::{BlockFft, roots_of_one};

/// The times whose sums the direct transform keeps in registers.
const TIMES_AT_ONCE: usize = 4;

pub(crate) struct ToBins {
    bins: usize,
    algorithm: Algorithm,
}

enum Algorithm {
    /// Sums of cosines and sines, which win for few lags and for short, awkward sizes.
    Direct { lags: usize, waves: Vec<Block> },
    /// A complex FFT of half the size gives even bins as real parts and odd ones as imaginary.
    HalfSize { fft: BlockFft, twiddles: Vec<Complex64>, places: Vec<usize> },
    /// One complex FFT for each two times. It takes any size and any number of lags.
    Paired(Arc<dyn Fft<f64>>),
}

impl ToBins {
    /// Plans for the first `bins` outputs of a transform of size `period`.
    pub(crate) fn new(lags: usize, bins: usize, period: usize) -> Self {
        let half = period / 2;
        let halves =
            period.is_multiple_of(2) && lags <= half && bins >= LANES && BlockFft::supports(half);
        // Both costs are in processor cycles for eight times.
        let fft_cost = if halves {
            BlockFft::cost(half) + 16.0 * half as f64
        } else {
            6.0 * BlockFft::cost(period)
        };
        let direct_cost = (lags * summed_bins(bins).next_multiple_of(LANES)) as f64;

        let algorithm = if bins == period && half >= LANES && direct_cost < fft_cost {
            Algorithm::Direct { lags, waves: waves(lags, bins) }
        } else if halves {
            let (fft, roots) = (BlockFft::new(half), roots_of_one(period));
            let twiddles = roots[..half].iter().map(|root| root * Complex64::I).collect();
            let places = (0..bins).map(|bin| 2 * fft.place_of(bin / 2) + bin % 2).collect();
            Algorithm::HalfSize { fft, twiddles, places }
        } else {
            Algorithm::Paired(FftPlanner::new().plan_fft_forward(period))
        };
        Self { bins, algorithm }
    }

    /// Working memory for one thread.
    pub(crate) fn scratch(&self) -> Vec<Block> {
        let blocks = match &self.algorithm {
            Algorithm::Direct { .. } => 0,
            Algorithm::HalfSize { fft, .. } => fft.size(),
            Algorithm::Paired(fft) => (fft.len() + fft.get_inplace_scratch_len()).div_ceil(LANES),
        };
        vec![Block::ZERO; blocks]
    }

    /// Fills up to eight rows from a block of products for each lag. Further lags are zero.
    #[inline(always)]
    pub(crate) fn apply(
        &self,
        simd: impl Simd,
        products: &[Block],
        rows: &mut [f64],
        scratch: &mut [Block],
    ) {
        match &self.algorithm {
            Algorithm::Direct { lags, waves } => {
                direct(simd, products, waves, *lags, self.bins, rows)
            }
            Algorithm::HalfSize { fft, twiddles, places } => {
                for (lag, (input, &twiddle)) in scratch.iter_mut().zip(twiddles).enumerate() {
                    let low = products.get(lag).copied().unwrap_or(Block::ZERO).on(simd);
                    let high = products
                        .get(twiddles.len() - lag)
                        .copied()
                        .unwrap_or(Block::ZERO)
                        .on(simd)
                        .conj();
                    *input = (low + high + (low - high).times(twiddle)).block;
                }
                fft.scramble(scratch);
                write_rows(simd, bytemuck::cast_slice(scratch), places, rows);
            }
            Algorithm::Paired(fft) => {
                let (packed, scratch) = bytemuck::cast_slice_mut(scratch).split_at_mut(fft.len());
                for (pair, rows) in rows.chunks_mut(2 * self.bins).enumerate() {
                    pack(products, pair, packed);
                    fft.process_with_scratch(packed, scratch);
                    let (first, second) = rows.split_at_mut(self.bins);
                    first.iter_mut().zip(&*packed).for_each(|(value, both)| *value = both.re);
                    second.iter_mut().zip(&*packed).for_each(|(value, both)| *value = both.im);
                }
            }
        }
    }
}

/// Where each run of [`LANES`] starts, to cover `0..count`. The last may overlap its neighbour.
#[inline(always)]
fn runs(count: usize) -> impl Iterator<Item = usize> {
    (0..count.div_ceil(LANES)).map(move |run| (run * LANES).min(count - LANES))
}

/// Asks for cache lines of the rows that come next, which may lie past `rows`. Writes that hop
/// between rows defeat the processor's own guesses.
#[inline(always)]
fn prefetch(rows: &[f64], first: usize, lines: usize) {
    for _place in (0..lines).map(|line| rows.as_ptr().wrapping_add(first + line * LANES)) {
        #[cfg(target_arch = "x86_64")]
        if let Some(sse) = pulp::core_arch::x86::Sse::try_new() {
            sse._mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(_place.cast());
        }
    }
}

/// Copies the lanes of each bin, from its place among the outputs, to their rows.
#[inline(always)]
fn write_rows(simd: impl Simd, outputs: &[Lanes], places: &[usize], rows: &mut [f64]) {
    let bins = places.len();
    for first in runs(bins) {
        prefetch(rows, LANES * (bins + first), LANES);
        let mut tile = [Lanes::ZERO; LANES];
        for (lanes, &place) in tile.iter_mut().zip(&places[first..first + LANES]) {
            *lanes = outputs[place];
        }
        for (time, values) in transpose(simd, tile).iter().enumerate() {
            if let Some(target) = rows.get_mut(time * bins + first..time * bins + first + LANES) {
                target.copy_from_slice(&values.0);
            }
        }
    }
}

/// The direct transform sums bins from one up to this, and the rest follow by symmetry.
fn summed_bins(bins: usize) -> usize {
    if bins.is_multiple_of(2) && bins >= 4 * LANES { bins / 4 } else { bins / 2 }
}

/// The cosines and sines of each lag, for each run of the summed bins.
fn waves(lags: usize, bins: usize) -> Vec<Block> {
    let circle = roots_of_one(bins);
    let wave = |first: usize, lag: usize| {
        let point = |lane: usize| circle[(1 + first + lane) * lag % bins];
        let signs = if lag == 0 { 1.0 } else { 2.0 };
        Block {
            re: lanes!(|lane| signs * point(lane).re),
            im: lanes!(|lane| -signs * point(lane).im),
        }
    };
    runs(summed_bins(bins)).flat_map(|first| (0..lags).map(move |lag| wave(first, lag))).collect()
}

/// Bins `k` and `-k` are the sum and the difference of one cosine and one sine sum. Half a period
/// on, the odd lags change sign.
#[inline(always)]
fn direct(
    simd: impl Simd,
    products: &[Block],
    waves: &[Block],
    lags: usize,
    bins: usize,
    rows: &mut [f64],
) {
    let (half, summed) = (bins / 2, summed_bins(bins));
    for (part, rows) in rows.chunks_mut(TIMES_AT_ONCE * bins).enumerate() {
        for (first, waves) in runs(summed).zip(waves.chunks_exact(lags)) {
            let even = every_second_lag(simd, products, waves, 0, part);
            let odd = every_second_lag(simd, products, waves, 1, part);
            let lines = TIMES_AT_ONCE * if summed < half { 4 } else { 2 };
            prefetch(rows, LANES * bins + lines * first, lines);
            for time in 0..TIMES_AT_ONCE {
                let Some(row) = rows.get_mut(time * bins..(time + 1) * bins) else { break };
                write_both_sides(even[time] + odd[time], row, 1 + first, bins - first);
                if summed < half {
                    write_both_sides(even[time] - odd[time], row, half + 1 + first, half - first);
                }
            }
        }
    }
    // Summed from the longest lag down, with and without alternating signs.
    let (mut at_zero, mut at_half) = (Block::ZERO.on(simd), Block::ZERO.on(simd));
    for product in products[1..].iter().rev() {
        (at_zero, at_half) = (product.on(simd) + at_zero, product.on(simd) - at_half);
    }
    let at_zero = products[0].on(simd).plus_weighted(at_zero.block, Lanes::splat(2.0));
    let at_half = products[0].on(simd).plus_weighted(at_half.block, Lanes::splat(-2.0));
    for time in 0..LANES {
        let Some(row) = rows.get_mut(time * bins..(time + 1) * bins) else { break };
        row[0] = at_zero.block.re.0[time];
        if summed < half {
            row[half] = at_half.block.re.0[time];
        }
    }
}

/// The cosine and the sine sums of one run of bins, for one part of the eight times.
#[inline(always)]
fn every_second_lag<S: Simd>(
    simd: S,
    products: &[Block],
    waves: &[Block],
    mut lag: usize,
    part: usize,
) -> [Wide<S>; TIMES_AT_ONCE] {
    let mut sums = [Block::ZERO.on(simd); TIMES_AT_ONCE];
    let (waves, first_time) = (&waves[..products.len()], part * TIMES_AT_ONCE % LANES);
    // `step_by` would leave its bookkeeping in this loop.
    while lag < products.len() {
        let Block { re, im } = &products[lag];
        for (time, sum) in (first_time..).zip(&mut sums) {
            let product = Block { re: Lanes::splat(re.0[time]), im: Lanes::splat(im.0[time]) };
            *sum = sum.plus_partwise(product, waves[lag]);
        }
        lag += 2;
    }
    sums
}

/// Writes a run of bins upwards from `start`, and their mirror images downwards from `end`.
#[inline(always)]
fn write_both_sides(sums: Wide<impl Simd>, row: &mut [f64], start: usize, end: usize) {
    row[end - LANES..end].copy_from_slice(&(sums - sums.swapped()).block.re.reversed().0);
    row[start..start + LANES].copy_from_slice(&(sums + sums.swapped()).block.re.0);
}

/// Lays out `a + i b` over all lags, where `a` and `b` are the products at a pair of times.
/// Fewer bins than lags sample the same spectrum, so lags wrap round.
#[inline(always)]
fn pack(products: &[Block], pair: usize, packed: &mut [Complex64]) {
    let (a, b, period) = (2 * pair % LANES, (2 * pair + 1) % LANES, packed.len());
    packed.fill(Complex64::ZERO);
    packed[0] = Complex64::new(products[0].re.0[a], products[0].re.0[b]);
    let (mut positive, mut negative) = (0, 0);
    for product in &products[1..] {
        positive = if positive + 1 == period { 0 } else { positive + 1 };
        negative = if negative == 0 { period - 1 } else { negative - 1 };
        let even = Complex64::new(product.re.0[a], product.re.0[b]);
        let odd = Complex64::new(-product.im.0[b], product.im.0[a]);
        packed[positive] += even + odd;
        packed[negative] += even - odd;
    }
}
