//! Plain rectangles of numbers.

use sigdet_core::{Field, Windows};

use crate::error::Result;
use crate::limits;

/// Samples in rows and columns.
#[derive(Clone, Debug, PartialEq)]
pub struct Matrix {
    /// Row after row. A complex sample is two values.
    pub values: Vec<f64>,
    /// The number of rows. A one-dimensional array is one row.
    pub rows: usize,
    /// Samples in a row.
    pub columns: usize,
    /// Whether they are real or complex.
    pub field: Field,
}

/// Whether a value may be part of a window.
pub(crate) fn is_usable(value: f64) -> bool {
    value.abs() < Windows::LARGEST_VALUE
}

pub(crate) const UNUSABLE: &str = "missing, infinite or too large; correct it, or remove the row";

impl Matrix {
    pub(crate) fn zeros(rows: usize, columns: usize, field: Field) -> Result<Self> {
        let count = rows.saturating_mul(columns).saturating_mul(field.values_per_sample());
        limits::check(count, limits::VALUES, "values")?;
        Ok(Self { values: limits::zeros(count)?, rows, columns, field })
    }

    pub(crate) fn is_vector(&self) -> bool {
        self.rows == 1 || self.columns == 1
    }

    /// The samples of one column, each as its one or two values.
    pub(crate) fn column(&self, column: usize) -> impl Iterator<Item = &[f64]> {
        self.values.chunks_exact(self.field.values_per_sample()).skip(column).step_by(self.columns)
    }

    pub(crate) fn remove_column(&mut self, column: usize) {
        let parts = self.field.values_per_sample();
        let mut kept = (0..self.columns * parts).map(|value| value / parts != column).cycle();
        self.values.retain(|_| kept.next() == Some(true));
        self.columns -= 1;
    }

    pub(crate) fn transposed(self) -> Result<Self> {
        if self.is_vector() || self.values.is_empty() {
            return Ok(Self { rows: self.columns, columns: self.rows, ..self });
        }
        let mut flipped = Self::zeros(self.columns, self.rows, self.field)?;
        match self.field {
            Field::Real => transpose::<1>(&self, &mut flipped),
            Field::Complex => transpose::<2>(&self, &mut flipped),
        }
        Ok(flipped)
    }
}

fn transpose<const PARTS: usize>(from: &Matrix, to: &mut Matrix) {
    // A band of rows is read down its columns while it stays in the cache.
    const BAND: usize = 32;
    let source = from.values.as_chunks::<PARTS>().0;
    let target = to.values.as_chunks_mut::<PARTS>().0;
    for top in (0..from.rows).step_by(BAND) {
        for column in 0..from.columns {
            for row in top..from.rows.min(top + BAND) {
                target[column * from.rows + row] = source[row * from.columns + column];
            }
        }
    }
}
