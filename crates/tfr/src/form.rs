use rayon::prelude::*;

use crate::error::{checked_size, require_size};
use crate::plan::Method;
use crate::{Complex64, Error, Kernel, Plan};

impl Plan {
    /// The Hermitian matrix `A`, row after row, for which `xᴴ A x` is the inner product of
    /// `reference` with the distribution of `x`, for every complex signal `x`.
    ///
    /// # Errors
    /// If the reference has another size than a distribution, or the matrix is too large.
    pub fn quadratic_form(&self, reference: &[f64]) -> Result<Vec<Complex64>, Error> {
        let ((times, bins), length) = (self.shape(), self.weights.length);
        require_size("the reference", times * bins, reference.len())?;
        let stride = self.weights.kernel.lag_stride();
        let period = 2 * bins / stride;
        checked_size(&[length, length.max(period), 2])?;

        // The reference's weight on the products of each time and lag.
        let mut by_lag = vec![Complex64::ZERO; times * period];
        for (row, weights) in by_lag.chunks_exact_mut(period).zip(reference.chunks_exact(bins)) {
            row.iter_mut().zip(weights).for_each(|(slot, &weight)| slot.re = weight);
        }
        sigdet_fft::forward(period).process(&mut by_lag);

        let diagonals: Vec<Vec<Complex64>> = (0..self.weights.of_lags.len())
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
        let mut diagonal =
            vec![Complex64::ZERO; self.weights.length - self.weights.kernel.lag_stride() * lag];
        let time_weights = self.weights.of_times(lag);
        for (time, weight) in self.sample_times().zip(by_time) {
            let weight = weight * self.weights.of_lags[lag];
            let mut add = |early: Option<usize>, share: f64| {
                if let Some(entry) = early.and_then(|early| diagonal.get_mut(early)) {
                    *entry += weight * share;
                }
            };
            match (&self.method, &self.weights.kernel) {
                (Method::Frames(stft), _) => {
                    let reach = stft.window().len() / 2;
                    let start = time.saturating_sub(reach);
                    let window = &stft.window()[reach.saturating_sub(time)..];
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
