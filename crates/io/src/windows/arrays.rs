//! Windows in NPY, NPZ, MAT and HDF5 files.

use sigdet_core::{Note, note};

use super::draft::{Draft, check_length};
use super::labels::Categories;
use super::options::WindowOptions;
use crate::arrays::{Axes, Content, GROUP_NAMES, LABEL_NAMES, Variable, Variables};
use crate::error::{Result, fault, refuse};
use crate::matrix::Matrix;
use crate::table::column_at;

pub(super) fn read(mut variables: Variables, options: &WindowOptions) -> Result<Draft> {
    let is_table = |it: &Variable| match &it.content {
        Content::Numbers(matrix) => matrix.rows > 1 && matrix.columns > 1,
        content => matches!(content, Content::Cube(..)),
    };
    let (mut samples, axes) = match variables.take_only(options.variable.as_deref(), is_table)? {
        Variable { content: Content::Cube(matrix, axes), .. } => (matrix, Some(axes)),
        variable => (variable.into_numbers()?, None),
    };
    let labels = match options.label_column.as_deref() {
        Some(position) if axes.is_none() && column_at(position, samples.columns).is_some() => None,
        Some(name) if !variables.0.is_empty() => Some(variables.take_named(name)?),
        _ => variables.take_any(LABEL_NAMES),
    };
    let mut notes = Vec::new();
    let labels =
        labels.map(|variable| categories(&variable).map(|it| (variable, it))).transpose()?;

    let count = labels.as_ref().map(|(_, it)| it.of_window.len());
    let mut channels = 1;
    if let Some(axes) = axes {
        (samples, channels) = interleaved(&samples, axes, count, options, &mut notes);
    } else if has_windows_in_columns(&samples, count, options) {
        samples = samples.transposed()?;
        notes.push(note!("took each column of the array as a window"));
    }

    let windows = samples.rows;
    let one_each = |(variable, categories): (Variable, Categories)| match categories.of_window.len()
    {
        count if count == windows => Ok(categories),
        count => {
            Err(fault!("there are {count} entries for {windows} windows").at(variable.place()))
        }
    };
    let groups = variables.take_any(GROUP_NAMES);
    let groups =
        groups.map(|variable| categories(&variable).and_then(|it| one_each((variable, it))));
    let draft = Draft {
        samples,
        channels,
        labels: labels.map(one_each).transpose()?,
        groups: groups.transpose()?,
        notes,
    };
    if draft.labels.is_some() {
        return Ok(draft);
    }
    let could_label = |it: &Variable| categories(it).is_ok_and(|it| it.of_window.len() == windows);
    if options.labels_required
        && options.label_column.is_none()
        && variables.0.iter().any(could_label)
    {
        refuse!(
            "no variable is named \"label\", \"labels\" or \"y\"; choose the labels among {} with \
             --label-column",
            variables.names()
        );
    }
    if axes.is_some() {
        return Ok(draft);
    }
    // A recording given by mistake deserves this message more than one about labels.
    if windows == 1 {
        check_length(draft.samples.columns)?;
    }
    draft.split_bare(options)
}

fn has_windows_in_columns(
    samples: &Matrix,
    labels: Option<usize>,
    options: &WindowOptions,
) -> bool {
    match (labels, options.expected_length()) {
        (Some(count), _) => count == samples.columns && samples.rows != samples.columns,
        (None, Some(length)) => {
            // A row may hold an index and a label besides its window.
            let rows_fit = (length..=length + 2).contains(&samples.columns);
            samples.rows == length && !rows_fit
        }
        (None, None) => false,
    }
}

/// Whether two axes of these sizes are samples and channels, as in Keras, and not channels and
/// samples, as in aeon and MNE. A model's samples and channels settle it.
pub fn has_channels_last([first, last]: [usize; 2], expected: Option<[usize; 2]>) -> bool {
    /// A window is seldom so short, and seldom has more channels than samples as well.
    const FEW: usize = 16;
    match expected {
        Some(size) if size == [first, last] || size == [last, first] => size != [last, first],
        _ => last < first && last <= FEW,
    }
}

/// A row for each window of an array of three axes, and the number of channels.
fn interleaved(
    samples: &Matrix,
    axes: Axes,
    labels: Option<usize>,
    options: &WindowOptions,
    notes: &mut Vec<Note>,
) -> (Matrix, usize) {
    let [first, middle, last] = axes.sizes;
    let fits = |[a, b]: [usize; 2]| {
        options.expected_size.is_some_and(|own| own == [a, b] || own == [b, a])
    };
    // EEGLAB counts its windows along the last axis.
    let has_windows_last = match labels {
        Some(count) => count == last && count != first,
        None => fits([first, middle]) && !fits([middle, last]),
    };
    let [windows, a, b] = if has_windows_last { [2, 0, 1] } else { [0, 1, 2] };
    let [length, channels] =
        match has_channels_last([a, b].map(|axis| axes.sizes[axis]), options.expected_size) {
            true => [a, b],
            false => [b, a],
        };
    let order = [windows, length, channels];
    let [windows, length, channels] = order.map(|axis| axes.sizes[axis]);
    if order != [0, 2, 1] {
        notes.push(note!(
            "took the array as {windows} windows of {channels} channels of {length} samples"
        ));
    }
    (axes.reorder(samples, order), channels)
}

fn categories(variable: &Variable) -> Result<Categories> {
    let why = match &variable.content {
        Content::Words(words) => return Ok(Categories::new(words)),
        Content::Numbers(matrix) if matrix.is_vector() => {
            return Ok(Categories::of_numbers(
                matrix.values.chunks(matrix.field.values_per_sample()),
            ));
        }
        Content::Numbers(matrix) => {
            fault!("one entry for each window is needed, not {} by {}", matrix.rows, matrix.columns)
        }
        Content::Cube(..) => fault!("one entry for each window is needed, not three dimensions"),
        Content::Unusable(why) => fault!("{why}"),
    };
    Err(why.at(variable.place()))
}
