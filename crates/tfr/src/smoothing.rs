//! Averages products over time, eight lags at once, directly or by FFT, whichever is cheaper.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use crate::Kernel;
use crate::block::{Block, LANES, Lanes, Simd, lanes, transpose};
use crate::block_fft::BlockFft;
use crate::products::Padded;

/// The time weights of a group of [`LANES`] lags, ready to apply.
pub(crate) enum Filter {
    /// The weights from the most negative offset to the most positive.
    Direct(Vec<Lanes>),
    /// Their spectrum over the transform's size, in its scrambled order. Even weights make it real.
    Fast { fft: Arc<BlockFft>, spectrum: Vec<Lanes> },
}

/// Designs and applies the filters of one plan.
pub(crate) struct Smoothing {
    kernel: Kernel,
    length: usize,
    step: usize,
    lag_weights: Vec<f64>,
    transforms: Mutex<HashMap<usize, Arc<BlockFft>>>,
}

impl Smoothing {
    pub(crate) fn new(kernel: &Kernel, length: usize, step: usize) -> Self {
        let lag_weights = kernel.lag_weights(length);
        Self { kernel: kernel.clone(), length, step, lag_weights, transforms: Mutex::default() }
    }

    pub(crate) fn groups(&self) -> usize {
        self.lag_weights.len().div_ceil(LANES)
    }

    /// Designs the filter of one group. That of the first serves all, if the kernel is separable.
    pub(crate) fn design(&self, group: usize, scratch: &mut Vec<Block>) -> Filter {
        let (first, last) = (group * LANES, self.lag_weights.len() - 1);
        let halves: [Vec<f64>; LANES] = std::array::from_fn(|lane| {
            self.kernel.time_weights((first + lane).min(last), self.length)
        });
        let reach = halves.iter().map(Vec::len).fold(1, usize::max) - 1;
        let at = |offset: usize| lanes!(|lane| halves[lane].get(offset).copied().unwrap_or(0.0));

        // The circle is long enough that no product wraps round to a time within the signal.
        let size =
            BlockFft::quick_size((self.length - first + reach).max(self.length).max(2 * reach + 1));
        let products_per_time = (2 * reach + 1).min(self.length - 2 * first);
        let direct_cost = 2.0 * products_per_time as f64 * self.length.div_ceil(self.step) as f64;
        if direct_cost < 2.0 * BlockFft::cost(size) + 6.0 * size as f64 {
            return Filter::Direct((1..=reach).rev().chain(0..=reach).map(at).collect());
        }

        let fft = {
            let mut transforms = self.transforms.lock().unwrap_or_else(PoisonError::into_inner);
            Arc::clone(transforms.entry(size).or_insert_with(|| BlockFft::new(size).into()))
        };
        let circle = at_least(scratch, size);
        // The real part of the spectrum of one half, doubled, is the spectrum of both.
        for (offset, block) in circle[..=reach].iter_mut().enumerate() {
            let scale = if offset == 0 { 1.0 } else { 2.0 } / size as f64;
            *block =
                Block { re: Lanes(at(offset).0.map(|weight| weight * scale)), im: Lanes::ZERO };
        }
        circle[reach + 1..].fill(Block::ZERO);
        fft.scramble(circle);
        Filter::Fast { fft, spectrum: circle.iter().map(|block| block.re).collect() }
    }

    /// Writes the smoothed products of one group of lags, a block for each time of the grid.
    #[inline(always)]
    pub(crate) fn apply(
        &self,
        simd: impl Simd,
        signal: &Padded,
        group: usize,
        filter: &Filter,
        smoothed: &mut [Block],
        scratch: &mut Vec<Block>,
    ) {
        let first = group * LANES;
        let weights = lanes!(|lane| self.lag_weights.get(first + lane).copied().unwrap_or(0.0));
        // Outside these times, one factor of every product lies past an end of the signal.
        let live = first..self.length - first;
        let times = smoothed.iter_mut().zip((0..self.length).step_by(self.step));
        match filter {
            Filter::Direct(taps) => {
                let products = at_least(scratch, self.length);
                signal.by_time(simd, first, weights, live.clone(), &mut products[live.clone()]);
                let reach = taps.len() / 2;
                for (smoothed, time) in times {
                    let end = live.end.min(time + reach + 1);
                    let start = live.start.max(time.saturating_sub(reach)).min(end);
                    let taps = &taps[(start + reach).saturating_sub(time)..];
                    let mut sum = Block::ZERO.on(simd);
                    for (&product, &tap) in products[start..end].iter().zip(taps) {
                        sum = sum.plus_weighted(product, tap);
                    }
                    *smoothed = sum.block;
                }
            }
            Filter::Fast { fft, spectrum } => {
                let circle = at_least(scratch, fft.size());
                circle[..live.start].fill(Block::ZERO);
                signal.by_time(simd, first, weights, live.clone(), &mut circle[live.clone()]);
                circle[live.end..].fill(Block::ZERO);
                fft.scramble(circle);
                for (block, &gain) in circle.iter_mut().zip(spectrum) {
                    *block = block.on(simd).weighted(gain).swapped().block;
                }
                fft.unscramble(circle);
                for (smoothed, time) in times {
                    *smoothed = circle[time].on(simd).swapped().block;
                }
            }
        }
    }
}

/// Turns blocks of lags, one for each time, into blocks of times, one for each lag.
#[inline(always)]
pub(crate) fn by_lag(simd: impl Simd, by_time: &[Block; LANES], by_lag: &mut [Block; LANES]) {
    let (mut re, mut im) = ([Lanes::ZERO; LANES], [Lanes::ZERO; LANES]);
    for (time, block) in by_time.iter().enumerate() {
        (re[time], im[time]) = (block.re, block.im);
    }
    let (re, im) = (transpose(simd, re), transpose(simd, im));
    for (lag, block) in by_lag.iter_mut().enumerate() {
        *block = Block { re: re[lag], im: im[lag] };
    }
}

fn at_least(scratch: &mut Vec<Block>, size: usize) -> &mut [Block] {
    scratch.resize(scratch.len().max(size), Block::ZERO);
    &mut scratch[..size]
}
