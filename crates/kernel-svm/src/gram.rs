use sigdet_core::Windows;
use sigdet_numeric::Aligned;

use crate::points::{Embedding, PANEL};
use crate::tiles::fill_rows;
use crate::{Error, Kernel};

/// The Gaussian kernel between each of `rows` and each of `columns`, row after row.
///
/// It is in single precision, so it suits windows whose values have been standardised.
pub fn gram(gamma: f64, rows: &Windows<'_>, columns: &Windows<'_>) -> Result<Vec<f64>, Error> {
    let kernel = Kernel::Gaussian { gamma };
    kernel.check()?;
    columns.shape().require(rows.shape())?;
    let embedding = Embedding::new(&kernel, columns);
    let centres = embedding.embed(rows.values()).interleave(0..rows.len());
    let targets = embedding.embed(columns.values()).interleave(0..columns.len());

    let stride = columns.len().next_multiple_of(PANEL).max(PANEL);
    let mut padded = Aligned::<f32>::zeros(rows.len() * stride);
    fill_rows(
        &kernel,
        &centres,
        &targets,
        &mut padded.chunks_exact_mut(stride).collect::<Vec<_>>(),
    );
    let mut values = Vec::with_capacity(rows.len() * columns.len());
    for row in padded.chunks_exact(stride) {
        values.extend(row[..columns.len()].iter().map(|&value| f64::from(value)));
    }
    Ok(values)
}
