use std::path::{Path, PathBuf};
use std::time::Instant;

use sigdet_core::{Examples, Field, Probability};
use sigdet_pipeline::{Model, Promise};
use sigdet_train::{Annotated, Options, Rule, Training};

use crate::error::About;
use crate::recordings::{Marked, number_by_model};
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
    /// Trains on a table of labelled windows. It also returns the seconds that fitting took.
    pub fn on_table(&self, path: &Path, listener: &dyn Listener) -> Result<(Training, f64), Error> {
        let table = self.reading.windows(path, true, None, listener)?;
        let options =
            Options { rate: self.reading.rate, ..self.options(table.windows.shape().field)? };
        let start = Instant::now();
        let examples =
            Examples::new(table.windows, table.labels.unwrap_or_default()).about(path)?;
        let training = sigdet_train::train(&examples, table.groups.as_deref(), &options, listener)
            .about(path)?;
        Ok(finished(training, start, listener))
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
    training.notes.iter().for_each(|note| listener.note(note));
    (training, seconds)
}

/// A new threshold from new noise.
#[derive(Clone, Debug)]
pub struct CalibrationJob {
    /// How the files are read.
    pub reading: Reading,
    /// The rate to promise. [`Rule::LeastError`] keeps the model's own.
    pub rule: Rule,
    /// The confidence, unless the model's own is kept.
    pub confidence: Option<Probability>,
}

impl CalibrationJob {
    /// What the new threshold is to promise, and with what confidence.
    pub fn promise(&self, model: &Model) -> (Rule, Probability) {
        let (own_rule, own_confidence) = match model.promise {
            Promise::PerWindow { rate, confidence, .. } => (Rule::PerWindow(rate), confidence),
            Promise::PerHour { rate, confidence, .. } => (Rule::PerHour(rate), confidence),
            Promise::Gaussian { rate, .. } => {
                (Rule::PerWindow(rate), Probability::USUAL_CONFIDENCE)
            }
            Promise::LeastError | Promise::BestF1 | Promise::Margin => {
                (Rule::LeastError, Probability::USUAL_CONFIDENCE)
            }
        };
        let rule = if self.rule == Rule::LeastError { own_rule } else { self.rule };
        (rule, self.confidence.unwrap_or(own_confidence))
    }

    /// Reads tables of windows for a rate a window, and recordings for a rate an hour.
    pub fn run(
        &self,
        model: &Model,
        noise: &Recordings<'_>,
        listener: &dyn Listener,
    ) -> Result<Model, Error> {
        let (rule, confidence) = self.promise(model);
        match (rule, noise.lone_file()) {
            (Rule::PerHour(rate), _) => {
                let mut opened = noise.open(&self.reading, Some(model), listener)?;
                number_by_model(&mut opened, &self.reading, model)?;
                let annotated: Vec<Annotated<'_>> = opened.iter().map(Marked::annotated).collect();
                sigdet_train::calibrate_on_recordings(model, &annotated, rate, confidence, listener)
                    .about(&noise.name())
            }
            (Rule::PerWindow(rate), Some(path)) => {
                let table = self.reading.windows(path, false, Some(model), listener)?;
                let is_noise =
                    |&window: &usize| table.labels.as_ref().is_none_or(|labels| !labels[window]);
                let windows = table
                    .windows
                    .select(&(0..table.windows.len()).filter(is_noise).collect::<Vec<_>>());
                if windows.len() < table.windows.len() {
                    listener.note(&format!(
                        "{}: left out the {} windows labelled signal",
                        path.display(),
                        table.windows.len() - windows.len()
                    ));
                }
                sigdet_train::calibrate(model, &windows, rate, confidence).about(path)
            }
            (Rule::PerWindow(_), _) => Err(Error::Refused(
                "--pfa takes one table of noise windows; recordings take --false-alarms-per-hour"
                    .into(),
            )),
            (Rule::LeastError, _) => Err(Error::Refused(
                "the model promises no rate yet; give --pfa for windows, or \
                 --false-alarms-per-hour for recordings"
                    .into(),
            )),
        }
    }
}
