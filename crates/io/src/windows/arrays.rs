//! Windows in NPY, NPZ and MAT files.

use sigdet_core::note;

use super::labels::Categories;
use super::{Draft, WindowOptions, check_length, column_at};
use crate::arrays::{Content, GROUP_NAMES, LABEL_NAMES, Variable, Variables};
use crate::error::{Result, fault, refuse};

pub(super) fn read(mut variables: Variables, options: &WindowOptions) -> Result<Draft> {
    let is_table = |it: &Variable| it.numbers().is_some_and(|it| it.rows > 1 && it.columns > 1);
    let mut samples = variables.take_only(options.variable.as_deref(), is_table)?;
    let labels = match options.label_column.as_deref() {
        Some(position) if column_at(position, samples.columns).is_some() => None,
        Some(name) if !variables.0.is_empty() => Some(variables.take_named(name)?),
        _ => variables.take_any(LABEL_NAMES),
    };
    let mut notes = Vec::new();
    let labels =
        labels.map(|variable| categories(&variable).map(|it| (variable, it))).transpose()?;

    let windows_in_columns = match (&labels, options.expected_length) {
        (Some((_, it)), _) => {
            it.of_window.len() == samples.columns && samples.rows != samples.columns
        }
        (None, Some(length)) => {
            samples.rows == length && !(length..=length + 2).contains(&samples.columns)
        }
        (None, None) => false,
    };
    if windows_in_columns {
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
    // A recording given by mistake deserves this message more than one about labels.
    if windows == 1 {
        check_length(draft.samples.columns)?;
    }
    draft.split_bare(options)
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
        Content::Unusable(why) => fault!("{why}"),
    };
    Err(why.at(variable.place()))
}
