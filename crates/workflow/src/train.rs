use std::path::{Path, PathBuf};
use std::time::Instant;

use sigdet_core::{Field, note};
use sigdet_io::WindowTable;
use sigdet_train::{Annotated, Clip, Options, Table, Training};

use crate::error::About;
use crate::gallery::Gallery;
use crate::recordings::OpenRecording;
use crate::{Channels, ClipFolders, Error, Listener, Reading, Recordings, Signal};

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

/// What a job of training gives.
#[derive(Clone, Debug)]
pub struct Trained {
    /// The model, and how it was arrived at.
    pub training: Training,
    /// The time that fitting took.
    pub seconds: f64,
    /// Pictures of examples, drawn during training, since a report may outlive the recordings.
    pub(crate) galleries: Vec<Gallery>,
}

impl TrainingJob {
    /// Trains on a table of labelled windows, and refuses a model that is not worth saving.
    pub fn on_table(&self, path: &Path, listener: &dyn Listener) -> Result<Trained, Error> {
        let table = self.reading.windows(path, true, None, listener)?;
        let WindowTable { windows, channels, kinds, groups, .. } = table;
        let kinds = kinds.ok_or("there are no labels").about(path)?;
        let table = Table { windows: &windows, channels, kinds: &kinds, groups: groups.as_deref() };
        let options = self.options(windows.shape().field)?;
        let trained = self.fit(table, options, listener).about(path)?;
        trained.training.flaw.as_ref().map_or(Ok(()), Err).about(path)?;
        Ok(trained)
    }

    /// Trains on windows in memory. The caller must not save a model that has a
    /// [flaw](Training::flaw).
    pub fn on_windows(&self, table: Table<'_>, listener: &dyn Listener) -> Result<Trained, Error> {
        self.fit(table, self.options(table.windows.shape().field)?, listener)
    }

    fn fit(
        &self,
        table: Table<'_>,
        options: Options,
        listener: &dyn Listener,
    ) -> Result<Trained, Error> {
        let options = Options { rate: self.reading.rate, ..options };
        let start = Instant::now();
        Ok(finished(sigdet_train::train_on_table(table, &options, listener)?, start, listener))
    }

    /// Trains on annotated recordings.
    pub fn on_recordings(
        &self,
        recordings: &Recordings<'_>,
        listener: &dyn Listener,
    ) -> Result<Trained, Error> {
        let opened = recordings.open(&self.reading, None, listener)?;
        let annotated: Vec<Annotated<'_>> = opened.iter().map(OpenRecording::annotated).collect();
        let named: Vec<_> = opened.iter().map(|own| (own.signal.path(), &own.channels)).collect();
        self.on_channels(&named, listener, |options| {
            sigdet_train::train_on_recordings(&annotated, &self.reading.labels, options, listener)
                .about(&recordings.name())
        })
    }

    /// Trains a model that scans, on clips of its events and of background.
    pub fn on_clips(
        &self,
        folders: &ClipFolders,
        listener: &dyn Listener,
    ) -> Result<Trained, Error> {
        let signals: Vec<_> =
            folders.clips.iter().map(|(files, _)| Signal::Files(files.clone())).collect();
        let open = |signal| Signal::open_first(signal, &self.reading, None, listener);
        let opened: Vec<Channels<'_>> = signals.iter().map(open).collect::<Result<_, Error>>()?;
        let clips = opened.iter().zip(&folders.clips);
        let clips: Vec<Clip<'_>> = clips
            .map(|(own, &(_, class))| Clip { source: &*own.source, rate: own.rate, class })
            .collect();
        let named: Vec<_> = signals.iter().map(Signal::path).zip(&opened).collect();
        self.on_channels(&named, listener, |options| {
            Ok(sigdet_train::train_on_clips(&clips, &folders.labels, options, listener)?)
        })
    }

    fn on_channels(
        &self,
        opened: &[(&Path, &Channels<'_>)],
        listener: &dyn Listener,
        train: impl FnOnce(&Options) -> Result<Training, Error>,
    ) -> Result<Trained, Error> {
        let (_, first) = opened.first().ok_or(Error::Refused("there are no recordings".into()))?;
        let (options, start) = (self.options(first.source.field())?, Instant::now());
        let training = train(&options);
        opened.iter().for_each(|(_, channels)| _ = channels.report_losses(listener));
        let mut trained = finished(training?, start, listener);
        trained.training.model.input.channels.clone_from(&first.names);
        trained.training.model.input.iq = self.reading.iq;
        trained.galleries = Gallery::of_training(&trained.training, |place| opened[place])?;
        Ok(trained)
    }

    fn options(&self, field: Field) -> Result<Options, Error> {
        let mut options = self.options.clone();
        if let Some(path) = &self.signal {
            options.signal = Some(Reading::vectors(path, None)?);
        }
        if let Some(path) = &self.subspace {
            let signal = options.signal.as_ref();
            let signal =
                signal.ok_or("--subspace needs --signal, which may be all zeros").about(path)?;
            options.subspace = Some(Reading::vectors(path, Some(signal.shape().length))?);
        }
        for known in [&mut options.signal, &mut options.subspace].into_iter().flatten() {
            *known = known.clone().into_field(field);
        }
        Ok(options)
    }
}

fn finished(training: Training, start: Instant, listener: &dyn Listener) -> Trained {
    let seconds = start.elapsed().as_secs_f64();
    training.notes.iter().for_each(|note| listener.note(None, note.clone()));
    if let Some(count) = training.inferred {
        let note = note!(
            "learned from {count} more events that it found in unmarked time; the held-out figures \
             count only what you marked or checked, and `sigdet review` measures the precision"
        );
        listener.note(None, note);
    }
    Trained { training, seconds, galleries: Vec::new() }
}
