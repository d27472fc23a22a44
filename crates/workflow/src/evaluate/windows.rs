//! A model's scores and errors on tables of windows.

use std::path::Path;
use std::time::Instant;

use serde_json::{Map, Value, json};
use sigdet_core::Windows;
use sigdet_pipeline::{Model, Promise};
use sigdet_stats::Confusion;

use super::broken_promise;
use crate::describe::object;
use crate::error::About;
use crate::estimate::Estimate;
use crate::{Error, Facts, Listener, Reading};

/// A table of windows with their scores.
#[derive(Clone, Debug)]
pub struct ScoredWindows {
    /// The windows.
    pub windows: Windows<'static>,
    /// Their labels, if the table has any.
    pub labels: Option<Vec<bool>>,
    /// Their scores.
    pub scores: Vec<f64>,
    /// The time that scoring took.
    pub seconds: f64,
}

impl ScoredWindows {
    /// Reads and scores a table.
    pub fn read(
        model: &Model,
        path: &Path,
        labels_required: bool,
        reading: &Reading,
        listener: &dyn Listener,
    ) -> Result<Self, Error> {
        let table = reading.windows(path, labels_required, Some(model), listener)?;
        let start = Instant::now();
        let scores = model.score(&table.windows).about(path)?;
        let seconds = start.elapsed().as_secs_f64();
        crate::notes::pass_on(model.note_on_windows(&table.windows).as_slice(), path, listener);
        Ok(Self { windows: table.windows, labels: table.labels, scores, seconds })
    }
}

/// A model's errors on labelled windows, which may all be of one class.
pub struct WindowEvaluation {
    pub(crate) scored: ScoredWindows,
    pub(crate) labels: Vec<bool>,
    confusion: Confusion,
    estimates: [Estimate; 4],
}

impl WindowEvaluation {
    /// Reads, scores and counts.
    pub fn run(
        model: &Model,
        path: &Path,
        reading: &Reading,
        listener: &dyn Listener,
    ) -> Result<Self, Error> {
        let mut scored = ScoredWindows::read(model, path, true, reading, listener)?;
        let labels = scored.labels.take().unwrap_or_default();
        let confusion = Confusion::at(&scored.scores, &labels, model.threshold());
        let estimates @ [_, pfa, ..] =
            Estimate::of_windows(&scored.scores, &labels, model.threshold());
        if let Promise::PerWindow { rate, .. } | Promise::Gaussian { rate, .. } = model.promise
            && pfa.exceeds(rate.get())
        {
            listener.note(Some(path), broken_promise(rate.get()));
        }
        Ok(Self { scored, labels, confusion, estimates })
    }

    /// The results in words.
    pub fn facts(&self) -> Facts {
        let counts = format!(
            "{} noise, {} signal",
            self.confusion.noise_count(),
            self.confusion.signal_count()
        );
        [("windows".into(), counts)]
            .into_iter()
            .chain(self.estimates.iter().filter_map(Estimate::fact))
            .collect()
    }

    /// The results as JSON.
    pub fn summary(&self) -> Map<String, Value> {
        let counts = json!({
            "noise_windows": self.confusion.noise_count(),
            "signal_windows": self.confusion.signal_count(),
            "score_seconds": self.scored.seconds,
        });
        self.estimates.iter().flat_map(Estimate::entries).chain(object(counts)).collect()
    }
}
