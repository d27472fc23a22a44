use std::f64::consts::TAU;

use rayon::prelude::*;
use sigdet_fft::Complex64;

use crate::buffer::Buffer;
use crate::error::{Error, checked_size, count_signals, require_size};
use crate::grid::Grid;
use crate::half_band::HalfBand;
use crate::kernel::Kernel;
use crate::lagged::Lagged;
use crate::reassignment::{Move, Reassignment};
use crate::stft::Stft;
use crate::tasks::items_per_task;
use crate::weights::{Moment, Weights};
use crate::window::Window;

pub(crate) enum Method {
    /// The spectrogram, which is cheaper from frames than from lag products.
    Frames(Stft),
    Products(Lagged),
}

/// The tables for one kernel, signal length and grid. Threads may share it.
pub struct Plan {
    pub(crate) weights: Weights,
    pub(crate) grid: Grid,
    pub(crate) method: Method,
}

impl Plan {
    /// Prepares for signals of `length` samples. The kernel's windows are Hamming's.
    ///
    /// # Errors
    /// If a size is zero or too large, or the kernel's settings are unusable.
    pub fn new(kernel: Kernel, length: usize, grid: Grid) -> Result<Self, Error> {
        Self::with_window(kernel, Window::Hamming, length, grid)
    }

    /// As [`Self::new`], with another shape for the kernel's windows.
    ///
    /// # Errors
    /// As for [`Self::new`].
    pub fn with_window(
        kernel: Kernel,
        window: Window,
        length: usize,
        grid: Grid,
    ) -> Result<Self, Error> {
        kernel.check()?;
        grid.count_times(length)?;
        checked_size(&[length])?;
        checked_size(&[kernel.longest_window(), 128])?;
        let grid = Grid { time_step: grid.time_step.min(length), ..grid };
        let weights = Weights::new(kernel, window, length, Moment::None);
        let method = match weights.kernel {
            Kernel::Spectrogram { window: samples } => {
                let mut taper = window.weights(samples | 1);
                let norm = taper.iter().map(|weight| weight * weight).sum::<f64>().sqrt();
                taper.iter_mut().for_each(|weight| *weight /= norm);
                Method::Frames(Stft::upper_half(&taper, grid.time_step, grid.bins))
            }
            _ => Method::Products(Lagged::new(&weights, grid)),
        };
        Ok(Self { weights, grid, method })
    }

    /// The numbers of times and of bins in one distribution, which is stored time after time.
    pub fn shape(&self) -> (usize, usize) {
        (self.weights.length.div_ceil(self.grid.time_step), self.grid.bins)
    }

    /// Each time in seconds, at `rate` samples a second.
    pub fn times(&self, rate: f64) -> Vec<f64> {
        self.sample_times().map(|time| time as f64 / rate).collect()
    }

    /// Each bin's frequency in hertz, at `rate` samples a second.
    pub fn frequencies(&self, rate: f64) -> Vec<f64> {
        (0..self.grid.bins).map(|bin| rate * bin as f64 / (2 * self.grid.bins) as f64).collect()
    }

    /// The distributions of complex signals that are stored one after another.
    ///
    /// # Errors
    /// If the samples are not finite or not whole signals, or the result is too large.
    pub fn compute(&self, signals: &[Complex64]) -> Result<Buffer, Error> {
        let mut values = Buffer::unfilled(self.result_size(signals)?)?;
        self.fill(signals, &mut values)?;
        Ok(values)
    }

    /// The distributions of the analytic forms of real signals.
    ///
    /// # Errors
    /// As for [`Self::compute`].
    pub fn compute_real(&self, signals: &[f64]) -> Result<Buffer, Error> {
        self.result_size(signals)?;
        self.compute(&HalfBand::real(self.weights.length)?.apply(signals)?)
    }

    /// As [`Self::compute`], into memory that the caller reuses.
    ///
    /// # Errors
    /// As for [`Self::compute`], or if `values` has another size than the result.
    pub fn compute_into(&self, signals: &[Complex64], values: &mut [f64]) -> Result<(), Error> {
        require_size("the output", self.result_size(signals)?, values.len())?;
        self.fill(signals, values)
    }

    /// As [`Self::compute`], with each value moved to its centre of gravity, which makes tones and
    /// chirps thin lines (Auger and Flandrin, 1995, eq. 25). The total stays the same.
    ///
    /// # Errors
    /// As for [`Self::compute`], or if the kernel is not a pseudo or smoothed pseudo Wigner-Ville.
    pub fn reassigned(&self, signals: &[Complex64]) -> Result<Buffer, Error> {
        let Weights { kernel, window, length, .. } = &self.weights;
        let time_window = match *kernel {
            Kernel::PseudoWignerVille { .. } => 1,
            Kernel::SmoothedPseudoWignerVille { time_window, .. } => time_window,
            _ => return Err(Error::NotReassignable),
        };
        let (times, bins) = self.shape();
        let mut images = Buffer::zeros(self.result_size(signals)?)?;
        let moment = |moment: Moment| -> Result<Buffer, Error> {
            let weights = Weights::new(kernel.clone(), *window, *length, moment);
            let mut values = Buffer::unfilled(images.len())?;
            Lagged::new(&weights, self.grid).fill(&weights, signals, &mut values)?;
            Ok(values)
        };
        let (plain, ramped, sloped) =
            (self.compute(signals)?, moment(Moment::Time)?, moment(Moment::Frequency)?);

        let (rows_per_sample, bins_per_radian) =
            (1.0 / self.grid.time_step as f64, bins as f64 / TAU);
        let reach = (time_window / 2).div_ceil(self.grid.time_step);
        images.par_chunks_exact_mut(times * bins).enumerate().for_each(|(signal, image)| {
            Reassignment { bins, reach, wraps: true }.fill(image, |(), row, moves| {
                let own = (signal * times + row) * bins..(signal * times + row + 1) * bins;
                let moments = ramped[own.clone()].iter().zip(&sloped[own.clone()]);
                moves.extend(plain[own].iter().zip(moments).map(|(&value, (ramped, sloped))| {
                    Move {
                        value,
                        row_moment: -ramped * rows_per_sample,
                        bin_moment: sloped * bins_per_radian,
                    }
                }));
            });
        });
        Ok(images)
    }

    fn result_size<T: bytemuck::Pod>(&self, signals: &[T]) -> Result<usize, Error> {
        let (times, bins) = self.shape();
        checked_size(&[count_signals(signals, self.weights.length)?, times, bins])
    }

    fn fill(&self, signals: &[Complex64], values: &mut [f64]) -> Result<(), Error> {
        let stft = match &self.method {
            Method::Products(lagged) => return lagged.fill(&self.weights, signals, values),
            Method::Frames(stft) => stft,
        };
        let (times, bins) = self.shape();
        let share = items_per_task(times, bins);
        let images = values.par_chunks_exact_mut(times * bins);
        images.zip(signals.par_chunks_exact(self.weights.length)).for_each(|(image, signal)| {
            image.par_chunks_mut(share * bins).enumerate().for_each(|(task, rows)| {
                stft.fill_powers(bytemuck::cast_slice(signal), task * share, rows);
            });
        });
        Ok(())
    }

    pub(crate) fn sample_times(&self) -> impl Iterator<Item = usize> + use<> {
        (0..self.weights.length).step_by(self.grid.time_step)
    }
}
