//! A model's detections, and the list of events that they make with the ledger.

use std::collections::HashSet;

use rayon::prelude::*;
use sigdet_io::{MarkRow, Verdict};
use sigdet_pipeline::Model;
use sigdet_train::{Annotated, Checklist, Detection, Scored};

use super::answers::{Answers, Kinds};
use super::folder::Settings;
use super::ledger::{Entry, Ledger, by_file_and_time};
use super::reviewed::Reviewed;
use crate::scan::scan_deeply;
use crate::{Error, Listener, Reading};

/// A model's detections, before they are compared with the ledger.
pub(super) struct Scanned {
    pub(super) model: Model,
    /// In order of recording and time. The highest peaks under the thresholds are among them.
    detections: Vec<Detection>,
    /// The stamp of the last entry that the model was taught.
    taught: u64,
}

impl Scanned {
    pub(super) fn new(
        model: Model,
        taught: u64,
        recordings: &[Reviewed],
        reading: &Reading,
        listener: &dyn Listener,
    ) -> Result<Self, Error> {
        let scan = |(recording, own): (usize, &Reviewed)| -> Result<Vec<Detection>, Error> {
            let channels = own.signal.open_first(reading, Some(&model), listener)?;
            let (scan, short) = scan_deeply(&model, &own.signal, &channels, 0, listener)?;
            let mut events = [scan.events, short].concat();
            events.sort_by(|a, b| a.span.midpoint().total_cmp(&b.span.midpoint()));
            Ok(events.into_iter().map(|event| Detection { recording, event }).collect())
        };
        let each: Vec<_> = recordings.par_iter().enumerate().map(scan).collect::<Result<_, _>>()?;
        Ok(Self { model, detections: each.concat(), taught })
    }

    pub(super) fn answers(
        &self,
        labels: &[String],
        ledger: &Ledger,
        settings: &Settings,
        recordings: &[Reviewed],
    ) -> Answers {
        let kinds = Kinds { model: &self.model, labels, settings };
        kinds.answer(&self.detections, ledger, self.taught, recordings)
    }
}

/// The label of each of a model's kinds.
pub(super) fn labels_of(model: &Model, settings: &Settings) -> Vec<String> {
    model.classes.iter().map(|class| settings.label_or_default(&class.label)).collect()
}

/// A model's detections, with what the ledger says of them.
pub(super) struct Found {
    /// With the thresholds that a person has set.
    pub(super) model: Model,
    /// The thresholds that it came with.
    pub(super) own_thresholds: Vec<f64>,
    /// The label of each kind. A model's one kind may have had none.
    pub(super) labels: Vec<String>,
    /// Its detections are in order of recording and time.
    pub(super) checklist: Checklist,
    pub(super) answers: Answers,
    /// The stamp of the last entry that the model was taught.
    taught: u64,
}

impl Found {
    pub(super) fn new(
        Scanned { model, detections, taught }: Scanned,
        labels: Vec<String>,
        answers: Answers,
        held_out: &[Scored],
        recordings: &[Reviewed],
        seed: u64,
    ) -> Result<Self, Error> {
        let recordings = recordings.iter().map(|own| &own.channels);
        let recordings: Vec<_> =
            recordings.map(|own| Annotated::complete(&*own.source, own.rate, &[])).collect();
        let checklist =
            Checklist::new(&model, held_out, &recordings, detections, &answers.each, seed)?;
        Ok(Self { own_thresholds: model.thresholds(), model, labels, checklist, answers, taught })
    }

    fn kinds<'a>(&'a self, settings: &'a Settings) -> Kinds<'a> {
        Kinds { model: &self.model, labels: &self.labels, settings }
    }

    pub(super) fn answer(&mut self, ledger: &Ledger, settings: &Settings, recordings: &[Reviewed]) {
        self.answers = self.kinds(settings).answer(
            self.checklist.detections(),
            ledger,
            self.taught,
            recordings,
        );
    }

    pub(super) fn is_listed(&self, Detection { event, .. }: &Detection) -> bool {
        event.score > self.model.classes[event.class].threshold
    }

    /// The events of a kind that a person gave, and that no detection found.
    pub(super) fn unfound(&self, class: usize, ledger: &Ledger, settings: &Settings) -> usize {
        let found: HashSet<u64> = self.answers.ids.iter().flatten().copied().collect();
        let kinds = self.kinds(settings);
        let is_unfound = |&(id, _, entry): &(u64, usize, &Entry)| {
            entry.is_event() && kinds.is_of(class, entry) && !found.contains(&id)
        };
        ledger.entries().filter(is_unfound).count()
    }

    /// The checked list: every event that a person gave of a kind to find, and the detections above
    /// the thresholds that nobody has answered.
    pub(super) fn list(
        &self,
        ledger: &Ledger,
        settings: &Settings,
        recordings: &[Reviewed],
    ) -> Vec<MarkRow> {
        let (mut rows, kinds) = (Vec::new(), self.kinds(settings));
        for (own, answer) in self.checklist.detections().iter().zip(&self.answers.each) {
            if self.is_listed(own) && answer.verdict().is_none() {
                rows.push(MarkRow {
                    file: recordings[own.recording].name.clone(),
                    score: Some(own.event.score),
                    verdict: Some(Verdict::Unchecked),
                    ..MarkRow::new(own.event.span, &self.labels[own.event.class])
                });
            }
        }
        let is_wanted =
            |entry: &&Entry| (0..self.labels.len()).any(|class| kinds.is_of(class, entry));
        let events = ledger.entries().map(|(.., entry)| entry).filter(|entry| entry.is_event());
        rows.extend(events.filter(is_wanted).map(|entry| entry.row.clone()));
        rows.sort_by(by_file_and_time);
        // An event may have been both confirmed and drawn.
        rows.dedup_by(|later, earlier| {
            let are_given = later.verdict != earlier.verdict
                && ![later.verdict, earlier.verdict].contains(&Some(Verdict::Unchecked));
            are_given
                && (&later.file, &later.label) == (&earlier.file, &earlier.label)
                && later.span.coincides(earlier.span)
        });
        rows
    }
}
