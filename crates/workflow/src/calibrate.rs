//! A new threshold from new noise.

use std::path::Path;

use sigdet_core::{Probability, Windows, note};
use sigdet_io::WindowTable;
use sigdet_pipeline::{Model, Promise};
use sigdet_train::{Annotated, Calibrated, Rule};

use crate::error::About;
use crate::recordings::{OpenRecording, number_by_model};
use crate::{Error, Listener, Reading, Recordings};

/// Calibration, as the command line and Python ask for it.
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
    /// Reads tables of windows for a rate a window, and recordings for a rate an hour.
    pub fn on_files(
        &self,
        model: &Model,
        noise: &Recordings<'_>,
        listener: &dyn Listener,
    ) -> Result<Model, Error> {
        match (self.promise(model).0, noise.unmarked_files()) {
            (Rule::PerWindow(_), Some(tables)) => {
                let (windows, groups) = self.read_noise(model, &tables, listener)?;
                self.on_windows(model, &windows, Some(&groups), listener).about(&noise.name())
            }
            (Rule::LeastError, _) => Err(Error::Refused(
                "the model promises no rate yet; give --pfa for windows, or \
                 --false-alarms-per-hour for recordings"
                    .into(),
            )),
            _ => self.on_recordings(model, noise, listener),
        }
    }

    /// Promises a rate for each window, and with `groups` for a new group.
    pub fn on_windows(
        &self,
        model: &Model,
        noise: &Windows<'_>,
        groups: Option<&[usize]>,
        listener: &dyn Listener,
    ) -> Result<Model, Error> {
        let (Rule::PerWindow(rate), confidence) = self.promise(model) else {
            return Err(Error::Refused(
                "the model promises no rate for a window yet; give --pfa".into(),
            ));
        };
        Ok(finished(sigdet_train::calibrate(model, noise, groups, rate, confidence)?, listener))
    }

    /// Promises a rate an hour.
    pub fn on_recordings(
        &self,
        model: &Model,
        noise: &Recordings<'_>,
        listener: &dyn Listener,
    ) -> Result<Model, Error> {
        let (Rule::PerHour(rate), confidence) = self.promise(model) else {
            return Err(Error::Refused(
                "recordings take --false-alarms-per-hour, and --pfa is for tables of noise windows"
                    .into(),
            ));
        };
        let mut opened = noise.open(&self.reading, Some(model), listener)?;
        number_by_model(&mut opened, &self.reading, model)?;
        let annotated: Vec<Annotated<'_>> = opened.iter().map(OpenRecording::annotated).collect();
        let calibrated =
            sigdet_train::calibrate_on_recordings(model, &annotated, rate, confidence, listener);
        opened.iter().for_each(|own| _ = own.channels.report_losses(listener));
        Ok(finished(calibrated.about(&noise.name())?, listener))
    }

    /// What the new threshold is to promise, and with what confidence.
    fn promise(&self, model: &Model) -> (Rule, Probability) {
        let usual = Probability::USUAL_CONFIDENCE;
        let (own_rule, own_confidence) = match model.promise {
            Promise::PerWindow { rate, confidence, .. } => (Rule::PerWindow(rate), confidence),
            Promise::PerHour { rate, confidence, .. } => (Rule::PerHour(rate), confidence),
            Promise::Gaussian { rate, .. } => (Rule::PerWindow(rate), usual),
            _ => (Rule::LeastError, usual),
        };
        let rule = if self.rule == Rule::LeastError { own_rule } else { self.rule };
        (rule, self.confidence.unwrap_or(own_confidence))
    }

    /// The noise windows of some tables, and their groups. A table without groups is one.
    fn read_noise(
        &self,
        model: &Model,
        paths: &[&Path],
        listener: &dyn Listener,
    ) -> Result<(Windows<'static>, Vec<usize>), Error> {
        let (mut values, mut all_groups) = (Vec::new(), Vec::new());
        for &path in paths {
            let WindowTable { windows, channels, kinds, groups, .. } =
                self.reading.windows(path, false, Some(model), listener)?;
            let windows = windows.into_field(model.front_end.output_field());
            let windows = model.conform(&windows, channels).about(path)?;
            let is_noise =
                |&row: &usize| kinds.as_ref().is_none_or(|kinds| kinds.of_window[row].is_none());
            let noise: Vec<usize> = (0..windows.len()).filter(is_noise).collect();
            if let signal @ 1.. = windows.len() - noise.len() {
                listener.note(Some(path), note!("left out the {signal} windows labelled signal"));
            }
            let first = all_groups.iter().max().map_or(0, |&last: &usize| last + 1);
            for row in noise {
                values.extend_from_slice(windows.row(row));
                all_groups.push(first + groups.as_ref().map_or(0, |groups| groups[row]));
            }
        }
        Ok((Windows::new(values, model.front_end.shape())?, all_groups))
    }
}

fn finished(Calibrated { model, notes }: Calibrated, listener: &dyn Listener) -> Model {
    notes.into_iter().for_each(|note| listener.note(None, note));
    model
}
