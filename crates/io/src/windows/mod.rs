//! Tables of windows, one to a row.

mod archive;
mod arrays;
mod bare;
mod labels;
mod text;

use std::path::Path;

use sigdet_core::{Kinds, Labels, Note, Shape, Windows};

use crate::arrays::Variables;
use crate::error::{Error, Result, fault, quoted, refuse};
use crate::format::{self, Format};
use crate::limits;
use crate::matrix::Matrix;
use crate::table::column_at;
pub use arrays::has_channels_last;
use labels::Categories;
pub use labels::{is_noise_label, read_kinds};

/// What the caller needs of a table of windows, and what settles an ambiguous one.
#[derive(Clone, Debug, Default)]
pub struct WindowOptions {
    /// Whether to refuse a table without usable labels.
    pub labels_required: bool,
    /// The label of each kind of signal (`--positive`). Every other label is noise.
    pub positive: Vec<String>,
    /// Where the labels are (`--label-column`): a column's name, its number counted from 1,
    /// `first` or `last`; or the name of a variable.
    pub label_column: Option<String>,
    /// The array of windows, in a MAT or NPZ file that has several (`--variable`).
    pub variable: Option<String>,
    /// The samples in each channel of a window and the channels, if a model fixes them. They tell
    /// whether a table without a header has a column of labels, and which axis of an array is which;
    /// a table of another size is still returned.
    pub expected_size: Option<[usize; 2]>,
    /// What the labels meant when that model was trained.
    pub expected_labels: Option<Labels>,
}

impl WindowOptions {
    fn expected_length(&self) -> Option<usize> {
        self.expected_size.map(|[length, _]| length)
    }
}

/// At least one window, and what the file says about each.
#[derive(Clone, Debug, PartialEq)]
pub struct WindowTable {
    /// The windows, in the file's order. Each holds the first sample of every channel, then the
    /// second, and so on.
    pub windows: Windows<'static>,
    /// The number of channels.
    pub channels: usize,
    /// What each holds. Always there if [`WindowOptions::labels_required`].
    pub kinds: Option<Kinds>,
    /// The group of each, numbered from zero in order of first appearance.
    pub groups: Option<Vec<usize>>,
    /// What was inferred or left out, to be shown to the user.
    pub notes: Vec<Note>,
}

impl WindowTable {
    /// Whether each window holds any signal.
    pub fn labels(&self) -> Option<Vec<bool>> {
        self.kinds.as_ref().map(Kinds::flags)
    }
}

/// Reads windows from a text, `.ts`, NPY, NPZ, MAT or HDF5 file.
pub fn read_windows(path: &Path, options: &WindowOptions) -> Result<WindowTable, Error> {
    let read = || match format::open(path)? {
        (input, Format::Text) => match input.into_bytes()? {
            bytes if archive::begins(&bytes) => archive::read(&bytes)?.finish(options),
            bytes => text::read(&bytes, options)?.finish(options),
        },
        (input, format) => arrays::read(Variables::read(input, format)?, options)?.finish(options),
    };
    read().map_err(|fault| fault.in_file(path))
}

/// A table whose labels are still as the file spells them.
struct Draft {
    samples: Matrix,
    channels: usize,
    labels: Option<Categories>,
    groups: Option<Categories>,
    notes: Vec<Note>,
}

impl Draft {
    fn finish(self, options: &WindowOptions) -> Result<WindowTable> {
        let Self { samples, channels, labels, groups, mut notes } = self;
        limits::check(samples.rows, limits::ROWS, "windows")?;
        check_length(samples.columns)?;
        let shape = Shape { length: samples.columns, field: samples.field };
        let windows = Windows::new(samples.values, shape).map_err(|error| fault!("{error}"))?;
        let (positive, trained) = (&options.positive, options.expected_labels.as_ref());
        let kinds = match labels.map(|own| own.kinds(positive, trained, &mut notes)).transpose() {
            Ok(None) if options.labels_required => refuse!(
                "there are no labels; save them beside the windows, in an NPZ or MAT file, as y"
            ),
            // Labels that nobody asked for must not stop the scoring.
            Err(_) if !options.labels_required && positive.is_empty() => None,
            kinds => kinds?,
        };
        if options.labels_required && positive.is_empty() && trained.is_none() {
            kinds.iter().try_for_each(check_for_strays)?;
        }
        if let Some(window) = groups.as_ref().and_then(Categories::first_missing)
            && options.labels_required
        {
            refuse!("window {} has no group; give every window one, or none", window + 1);
        }
        Ok(WindowTable {
            windows,
            channels,
            kinds,
            groups: groups.map(|groups| groups.of_window),
            notes,
        })
    }
}

/// Where the kinds were inferred, one of a single window is likelier a slip, or a row of totals.
fn check_for_strays(Kinds { labels, of_window }: &Kinds) -> Result<()> {
    for (kind, label) in labels.positive.iter().enumerate() {
        let mut windows = (1..).zip(of_window).filter(|(_, own)| **own == Some(kind));
        if let (Some((window, _)), None) = (windows.next(), windows.next()) {
            refuse!(
                "only window {window} is labelled {}; correct it, or name the kinds with --positive",
                quoted(label)
            );
        }
    }
    Ok(())
}

fn check_length(length: usize) -> Result<()> {
    limits::check(length, limits::WINDOW_LENGTH, "samples in a window").map_err(|fault| {
        fault!("{fault}; if this is a recording, give its annotations with --events")
    })
}
