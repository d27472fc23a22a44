//! The two complex-valued relatives of the Wigner distribution.

use rayon::prelude::*;

use crate::error::{checked_size, count_signals, require_size};
use crate::{Complex64, Error, Grid};

/// The cross-Wigner distribution `Σ_m x[t+m] conj(y[t-m]) exp(-2πi k m / bins)`, time after time.
///
/// # Errors
/// If the signals are empty, unequal in length or not finite, or the result is too large.
pub fn cross_wigner(x: &[Complex64], y: &[Complex64], grid: Grid) -> Result<Vec<Complex64>, Error> {
    let times = grid.count_times(x.len())?;
    check_pair(x, y)?;
    transformed_rows(times, grid.bins, |row, lags| {
        let time = row * grid.time_step;
        let reach = time.min(x.len() - 1 - time) as isize;
        for lag in -reach..=reach {
            let product =
                x[time.wrapping_add_signed(lag)] * y[time.wrapping_add_signed(-lag)].conj();
            lags[lag.rem_euclid(grid.bins as isize) as usize] += product;
        }
    })
}

/// The cross-ambiguity function `Σ_t x[t] conj(y[t-τ]) exp(-2πi ν t / N)`. Pass one signal twice
/// for its own.
///
/// There is a row for each delay `τ` from `1 - N` to `N - 1`. Its `N` Doppler shifts `ν` start at
/// `-(N / 2)`, rounded towards zero.
///
/// # Errors
/// If the signals are empty, unequal in length or not finite, or the result is too large.
pub fn ambiguity(x: &[Complex64], y: &[Complex64]) -> Result<Vec<Complex64>, Error> {
    let length = x.len();
    Grid::full(length).count_times(length)?;
    check_pair(x, y)?;
    let mut values = transformed_rows(2 * length - 1, length, |row, products| {
        let (first_x, first_y) = (row.saturating_sub(length - 1), (length - 1).saturating_sub(row));
        for ((product, x), y) in
            products[first_x..].iter_mut().zip(&x[first_x..]).zip(&y[first_y..])
        {
            *product = x * y.conj();
        }
    })?;
    values.par_chunks_exact_mut(length).for_each(|row| row.rotate_right(length / 2));
    Ok(values)
}

fn check_pair(x: &[Complex64], y: &[Complex64]) -> Result<(), Error> {
    require_size("the second signal", x.len(), y.len())?;
    count_signals(&[x, y].concat(), x.len()).map(drop)
}

fn transformed_rows(
    rows: usize,
    size: usize,
    fill: impl Fn(usize, &mut [Complex64]) + Sync,
) -> Result<Vec<Complex64>, Error> {
    let bytes = checked_size(&[rows, size, 2])? * size_of::<f64>();
    let mut values =
        bytemuck::try_zeroed_vec(rows * size).map_err(|()| Error::OutOfMemory { bytes })?;
    let fft = sigdet_fft::forward(size);
    let scratch = || vec![Complex64::ZERO; fft.get_inplace_scratch_len()];
    values.par_chunks_exact_mut(size).enumerate().for_each_init(
        scratch,
        |scratch, (row, values)| {
            fill(row, values);
            fft.process_with_scratch(values, scratch);
        },
    );
    Ok(values)
}
