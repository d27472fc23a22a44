//! The distributions that come from lag products, shared out between threads.

use rayon::prelude::*;
use sigdet_fft::Complex64;
use sigdet_vector::{Aligned, Simd, Vector, with_simd};

use crate::buffer::Buffer;
use crate::error::{Error, checked_size};
use crate::grid::Grid;
use crate::products::{Block, Padded, lanes};
use crate::smoothing::{Smoothing, by_lag};
use crate::tasks::{TASK_VALUES, items_per_task};
use crate::to_bins::ToBins;
use crate::weights::{Moment, Weights};

/// The products of a signal, in complex values, that one thread may keep to itself.
const PRIVATE_PRODUCTS: usize = 1 << 19;

pub(crate) struct Lagged {
    grid: Grid,
    times: usize,
    to_bins: ToBins,
    smoothing: Option<Smoothing>,
}

impl Lagged {
    pub(crate) fn new(weights: &Weights, grid: Grid) -> Self {
        let period = 2 * grid.bins / weights.kernel.lag_stride();
        let is_smoothed = weights.kernel.is_smoothed() || weights.moment != Moment::None;
        Self {
            grid,
            times: weights.length.div_ceil(grid.time_step),
            to_bins: ToBins::new(weights.of_lags.len(), grid.bins, period),
            smoothing: is_smoothed.then(|| Smoothing::new(weights, grid.time_step)),
        }
    }

    /// Gives each thread whole signals where it can, and otherwise parts of each signal.
    pub(crate) fn fill(
        &self,
        weights: &Weights,
        signals: &[Complex64],
        values: &mut [f64],
    ) -> Result<(), Error> {
        let (length, size) = (weights.length, self.times * self.grid.bins);
        let count = signals.len() / length;
        let are_many = count >= 4 * rayon::current_num_threads() || size <= TASK_VALUES;
        if weights.of_lags.len() * length > PRIVATE_PRODUCTS || !are_many {
            let mut each = signals.chunks_exact(length).zip(values.chunks_exact_mut(size));
            return each.try_for_each(|(signal, rows)| self.fill_shared(weights, signal, rows));
        }
        let share = items_per_task(count, size);
        let tasks = signals.par_chunks(share * length).zip(values.par_chunks_mut(share * size));
        tasks.for_each(|(signals, values)| {
            with_simd!(|simd| self.fill_private(simd, weights, signals, values));
        });
        Ok(())
    }

    #[inline(always)]
    fn fill_private<S: Simd>(
        &self,
        simd: S,
        weights: &Weights,
        signals: &[Complex64],
        values: &mut [f64],
    ) {
        let (mut padded, mut buffer) = (self.padded(weights), self.to_bins.buffer(simd));
        let [groups, stride] = self.smoothed_shape(weights, lanes(simd));
        let (mut smoothed, mut scratch) = (Aligned::zeros(groups * stride), Vec::new());
        let images = values.chunks_exact_mut(self.times * self.grid.bins);
        for (signal, rows) in signals.chunks_exact(weights.length).zip(images) {
            padded.set(signal);
            if let Some(smoothing) = &self.smoothing {
                for (group, own) in (0..groups).zip(smoothed.chunks_exact_mut(stride)) {
                    smoothing.apply(simd, (weights, &padded), group, own, &mut scratch);
                }
            }
            self.fill_rows(simd, (weights, &padded, &smoothed), 0, rows, &mut buffer);
        }
    }

    fn fill_shared(
        &self,
        weights: &Weights,
        signal: &[Complex64],
        rows: &mut [f64],
    ) -> Result<(), Error> {
        let (mut padded, lanes) = (self.padded(weights), with_simd!(|simd| lanes(simd)));
        padded.set(signal);
        let [groups, stride] = self.smoothed_shape(weights, lanes);
        let mut smoothed = Buffer::unfilled(checked_size(&[groups, stride])?)?;
        if let Some(smoothing) = &self.smoothing {
            let share = items_per_task(groups, 8 * lanes * weights.length);
            smoothed.par_chunks_mut(share * stride).enumerate().for_each(|(task, smoothed)| {
                with_simd!(|simd| {
                    let mut scratch = Vec::new();
                    for (group, own) in (task * share..).zip(smoothed.chunks_exact_mut(stride)) {
                        smoothing.apply(simd, (weights, &padded), group, own, &mut scratch);
                    }
                });
            });
        }
        let (at_once, work_per_row) = (2 * lanes, self.grid.bins.max(weights.of_lags.len()));
        let share = at_once * items_per_task(self.times.div_ceil(at_once), at_once * work_per_row);
        rows.par_chunks_mut(share * self.grid.bins).enumerate().for_each(|(task, rows)| {
            with_simd!(|simd| {
                let mut buffer = self.to_bins.buffer(simd);
                self.fill_rows(
                    simd,
                    (weights, &padded, &smoothed),
                    task * share,
                    rows,
                    &mut buffer,
                );
            });
        });
        Ok(())
    }

