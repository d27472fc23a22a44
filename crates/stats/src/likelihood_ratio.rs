use crate::{Error, Field, Probability, Scorer, Shape, Windows, check, inverse_q, q};

/// The Neyman-Pearson test for a known signal in zero-mean Gaussian noise.
///
/// Its score is the log-likelihood ratio `s' C^-1 x - d^2 / 2`, for the signal `s`, the noise
/// covariance `C` and the [deflection](Self::deflection) `d`.
#[derive(Clone, Debug, PartialEq)]
pub struct GaussianTest {
    /// `C^-1 s`.
    filter: Vec<f64>,
    deflection: f64,
    shape: Shape,
}

impl GaussianTest {
    /// The test in white noise whose samples have the power `deviation^2`. A complex sample has
    /// half of that in each part.
    ///
    /// # Errors
    /// If the signal is no valid window, or the deviation or the SNR is not positive and finite.
    pub fn white(signal: &[f64], field: Field, deviation: f64) -> Result<Self, Error> {
        let usable = deviation > 0.0 && deviation.is_finite();
        check::range("the noise deviation", deviation, usable, "positive and finite")?;
        let parts = field.values_per_sample() as f64;
        let filter = signal.iter().map(|value| parts * value / deviation / deviation).collect();
        Self::new(signal, shape_of(signal, field)?, filter)
    }

    /// The test in coloured noise. `covariance` holds, row by row, the covariance of a window's
    /// values; for complex samples those are the interleaved real and imaginary parts.
    ///
    /// # Errors
    /// If the signal is zero or no valid window, or `covariance` is no covariance of its values.
    pub fn coloured(signal: &[f64], field: Field, covariance: &[f64]) -> Result<Self, Error> {
        let shape = shape_of(signal, field)?;
        check::count("covariance entries", covariance.len(), signal.len().pow(2))?;
        check::finite("covariance entry", covariance)?;
        Self::new(signal, shape, solve(&cholesky(covariance, signal.len())?, signal))
    }

    fn new(signal: &[f64], shape: Shape, filter: Vec<f64>) -> Result<Self, Error> {
        let snr = dot(&filter, signal);
        let usable = snr > 0.0 && snr.is_finite();
        check::range("the signal-to-noise ratio", snr, usable, "positive and finite")?;
        Ok(Self { filter, deflection: snr.sqrt(), shape })
    }

    /// How far the signal moves the score, in standard deviations (d): `sqrt(s' C^-1 s)`.
    pub fn deflection(&self) -> f64 {
        self.deflection
    }

    /// The threshold on the score that gives this false-alarm rate.
    pub fn threshold(&self, false_alarm_rate: Probability) -> f64 {
        self.deflection * (inverse_q(false_alarm_rate.get()) - self.deflection / 2.0)
    }

    /// The detection rate (Pd) at this false-alarm rate, which no test can beat.
    pub fn detection_rate(&self, false_alarm_rate: Probability) -> f64 {
        q(inverse_q(false_alarm_rate.get()) - self.deflection)
    }
}

impl Scorer for GaussianTest {
    fn shape(&self) -> Shape {
        self.shape
    }

    fn score_into(&self, values: &[f64], scores: &mut [f64]) {
        for (window, score) in values.chunks_exact(self.filter.len()).zip(scores) {
            *score = dot(&self.filter, window) - self.deflection.powi(2) / 2.0;
        }
    }
}

/// Checks that the signal is one window.
fn shape_of(signal: &[f64], field: Field) -> Result<Shape, Error> {
    let length = signal.len().div_ceil(field.values_per_sample());
    Ok(Windows::new(signal, Shape { length, field })?.shape())
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// The rows of the lower triangular `L` with `L L' = matrix`, each ending on the diagonal.
fn cholesky(matrix: &[f64], size: usize) -> Result<Vec<Vec<f64>>, Error> {
    /// How far mirrored entries may differ by rounding, as a correlation.
    const ASYMMETRY: f64 = 1e-9;

    let entry = |row: usize, column: usize| matrix[row * size + column];
    let mut factor = Vec::with_capacity(size);
    for i in 0..size {
        let mut row = substitute(&factor, &matrix[i * size..]);
        let pivot = entry(i, i) - dot(&row, &row);
        let symmetric = (0..i).all(|j| {
            (entry(i, j) - entry(j, i)).abs() <= ASYMMETRY * entry(i, i).sqrt() * entry(j, j).sqrt()
        });
        // A pivot within rounding of zero means a singular matrix.
        if !(symmetric && pivot > size as f64 * f64::EPSILON * entry(i, i).abs()) {
            return Err(Error::BadCovariance { row: i + 1 });
        }
        row.push(pivot.sqrt());
        factor.push(row);
    }
    Ok(factor)
}

/// Solves `L x = right`.
fn substitute(factor: &[Vec<f64>], right: &[f64]) -> Vec<f64> {
    let mut x = Vec::with_capacity(factor.len() + 1);
    for (row, value) in factor.iter().zip(right) {
        x.push((value - dot(row, &x)) / row[x.len()]);
    }
    x
}

/// Solves `L L' x = right`.
fn solve(factor: &[Vec<f64>], right: &[f64]) -> Vec<f64> {
    let mut x = substitute(factor, right);
    for (i, row) in factor.iter().enumerate().rev() {
        x[i] /= row[i];
        for j in 0..i {
            x[j] -= row[j] * x[i];
        }
    }
    x
}
