use sigdet_numeric::{Eigen, Matrix, dot};

use crate::Error;

/// The linear rule of eq. 3, scaled so that the classes' mean training scores are -1/2 and 1/2.
#[derive(Clone, Debug)]
pub(super) struct Rule {
    pub(super) alpha: f64,
    pub(super) weights: Vec<f64>,
    pub(super) offset: f64,
}

impl Rule {
    pub(super) fn scores(&self, features: &Matrix) -> Vec<f64> {
        (0..features.row_count())
            .map(|row| dot(features.row(row), &self.weights) + self.offset)
            .collect()
    }
}

/// Richard and Lengellé, eq. 7: `V = [α Σ0 + (1 - α) Σ1]⁺ (M1 - M0)`, for each `α`.
///
/// In a basis that makes both covariances diagonal, each further `α` costs almost nothing.
pub(super) fn rules(
    features: &Matrix,
    labels: &[bool],
    alphas: &[f64],
) -> Result<Vec<Rule>, Error> {
    /// A variance below this share of the two classes' total is rounding.
    const NEGLIGIBLE: f64 = 1e-9;

    let [(noise_mean, noise), (signal_mean, signal)] =
        [false, true].map(|label| mean_and_deviations(features, labels, label));
    let both =
        Matrix::new([noise.values(), signal.values()].concat(), labels.len(), noise_mean.len());
    let Eigen { values, vectors } =
        Eigen::principal_axes(both.view()).ok_or(Error::BadCoefficients)?;
    let whitening = Matrix::from_fn(values.len(), noise_mean.len(), |axis, feature| {
        vectors[(axis, feature)] / values[axis].abs().sqrt()
    });
    // Once Σ0 + Σ1 is the identity, the axes of Σ0 are those of Σ1.
    let white_noise = noise.view().times(whitening.t());
    let shared =
        Eigen::new(&white_noise.t().times(white_noise.view())).ok_or(Error::BadCoefficients)?;
    let basis = shared.vectors.view().times(whitening.view());

    let difference: Vec<f64> = signal_mean.iter().zip(&noise_mean).map(|(a, b)| a - b).collect();
    let along_basis = basis.view().times_vector(&difference);
    let rule = |&alpha: &f64| {
        let solve = |(difference, noise_share): (&f64, &f64)| {
            let variance = alpha * noise_share + (1.0 - alpha) * (1.0 - noise_share);
            if variance > NEGLIGIBLE { difference / variance } else { 0.0 }
        };
        let solution: Vec<f64> = along_basis.iter().zip(&shared.values).map(solve).collect();
        // Classes without any spread are told apart by their means alone.
        let direction =
            if values.is_empty() { difference.clone() } else { basis.t().times_vector(&solution) };
        let separation = dot(&direction, &difference);
        let scale = if separation > 0.0 { 1.0 / separation } else { 0.0 };
        let weights: Vec<f64> = direction.iter().map(|weight| weight * scale).collect();
        Rule { alpha, offset: -dot(&weights, &noise_mean) - 0.5, weights }
    };
    Ok(alphas.iter().map(rule).collect())
}

/// Eq. 6: a class's mean `M`, and rows `D` for which `Dᵀ D` is its covariance `Σ`.
fn mean_and_deviations(features: &Matrix, labels: &[bool], label: bool) -> (Vec<f64>, Matrix) {
    let members: Vec<usize> = (0..labels.len()).filter(|&row| labels[row] == label).collect();
    let mut rows = features.select_rows(&members);
    let mean = rows.view().mean_row();
    rows.subtract_from_rows(&mean);
    (mean, rows.scaled(1.0 / (members.len() as f64).sqrt()))
}

#[cfg(test)]
mod tests {
    use sigdet_core::Random;

    use super::*;

    #[test]
    fn the_weights_solve_equation_7_even_when_the_matrix_is_singular() {
        let mut random = Random::new(1, 0);
        let labels: Vec<bool> = (0..40).map(|row| row % 3 == 0).collect();
        let draws = Matrix::new(random.normals(40 * 4), 40, 4);
        // The last feature repeats the first.
        let features = Matrix::from_fn(40, 5, |row, column| {
            draws[(row, column % 4)] * if labels[row] { 2.0 + (column % 4) as f64 } else { 1.0 }
        });
        let [(mean0, d0), (mean1, d1)] =
            [false, true].map(|label| mean_and_deviations(&features, &labels, label));
        for rule in rules(&features, &labels, &[0.0, 0.3, 1.0]).unwrap() {
            let [s0, s1] =
                [&d0, &d1].map(|d| d.t().times_vector(&d.view().times_vector(&rule.weights)));
            let ratio = |i: usize| {
                (rule.alpha * s0[i] + (1.0 - rule.alpha) * s1[i]) / (mean1[i] - mean0[i])
            };
            assert!((1..5).all(|i| (ratio(i) / ratio(0) - 1.0).abs() < 1e-9));
            assert!((dot(&rule.weights, &mean1) + rule.offset - 0.5).abs() < 1e-12);
        }
    }
}
