//! The law of `z_q / σ` when the signal is present, and its likelihood ratio against noise.

use sigdet_core::Random;
use sigdet_numeric::{dot, log_sum_exp};

/// The largest entry of a given law, whose square is still finite, and that square.
const LARGEST_VALUE: f64 = 1e100;
const LARGEST_VARIANCE: f64 = 1e200;
/// How far rounding may take the sum of the weights from one.
const WEIGHT_TOLERANCE: f64 = 1e-9;

/// One Gaussian of a mixture. Its covariance is the identity, but for the listed axes.
#[derive(Clone, Debug, PartialEq)]
pub struct Component {
    /// Its share of the mixture.
    pub weight: f64,
    /// Its mean.
    pub mean: Vec<f64>,
    /// Orthonormal axes, each with its variance.
    pub axes: Vec<(Vec<f64>, f64)>,
}

impl Component {
    /// The logarithm of its weighted density over that of noise, as a function of the point.
    pub(crate) fn log_ratio(&self) -> impl Fn(&[f64]) -> f64 {
        let log_determinant: f64 = self.axes.iter().map(|(_, variance)| variance.ln()).sum();
        let constant = self.weight.ln() - (dot(&self.mean, &self.mean) + log_determinant) / 2.0;
        let centres: Vec<f64> = self.axes.iter().map(|(axis, _)| dot(axis, &self.mean)).collect();
        move |point| {
            let excess = |((axis, variance), centre): (&(Vec<f64>, f64), &f64)| {
                (1.0 - 1.0 / variance) * (dot(axis, point) - centre).powi(2)
            };
            constant
                + dot(&self.mean, point)
                + self.axes.iter().zip(&centres).map(excess).sum::<f64>() / 2.0
        }
    }

    /// Turns a standard normal point into a draw from this component.
    fn colour(&self, point: &mut [f64]) {
        for (axis, variance) in &self.axes {
            let stretch = (variance.sqrt() - 1.0) * dot(axis, point);
            point.iter_mut().zip(axis).for_each(|(value, axis)| *value += stretch * axis);
        }
        point.iter_mut().zip(&self.mean).for_each(|(value, mean)| *value += mean);
    }
}

/// A Gaussian mixture on a few directions, and a raised variance on all the others.
#[derive(Clone, Debug, PartialEq)]
pub struct Law {
    /// The orthonormal directions.
    pub basis: Vec<Vec<f64>>,
    /// The mixture, in the coordinates of `basis`. The weights add up to one.
    pub components: Vec<Component>,
    /// The variance outside the basis.
    pub residual_variance: f64,
}

impl Law {
    pub(crate) fn fits(&self, length: usize) -> bool {
        let vector = |values: &[f64], size: usize| {
            values.len() == size && values.iter().all(|value| value.abs() < LARGEST_VALUE)
        };
        let variance = |value: f64| (1.0..LARGEST_VARIANCE).contains(&value);
        let component = |Component { weight, mean, axes }: &Component| {
            let axis = |(axis, value): &(Vec<f64>, f64)| {
                vector(axis, self.basis.len()) && variance(*value)
            };
            *weight > 0.0 && vector(mean, self.basis.len()) && axes.iter().all(axis)
        };
        let total_weight: f64 = self.components.iter().map(|component| component.weight).sum();
        self.basis.len() <= length
            && self.basis.iter().all(|direction| vector(direction, length))
            && self.components.iter().all(component)
            && (total_weight - 1.0).abs() < WEIGHT_TOLERANCE
            && variance(self.residual_variance)
    }

    /// `g`, as a function of a point's coordinates in the basis and of its energy outside it.
    fn log_ratio(&self, length: usize) -> impl FnMut(&[f64], f64) -> f64 {
        let ratios: Vec<_> = self.components.iter().map(Component::log_ratio).collect();
        let constant = -((length - self.basis.len()) as f64) * self.residual_variance.ln() / 2.0;
        let mut terms = vec![0.0; ratios.len()];
        move |coordinates, residual| {
            terms.iter_mut().zip(&ratios).for_each(|(term, ratio)| *term = ratio(coordinates));
            log_sum_exp(&terms) + constant + (1.0 - 1.0 / self.residual_variance) * residual / 2.0
        }
    }

    /// Adds `g` of each point of `length` values to its score.
    pub(crate) fn add_log_ratios(&self, points: &[f64], length: usize, scores: &mut [f64]) {
        let (mut log_ratio, mut coordinates) =
            (self.log_ratio(length), vec![0.0; self.basis.len()]);
        for (score, point) in scores.iter_mut().zip(points.chunks_exact(length.max(1))) {
            coordinates
                .iter_mut()
                .zip(&self.basis)
                .for_each(|(slot, direction)| *slot = dot(direction, point));
            *score += log_ratio(&coordinates, dot(point, point) - dot(&coordinates, &coordinates));
        }
    }

    /// Draws `g` under noise and under this law in turn, `count` times in all.
    pub(crate) fn draw_log_ratios(
        &self,
        length: usize,
        count: usize,
        random: &mut Random,
    ) -> Vec<f64> {
        let (mut log_ratio, mut point) = (self.log_ratio(length), vec![0.0; self.basis.len()]);
        let draw = |index: usize| {
            point.fill_with(|| random.normal());
            let mut residual = random.chi_square(length - point.len());
            if index % 2 == 1 {
                let mut left = random.uniform();
                let reached = |component: &&Component| {
                    left -= component.weight;
                    left < 0.0
                };
                self.components
                    .iter()
                    .find(reached)
                    .unwrap_or(&self.components[0])
                    .colour(&mut point);
                residual *= self.residual_variance;
            }
            log_ratio(&point, residual)
        };
        (0..count).map(draw).collect()
    }
}
