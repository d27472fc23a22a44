use ndarray::ArrayView1;
use sigdet_core::{Scorer, Shape};

/// A linfa-svm classifier as a [`Scorer`], so that it can be an inner detector.
#[derive(Clone, Debug)]
pub struct LinfaSvm {
    /// The classifier, with `true` for signal.
    pub svm: linfa_svm::Svm<f64, bool>,
    /// The number of values in each row that it was trained on.
    pub length: usize,
}

impl Scorer for LinfaSvm {
    fn shape(&self) -> Shape {
        Shape::real(self.length)
    }

    fn score_into(&self, values: &[f64], scores: &mut [f64]) {
        for (score, row) in scores.iter_mut().zip(values.chunks_exact(self.length)) {
            *score = self.svm.weighted_sum(&ArrayView1::from(row)) - self.svm.rho;
        }
    }
}
