//! Opens users' files, and passes on what the readers noticed.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use sigdet_core::{Field, Shape, Source, Span, Windows};
use sigdet_io::{
    AnnotationOptions, MatrixOptions, Recording, RecordingOptions, WindowOptions, WindowTable,
    limits,
};
use sigdet_pipeline::{Annotated, Model};

use crate::error::About;
use crate::{Error, Listener};

/// What settles ambiguous files. Each is the command line's option of the same name.
#[derive(Clone, Debug, Default)]
#[allow(missing_docs)]
pub struct Reading {
    pub positive: Option<String>,
    pub label_column: Option<String>,
    pub variable: Option<String>,
    pub rate: Option<f64>,
    pub channel: Option<String>,
    pub iq: bool,
    pub label: Option<String>,
}

/// One channel of an open recording.
pub struct Channel {
    /// Its name, or else its number counted from one.
    pub label: String,
    /// Its name, if it has one and the recording has other channels.
    pub name: Option<String>,
    /// Samples a second.
    pub rate: f64,
    /// The samples.
    pub source: Box<dyn Source>,
}

impl Channel {
    pub(crate) fn annotated<'a>(&'a self, events: &'a [Span]) -> Annotated<'a> {
        Annotated { source: &*self.source, rate: self.rate, events }
    }
}

/// Recordings with their annotation files, and recordings of background alone.
#[derive(Clone, Debug, Default)]
pub struct Recordings {
    /// Each recording, and the file of its events if it has any.
    pub files: Vec<(PathBuf, Option<PathBuf>)>,
}

/// Opens a model file.
pub fn load_model(path: &Path) -> Result<Model, Error> {
    let (mut file, mut text) = (File::open(path).about(path)?.take(64), Vec::new());
    file.read_to_end(&mut text).about(path)?;
    // A recording given in the model's place may be far too large to read.
    if text.trim_ascii_start().first().is_none_or(|&first| first == b'{') {
        file.set_limit(limits::FILE_BYTES);
        file.read_to_end(&mut text).about(path)?;
    }
    Model::from_json(&text).about(path)
}

