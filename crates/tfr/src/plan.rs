use std::sync::OnceLock;

use rayon::prelude::*;

use crate::block::{Block, LANES, Simd, vectorised};
use crate::error::{checked_size, count_signals};
use crate::products::Padded;
use crate::smoothing::{self, Filter, Smoothing};
use crate::spectrogram::Spectrogram;
use crate::to_bins::ToBins;
use crate::{Buffer, Complex64, Error, HalfBand, Kernel};

/// Result values that are worth a task of their own.
const TASK_VALUES: usize = 1 << 16;
/// The products of a signal, in complex values, that one thread may keep to itself.
const PRIVATE_PRODUCTS: usize = 1 << 19;

/// Where a distribution is sampled.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Grid {
    /// The number of frequencies, evenly spaced from zero to just below half the sample rate.
    pub bins: usize,
    /// The samples from one time to the next, starting at the first sample.
    pub time_step: usize,
}

impl Grid {
    /// Every time, and as many bins as samples.
    pub fn full(length: usize) -> Self {
        Self { bins: length, time_step: 1 }
    }

    /// The number of times for a signal of this length, if the sizes are usable.
    pub(crate) fn count_times(self, length: usize) -> Result<usize, Error> {
        let sizes = [
            ("the length", length),
            ("the number of bins", self.bins),
            ("the time step", self.time_step),
        ];
        if let Some((name, _)) = sizes.into_iter().find(|&(_, size)| size == 0) {
            return Err(Error::Zero(name));
        }
        let times = length.div_ceil(self.time_step);
        checked_size(&[times.max(128), self.bins])?;
        Ok(times)
    }
}

pub(crate) enum Method {
    Frames(Spectrogram),
    Products(ToBins),
    Smoothed { to_bins: ToBins, smoothing: Box<Smoothing>, filters: OnceLock<Vec<Filter>> },
}

/// The tables for one kernel, signal length and grid. Threads may share it.
pub struct Plan {
    pub(crate) kernel: Kernel,
    pub(crate) length: usize,
    pub(crate) grid: Grid,
    pub(crate) lag_weights: Vec<f64>,
    pub(crate) method: Method,
}

/// Working memory for turning products into rows.
struct Scratch {
    products: Vec<Block>,
    to_bins: Vec<Block>,
}

impl Plan {
    /// Checks the settings and prepares for signals of `length` samples.
    pub fn new(kernel: Kernel, length: usize, grid: Grid) -> Result<Self, Error> {
        kernel.check()?;
        grid.count_times(length)?;
        checked_size(&[length])?;
        checked_size(&[kernel.longest_window(), 128])?;
        let grid = Grid { time_step: grid.time_step.min(length), ..grid };
        let lag_weights = kernel.lag_weights(length);
        let to_bins =
            || ToBins::new(lag_weights.len(), grid.bins, 2 * grid.bins / kernel.lag_stride());
        let method = match kernel {
            Kernel::Spectrogram { window } => Method::Frames(Spectrogram::new(window, grid.bins)),
            _ if kernel.is_smoothed() => Method::Smoothed {
                to_bins: to_bins(),
                smoothing: Smoothing::new(&kernel, length, grid.time_step).into(),
                filters: OnceLock::new(),
            },
            _ => Method::Products(to_bins()),
        };
        Ok(Self { kernel, length, grid, lag_weights, method })
    }

    /// The numbers of times and of bins in one distribution, which is stored time after time.
    pub fn shape(&self) -> (usize, usize) {
        (self.length.div_ceil(self.grid.time_step), self.grid.bins)
    }

    /// Each time in seconds, at `rate` samples a second.
    pub fn times(&self, rate: f64) -> Vec<f64> {
        (0..self.length).step_by(self.grid.time_step).map(|time| time as f64 / rate).collect()
    }

    /// Each bin's frequency in hertz, at `rate` samples a second.
    pub fn frequencies(&self, rate: f64) -> Vec<f64> {
        (0..self.grid.bins).map(|bin| rate * bin as f64 / (2 * self.grid.bins) as f64).collect()
    }

