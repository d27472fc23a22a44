//! The Fourier transform from lags to frequency bins, for eight times at once. Products are
//! Hermitian in the lag, so only lags from zero up are stored and the result is real.

use std::sync::Arc;

use rustfft::{Fft, FftPlanner};

use crate::Complex64;
use crate::block::{Block, LANES, Lanes, Simd, lanes, transpose};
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
        let direct_cost = lags as f64 * half.next_multiple_of(LANES) as f64;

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

/// Copies the lanes of each bin, from its place among the outputs, to their rows.
#[inline(always)]
fn write_rows(simd: impl Simd, outputs: &[Lanes], places: &[usize], rows: &mut [f64]) {
    let bins = places.len();
    for first in runs(bins) {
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

/// The cosines and sines of each lag, for each run of bins within `1..=bins / 2`.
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
    runs(bins / 2).flat_map(|first| (0..lags).map(move |lag| wave(first, lag))).collect()
}

/// Bins `k` and `bins - k` are the sum and the difference of one cosine and one sine sum.
#[inline(always)]
fn direct(
    simd: impl Simd,
    products: &[Block],
    waves: &[Block],
    lags: usize,
    bins: usize,
    rows: &mut [f64],
) {
    for (run, first) in runs(bins / 2).enumerate() {
        for first_time in [0, TIMES_AT_ONCE] {
            let mut sums = [Block::ZERO.on(simd); TIMES_AT_ONCE];
            for (product, wave) in products.iter().zip(&waves[run * lags..]) {
                for (time, sum) in (first_time..).zip(&mut sums) {
                    let (re, im) =
                        (Lanes::splat(product.re.0[time]), Lanes::splat(product.im.0[time]));
                    *sum = sum.plus_partwise(Block { re, im }, *wave);
                }
            }
            for (time, sum) in (first_time..).zip(sums) {
                let Some(row) = rows.get_mut(time * bins..(time + 1) * bins) else { break };
                let (rising, falling) =
                    ((sum + sum.swapped()).block.re, (sum - sum.swapped()).block.re);
                row[bins - first - LANES..][..LANES].copy_from_slice(&falling.reversed().0);
                row[1 + first..][..LANES].copy_from_slice(&rising.0);
            }
        }
    }
    let mut at_zero = products[0].on(simd);
    for &product in &products[1..] {
        at_zero = at_zero.plus_weighted(product, Lanes::splat(2.0));
    }
    for (time, total) in at_zero.block.re.0.into_iter().enumerate() {
        let Some(value) = rows.get_mut(time * bins) else { break };
        *value = total;
    }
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
