//! Products of a signal with its own past and future.

use std::ops::Range;

use crate::block::{Block, LANES, Lanes, Simd};
use crate::{Complex64, Kernel};

/// A signal with zeros on both sides, so that no lag needs a test for the ends.
pub(crate) struct Padded {
    re: Vec<f64>,
    im: Vec<f64>,
    margin: usize,
}

impl Padded {
    pub(crate) fn new(length: usize, lags: usize) -> Self {
        let margin = lags + LANES;
        let zeros = vec![0.0; length + 2 * margin];
        Self { re: zeros.clone(), im: zeros, margin }
    }

    #[inline(always)]
    pub(crate) fn set(&mut self, signal: &[Complex64]) {
        let parts = self.re[self.margin..].iter_mut().zip(&mut self.im[self.margin..]);
        for ((re, im), sample) in parts.zip(signal) {
            (*re, *im) = (sample.re, sample.im);
        }
    }

    /// The samples `step` apart from place `first` of the padded signal.
    #[inline(always)]
    fn block(&self, first: usize, step: usize) -> Block {
        let mut block = Block::ZERO;
        if step == 1 {
            block = load([&self.re, &self.im], first);
        } else {
            for (lane, place) in (first..self.re.len()).step_by(step).take(LANES).enumerate() {
                (block.re.0[lane], block.im.0[lane]) = (self.re[place], self.im[place]);
            }
        }
        block
    }

    /// Writes a block for each lag of an unsmoothed kernel. Its lanes are the times `step` apart
    /// from `time` on.
    #[inline(always)]
    pub(crate) fn by_lag(
        &self,
        simd: impl Simd,
        kernel: &Kernel,
        time: usize,
        step: usize,
        weights: &[f64],
        blocks: &mut [Block],
    ) {
        let centre = self.margin + time;
        if step == 1 && kernel.lag_stride() == 2 {
            // The usual case, in a loop without tests.
            let (lags, span) = (blocks.len(), blocks.len() + LANES - 1);
            let past =
                [&self.re[centre + 1 - lags..][..span], &self.im[centre + 1 - lags..][..span]];
            let future = [&self.re[centre..][..span], &self.im[centre..][..span]];
            let weights = &weights[..lags];
            for lag in 0..lags {
                let (past, future) = (load(past, lags - 1 - lag), load(future, lag));
                blocks[lag] =
                    future.on(simd).correlate(past).weighted(Lanes::splat(weights[lag])).block;
            }
            return;
        }
        let now = self.block(centre, step);
        for (lag, (block, &weight)) in blocks.iter_mut().zip(weights).enumerate() {
            let (past, future) = (self.block(centre - lag, step), self.block(centre + lag, step));
            let (behind, ahead) = (now.on(simd).correlate(past), future.on(simd).correlate(now));
            *block = match kernel {
                Kernel::Page => behind.block,
                Kernel::MargenauHill => (behind + ahead).weighted(Lanes::splat(0.5)).block,
                _ => future.on(simd).correlate(past).weighted(Lanes::splat(weight)).block,
            };
        }
    }

    /// Writes a block of Wigner products for each time. Its lanes are the lags from `lag` on.
    #[inline(always)]
    pub(crate) fn by_time(
        &self,
        simd: impl Simd,
        lag: usize,
        weights: Lanes,
        times: Range<usize>,
        blocks: &mut [Block],
    ) {
        for (block, time) in blocks.iter_mut().zip(times) {
            let past = self.block(self.margin + time - lag - (LANES - 1), 1);
            let past = Block { re: past.re.reversed(), im: past.im.reversed() };
            *block = self
                .block(self.margin + time + lag, 1)
                .on(simd)
                .correlate(past)
                .weighted(weights)
                .block;
        }
    }
}

#[inline(always)]
fn load([re, im]: [&[f64]; 2], first: usize) -> Block {
    Block { re: Lanes::load(&re[first..]), im: Lanes::load(&im[first..]) }
}