pub(crate) fn pass_on(notes: &[String], path: &Path, listener: &dyn Listener) {
    notes.iter().for_each(|note| listener.note(&format!("{}: {note}", path.display())));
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
        let expected_length = model.map(|model| model.shape().length);
        let table = sigdet_io::read_windows(
            path,
            &WindowOptions { labels_required, positive, label_column, variable, expected_length },
        )?;
        pass_on(&table.notes, path, listener);
        Ok(table)
    }

    /// Reads vectors of the known `length` from the columns of a file, or else from its rows.
    /// Without a length, the file is one vector.
    pub(crate) fn vectors(
        path: &Path,
        field: Field,
        length: Option<usize>,
    ) -> Result<Windows<'static>, Error> {
        let matrix = sigdet_io::read_matrix(path, &MatrixOptions::default())?;
        let (rows, columns, parts) =
            (matrix.rows, matrix.columns, matrix.field.values_per_sample());
        let length =
            match length {
                None if rows.min(columns) == 1 => rows * columns,
                Some(length) if rows == length || columns == length => length,
                None => {
                    return Err(format!(
                        "expected one row of numbers, but there are {rows} rows of {columns}"
                    ))
                    .about(path);
                }
                Some(length) => return Err(format!(
                    "expected columns of {length} numbers, but there are {rows} rows of {columns}"
                ))
                .about(path),
            };
        let place = |vector: usize, sample: usize| {
            if rows == length { sample * columns + vector } else { vector * columns + sample }
        };
        // Real numbers in a file for complex windows have no imaginary part.
        let field = if matrix.field == Field::Complex { Field::Complex } else { field };
        let mut values = Vec::new();
        for (vector, sample) in (0..rows * columns).map(|index| (index / length, index % length)) {
            let given = &matrix.values[place(vector, sample) * parts..][..parts];
            values.extend(given.iter().chain([&0.0]).take(field.values_per_sample()));
        }
        Windows::new(values, Shape { length, field }).about(path)
    }

    pub(crate) fn open(&self, path: &Path, listener: &dyn Listener) -> Result<Recording, Error> {
        let recording = Recording::open(
            path,
            &RecordingOptions { iq: self.iq, variable: self.variable.clone() },
        )?;
        pass_on(recording.notes(), path, listener);
        Ok(recording)
    }

    /// The channel that was asked for, or else the one named like the model's.
    pub(crate) fn chosen_channel(
        &self,
        recording: &Recording,
        model: Option<&Model>,
    ) -> Result<Option<usize>, Error> {
        let has_names = recording.channels().len() > 1 && recording.channels()[0].name.is_some();
        let trained_on = model.and_then(|model| model.channel.as_ref()).filter(|_| has_names);
        Ok(self
            .channel
            .as_ref()
            .or(trained_on)
            .map(|wanted| recording.find_channel(wanted))
            .transpose()?)
    }

    /// `fallback_rate` serves a file that has no rate when none was given.
    pub(crate) fn channel(
        &self,
        recording: &Recording,
        index: usize,
        path: &Path,
        fallback_rate: Option<f64>,
    ) -> Result<Channel, Error> {
        let sigdet_io::Channel { name, rate } = recording.channels()[index].clone();
        let rate = match (rate, self.rate) {
            (Some(own), Some(given)) if (own / given - 1.0).abs() > 1e-3 => {
                return Err(format!(
                    "its sample rate is {own} Hz, but --rate says {given}; leave --rate out"
                ))
                .about(path);
            }
            _ => rate
                .or(self.rate)
                .or(fallback_rate)
                .ok_or("it has no sample rate; give --rate HZ")
                .about(path)?,
        };
        if !(rate > 0.0 && rate.is_finite()) {
            return Err(sigdet_scan::Error::Rate(rate)).about(path);
        }
        let label = name.clone().unwrap_or_else(|| (index + 1).to_string());
        Ok(Channel {
            label,
            name: name.filter(|_| recording.channels().len() > 1),
            rate,
            source: recording.source(index),
        })
    }

    /// Opens the one channel that a job on this recording is about.
    pub fn one_channel(
        &self,
        path: &Path,
        model: Option<&Model>,
        fallback_rate: Option<f64>,
        listener: &dyn Listener,
    ) -> Result<Channel, Error> {
        let recording = self.open(path, listener)?;
        let index = self.chosen_channel(&recording, model)?;
        if index.is_none() && recording.channels().len() > 1 {
            let note = format!(
                "using the first of its {} channels; --channel picks another",
                recording.channels().len()
            );
            pass_on(&[note], path, listener);
        }
        self.channel(&recording, index.unwrap_or(0), path, fallback_rate)
    }

    /// Reads the annotations of a recording that lasts `seconds`, and that may have no file.
    pub fn events(
        &self,
        path: &Path,
        recording: Option<&Path>,
        seconds: f64,
        listener: &dyn Listener,
    ) -> Result<Vec<Span>, Error> {
        let options =
            AnnotationOptions { label: self.label.clone(), recording: recording.map(Into::into) };
        let mut annotations = sigdet_io::read_annotations(path, &options)?;
        annotations.limit_to(seconds);
        pass_on(&annotations.notes, path, listener);
        Ok(annotations.events)
    }
}

impl Recordings {
    /// Every file that is read.
    pub fn paths(&self) -> Vec<&Path> {
        self.files
            .iter()
            .flat_map(|(recording, events)| [recording].into_iter().chain(events))
            .map(PathBuf::as_path)
            .collect()
    }

    pub(crate) fn open(
        &self,
        reading: &Reading,
        model: Option<&Model>,
        listener: &dyn Listener,
    ) -> Result<Vec<(Channel, Vec<Span>)>, Error> {
        let open = |(path, events): &(PathBuf, Option<PathBuf>)| {
            let channel = reading.one_channel(path, model, None, listener)?;
            let Some(events) = events else { return Ok((channel, Vec::new())) };
            let seconds = channel.annotated(&[]).seconds();
            Ok((channel, reading.events(events, Some(path), seconds, listener)?))
        };
        self.files.iter().map(open).collect()
    }

    /// The recordings' names, for a message about them all.
    pub(crate) fn name(&self) -> PathBuf {
        let first = self.files.first().map(|file| file.0.display().to_string()).unwrap_or_default();
        if self.files.len() > 1 {
            format!("{first} and {} more", self.files.len() - 1)
        } else {
            first
        }
        .into()
    }
}
