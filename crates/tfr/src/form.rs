use rayon::prelude::*;
use rustfft::FftPlanner;

use crate::error::checked_size;
use crate::plan::Method;
use crate::{Complex64, Error, Kernel, Plan};

impl Plan {
    /// The Hermitian matrix `A`, row after row, for which `xᴴ A x` is the inner product of
    /// `reference` with the distribution of `x`, for every complex signal `x`.
    pub fn quadratic_form(&self, reference: &[f64]) -> Result<Vec<Complex64>, Error> {
        let ((times, bins), length) = (self.shape(), self.length);
        if reference.len() != times * bins {
            return Err(Error::WrongSize {
                what: "the reference",
                expected: times * bins,
                found: reference.len(),
            });
        }
        let stride = self.kernel.lag_stride();
        let period = 2 * bins / stride;
        checked_size(&[length, length.max(period), 2])?;

        // The reference's weight on the products of each time and lag.
        let mut by_lag = vec![Complex64::ZERO; times * period];
        for (row, weights) in by_lag.chunks_exact_mut(period).zip(reference.chunks_exact(bins)) {
            row.iter_mut().zip(weights).for_each(|(slot, &weight)| slot.re = weight);
        }
        FftPlanner::new().plan_fft_forward(period).process(&mut by_lag);

        let diagonals: Vec<Vec<Complex64>> = (0..self.lag_weights.len())
            .into_par_iter()
            .map(|lag| self.diagonal(lag, by_lag[lag % period..].iter().step_by(period)))
            .collect();
        let mut form = vec![Complex64::ZERO; length * length];
        for (lag, diagonal) in diagonals.iter().enumerate() {
            for (early, &entry) in diagonal.iter().enumerate() {
                let late = early + stride * lag;
                form[early * length + late] = entry;
                form[late * length + early] = entry.conj();
            }
        }
        Ok(form)
    }

    /// The total weight on `conj(x[n]) x[n + stride * lag]`, for each `n`.
    fn diagonal<'a>(
        &self,
        lag: usize,
        by_time: impl Iterator<Item = &'a Complex64>,
    ) -> Vec<Complex64> {
        let mut diagonal = vec![Complex64::ZERO; self.length - self.kernel.lag_stride() * lag];
        let time_weights = self.kernel.time_weights(lag, self.length);
        for (time, weight) in self.times_from(0).zip(by_time) {
            let weight = weight * self.lag_weights[lag];
            let mut add = |early: Option<usize>, share: f64| {
                if let Some(entry) = early.and_then(|early| diagonal.get_mut(early)) {
                    *entry += weight * share;
                }
            };
            match (&self.method, &self.kernel) {
                (Method::Frames(frames), _) => {
                    let (start, window) = frames.frame(time);
                    for (offset, (early, late)) in
                        window.iter().zip(window.iter().skip(lag)).enumerate()
                    {
                        add(Some(start + offset), early * late);
                    }
                }
                (_, Kernel::Page) => add(time.checked_sub(lag), 1.0),
                (_, Kernel::MargenauHill) => {
                    add(time.checked_sub(lag), 0.5);
                    add(Some(time), 0.5);
                }
                _ => {
                    add(time.checked_sub(lag), time_weights[0]);
                    for (offset, &share) in time_weights.iter().enumerate().skip(1) {
                        add(time.checked_sub(lag + offset), share);
                        add((time + offset).checked_sub(lag), share);
                    }
                }
            }
        }
        diagonal
    }
}
