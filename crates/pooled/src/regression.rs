//! Kernel ridge regression on one view, with the score of each example when its group is left out.

use std::collections::BTreeMap;

use sigdet_numeric::{Cholesky, Matrix};

use crate::features::Features;
use crate::{Error, Expert, View};

/// What is added to the diagonal of a Gaussian kernel, which is one. From 0.01 to 0.1, the mean
/// `1 - AUC` on 24 UCR sets moves by 1%.
pub(crate) const RIDGE: f64 = 0.03;

pub(crate) struct Regression {
    pub(crate) expert: Expert,
    /// A row for each example, and a column for each kind.
    pub(crate) held_out: Matrix,
}

impl Regression {
    /// The targets are laid out as the held-out scores are.
    pub(crate) fn fit(
        features: &Features<'_>,
        view: View,
        targets: &Matrix,
        groups: &[usize],
    ) -> Result<Self, Error> {
        let expert = Expert::centred_on(features, view);
        let mut kernel = expert.own_kernel()?;
        (0..groups.len()).for_each(|example| kernel[(example, example)] += RIDGE);
        let inverse = factorise(&kernel)?.inverse();
        let coefficients = targets.t().times(inverse.view());
        let coefficients: Vec<Vec<f64>> = coefficients.rows().map(Vec::from).collect();

        // Without a group, its residuals are its coefficients over its block of the inverse (An,
        // Liu and Venkatesh, 2007).
        let mut held_out = targets.clone();
        for members in members_of(groups) {
            let size = members.len();
            let block = Matrix::from_fn(size, size, |a, b| inverse[(members[a], members[b])]);
            let block = factorise(&block)?;
            for (kind, all) in coefficients.iter().enumerate() {
                let own: Vec<f64> = members.iter().map(|&member| all[member]).collect();
                for (&member, residual) in members.iter().zip(block.solve(&own)) {
                    held_out[(member, kind)] -= residual;
                }
            }
        }
        Ok(Self { expert: Expert { coefficients, ..expert }, held_out })
    }
}

pub(crate) fn factorise(matrix: &Matrix) -> Result<Cholesky, Error> {
    Cholesky::new(matrix).ok_or(Error::BadCoefficients)
}

/// The places at which each distinct value occurs.
pub(crate) fn members_of<T: Ord>(values: &[T]) -> Vec<Vec<usize>> {
    let mut members = BTreeMap::<&T, Vec<usize>>::new();
    values.iter().enumerate().for_each(|(place, own)| members.entry(own).or_default().push(place));
    members.into_values().collect()
}

#[cfg(test)]
mod tests {
    use sigdet_core::{Random, Shape};

    use super::*;
    use crate::features::Extractor;
    use crate::{Layout, Level};

    #[test]
    fn held_out_scores_are_those_of_a_fit_without_the_group() {
        let (mut random, count, view) = (Random::new(0, 0), 30, View::Samples);
        let level = Level { offset: 0.0, size: 1.0 };
        let extractor = Extractor::new(Layout::new(Shape::real(5), 1), &[level], &[], &[view]);
        let features = extractor.of_windows(&random.normals(5 * count));
        let targets = Matrix::new(random.normals(2 * count), count, 2);
        let groups: Vec<usize> = (0..count).map(|example| example * example % 13).collect();
        let fitted = Regression::fit(&features, view, &targets, &groups).unwrap();

        let kernel = fitted.expert.own_kernel().unwrap();
        for (example, kind) in (0..count).flat_map(|example| [(example, 0), (example, 1)]) {
            let rest: Vec<usize> =
                (0..count).filter(|&own| groups[own] != groups[example]).collect();
            let entry = |a: usize, b: usize| kernel[(rest[a], rest[b])] + RIDGE * f64::from(a == b);
            let wanted: Vec<f64> = rest.iter().map(|&own| targets[(own, kind)]).collect();
            let system = Matrix::from_fn(rest.len(), rest.len(), entry);
            let weights = factorise(&system).unwrap().solve(&wanted);
            let terms =
                rest.iter().zip(weights).map(|(&own, weight)| weight * kernel[(example, own)]);
            assert!((terms.sum::<f64>() - fitted.held_out[(example, kind)]).abs() < 1e-3);
        }
    }
}
