//! Opens users' files, and passes on what the readers noticed.

use std::path::{Path, PathBuf};

use sigdet_core::{Kinds, Shape, Windows};
use sigdet_io::{
    MarkOptions, Marked, MatrixOptions, RawFormat, Recording, RecordingOptions, TimeUnit,
    WindowOptions, WindowTable, Zone,
};
use sigdet_pipeline::Model;

use crate::error::About;
use crate::notes::{pass_on, report_losses};
use crate::{Error, Listener};

/// What settles ambiguous files. Each is the command line's option of the same name.
#[derive(Clone, Debug, Default)]
#[allow(missing_docs)]
pub struct Reading {
    pub positive: Vec<String>,
    pub label_column: Option<String>,
    pub variable: Option<String>,
    pub rate: Option<f64>,
    pub channels: Vec<String>,
    pub iq: bool,
    pub labels: Vec<String>,
    pub marked: Marked,
    /// With the number of channels.
    pub raw: Option<(RawFormat, usize)>,
    pub time_expansion: Option<f64>,
    pub utc_offset: Option<Zone>,
    pub time_unit: Option<TimeUnit>,
    pub time_columns: Vec<String>,
    pub event_columns: Vec<String>,
}

impl Reading {
    pub(crate) fn windows(
        &self,
        path: &Path,
        labels_required: bool,
        model: Option<&Model>,
        listener: &dyn Listener,
    ) -> Result<WindowTable, Error> {
        let Self { positive, label_column, variable, .. } = self.clone();
        let options = WindowOptions {
            labels_required,
            positive,
            label_column,
            variable,
            expected_size: model.map(Model::window_size).transpose().about(path)?,
            expected_labels: model.map(|model| model.labels_of_tables.clone()),
        };
        let mut table = sigdet_io::read_windows(path, &options)?;
        // To a model of one kind, every positive label is that kind.
        if let (Some([_]), Some(kinds)) = (model.map(|model| &model.classes[..]), &mut table.kinds)
        {
            *kinds = Kinds::of_flags(&kinds.flags());
        }
        pass_on(&table.notes, path, listener);
        Ok(table)
    }

    /// Reads vectors of the known `length` from the columns of a file, or else from its rows.
    /// Without a length, the file is one vector.
    pub(crate) fn vectors(path: &Path, length: Option<usize>) -> Result<Windows<'static>, Error> {
        let matrix = sigdet_io::read_matrix(path, &MatrixOptions::default())?;
        let (rows, columns) = (matrix.rows, matrix.columns);
        let parts = matrix.field.values_per_sample();
        let length = match length {
            None if rows.min(columns) == 1 => Ok(rows * columns),
            None => Err("one row of".to_owned()),
            Some(length) if rows == length || columns == length => Ok(length),
            Some(length) => Err(format!("columns of {length}")),
        };
        let refusal =
            |form| format!("expected {form} numbers, but there are {rows} rows of {columns}");
        let length = length.map_err(refusal).about(path)?;
        let place = |vector: usize, sample: usize| {
            if rows == length { sample * columns + vector } else { vector * columns + sample }
        };
        let mut values = Vec::new();
        for (vector, sample) in (0..rows * columns).map(|index| (index / length, index % length)) {
            values.extend(&matrix.values[place(vector, sample) * parts..][..parts]);
        }
        Windows::new(values, Shape { length, field: matrix.field }).about(path)
    }

    /// Those of its options that are for tables of marks.
    pub fn mark_options(&self) -> MarkOptions {
        let Self { label_column, time_columns, time_unit, utc_offset, .. } = self.clone();
        MarkOptions { label_column, time_columns, time_unit, utc_offset }
    }

    pub(crate) fn recording_options(&self, model: Option<&Model>) -> RecordingOptions {
        let &Self { rate, raw, time_expansion, utc_offset, .. } = self;
        let iq = self.iq || model.is_some_and(|model| model.input.iq);
        RecordingOptions {
            iq,
            variable: self.variable.clone(),
            rate,
            raw,
            time_expansion,
            utc_offset,
        }
    }

    pub(crate) fn open(
        &self,
        files: &[PathBuf],
        model: Option<&Model>,
        listener: &dyn Listener,
    ) -> Result<Recording, Error> {
        let recording = Recording::open_all(files, &self.recording_options(model))?;
        pass_on(recording.notes(), &files[0], listener);
        report_losses(recording.losses(), listener);
        Ok(recording)
    }
}
