//! Plain rectangles of numbers.

use std::path::Path;

use sigdet_core::{Field, Windows};

use crate::arrays::{Variables, npy};
use crate::error::{Error, Result, refuse};
use crate::format::{self, Format};
use crate::limits;
use crate::table::{Gaps, Table};

/// What settles an ambiguous file of numbers.
#[derive(Clone, Debug, Default)]
pub struct MatrixOptions {
    /// The array to read, in a MAT or NPZ file that has several (`--variable`).
    pub variable: Option<String>,
}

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

/// Reads finite numbers from a text, NPY, NPZ or MAT file. There is at least one.
///
/// Under a header, columns of words and those named as an index, a time, a label or a group are
/// left out.
pub fn read_matrix(path: &Path, options: &MatrixOptions) -> Result<Matrix, Error> {
    read(path, options).map_err(|fault| fault.in_file(path))
}

/// The number of axes of an NPY file, which tells one signal from a batch of one.
pub fn npy_dimensions(path: &Path) -> Result<usize, Error> {
    format::open(path).and_then(|(input, _)| npy::count_axes(&input)).map_err(|it| it.in_file(path))
}

fn read(path: &Path, options: &MatrixOptions) -> Result<Matrix> {
    let (input, format) = format::open(path)?;
    if format == Format::Text {
        let bytes = input.into_bytes()?;
        let table = Table::new(&bytes, |_| false)?;
        let mut columns = table.data_columns();
        let words = table.word_columns(&columns);
        columns.retain(|column| {
            table.heading(*column).is_none_or(|it| {
                !it.is_time() && !it.is(&["label", "group"]) && words.binary_search(column).is_err()
            })
        });
        return Ok(table.load(&table.pair_up(columns)?, &[], Gaps::Refused)?.numbers);
    }
    let matrix = Variables::read(input, format)?.take_main(options.variable.as_deref())?;
    if let Some(place) = matrix.values.iter().position(|&value| !is_usable(value)) {
        let sample = place / matrix.field.values_per_sample();
        let (row, column) = (sample / matrix.columns + 1, sample % matrix.columns + 1);
        refuse!("row {row}, column {column}: {:e} is {UNUSABLE}", matrix.values[place]);
    }
    Ok(matrix)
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
