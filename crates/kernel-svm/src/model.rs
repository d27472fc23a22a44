use rayon::prelude::*;
use sigdet_core::{Scorer, Shape, Windows};
use sigdet_numeric::dot;
use sigdet_vector::Real;

use crate::points::{Centres, Embedding};
use crate::tiles::add_expansion;
use crate::{Error, Kernel};

/// The rounding allowed in a score, whose margins are at -1 and 1.
const SCORE_ERROR: f64 = 2e-4;
/// Windows that are laid out and scored at once.
const BATCH: usize = 256;

/// The detector `Σ coefficient k(support vector, x) + bias`. Positive means signal.
#[derive(Clone, Debug)]
pub struct Svm {
    support_vectors: Windows<'static>,
    coefficients: Vec<f64>,
    bias: f64,
    embedding: Embedding,
    centres: Precision,
}

#[derive(Clone, Debug)]
enum Precision {
    Single(Centres<f32>),
    Double(Centres<f64>),
}

impl Svm {
    /// Builds a machine from its parts.
    ///
    /// # Errors
    /// If the kernel's settings are unusable, or the coefficients are not finite or not one for each.
    pub fn new(
        kernel: Kernel,
        support_vectors: Windows<'static>,
        coefficients: Vec<f64>,
        bias: f64,
    ) -> Result<Self, Error> {
        kernel.check()?;
        let size = dot(&coefficients, &coefficients).sqrt();
        if coefficients.len() != support_vectors.len() || !(size + bias).is_finite() {
            return Err(Error::BadCoefficients);
        }
        let embedding = Embedding::new(&kernel, &support_vectors);
        // Tiny coefficients give tiny scores, whose differences must survive too.
        let rounding =
            embedding.conditioning(&support_vectors) * size.max(1.0) * <f32 as Real>::EPSILON;
        let (values, all) = (support_vectors.values(), 0..coefficients.len());
        let centres =
            if matches!(kernel, Kernel::Gaussian { .. }) && rounding < SCORE_ERROR && size > 1e-9 {
                Precision::Single(embedding.embed(values).interleave(all))
            } else {
                Precision::Double(embedding.embed(values).interleave(all))
            };
        Ok(Self { support_vectors, coefficients, bias, embedding, centres })
    }

    /// The kernel.
    pub fn kernel(&self) -> &Kernel {
        &self.embedding.kernel
    }

    /// The training windows that the score depends on.
    pub fn support_vectors(&self) -> &Windows<'static> {
        &self.support_vectors
    }

    /// The signed weight of each support vector, `y α`.
    pub fn coefficients(&self) -> &[f64] {
        &self.coefficients
    }

    /// The constant part of the score.
    pub fn bias(&self) -> f64 {
        self.bias
    }

    fn score_batch<T: Real>(&self, centres: &Centres<T>, values: &[f64], scores: &mut [f64]) {
        let points = self.embedding.embed::<T>(values);
        scores.fill(self.bias);
        add_expansion(
            self.kernel(),
            centres,
            &self.coefficients,
            &points.interleave(0..points.len()),
            scores,
        );
    }
}

impl Scorer for Svm {
    fn shape(&self) -> Shape {
        self.support_vectors.shape()
    }

    fn score_into(&self, values: &[f64], scores: &mut [f64]) {
        let batches =
            scores.par_chunks_mut(BATCH).zip(values.par_chunks(BATCH * self.shape().width()));
        batches.for_each(|(scores, values)| match &self.centres {
            Precision::Single(centres) => self.score_batch(centres, values, scores),
            Precision::Double(centres) => self.score_batch(centres, values, scores),
        });
    }
}