    fn padded(&self, weights: &Weights) -> Padded {
        Padded::new(weights.length, weights.of_lags.len(), self.smoothing.is_some())
    }

    /// The groups of smoothed lags, and the values kept for each: two blocks of times at a time.
    fn smoothed_shape(&self, weights: &Weights, lanes: usize) -> [usize; 2] {
        let groups =
            if self.smoothing.is_some() { weights.of_lags.len().div_ceil(lanes) } else { 0 };
        [groups, self.times.next_multiple_of(2 * lanes) * 2 * lanes]
    }

    /// Fills rows from number `first` on, from the smoothed products or else from the signal.
    #[inline(never)]
    fn fill_rows<S: Simd>(
        &self,
        simd: S,
        (weights, padded, smoothed): (&Weights, &Padded, &[f64]),
        first: usize,
        rows: &mut [f64],
        buffer: &mut [Block<S>],
    ) {
        with_simd!(simd => for (index, rows) in rows.chunks_mut(2 * lanes(simd) * self.grid.bins).enumerate() {
            let row = first + index * 2 * lanes(simd);
            let lags = match self.smoothing {
                Some(_) => self.put_smoothed(simd, weights, smoothed, row, buffer),
                None => self.put_products(simd, weights, padded, row, buffer),
            };
            self.to_bins.apply(simd, buffer, lags, rows);
        });
    }

    /// Puts the smoothed products of two blocks of rows in a buffer. Returns the number of lags.
    #[inline(always)]
    fn put_smoothed<S: Simd>(
        &self,
        simd: S,
        weights: &Weights,
        smoothed: &[f64],
        row: usize,
        buffer: &mut [Block<S>],
    ) -> usize {
        let (lags, lanes) = (weights.of_lags.len(), lanes(simd));
        let mut circle = self.to_bins.circle(simd, buffer, lags);
        let [groups, stride] = self.smoothed_shape(weights, lanes);
        for group in 0..groups {
            let own = &smoothed[group * stride + 2 * row * lanes..];
            let (early, late) = (by_lag(simd, own), by_lag(simd, &own[2 * lanes * lanes..]));
            for lane in 0..lanes {
                if group * lanes + lane < lags {
                    let early = Block::new(early[0][lane], early[1][lane]);
                    let late = Block::new(late[0][lane], late[1][lane]);
                    circle.put(group * lanes + lane, early, late);
                }
            }
        }
        lags
    }

    /// The same for a kernel that does not smooth in time.
    #[inline(always)]
    fn put_products<S: Simd>(
        &self,
        simd: S,
        weights: &Weights,
        padded: &Padded,
        row: usize,
        buffer: &mut [Block<S>],
    ) -> usize {
        let (kernel, step, lanes) = (&weights.kernel, self.grid.time_step, lanes(simd));
        let (time, mut lags) = (row * step, weights.of_lags.len());
        if kernel.lag_stride() == 2 {
            // Longer lags reach past an end of the signal at all of these times.
            lags = lags.min(time + 2 * lanes * step).min(weights.length - time);
        }
        let mut circle = self.to_bins.circle(simd, buffer, lags);
        if step == 1 && kernel.lag_stride() == 2 {
            let around = padded.around(simd, time, lags);
            for (lag, &weight) in weights.of_lags[..lags].iter().enumerate() {
                let (early, late) =
                    (around.product(simd, lag, 0), around.product(simd, lag, lanes));
                let weight = Vector::splat(simd, weight);
                circle.put(lag, early.weighted(weight), late.weighted(weight));
            }
        } else {
            for (lag, &weight) in weights.of_lags[..lags].iter().enumerate() {
                let early = padded.at_lag(simd, kernel, (time, step), lag);
                let late = padded.at_lag(simd, kernel, (time + lanes * step, step), lag);
                let weight = Vector::splat(simd, weight);
                circle.put(lag, early.weighted(weight), late.weighted(weight));
            }
        }
        lags
    }
}