    /// The distributions of complex signals that are stored one after another.
    pub fn compute(&self, signals: &[Complex64]) -> Result<Buffer, Error> {
        let mut values = Buffer::zeros(self.result_size(signals)?)?;
        self.fill(signals, &mut values)?;
        Ok(values)
    }

    /// The distributions of the analytic forms of real signals.
    pub fn compute_real(&self, signals: &[f64]) -> Result<Buffer, Error> {
        self.result_size(signals)?;
        self.compute(&HalfBand::real(self.length)?.apply(signals)?)
    }

    /// As [`Self::compute`], into memory that the caller reuses.
    pub fn compute_into(&self, signals: &[Complex64], values: &mut [f64]) -> Result<(), Error> {
        let expected = self.result_size(signals)?;
        if values.len() != expected {
            return Err(Error::WrongSize { what: "the output", expected, found: values.len() });
        }
        self.fill(signals, values)
    }

    fn result_size<T: bytemuck::Pod>(&self, signals: &[T]) -> Result<usize, Error> {
        let (times, bins) = self.shape();
        checked_size(&[count_signals(signals, self.length)?, times, bins])
    }

    /// Gives each thread whole signals where it can, and otherwise parts of each signal.
    fn fill(&self, signals: &[Complex64], values: &mut [f64]) -> Result<(), Error> {
        let (times, bins) = self.shape();
        let (count, size) = (signals.len() / self.length, times * bins);
        let products = self.lag_weights.len() * self.length;
        let enough_signals = count >= 4 * rayon::current_num_threads() || size <= TASK_VALUES;
        if products > PRIVATE_PRODUCTS || !enough_signals {
            let mut each = signals.chunks_exact(self.length).zip(values.chunks_exact_mut(size));
            return each.try_for_each(|(signal, rows)| self.fill_shared(signal, rows));
        }
        let share = items_per_task(count, size);
        let tasks =
            signals.par_chunks(share * self.length).zip(values.par_chunks_mut(share * size));
        tasks.for_each(|(signals, values)| self.fill_private(signals, values));
        Ok(())
    }

    fn fill_private(&self, signals: &[Complex64], values: &mut [f64]) {
        let (times, bins) = self.shape();
        let mut padded = Padded::new(self.length, self.lag_weights.len());
        let each = signals.chunks_exact(self.length).zip(values.chunks_exact_mut(times * bins));
        match &self.method {
            Method::Frames(frames) => {
                each.for_each(|(signal, rows)| frames.fill(signal, self.times_from(0), rows));
            }
            Method::Products(to_bins) => {
                let mut scratch = self.scratch(to_bins);
                vectorised!(|simd| for (signal, rows) in each {
                    padded.set(signal);
                    self.rows_from_signal(simd, to_bins, &padded, 0, rows, &mut scratch);
                });
            }
            Method::Smoothed { to_bins, smoothing, filters } => {
                let (mut scratch, mut products) = (self.scratch(to_bins), Vec::new());
                let design = |group| smoothing.design(group, &mut products);
                let filters = filters.get_or_init(|| (0..smoothing.groups()).map(design).collect());
                let stride = self.group_stride();
                let mut smoothed = vec![Block::ZERO; filters.len() * stride];
                vectorised!(|simd| for (signal, rows) in each {
                    padded.set(signal);
                    for (group, filter) in filters.iter().enumerate() {
                        smoothing.apply(
                            simd,
                            &padded,
                            group,
                            filter,
                            &mut smoothed[group * stride..],
                            &mut products,
                        );
                    }
                    self.rows_from_groups(simd, to_bins, &smoothed, 0, rows, &mut scratch);
                });
            }
        }
    }

