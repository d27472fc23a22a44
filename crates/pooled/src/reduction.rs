//! Regression on more examples than there may be centres. The examples that weigh most stay as
//! centres, and their weights are fitted to all the others too, in time that grows as their number.

use rayon::prelude::*;
use sigdet_numeric::{Matrix, View};

use crate::regression::{RIDGE, factorise};
use crate::{Error, Expert, Parts};

/// Keeps the system solvable when two centres coincide.
const JITTER: f64 = 1e-3;

/// Experts that have their centres, and are yet to have their coefficients.
pub(crate) struct Reduction {
    pub(crate) parts: Parts,
    weights: Vec<f64>,
    /// For each expert, the example that each of its centres is.
    examples: Vec<Vec<usize>>,
}

impl Reduction {
    /// Keeps the weightiest centres of experts that have each of `examples` as one.
    pub(crate) fn new(
        mut parts: Parts,
        weights: Vec<f64>,
        examples: &[usize],
        most: usize,
    ) -> Self {
        let reduce = |expert: &mut Expert| {
            let kept = weightiest(expert, most);
            let all: Vec<&[i8]> = expert.centres.chunks(expert.means.len()).collect();
            expert.centres = kept.iter().flat_map(|&centre| all[centre]).copied().collect();
            expert.coefficients.clear();
            kept.iter().map(|&centre| examples[centre]).collect()
        };
        let examples = parts.experts.iter_mut().map(reduce).collect();
        Self { parts, weights, examples }
    }

    /// Fits each expert to its equations from each of some sets of examples.
    ///
    /// The examples that are `held_out`, in order, serve as no centres. Those were chosen by their
    /// labels, so they would flatter their own scores.
    pub(crate) fn solve(&self, sets: &[&[Equations]], held_out: &[usize]) -> Result<Parts, Error> {
        let solve = |(place, expert): (usize, &Expert)| {
            let ridge = Equations::of_ridge(expert, sets[0][place].right.row_count())?;
            let all = sets.iter().fold(ridge, |sum, set| sum.plus(&set[place]));
            let is_held_out =
                |&centre: &usize| held_out.binary_search(&self.examples[place][centre]).is_ok();
            let coefficients =
                all.without((0..expert.centre_count()).filter(is_held_out)).solve()?;
            Ok(Expert { coefficients, ..expert.clone() }.weighted(self.weights[place]))
        };
        let Parts { layout, levels, filters, experts } = &self.parts;
        let experts = experts.par_iter().enumerate().map(solve).collect::<Result<_, Error>>()?;
        Ok(Parts { layout: *layout, levels: levels.clone(), filters: filters.clone(), experts })
    }
}

fn weightiest(expert: &Expert, most: usize) -> Vec<usize> {
    let weight = |centre: usize| expert.coefficients.iter().map(|own| own[centre].powi(2)).sum();
    let weights: Vec<f64> = (0..expert.centre_count()).map(weight).collect();
    let mut centres: Vec<usize> = (0..weights.len()).collect();
    centres.sort_by(|&a, &b| weights[b].total_cmp(&weights[a]));
    centres.truncate(most);
    centres
}

/// The normal equations of some examples.
pub(crate) struct Equations {
    left: Matrix,
    /// A row for each kind.
    right: Matrix,
}

impl Equations {
    /// The equations of no examples.
    pub(crate) fn empty(centres: usize, kinds: usize) -> Self {
        Self { left: Matrix::zeros(centres, centres), right: Matrix::zeros(kinds, centres) }
    }

    /// The equations of the ridge alone.
    fn of_ridge(expert: &Expert, kinds: usize) -> Result<Self, Error> {
        let mut kernel = expert.own_kernel()?;
        let centres = expert.centre_count();
        (0..centres).for_each(|centre| kernel[(centre, centre)] += JITTER);
        Ok(Self { left: kernel.scaled(RIDGE), right: Matrix::zeros(kinds, centres) })
    }

    /// The equations of examples with a row of the kernel and a row of targets each.
    pub(crate) fn of_examples(kernel: View<'_>, targets: View<'_>) -> Self {
        Self { left: kernel.t().times(kernel), right: targets.t().times(kernel) }
    }

    pub(crate) fn plus(mut self, other: &Self) -> Self {
        for (own, other) in [(&mut self.left, &other.left), (&mut self.right, &other.right)] {
            own.values_mut().iter_mut().zip(other.values()).for_each(|(sum, term)| *sum += term);
        }
        self
    }

    /// Holds the coefficients of some centres at zero.
    fn without(mut self, centres: impl Iterator<Item = usize>) -> Self {
        for centre in centres {
            for other in 0..self.left.row_count() {
                let entry = f64::from(other == centre);
                (self.left[(centre, other)], self.left[(other, centre)]) = (entry, entry);
            }
            self.right.rows_mut().for_each(|row| row[centre] = 0.0);
        }
        self
    }

    /// The coefficients of each kind.
    fn solve(&self) -> Result<Vec<Vec<f64>>, Error> {
        let factors = factorise(&self.left)?;
        Ok(self.right.rows().map(|right| factors.solve(right)).collect())
    }
}
