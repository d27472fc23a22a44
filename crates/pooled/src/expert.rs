//! The regression on one view, as it is kept and as it scores.

use sigdet_core::Windows;
use sigdet_kernel_svm::Gram;
use sigdet_numeric::{Matrix, median};

use crate::features::Features;
use crate::{Error, View};

/// Standardised features are counted in these steps of a deviation, up to four deviations.
const STEPS: f32 = 32.0;
/// What a byte holds.
const MOST_STEPS: f32 = i8::MAX as f32;

/// Scores a window by its likeness to some training windows, in one view.
#[derive(Clone, Debug, PartialEq)]
pub struct Expert {
    /// What it compares.
    pub view: View,
    /// Its kernel is `1 + exp(-gamma d)`, for the mean square `d` of standardised differences.
    pub gamma: f64,
    /// The mean of each feature in training.
    pub means: Vec<f32>,
    /// The deviation of each feature in training.
    pub deviations: Vec<f32>,
    /// The standardised features of each of those windows, in 32nds of a deviation.
    pub centres: Vec<i8>,
    /// For each kind of signal, the weight of each of those windows.
    pub coefficients: Vec<Vec<f64>>,
}

impl Expert {
    /// An expert with all these windows as its centres, and no coefficients yet.
    pub(crate) fn centred_on(features: &Features<'_>, view: View) -> Self {
        let (means, mut deviations) = features.moments(view);
        let least = least_deviation(view, &deviations);
        deviations.iter_mut().for_each(|deviation| *deviation = deviation.max(least));
        let (centres, coefficients) = (Vec::new(), Vec::new());
        let expert = Self { view, gamma: view.gamma(), means, deviations, centres, coefficients };
        let nearest = |steps: f64| (steps + 0.5_f64.copysign(steps)) as i8;
        Self { centres: expert.standardise(features).into_iter().map(nearest).collect(), ..expert }
    }

    pub(crate) fn weighted(mut self, weight: f64) -> Self {
        self.coefficients.iter_mut().flatten().for_each(|coefficient| *coefficient *= weight);
        self
    }

    /// The number of its centres.
    pub fn centre_count(&self) -> usize {
        self.centres.len() / self.means.len().max(1)
    }

    pub(crate) fn is_sound(&self, features: usize, kinds: usize) -> bool {
        let has_one_each = |weights: &Vec<f64>| {
            weights.len() * features == self.centres.len()
                && weights.iter().all(|weight| weight.is_finite())
        };
        [self.means.len(), self.deviations.len()] == [features; 2]
            && !self.centres.is_empty()
            && self.means.iter().all(|mean| mean.is_finite())
            && self.deviations.iter().all(|deviation| deviation.is_normal())
            && self.coefficients.len() == kinds
            && self.coefficients.iter().all(has_one_each)
    }

    /// Features in steps from their mean. The limit keeps one odd feature from outweighing the
    /// rest.
    fn standardise(&self, features: &Features<'_>) -> Vec<f64> {
        let gains: Vec<f32> = self.deviations.iter().map(|deviation| STEPS / deviation).collect();
        let mut steps = Vec::with_capacity(features.window_count() * self.means.len());
        for (first, values) in features.runs(self.view) {
            let scales = self.means[first..].iter().zip(&gains[first..]);
            steps.extend(values.iter().zip(scales).map(|(value, (mean, gain))| {
                f64::from(((value - mean) * gain).clamp(-MOST_STEPS, MOST_STEPS))
            }));
        }
        steps
    }

    fn centres_as_windows(&self) -> Result<Windows<'static>, Error> {
        let values: Vec<f64> = self.centres.iter().map(|&steps| steps.into()).collect();
        Ok(Windows::real(values, self.means.len())?)
    }

    /// Its centres, laid out for [`Expert::kernel`].
    pub(crate) fn gram(&self) -> Result<Gram, Error> {
        let gamma = self.gamma / self.means.len() as f64 / f64::from(STEPS * STEPS);
        Ok(Gram::new(gamma, &self.centres_as_windows()?)?)
    }

    /// The kernel between each window and each centre.
    pub(crate) fn kernel(&self, gram: &Gram, features: &Features<'_>) -> Matrix {
        self.with_intercept(gram.rows(&self.standardise(features)))
    }

    /// The kernel between its own centres.
    pub(crate) fn own_kernel(&self) -> Result<Matrix, Error> {
        Ok(self.with_intercept(self.gram()?.rows(self.centres_as_windows()?.values())))
    }

    fn with_intercept(&self, mut gaussians: Vec<f64>) -> Matrix {
        gaussians.iter_mut().for_each(|value| *value += 1.0);
        let rows = gaussians.len() / self.centre_count();
        Matrix::new(gaussians, rows, self.centre_count())
    }
}

/// A feature that varies less than this may be mostly rounding.
fn least_deviation(view: View, deviations: &[f32]) -> f32 {
    match view {
        // These are logarithms and shares, so they have no unit.
        View::Spectra | View::Shape => 1e-2,
        View::Contests | View::Samples => {
            let usual = median(deviations.iter().map(|&own| own.into()).collect()).unwrap_or(0.0);
            (0.05 * usual as f32).max(1e-5)
        }
    }
}
