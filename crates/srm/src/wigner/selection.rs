//! Richard and Lengellé, eq. 12: the choice of one detector from a nested sequence of families.

use sigdet_core::Probability;
use sigdet_numeric::Matrix;
use sigdet_stats::{Folds, HeldOut, Split, best_by_log_loss, cross_validate, vc_margin};

use super::discriminant::{self, Rule};
use crate::Error;

/// How the error on new data is estimated.
#[derive(Clone, Copy, Debug)]
pub enum Selection<'a> {
    /// By the log-loss of held-out scores, which is steadier than their error count.
    ///
    /// One split is the paper's validation set, and the detector is that split's own. With more,
    /// it is cross-validation, and the detector is fitted again on all the examples.
    Validation(&'a Folds),
    /// By the training error plus Vapnik's penalty (eq. 9) for `r + 1` dimensions. Searching the
    /// sites adds capacity, so this is a guide and not a guarantee.
    VapnikChervonenkis,
    /// By the training log-loss plus `(k/2) ln N` nats, for `k` weights and site coordinates.
    DescriptionLength,
}

/// The errors of the detector with one number of cells, at its best `α`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Risk {
    /// `r` of eq. 11.
    pub cells: usize,
    /// The share of its training examples that it gets wrong.
    pub training_error: f64,
    /// The held-out error, the bound of eq. 9, or the description length in nats an example.
    pub estimate: f64,
}

/// One step of the sequence of eq. 10, fitted to some of the examples.
pub(super) struct Step<M> {
    pub(super) model: M,
    pub(super) cells: usize,
    pub(super) parameters: usize,
    /// The features of every example, fitted to or not.
    pub(super) features: Matrix,
}

/// The sequence of eq. 10.
pub(super) trait Nested: Sync {
    type Model;

    fn alphas(&self) -> &[f64];

    /// Finds the features of each step from the examples in `train`.
    fn steps(&self, train: &[usize]) -> Result<Vec<Step<Self::Model>>, Error>;
}

pub(super) struct Choice {
    pub(super) rule: Rule,
    pub(super) selected_on: HeldOut,
    pub(super) risks: Vec<Risk>,
}

/// Each step with its rule for each `α`.
type Fitted<M> = Vec<(Step<M>, Vec<Rule>)>;

fn fit<F: Nested>(family: &F, labels: &[bool], train: &[usize]) -> Result<Fitted<F::Model>, Error> {
    let labels: Vec<bool> = train.iter().map(|&example| labels[example]).collect();
    let with_rules = |step: Step<F::Model>| {
        let rules =
            discriminant::rules(&step.features.select_rows(train), &labels, family.alphas())?;
        Ok((step, rules))
    };
    family.steps(train)?.into_iter().map(with_rules).collect()
}

fn scores<M>(fitted: &Fitted<M>, examples: &[usize]) -> Vec<Vec<f64>> {
    let of_step = |(step, rules): &(Step<M>, Vec<Rule>)| {
        let features = step.features.select_rows(examples);
        rules.iter().map(|rule| rule.scores(&features)).collect::<Vec<_>>()
    };
    fitted.iter().flat_map(of_step).collect()
}

impl Selection<'_> {
    /// How many times the sequence is fitted.
    pub(super) fn fits(self) -> usize {
        match self {
            Self::Validation(folds) => folds.splits().len() + 1,
            _ => 1,
        }
    }

    pub(super) fn choose<F: Nested>(
        self,
        family: &F,
        labels: &[bool],
    ) -> Result<(F::Model, Choice), Error> {
        let held_out = match self {
            Self::Validation(folds) => {
                let score =
                    |split: &Split| Ok(scores(&fit(family, labels, &split.train)?, &split.test));
                Some(cross_validate::<Error>(folds, labels, score)?)
            }
            _ => None,
        };
        let train: Vec<usize> = match self {
            Self::Validation(folds) if folds.splits().len() == 1 => folds.splits()[0].train.clone(),
            _ => (0..labels.len()).collect(),
        };
        let mut fitted = fit(family, labels, &train)?;
        let train_labels: Vec<bool> = train.iter().map(|&example| labels[example]).collect();
        let calibrate = |scores| HeldOut::new(train.clone(), scores, train_labels.clone());
        let training =
            scores(&fitted, &train).into_iter().map(calibrate).collect::<Result<Vec<_>, _>>()?;

        let judged = held_out.as_ref().unwrap_or(&training);
        let alphas = family.alphas().len();
        let assess = |(index, (step, _)): (usize, &(Step<F::Model>, _))| {
            let setting = index * alphas + best_by_log_loss(&judged[index * alphas..][..alphas]);
            let (objective, estimate) = self.risk(step, &judged[setting]);
            let risk = Risk {
                cells: step.cells,
                training_error: training[setting].error_rate(),
                estimate,
            };
            ((objective, setting), risk)
        };
        let (objectives, risks): (Vec<_>, Vec<_>) = fitted.iter().enumerate().map(assess).unzip();
        let best =
            objectives.into_iter().min_by(|a, b| a.0.total_cmp(&b.0)).map_or(0, |best| best.1);
        let (step, mut rules) = fitted.swap_remove(best / alphas);
        let rule = rules.swap_remove(best % alphas);
        Ok((step.model, Choice { rule, selected_on: judged[best].clone(), risks }))
    }

    /// What is minimised, and what is reported.
    fn risk<M>(self, step: &Step<M>, judged: &HeldOut) -> (f64, f64) {
        let count = judged.scores().len();
        let penalised = match self {
            Self::Validation(_) => return (judged.log_loss(), judged.error_rate()),
            Self::VapnikChervonenkis => {
                judged.error_rate()
                    + vc_margin(step.cells + 1, count, Probability::USUAL_CONFIDENCE)
            }
            Self::DescriptionLength => {
                judged.log_loss()
                    + step.parameters as f64 / 2.0 * (count as f64).ln() / count as f64
            }
        };
        (penalised, penalised)
    }
}
