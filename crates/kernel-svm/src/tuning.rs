use rayon::prelude::*;
use sigdet_core::{Examples, Monitor, Scorer, Windows};
use sigdet_numeric::View;
use sigdet_stats::{Folds, HeldOut, best_by_log_loss, cross_validate};

use crate::{Error, Fit, Kernel, Settings};

/// The most examples of each class on which the settings of a grid are compared.
const COMPARED_PER_CLASS: usize = 1500;

/// Values of `gamma` and `C` for a Gaussian kernel, all of whose pairs compete.
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs)]
pub struct Grid {
    pub gammas: Vec<f64>,
    pub cs: Vec<f64>,
}

/// The machine that cross-validation chose.
#[derive(Clone, Debug)]
pub struct Tuned {
    /// Its fit to all the examples.
    pub fit: Fit,
    /// Its `gamma`.
    pub gamma: f64,
    /// Its `C`.
    pub c: f64,
    /// Its held-out scores.
    pub held_out: HeldOut,
}

impl Grid {
    /// The usual `gamma`, one over the typical squared distance of a window from their mean. It is
    /// a median, so one loud window cannot set it.
    pub fn usual_gamma(windows: &Windows<'_>) -> f64 {
        let centre = View::of_rows(windows.values(), windows.width()).median_row();
        let distance = |row: &[f64]| {
            row.iter().zip(&centre).map(|(x, centre)| (x - centre).powi(2)).sum::<f64>()
        };
        let distances: Vec<f64> =
            windows.rows().map(distance).filter(|&distance| distance > 1e-300).collect();
        sigdet_numeric::median(distances).map_or(1.0, f64::recip)
    }

    /// A grid that spans the useful range for these windows, smoothest first.
    pub fn for_windows(windows: &Windows<'_>) -> Self {
        let gamma = Self::usual_gamma(windows);
        Self {
            gammas: [0.03, 0.15, 0.6, 2.5, 10.0].map(|factor| factor * gamma).into(),
            cs: vec![0.3, 3.0, 30.0],
        }
    }

    /// Chooses the pair with the least held-out log-loss, and fits it to all the examples.
    ///
    /// # Errors
    /// If the grid is empty, the folds do not suit the examples, or a fit fails.
    pub fn tune(
        &self,
        examples: &Examples<'_>,
        folds: &Folds,
        monitor: &dyn Monitor,
    ) -> Result<Tuned, Error> {
        let pairs: Vec<(f64, f64)> = self
            .gammas
            .iter()
            .flat_map(|&gamma| self.cs.iter().map(move |&c| (gamma, c)))
            .collect();
        if pairs.is_empty() {
            return Err(Error::Setting {
                name: "the size of the grid",
                value: 0.0,
                rule: "at least 1",
            });
        }
        let fit = |&(gamma, c): &(f64, f64), examples: &Examples<'_>| {
            Settings::new(Kernel::Gaussian { gamma }, c)?.fit(examples, monitor)
        };
        let validate = |pairs: &[(f64, f64)], most_per_class: usize| {
            cross_validate::<Error>(folds, examples.labels(), |split| {
                let train =
                    examples.select(&thinned(&split.train, examples.labels(), most_per_class))?;
                let test = examples.windows().select(&split.test);
                pairs.par_iter().map(|pair| Ok(fit(pair, &train)?.svm.score(&test)?)).collect()
            })
        };
        let most_per_class = if pairs.len() > 1 { COMPARED_PER_CLASS } else { usize::MAX };
        let mut compared = validate(&pairs, most_per_class)?;
        let best = best_by_log_loss(&compared);
        // A threshold needs scores from machines that are as large as the final one.
        let were_thinned = examples.count(false).max(examples.count(true)) > most_per_class;
        let held_out = if were_thinned {
            validate(&pairs[best..=best], usize::MAX)?.remove(0)
        } else {
            compared.swap_remove(best)
        };
        Ok(Tuned {
            fit: fit(&pairs[best], examples)?,
            gamma: pairs[best].0,
            c: pairs[best].1,
            held_out,
        })
    }
}

fn thinned(indices: &[usize], labels: &[bool], most_per_class: usize) -> Vec<usize> {
    let of_class = |label: bool| {
        let members: Vec<usize> =
            indices.iter().copied().filter(|&example| labels[example] == label).collect();
        sigdet_numeric::evenly(members.len(), most_per_class).map(move |place| members[place])
    };
    of_class(false).chain(of_class(true)).collect()
}