    fn fill_shared(&self, signal: &[Complex64], rows: &mut [f64]) -> Result<(), Error> {
        let ((times, bins), lags) = (self.shape(), self.lag_weights.len());
        let share = LANES * items_per_task(times.div_ceil(LANES), LANES * bins.max(lags));
        let tasks =
            rows.par_chunks_mut(share * bins).enumerate().map(|(task, rows)| (task * share, rows));
        let mut padded = Padded::new(self.length, lags);
        padded.set(signal);
        match &self.method {
            Method::Frames(frames) => {
                tasks.for_each(|(first, rows)| frames.fill(signal, self.times_from(first), rows));
            }
            Method::Products(to_bins) => tasks.for_each_init(
                || self.scratch(to_bins),
                |scratch, (first, rows)| {
                    vectorised!(
                        |simd| self.rows_from_signal(simd, to_bins, &padded, first, rows, scratch)
                    )
                },
            ),
            Method::Smoothed { to_bins, smoothing, .. } => {
                let stride = self.group_stride();
                let mut store =
                    Buffer::zeros(checked_size(&[smoothing.groups(), stride, 2 * LANES])?)?;
                let smoothed: &mut [Block] = bytemuck::cast_slice_mut(&mut store);
                // A table of every group's filter would be as large as the result.
                let common =
                    self.kernel.is_separable().then(|| smoothing.design(0, &mut Vec::new()));
                smoothed.par_chunks_mut(stride).enumerate().for_each_init(
                    Vec::new,
                    |products, (group, smoothed)| {
                        let filter = match &common {
                            Some(filter) => filter,
                            None => &smoothing.design(group, products),
                        };
                        vectorised!(|simd| smoothing
                            .apply(simd, &padded, group, filter, smoothed, products));
                    },
                );
                tasks.for_each_init(
                    || self.scratch(to_bins),
                    |scratch, (first, rows)| {
                        vectorised!(|simd| self
                            .rows_from_groups(simd, to_bins, smoothed, first, rows, scratch))
                    },
                );
            }
        }
        Ok(())
    }

    /// The blocks kept for each group of smoothed lags: one for each time, in whole tiles.
    fn group_stride(&self) -> usize {
        self.shape().0.next_multiple_of(LANES)
    }

    /// Fills rows from number `first` on, from the smoothed products of each group of lags.
    #[inline(always)]
    fn rows_from_groups(
        &self,
        simd: impl Simd,
        to_bins: &ToBins,
        smoothed: &[Block],
        first: usize,
        rows: &mut [f64],
        scratch: &mut Scratch,
    ) {
        let (tiles, tiles_per_group) = (smoothed.as_chunks().0, self.group_stride() / LANES);
        for (tile, rows) in (first / LANES..).zip(rows.chunks_mut(LANES * self.grid.bins)) {
            for (group, products) in scratch.products.as_chunks_mut().0.iter_mut().enumerate() {
                smoothing::by_lag(simd, &tiles[group * tiles_per_group + tile], products);
            }
            to_bins.apply(
                simd,
                &scratch.products[..self.lag_weights.len()],
                rows,
                &mut scratch.to_bins,
            );
        }
    }

    /// Fills rows from number `first` on, for a kernel that does not smooth in time.
    #[inline(always)]
    fn rows_from_signal(
        &self,
        simd: impl Simd,
        to_bins: &ToBins,
        padded: &Padded,
        first: usize,
        rows: &mut [f64],
        scratch: &mut Scratch,
    ) {
        let step = self.grid.time_step;
        let mut time = first * step;
        for rows in rows.chunks_mut(LANES * self.grid.bins) {
            let mut lags = self.lag_weights.len();
            if self.kernel.lag_stride() == 2 {
                // Longer lags reach past an end of the signal at all of these times.
                lags = lags.min(time + LANES * step).min(self.length - time);
            }
            let products = &mut scratch.products[..lags];
            padded.by_lag(simd, &self.kernel, time, step, &self.lag_weights, products);
            to_bins.apply(simd, products, rows, &mut scratch.to_bins);
            time += LANES * step;
        }
    }

    pub(crate) fn times_from(&self, first_row: usize) -> impl Iterator<Item = usize> + use<> {
        (first_row * self.grid.time_step..self.length).step_by(self.grid.time_step)
    }

    fn scratch(&self, to_bins: &ToBins) -> Scratch {
        let products = vec![Block::ZERO; self.lag_weights.len().next_multiple_of(LANES)];
        Scratch { products, to_bins: to_bins.scratch() }
    }
}

/// A few tasks for each thread, unless that would make them too small.
fn items_per_task(items: usize, values_per_item: usize) -> usize {
    items.div_ceil(8 * rayon::current_num_threads()).max(TASK_VALUES.div_ceil(values_per_item))
}
