use sigdet_core::Windows;
use sigdet_vector::Aligned;

use crate::points::{Embedding, PANEL, Targets};
use crate::tiles::fill_rows;
use crate::{Error, Kernel};

/// The Gaussian kernel between each of `rows` and each of `columns`, row after row.
///
/// It is in single precision, so it suits windows whose values have been standardised.
///
/// # Errors
/// If the shapes differ, or `gamma` is not positive and finite.
pub fn gram(gamma: f64, rows: &Windows<'_>, columns: &Windows<'_>) -> Result<Vec<f64>, Error> {
    columns.shape().require(rows.shape())?;
    Ok(Gram::new(gamma, columns)?.rows(rows.values()))
}

/// The columns of a [`gram`], laid out once for any number of rows.
#[derive(Clone, Debug)]
pub struct Gram {
    embedding: Embedding,
    targets: Targets<f32>,
}

impl Gram {
    /// Lays out the columns.
    ///
    /// # Errors
    /// If `gamma` is not positive and finite.
    pub fn new(gamma: f64, columns: &Windows<'_>) -> Result<Self, Error> {
        let kernel = Kernel::Gaussian { gamma };
        kernel.check()?;
        let embedding = Embedding::new(&kernel, columns);
        let targets = embedding.embed(columns.values()).interleave(0..columns.len());
        Ok(Self { embedding, targets })
    }

    /// The row of each whole window in `values`, which have the shape of the columns.
    pub fn rows(&self, values: &[f64]) -> Vec<f64> {
        let (points, columns) = (self.embedding.embed(values), self.targets.count);
        let stride = columns.next_multiple_of(PANEL).max(PANEL);
        let mut padded = Aligned::<f32>::zeros(points.len() * stride);
        fill_rows(
            &self.embedding.kernel,
            &points.interleave(0..points.len()),
            &self.targets,
            &mut padded.chunks_exact_mut(stride).collect::<Vec<_>>(),
        );
        let mut values = Vec::with_capacity(points.len() * columns);
        for row in padded.chunks_exact(stride) {
            values.extend(row[..columns].iter().map(|&value| f64::from(value)));
        }
        values
    }
}
