//! Expectation-maximisation for mixtures whose components are at least as wide as the noise.

use sigdet_core::Random;
use sigdet_numeric::{Eigen, Matrix, dot, log_sum_exp};

use crate::Component;

const RESTARTS: usize = 3;
const MAX_ITERATIONS: usize = 50;
/// A gain in log-likelihood, in nats, that is too small to go on for.
const SETTLED: f64 = 0.02;
/// A component whose shares add up to less than this is empty, and is dropped.
const LEAST_POINTS: f64 = 1e-6;

/// How a component's covariance may exceed that of the noise.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Spread {
    None,
    Spherical,
    Full,
}

/// A family of mixtures.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Family {
    pub(crate) components: usize,
    pub(crate) spread: Spread,
    pub(crate) zero_mean: bool,
}

pub(crate) struct Mixture {
    pub(crate) components: Vec<Component>,
    /// The log-likelihood of the points over that of noise.
    pub(crate) log_ratio: f64,
}

impl Family {
    pub(crate) fn parameters(self, dimension: usize) -> usize {
        let spread = match self.spread {
            Spread::None => 0,
            Spread::Spherical => 1,
            Spread::Full => dimension * (dimension + 1) / 2,
        };
        self.components * (1 + spread + if self.zero_mean { 0 } else { dimension }) - 1
    }

    /// The most likely mixture that a few random starts find.
    pub(crate) fn fit(self, points: &Matrix, random: &mut Random) -> Mixture {
        let mut best = self.climb(points, random);
        let starts = if self.components > 1 { RESTARTS } else { 1 };
        for _ in 1..starts {
            let other = self.climb(points, random);
            if other.log_ratio > best.log_ratio {
                best = other;
            }
        }
        best
    }

    fn climb(self, points: &Matrix, random: &mut Random) -> Mixture {
        let start = |mean| Component { weight: 1.0, mean, axes: Vec::new() };
        let seeds: Vec<Component> =
            far_apart(points, self.components, random).into_iter().map(start).collect();
        let mut shares = expect(points, &seeds).0;
        let mut mixture = Mixture { components: Vec::new(), log_ratio: f64::NEG_INFINITY };
        for _ in 0..MAX_ITERATIONS {
            let components: Vec<_> =
                shares.rows().filter_map(|shares| self.maximise(points, shares)).collect();
            let log_ratio;
            (shares, log_ratio) = expect(points, &components);
            let gain = log_ratio - mixture.log_ratio;
            mixture = Mixture { components, log_ratio };
            if gain < SETTLED {
                break;
            }
        }
        mixture
    }

    /// The component that best explains the points, each counted by its share.
    fn maximise(self, points: &Matrix, shares: &[f64]) -> Option<Component> {
        let (dimension, total) = (points.column_count(), shares.iter().sum::<f64>());
        if total < LEAST_POINTS {
            return None;
        }
        let mut mean = vec![0.0; dimension];
        for (point, share) in points.rows().zip(shares).filter(|_| !self.zero_mean) {
            mean.iter_mut().zip(point).for_each(|(mean, value)| *mean += share / total * value);
        }
        let deviations = || {
            Matrix::from_fn(shares.len(), dimension, |row, axis| {
                (points[(row, axis)] - mean[axis]) * (shares[row] / total).sqrt()
            })
        };
        let mut axes: Vec<(Vec<f64>, f64)> = match self.spread {
            Spread::None => Vec::new(),
            Spread::Spherical => {
                let deviations = deviations();
                let variance = dot(deviations.values(), deviations.values()) / dimension as f64;
                Matrix::identity(dimension).rows().map(|axis| (axis.to_vec(), variance)).collect()
            }
            Spread::Full => {
                let Eigen { values, vectors } = Eigen::principal_axes(deviations().view())?;
                vectors.rows().map(<[f64]>::to_vec).zip(values).collect()
            }
        };
        axes.retain(|&(_, variance)| variance > 1.0);
        Some(Component { weight: total / shares.len() as f64, mean, axes })
    }
}

/// Each component's share of each point, and the log-likelihood ratio of all the points.
fn expect(points: &Matrix, components: &[Component]) -> (Matrix, f64) {
    let ratios: Vec<_> = components.iter().map(Component::log_ratio).collect();
    let mut shares = Matrix::zeros(components.len(), points.row_count());
    let mut total = 0.0;
    let mut terms = vec![0.0; components.len()];
    for (index, point) in points.rows().enumerate() {
        terms.iter_mut().zip(&ratios).for_each(|(term, ratio)| *term = ratio(point));
        let log_ratio = log_sum_exp(&terms);
        total += log_ratio;
        for (component, term) in terms.iter().enumerate() {
            shares[(component, index)] = (term - log_ratio).exp();
        }
    }
    (shares, total)
}

/// Points chosen in turn, each with a chance that grows as its squared distance from the others.
fn far_apart(points: &Matrix, count: usize, random: &mut Random) -> Vec<Vec<f64>> {
    let mut nearest = vec![1e300; points.row_count()];
    let choose = |_| {
        // The largest weight over an exponential draw is a draw in proportion to the weights.
        let keys = nearest.iter().map(|weight| weight / (random.exponential() + 1e-8)).enumerate();
        let chosen = points.row(keys.max_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |best| best.0));
        for (nearest, point) in nearest.iter_mut().zip(points.rows()) {
            *nearest =
                point.iter().zip(chosen).map(|(a, b)| (a - b).powi(2)).sum::<f64>().min(*nearest);
        }
        chosen.to_vec()
    };
    (0..count).map(choose).collect()
}
