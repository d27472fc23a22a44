//! Reads a file that holds one matrix.

use std::path::Path;

use crate::arrays::{Variables, npy};
use crate::error::{Error, Result, refuse};
use crate::format::Format;
use crate::identify;
use crate::matrix::{Matrix, UNUSABLE, is_usable};
use crate::table::{Gaps, Table};

/// What settles an ambiguous file of numbers.
#[derive(Clone, Debug, Default)]
pub struct MatrixOptions {
    /// The array to read, in a MAT or NPZ file that has several (`--variable`).
    pub variable: Option<String>,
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
    identify::open(path)
        .and_then(|(input, _)| npy::count_axes(&input))
        .map_err(|it| it.in_file(path))
}

fn read(path: &Path, options: &MatrixOptions) -> Result<Matrix> {
    let (input, format) = identify::open(path)?;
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
        let row = sample / matrix.columns + 1;
        let column = sample % matrix.columns + 1;
        refuse!("row {row}, column {column}: {:e} is {UNUSABLE}", matrix.values[place]);
    }
    Ok(matrix)
}
