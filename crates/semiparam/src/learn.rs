//! Learns the law of the unmodelled part from signal windows.

use rayon::prelude::*;
use sigdet_core::Random;
use sigdet_numeric::{Eigen, Matrix, View, dot, evenly};

use crate::mixture::{Family, Spread};
use crate::{Component, Law};

/// The most directions on which mixtures are fitted.
const MAX_DIMENSION: usize = 8;
const MAX_COMPONENTS: usize = 6;
/// More points than this no longer improve the mixture.
const MAX_POINTS: usize = 3000;
/// A family with less than this share of the best one's weight is left out.
const NEGLIGIBLE: f64 = 0.02;
/// The standard errors by which the variance outside the basis must exceed the noise's to count.
const SIGNIFICANT: f64 = 3.0;

impl Law {
    /// Averages the mixtures of several families by their BIC. A row of `points` is `z_q / σ`.
    pub(crate) fn learn(points: &Matrix, seed: u64) -> Self {
        let points =
            points.select_rows(&evenly(points.row_count(), MAX_POINTS).collect::<Vec<_>>());
        let (count, length) = (points.row_count() as f64, points.column_count());
        let (basis, coordinates) = reduce(&points);
        let dimension = basis.row_count();

        let fit = |(index, family): (usize, Family)| {
            let mixture = family.fit(&coordinates, &mut Random::new(seed, index as u64));
            let penalty = family.parameters(dimension) as f64 * count.ln() / 2.0;
            (mixture.log_ratio - penalty, mixture.components)
        };
        let families = if dimension > 0 { families() } else { Vec::new() };
        let mut fits: Vec<(f64, Vec<Component>)> =
            families.into_par_iter().enumerate().map(fit).collect();
        let noise = Component { weight: 1.0, mean: vec![0.0; dimension], axes: Vec::new() };
        fits.push((0.0, vec![noise]));

        let best = fits.iter().map(|fit| fit.0).fold(0.0, f64::max);
        let mut components = Vec::new();
        for (evidence, mixture) in fits {
            // BIC's own weights are overconfident, and halving them costs little.
            let weight = ((evidence - best) / 2.0).exp();
            if weight > NEGLIGIBLE {
                components.extend(
                    mixture
                        .into_iter()
                        .map(|part| Component { weight: weight * part.weight, ..part }),
                );
            }
        }
        let total: f64 = components.iter().map(|component| component.weight).sum();
        components.iter_mut().for_each(|component| component.weight /= total);

        let outside =
            dot(points.values(), points.values()) - dot(coordinates.values(), coordinates.values());
        let values_outside = count * (length - dimension) as f64;
        let variance = outside / values_outside;
        let standard_error = (2.0 / values_outside).sqrt();
        let is_raised = length > dimension && variance > 1.0 + SIGNIFICANT * standard_error;
        let basis = basis.rows().map(<[f64]>::to_vec).collect();
        Self { basis, components, residual_variance: if is_raised { variance } else { 1.0 } }
    }
}

fn families() -> Vec<Family> {
    let centred = [Spread::Spherical, Spread::Full].map(|spread| Family {
        components: 1,
        spread,
        zero_mean: true,
    });
    let of_size = |components| {
        [Spread::None, Spread::Spherical, Spread::Full].map(|spread| Family {
            components,
            spread,
            zero_mean: false,
        })
    };
    centred.into_iter().chain((1..=MAX_COMPONENTS).flat_map(of_size)).collect()
}

/// Orthonormal directions that hold what stands out from the noise, and the points' coordinates.
fn reduce(points: &Matrix) -> (Matrix, Matrix) {
    let (count, length) = (points.row_count(), points.column_count());
    if length <= MAX_DIMENSION {
        return (Matrix::identity(length), points.clone());
    }
    let (aspect, mean) = (length as f64 / count as f64, points.view().mean_row());
    let mut centred = points.clone();
    centred.subtract_from_rows(&mean);

    // Noise alone gives variances up to this edge, and the mean an energy of `aspect`.
    let edge = (1.0 + aspect.sqrt()).powi(2)
        * dot(centred.values(), centred.values()).max((count * length) as f64)
        / length as f64;
    let mut directions: Vec<f64> = Vec::new();
    if let Some(Eigen { values, vectors }) = Eigen::leading_axes(centred.view(), MAX_DIMENSION - 1)
    {
        directions.extend(
            vectors
                .rows()
                .zip(values)
                .filter(|&(_, value)| value > edge)
                .flat_map(|(axis, _)| axis),
        );
    }
    let energy = dot(&mean, &mean);
    let trusted = (1.0 - aspect / energy).max(0.0);
    if trusted > 0.0 {
        directions.extend(mean.iter().map(|value| value / energy.sqrt()));
    }
    let basis = Eigen::principal_axes(View::of_rows(&directions, length))
        .map_or(Matrix::zeros(0, length), |axes| axes.vectors);
    // James and Stein's factor takes the mean's own noise out of the coordinates.
    let mut coordinates = points.view().times(basis.t());
    let mut noise_in_mean = basis.view().times_vector(&mean);
    noise_in_mean.iter_mut().for_each(|value| *value *= 1.0 - trusted);
    coordinates.subtract_from_rows(&noise_in_mean);
    (basis, coordinates)
}
