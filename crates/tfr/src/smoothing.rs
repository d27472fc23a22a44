//! Averages products over time, a group of lags at once, directly or by FFT, whichever is cheaper.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use sigdet_fft::LaneFft;
use sigdet_vector::{Aligned, MOST_LANES, Simd, Vector, with_simd};

use crate::products::{Block, Padded, lanes};
use crate::weights::{Moment, Weights};

/// The neighbouring times that a direct filter sums at once, which share each product's load.
const TIMES_AT_ONCE: usize = 4;
/// A plan keeps its filters up to this many products, which takes at most 128 MiB.
const MOST_KEPT: usize = 1 << 23;

/// The time weights of a group of lags, ready to apply. Each entry has a value for each lane.
enum Filter {
    /// The weights of the products from `reach` before a time to `reach` after it, between
    /// `TIMES_AT_ONCE - 1` zeros on each side.
    Direct { reach: usize, taps: Aligned<f64> },
    /// Their spectrum over the transform's size. It is real for even weights, and imaginary for odd.
    Fast { fft: Arc<LaneFft<f64>>, spectrum: Aligned<f64> },
}

/// Designs and applies the filters of one plan.
pub(crate) struct Smoothing {
    step: usize,
    /// The filters that are kept: one for each group, one for all, or none.
    filters: Vec<OnceLock<Filter>>,
    transforms: Mutex<HashMap<usize, Arc<LaneFft<f64>>>>,
}

impl Smoothing {
    pub(crate) fn new(weights: &Weights, step: usize) -> Self {
        let lags = weights.of_lags.len();
        let kept = match weights.kernel.is_separable() {
            true => 1,
            false if lags * weights.length <= MOST_KEPT => {
                lags.div_ceil(with_simd!(|simd| lanes(simd)))
            }
            false => 0,
        };
        let filters = (0..kept).map(|_| OnceLock::new()).collect();
        Self { step, filters, transforms: Mutex::default() }
    }

    /// Writes the smoothed products of one group of lags: for each time of the grid, their real
    /// parts and then their imaginary parts.
    #[inline(always)]
    pub(crate) fn apply<S: Simd>(
        &self,
        simd: S,
        (weights, signal): (&Weights, &Padded),
        group: usize,
        smoothed: &mut [f64],
        scratch: &mut Vec<Block<S>>,
    ) {
        let kept = self.filters.get(if weights.kernel.is_separable() { 0 } else { group });
        let filter = match kept {
            Some(kept) => kept.get_or_init(|| self.design(simd, weights, group, scratch)),
            None => &self.design(simd, weights, group, scratch),
        };
        let (length, lanes) = (weights.length, lanes(simd));
        let first = group * lanes;
        let mut of_lags = [0.0; MOST_LANES];
        of_lags.iter_mut().zip(&weights.of_lags[first..]).for_each(|(to, from)| *to = *from);
        let of_lags = Vector::load(simd, &of_lags);
        // Outside these times, one factor of every product lies past an end of the signal.
        let live = first..length - first;
        // Rows past the last share a transform with real ones.
        smoothed[2 * lanes * length.div_ceil(self.step)..].fill(0.0);
        let mut output = Output { smoothed, turned: weights.moment == Moment::Frequency };
        match filter {
            Filter::Direct { reach, taps } => {
                let products = at_least(simd, scratch, live.len());
                signal.by_time(simd, first, of_lags, products);
                let direct = Direct { products, first, reach: *reach, taps };
                if self.step == 1 {
                    for time in (0..length).step_by(TIMES_AT_ONCE) {
                        let sums = direct.sums::<TIMES_AT_ONCE>(simd, time);
                        for (row, sum) in (time..length).zip(sums) {
                            output.put(row, sum);
                        }
                    }
                } else {
                    for (row, time) in (0..length).step_by(self.step).enumerate() {
                        output.put(row, direct.sums::<1>(simd, time)[0]);
                    }
                }
            }
            Filter::Fast { fft, spectrum } => {
                let circle = at_least(simd, scratch, fft.size());
                circle[..live.start].fill(Block::zero(simd));
                signal.by_time(simd, first, of_lags, &mut circle[live.clone()]);
                circle[live.end..].fill(Block::zero(simd));
                fft.filter(
                    simd,
                    circle,
                    #[inline(always)]
                    |first, bins| {
                        for (bin, gains) in
                            bins.iter_mut().zip(spectrum[first * lanes..].chunks_exact(lanes))
                        {
                            *bin = bin.weighted(Vector::load(simd, gains));
                        }
                    },
                );
                output.turned |= weights.moment == Moment::Time;
                for (row, &sum) in circle[..length].iter().step_by(self.step).enumerate() {
                    output.put(row, sum);
                }
            }
        }
    }

