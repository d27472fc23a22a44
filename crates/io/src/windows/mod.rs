//! Tables of windows, one to a row.

mod arrays;
mod bare;
mod labels;
mod text;

use std::path::Path;

use sigdet_core::{Note, Shape, Windows};

use crate::arrays::Variables;
use crate::error::{Error, Result, fault, refuse};
use crate::format::{self, Format};
use crate::limits;
use crate::matrix::Matrix;
use crate::table::column_at;
use labels::Categories;
pub use labels::{is_noise_label, signal_labels};

/// What the caller needs of a table of windows, and what settles an ambiguous one.
#[derive(Clone, Debug, Default)]
pub struct WindowOptions {
    /// Whether to refuse a table without usable labels.
    pub labels_required: bool,
    /// The label that means signal (`--positive`). Every other label is noise.
    pub positive: Option<String>,
    /// Where the labels are (`--label-column`): a column's name, its number counted from 1,
    /// `first` or `last`; or the name of a variable.
    pub label_column: Option<String>,
    /// The array of windows, in a MAT or NPZ file that has several (`--variable`).
    pub variable: Option<String>,
    /// The samples in a window, if a model fixes it. It tells whether a table without a header
    /// has a column of labels; a table of another length is still returned.
    pub expected_length: Option<usize>,
}

/// At least one window, and what the file says about each.
#[derive(Clone, Debug, PartialEq)]
pub struct WindowTable {
    /// The windows, in the file's order.
    pub windows: Windows<'static>,
    /// Which are signal. Always there if [`WindowOptions::labels_required`].
    pub labels: Option<Vec<bool>>,
    /// The group of each, numbered from zero in order of first appearance.
    pub groups: Option<Vec<usize>>,
    /// What was inferred or left out, to be shown to the user.
    pub notes: Vec<Note>,
}

/// Reads windows from a text, NPY, NPZ or MAT file.
pub fn read_windows(path: &Path, options: &WindowOptions) -> Result<WindowTable, Error> {
    let read = || match format::open(path)? {
        (input, Format::Text) => text::read(&input.into_bytes()?, options)?.finish(options),
        (input, format) => arrays::read(Variables::read(input, format)?, options)?.finish(options),
    };
    read().map_err(|fault| fault.in_file(path))
}

/// A table whose labels are still as the file spells them.
struct Draft {
    samples: Matrix,
    labels: Option<Categories>,
    groups: Option<Categories>,
    notes: Vec<Note>,
}

impl Draft {
    fn finish(self, options: &WindowOptions) -> Result<WindowTable> {
        let Self { samples, labels, groups, mut notes } = self;
        limits::check(samples.rows, limits::ROWS, "windows")?;
        check_length(samples.columns)?;
        let shape = Shape { length: samples.columns, field: samples.field };
        let windows = Windows::new(samples.values, shape).map_err(|error| fault!("{error}"))?;
        let labels = labels.map(|labels| labels.signals(options.positive.as_deref(), &mut notes));
        let labels = match labels.transpose() {
            // Labels that nobody asked for must not stop the scoring.
            Err(_) if !options.labels_required && options.positive.is_none() => None,
            labels => labels?,
        };
        if let Some(window) = groups.as_ref().and_then(Categories::first_missing)
            && options.labels_required
        {
            refuse!("window {} has no group; give every window one, or none", window + 1);
        }
        Ok(WindowTable { windows, labels, groups: groups.map(|groups| groups.of_window), notes })
    }
}

fn check_length(length: usize) -> Result<()> {
    limits::check(length, limits::WINDOW_LENGTH, "samples in a window").map_err(|fault| {
        fault!("{fault}; if this is a recording, give its annotations with --events")
    })
}
