//! A model's scores and errors on tables of windows.

use std::path::Path;
use std::time::Instant;

use serde_json::{Map, Value, json};
use sigdet_core::{Kinds, Windows};
use sigdet_pipeline::{Model, Promise};
use sigdet_stats::Confusion;
use sigdet_train::KindCounts;

use super::promise::broken_promise;
use crate::describe::object;
use crate::error::About;
use crate::estimate::Estimate;
use crate::kind_table::KindTable;
use crate::{Error, Facts, Listener, Reading};

/// A table of windows with their scores.
#[derive(Clone, Debug)]
pub struct ScoredWindows {
    /// The windows, as the model's detectors take them.
    pub windows: Windows<'static>,
    /// What they hold, if the table says.
    pub kinds: Option<Kinds>,
    /// The score of each kind, window after window.
    pub by_kind: Vec<f64>,
    /// The leading score of each window.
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
        let shape = model.conform(&table.windows, table.channels).about(path)?.shape();
        let windows = Windows::new(table.windows.into_values(), shape)?;
        let start = Instant::now();
        let by_kind = model.score_kinds(&windows).about(path)?;
        let scores = model.leading_scores(&by_kind);
        let seconds = start.elapsed().as_secs_f64();
        crate::notes::pass_on(model.note_on_windows(&windows).as_slice(), path, listener);
        Ok(Self { windows, kinds: table.kinds, by_kind, scores, seconds })
    }
}

/// A model's errors on labelled windows, which may all be of one class.
pub struct WindowEvaluation {
    pub(crate) scored: ScoredWindows,
    pub(crate) labels: Vec<bool>,
    confusion: Confusion,
    estimates: Vec<Estimate>,
    pub(crate) kind_table: Option<KindTable>,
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
        let kinds = scored.kinds.take().ok_or("there are no labels").about(path)?;
        let labels = kinds.flags();
        let confusion = Confusion::at(&scored.scores, &labels, model.threshold());
        let detection @ [_, pfa, ..] =
            Estimate::of_windows(&scored.scores, &labels, model.threshold());
        if let Promise::PerWindow { rate, .. } | Promise::Gaussian { rate, .. } = model.promise
            && pfa.exceeds(rate.get())
        {
            listener.note(Some(path), broken_promise(rate.get()));
        }
        let counts = KindCounts::of(model, &scored.by_kind, &kinds.of_window);
        let detection = model.labels_of_tables.have_noise().then_some(detection);
        let estimates = Estimate::of_table(detection, counts.as_ref());
        let kind_table = counts.map(|counts| KindTable::new(model, &counts));
        Ok(Self { scored, labels, confusion, estimates, kind_table })
    }

    /// The results in words.
    pub fn facts(&self) -> Facts {
        let noise = self.confusion.noise_count();
        let signal = self.confusion.signal_count();
        let counts = match self.kind_table {
            Some(_) => (noise + signal).to_string(),
            None => format!("{noise} noise, {signal} signal"),
        };
        [("windows".into(), counts)]
            .into_iter()
            .chain(self.estimates.iter().filter_map(Estimate::fact))
            .chain(self.kind_table.iter().flat_map(KindTable::facts))
            .collect()
    }

    /// The results as JSON.
    pub fn summary(&self) -> Map<String, Value> {
        let counts = json!({
            "noise_windows": self.confusion.noise_count(),
            "signal_windows": self.confusion.signal_count(),
            "score_seconds": self.scored.seconds,
        });
        let estimates = self.estimates.iter().flat_map(Estimate::entries);
        estimates
            .chain(object(counts))
            .chain(self.kind_table.iter().map(KindTable::entry))
            .collect()
    }
}