    #[inline(never)]
    fn design<S: Simd>(
        &self,
        simd: S,
        weights: &Weights,
        group: usize,
        scratch: &mut Vec<Block<S>>,
    ) -> Filter {
        let (length, lanes) = (weights.length, lanes(simd));
        // That of the first group serves all, if the kernel is separable.
        let first = if weights.kernel.is_separable() { 0 } else { group * lanes };
        let last = weights.of_lags.len() - 1;
        let halves: Vec<_> =
            (first..first + lanes).map(|lag| weights.of_times(lag.min(last))).collect();
        let reach = halves.iter().map(Vec::len).fold(1, usize::max) - 1;
        let is_odd = weights.moment == Moment::Time;

        // The circle is long enough that no product wraps round to a time within the signal.
        let size =
            LaneFft::<f64>::quick_size((length - first + reach).max(length).max(2 * reach + 1));
        let terms_per_time = (2 * reach + TIMES_AT_ONCE).min(length - 2 * first);
        let cycles_per_term = if self.step == 1 { 1.0 } else { 4.0 };
        let direct_cost =
            cycles_per_term * terms_per_time as f64 * length.div_ceil(self.step) as f64;
        if direct_cost < 2.0 * LaneFft::<f64>::cost(size) + 4.0 * size as f64 {
            let centre = reach + TIMES_AT_ONCE - 1;
            let mut taps = Aligned::zeros((2 * centre + 1) * lanes);
            for (lane, half) in halves.iter().enumerate() {
                for (offset, &weight) in half.iter().enumerate() {
                    taps[(centre + offset) * lanes + lane] = if is_odd { -weight } else { weight };
                    taps[(centre - offset) * lanes + lane] = weight;
                }
            }
            return Filter::Direct { reach, taps };
        }

        let fft = {
            let mut transforms = self.transforms.lock().unwrap_or_else(PoisonError::into_inner);
            Arc::clone(transforms.entry(size).or_insert_with(|| LaneFft::new(size).into()))
        };
        // One part of the spectrum of one half, doubled, is the spectrum of both.
        let mut spectrum = Aligned::zeros(size * lanes);
        for (lane, half) in halves.iter().enumerate() {
            for (offset, weight) in half.iter().enumerate() {
                let sides = if offset == 0 { 1.0 } else { 2.0 };
                spectrum[offset * lanes + lane] = sides * weight / size as f64;
            }
        }
        let circle = at_least(simd, scratch, size);
        with_simd!(simd => {
            for (block, weights) in circle.iter_mut().zip(spectrum.chunks_exact(lanes)) {
                *block = Block::new(Vector::load(simd, weights), Vector::of(simd, 0.0));
            }
            fft.forward(simd, circle);
            for (block, gains) in circle.iter().zip(spectrum.chunks_exact_mut(lanes)) {
                if is_odd { block.im } else { block.re }.store(gains);
            }
        });
        Filter::Fast { fft, spectrum }
    }
}

/// A direct filter over the products of the times from `first` on.
struct Direct<'a, S: Simd> {
    products: &'a [Block<S>],
    first: usize,
    reach: usize,
    taps: &'a [f64],
}

impl<S: Simd> Direct<'_, S> {
    /// The sums at `TIMES` neighbouring times, from `time` on.
    #[inline(always)]
    fn sums<const TIMES: usize>(&self, simd: S, time: usize) -> [Block<S>; TIMES] {
        let (mut sums, lanes) = ([Block::zero(simd); TIMES], lanes(simd));
        let start = self.first.max(time.saturating_sub(self.reach));
        let end = (self.first + self.products.len()).min(time + TIMES + self.reach);
        if start < end {
            // The first product's tap for the last of the times.
            let taps = &self.taps[(start + self.reach + TIMES_AT_ONCE - TIMES - time) * lanes..];
            let products = &self.products[start - self.first..end - self.first];
            for (place, &product) in products.iter().enumerate() {
                let taps = &taps[place * lanes..][..TIMES * lanes];
                for (sum, tap) in sums.iter_mut().rev().zip(taps.chunks_exact(lanes)) {
                    *sum = sum.plus_weighted(product, Vector::load(simd, tap));
                }
            }
        }
        sums
    }
}

/// Where the sums of a group go.
struct Output<'a> {
    smoothed: &'a mut [f64],
    /// Whether they still lack a factor of `i`.
    turned: bool,
}

impl Output<'_> {
    #[inline(always)]
    fn put<S: Simd>(&mut self, row: usize, sum: Block<S>) {
        let (sum, lanes) = (if self.turned { sum.times_i() } else { sum }, lanes(sum.re.simd()));
        if let Some(parts) = self.smoothed.get_mut(2 * row * lanes..2 * (row + 1) * lanes) {
            sum.re.store(parts);
            sum.im.store(&mut parts[lanes..]);
        }
    }
}

/// Turns the start of a group's smoothed products into a block of times for each of its lags.
#[inline(always)]
pub(crate) fn by_lag<S: Simd>(simd: S, smoothed: &[f64]) -> [[Vector<S, f64>; MOST_LANES]; 2] {
    let lanes = lanes(simd);
    let (mut parts, smoothed) =
        ([[Vector::of(simd, 0.0); MOST_LANES]; 2], &smoothed[..2 * lanes * lanes]);
    for time in 0..lanes {
        parts[0][time] = Vector::load(simd, &smoothed[2 * time * lanes..]);
        parts[1][time] = Vector::load(simd, &smoothed[(2 * time + 1) * lanes..]);
    }
    Vector::transpose(&mut parts[0]);
    Vector::transpose(&mut parts[1]);
    parts
}

#[inline(always)]
fn at_least<S: Simd>(simd: S, scratch: &mut Vec<Block<S>>, size: usize) -> &mut [Block<S>] {
    scratch.resize(scratch.len().max(size), Block::zero(simd));
    &mut scratch[..size]
}
