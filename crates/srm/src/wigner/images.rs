//! From windows to their distributions, and from a reference back to a form on windows.

use rayon::prelude::*;
use sigdet_core::{Field, Windows};
use sigdet_numeric::{Matrix, View, root_mean_square};
use sigdet_tfr::{Buffer, Grid, HalfBand, Plan};

use crate::form::lower_triangle;
use crate::{Complex64, Error, Kernel, QuadraticForm};

/// The most values in a window. The form has the square of this.
const MAX_WIDTH: usize = 2048;
/// The most times, and bins, on which partitions are searched.
const MAX_POOLED_SIDE: usize = 64;
/// The most values in all the pooled distributions together: 2 GiB.
const MAX_POOLED_VALUES: usize = 1 << 28;
/// The values of distributions that are held at once.
const BATCH_VALUES: usize = 1 << 22;

/// The square distributions of a set of windows, at a common, unit level.
pub(super) struct Imaging<'a> {
    windows: &'a Windows<'a>,
    pub(super) kernel: &'a Kernel,
    /// The half-band form of each window, over `level`.
    pub(super) signals: Vec<Complex64>,
    /// The length of those, and the number of times and of bins.
    pub(super) side: usize,
    level: f64,
    half_band: HalfBand,
    plan: Plan,
}

impl<'a> Imaging<'a> {
    pub(super) fn new(windows: &'a Windows<'a>, kernel: &'a Kernel) -> Result<Self, Error> {
        let (shape, side) = (windows.shape(), windows.width());
        if side > MAX_WIDTH {
            let limit = MAX_WIDTH / shape.field.values_per_sample();
            return Err(Error::TooLarge { what: "the window length", found: shape.length, limit });
        }
        let half_band = match shape.field {
            Field::Real => HalfBand::real(shape.length)?,
            Field::Complex => HalfBand::complex(shape.length)?,
        };
        let level =
            Some(root_mean_square(windows.values())).filter(|&level| level > 0.0).unwrap_or(1.0);
        let mut signals = half_band.apply(windows.values())?;
        signals.iter_mut().for_each(|sample| *sample /= level);
        let plan = Plan::new(kernel.clone(), side, Grid::full(side))?;
        Ok(Self { windows, kernel, signals, side, level, half_band, plan })
    }

    /// The distributions, a few windows at a time.
    pub(super) fn batches(&self) -> impl Iterator<Item = Result<Buffer, Error>> {
        let windows = (BATCH_VALUES / self.side.pow(2)).max(1);
        self.signals.chunks(windows * self.side).map(|signals| Ok(self.plan.compute(signals)?))
    }

    pub(super) fn pooled_side(&self) -> usize {
        self.side.min(MAX_POOLED_SIDE)
    }

    /// A row for each window, with its distribution summed over the blocks of the pooled grid.
    pub(super) fn pooled(&self) -> Result<Matrix, Error> {
        let (count, pixels) = (self.windows.len(), self.pooled_side().pow(2));
        let limit = MAX_POOLED_VALUES / pixels;
        if count > limit {
            return Err(Error::TooLarge { what: "the number of windows", found: count, limit });
        }
        let mut values = Vec::with_capacity(count * pixels);
        for batch in self.batches() {
            let pooled: Vec<_> =
                batch?.par_chunks(self.side.pow(2)).map(|image| self.pool(image)).collect();
            values.extend(pooled.into_iter().flatten());
        }
        Ok(Matrix::new(values, count, pixels))
    }

    fn pool(&self, image: &[f64]) -> Vec<f64> {
        let pooled_side = self.pooled_side();
        let mut by_time = vec![0.0; pooled_side * self.side];
        for (time, row) in image.chunks(self.side).enumerate() {
            let totals = &mut by_time[self.block_of(time) * self.side..];
            totals.iter_mut().zip(row).for_each(|(total, value)| *total += value);
        }
        let blocks: Vec<usize> = (0..self.side).map(|bin| self.block_of(bin)).collect();
        let mut pooled = vec![0.0; pooled_side.pow(2)];
        for (totals, row) in pooled.chunks_mut(pooled_side).zip(by_time.chunks(self.side)) {
            blocks.iter().zip(row).for_each(|(&block, value)| totals[block] += value);
        }
        pooled
    }

    /// The mean of a full image over each block.
    pub(super) fn average(&self, image: &[f64]) -> Vec<f64> {
        let areas = self.pool(&vec![1.0; image.len()]);
        self.pool(image).iter().zip(areas).map(|(total, area)| total / area).collect()
    }

    /// The full image that is constant on each block.
    pub(super) fn spread(&self, pooled: &[f64]) -> Vec<f64> {
        let at = |time, bin| pooled[self.block_of(time) * self.pooled_side() + self.block_of(bin)];
        Matrix::from_fn(self.side, self.side, at).into_values()
    }

    fn block_of(&self, place: usize) -> usize {
        place * self.pooled_side() / self.side
    }

    /// Eq. 2 as a form on a window's values: `Re(Lᴴ A L)`, where `L` makes the half-band signal.
    pub(super) fn quadratic_form(
        &self,
        reference: &[f64],
        offset: f64,
    ) -> Result<QuadraticForm, Error> {
        let side = self.side;
        let on_signal = self.plan.quadratic_form(reference)?;
        // The same form on interleaved real and imaginary parts.
        let on_parts = Matrix::from_fn(2 * side, 2 * side, |row, column| {
            let entry = on_signal[row / 2 * side + column / 2];
            [[entry.re, -entry.im], [entry.im, entry.re]][row % 2][column % 2]
        });
        let impulses = Matrix::identity(side).scaled(1.0 / self.level);
        let responses = self.half_band.apply(impulses.values())?;
        let responses = View::of_rows(bytemuck::cast_slice(&responses), 2 * side);
        let matrix = responses.times(on_parts.view()).view().times(responses.t());
        QuadraticForm::new(self.windows.shape(), &lower_triangle(&matrix), offset)
    }
}
