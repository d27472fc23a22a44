use std::path::{Path, PathBuf};
use std::time::Instant;

use sigdet_core::{Examples, Field};
use sigdet_train::{Annotated, Options, Training};

use crate::error::About;
use crate::recordings::Marked;
use crate::{Error, Listener, Reading, Recordings};

/// Training, as the command line and Python ask for it.
#[derive(Clone, Debug, Default)]
pub struct TrainingJob {
    /// How the files are read.
    pub reading: Reading,
    /// The file of the modelled signal.
    pub signal: Option<PathBuf>,
    /// The file of its subspace.
    pub subspace: Option<PathBuf>,
    /// The other choices.
    pub options: Options,
}

impl TrainingJob {
    /// Trains on a table of labelled windows, and refuses a model that is not worth saving. It also
    /// returns the seconds that fitting took.
    pub fn on_table(&self, path: &Path, listener: &dyn Listener) -> Result<(Training, f64), Error> {
        let table = self.reading.windows(path, true, None, listener)?;
        let examples =
            Examples::new(table.windows, table.labels.unwrap_or_default()).about(path)?;
        let options = self.options(examples.shape().field)?;
        let trained =
            self.fit(&examples, table.groups.as_deref(), options, listener).about(path)?;
        trained.0.flaw.as_ref().map_or(Ok(()), Err).about(path)?;
        Ok(trained)
    }

    /// Trains on windows in memory. The caller must not save a model that has a
    /// [flaw](Training::flaw).
    pub fn on_windows(
        &self,
        examples: &Examples<'_>,
        groups: Option<&[usize]>,
        listener: &dyn Listener,
    ) -> Result<Training, Error> {
        Ok(self.fit(examples, groups, self.options(examples.shape().field)?, listener)?.0)
    }

    fn fit(
        &self,
        examples: &Examples<'_>,
        groups: Option<&[usize]>,
        options: Options,
        listener: &dyn Listener,
    ) -> Result<(Training, f64), Error> {
        let (options, start) = (Options { rate: self.reading.rate, ..options }, Instant::now());
        Ok(finished(sigdet_train::train(examples, groups, &options, listener)?, start, listener))
    }

    /// Trains on annotated recordings. It also returns the seconds that fitting took.
    pub fn on_recordings(
        &self,
        recordings: &Recordings<'_>,
        listener: &dyn Listener,
    ) -> Result<(Training, f64), Error> {
        let opened = recordings.open(&self.reading, None, listener)?;
        let annotated: Vec<Annotated<'_>> = opened.iter().map(Marked::annotated).collect();
        let first =
            &opened.first().ok_or(Error::Refused("there are no recordings".into()))?.channels;
        let options = self.options(first.source.field())?;
        let start = Instant::now();
        let mut training =
            sigdet_train::train_on_recordings(&annotated, &self.reading.labels, &options, listener)
                .about(&recordings.name())?;
        training.model.input.channels.clone_from(&first.names);
        training.model.input.iq = self.reading.iq;
        Ok(finished(training, start, listener))
    }

    fn options(&self, field: Field) -> Result<Options, Error> {
        let mut options = self.options.clone();
        if let Some(path) = &self.signal {
            options.signal = Some(Reading::vectors(path, None)?);
        }
        if let Some(path) = &self.subspace {
            let length = options
                .signal
                .as_ref()
                .ok_or("--subspace needs --signal, which may be all zeros")
                .about(path)?
                .shape()
                .length;
            options.subspace = Some(Reading::vectors(path, Some(length))?);
        }
        for known in [&mut options.signal, &mut options.subspace].into_iter().flatten() {
            *known = known.clone().into_field(field);
        }
        Ok(options)
    }
}

fn finished(training: Training, start: Instant, listener: &dyn Listener) -> (Training, f64) {
    let seconds = start.elapsed().as_secs_f64();
    training.notes.iter().for_each(|note| listener.note(None, note.clone()));
    (training, seconds)
}
