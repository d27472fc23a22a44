//! A recording that is open, whatever its format.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use sigdet_core::{Note, Source};

use super::contents::Contents;
use super::description::{Channel, Description};
use super::losses::Losses;
use super::options::RecordingOptions;
use super::reading::read;
use super::seismic::{Heading, align};
use super::series::{FileSource, Series};
use crate::error::{Error, Result, fault, refuse};

/// An open recording, with at least one channel, each of at least one sample.
pub struct Recording {
    pub(super) path: PathBuf,
    pub(super) description: Arc<Description>,
    pub(super) series: Vec<Series>,
    pub(super) notes: Vec<Note>,
    pub(super) losses: Losses,
    pub(super) device: String,
}

impl Recording {
    /// Opens a file. Of a damaged one, it gives what is sound.
    pub fn open(path: &Path, options: &RecordingOptions) -> Result<Self, Error> {
        let contents = read(path, options).map_err(|fault| fault.in_file(path))?;
        Ok(Self::of(path, contents))
    }

    /// Opens one file, or the files that each hold a component of one seismic station.
    pub fn open_all(files: &[PathBuf], options: &RecordingOptions) -> Result<Self, Error> {
        if let [only] = files {
            return Self::open(only, options);
        }
        let mut traces = Vec::new();
        let mut notes = Vec::new();
        let mut losses = Losses::default();
        for file in files {
            let part = Self::open(file, options)?;
            traces.extend(part.traces().map_err(|fault| fault.in_file(file))?);
            notes.extend(part.notes);
            losses.0.extend(part.losses.0);
        }
        let aligned = align(traces).map_err(|fault| fault.in_file(&files[0]))?;
        Ok(Self { notes, losses, ..Self::of(&files[0], aligned) })
    }

    fn of(path: &Path, contents: Contents) -> Self {
        let Contents { channels, notes, damage, timeline, expansion, device } = contents;
        let (channels, series) = channels.into_iter().unzip();
        let description = Description { channels, timeline, expansion: expansion.unwrap_or(1.0) };
        let losses = Losses(vec![(path.into(), damage)]);
        Self { path: path.into(), description: description.into(), series, notes, losses, device }
    }

    /// Its channels, in the file's order, and its clock.
    pub fn description(&self) -> &Arc<Description> {
        &self.description
    }

    /// What was inferred or left out, to be shown to the user.
    pub fn notes(&self) -> &[Note] {
        &self.notes
    }

    /// What damage has cost. This grows as the samples are read.
    pub fn losses(&self) -> &Losses {
        &self.losses
    }

    /// Whether two channels have one rate, length and field, and so can be read together.
    pub fn are_alike(&self, a: usize, b: usize) -> bool {
        let form = |index: usize| {
            let Series { sample_count, field, .. } = self.series[index];
            (self.description.channels[index].rate, sample_count, field)
        };
        form(a) == form(b)
    }

    /// The samples of some channels, which stay readable after the recording is dropped.
    ///
    /// # Panics
    ///
    /// If there are no `indices`, or one is not that of a [channel](Description::channels).
    pub fn source(&self, indices: &[usize]) -> Result<Box<dyn Source>, Error> {
        let first = indices[0];
        if let Some(other) = indices.iter().find(|&&other| !self.are_alike(first, other)) {
            let fault = fault!(
                "channels {} and {} differ in rate or length, so they cannot be read together",
                first + 1,
                other + 1
            );
            return Err(fault.in_file(&self.path));
        }
        let channels = indices.iter().map(|&index| self.series[index].clone()).collect();
        Ok(Box::new(FileSource { path: self.path.clone(), channels }))
    }

    /// Its channels, to be aligned with those of other files.
    fn traces(&self) -> Result<Vec<(Heading, Series)>> {
        let start = self.description.timeline.as_ref().map(|timeline| timeline.at(0.0));
        let trace = |(channel, series): (&Channel, &Series)| {
            let (Some(station), Some(rate), Some(start)) =
                (channel.station.clone(), channel.rate, start)
            else {
                refuse!("only seismic files with a clock are read together");
            };
            let code = channel.name.clone().unwrap_or_default();
            let seconds = series.sample_count as f64 / rate;
            Ok((Heading { station, code, rate, start, seconds }, series.clone()))
        };
        self.description.channels.iter().zip(&self.series).map(trace).collect()
    }
}

impl fmt::Debug for Recording {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = formatter.debug_struct("Recording");
        fields.field("path", &self.path).field("description", &self.description);
        fields.finish_non_exhaustive()
    }
}
