use rayon::prelude::*;
use sigdet_core::{Scorer, Shape};
use sigdet_kernel_svm::Svm;
use sigdet_numeric::dot;
use sigdet_pooled::{Expert, Pooled};
use sigdet_semiparam::{HardTest, SoftTest};
use sigdet_srm::{FilterBank, QuadraticForm};

/// An energy is so quick that fewer windows are not worth a task.
const WINDOWS_PER_TASK: usize = 4096;

/// The sum of the squares of a window's values.
#[derive(Clone, Copy, Debug)]
pub struct Energy(pub Shape);

impl Scorer for Energy {
    fn shape(&self) -> Shape {
        self.0
    }

    fn score_into(&self, values: &[f64], scores: &mut [f64]) {
        let windows = scores
            .par_iter_mut()
            .zip(values.par_chunks(self.0.width()))
            .with_min_len(WINDOWS_PER_TASK);
        windows.for_each(|(score, window)| *score = dot(window, window));
    }

    fn slide(&self, values: &[f64], hop: usize, scores: &mut [f64]) {
        let windows =
            values.windows(self.0.width()).step_by(hop * self.0.field.values_per_sample());
        scores.iter_mut().zip(windows).for_each(|(score, window)| *score = dot(window, window));
    }
}

/// Any of the fitted detectors of windows.
#[derive(Clone, Debug)]
#[allow(missing_docs, reason = "each holds one documented type")]
pub enum Detector {
    Energy(Energy),
    Filters(FilterBank),
    Form(QuadraticForm),
    Svm(Svm),
    Hard(Box<HardTest<Svm>>),
    Soft(Box<SoftTest>),
    Pooled(Pooled),
}

impl Detector {
    /// The detector as a scorer of windows.
    pub fn scorer(&self) -> &dyn Scorer {
        match self {
            Self::Energy(energy) => energy,
            Self::Filters(bank) => bank,
            Self::Form(form) => form,
            Self::Svm(svm) => svm,
            Self::Hard(test) => &**test,
            Self::Soft(test) => &**test,
            Self::Pooled(pooled) => pooled,
        }
    }

    /// The numbers that say how large it is, by name.
    pub fn sizes(&self) -> Vec<(&'static str, usize)> {
        match self {
            Self::Energy(_) | Self::Form(_) => vec![],
            Self::Filters(bank) => {
                vec![("rank", bank.filters().len()), ("taps", bank.shape().length)]
            }
            Self::Svm(svm) => vec![("support_vectors", svm.coefficients().len())],
            Self::Hard(test) => vec![("support_vectors", test.inner().coefficients().len())],
            Self::Soft(test) => vec![("components", test.law().components.len())],
            Self::Pooled(pooled) => {
                let experts = &pooled.parts().experts;
                vec![
                    ("features", experts.iter().map(|expert| expert.means.len()).sum()),
                    ("centres", experts.iter().map(Expert::centre_count).fold(0, usize::max)),
                ]
            }
        }
    }
}
