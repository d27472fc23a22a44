//! A model's detections, and what the ledger says of each.

use std::collections::HashSet;

use rayon::prelude::*;
use sigdet_core::Span;
use sigdet_io::{MarkRow, Marked, Verdict, is_same_label};
use sigdet_pipeline::Model;
use sigdet_train::{Annotated, Answer, Checklist, Detection, Scored};

use super::folder::Settings;
use super::ledger::{Book, Entry, Ledger};
use super::{Review, Reviewed};
use crate::clips::UNLABELLED;
use crate::scan::scan_deeply;
use crate::{Error, Listener};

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

/// What the ledger says of some detections.
#[derive(Default)]
pub(super) struct Answers {
    pub(super) each: Vec<Answer>,
    /// For each detection, the entry that answers it.
    pub(super) ids: Vec<Option<u64>>,
}

impl Found {
    pub(super) fn scan(
        review: &Review,
        model: Model,
        held_out: &[Scored],
        taught: u64,
        listener: &dyn Listener,
    ) -> Result<Self, Error> {
        let scan = |(recording, own): (usize, &Reviewed)| -> Result<Vec<Detection>, Error> {
            let channels = own.signal.open_first(&review.job.reading, Some(&model), listener)?;
            let (scan, short) = scan_deeply(&model, &own.signal, &channels, 0, listener)?;
            let mut events = [scan.events, short].concat();
            events.sort_by(|a, b| a.span.midpoint().total_cmp(&b.span.midpoint()));
            Ok(events.into_iter().map(|event| Detection { recording, event }).collect())
        };
        let each: Vec<_> =
            review.recordings.par_iter().enumerate().map(scan).collect::<Result<_, _>>()?;
        let detections = each.concat();

        let state = review.state();
        let unlabelled = state.settings.wanted.first().map_or(UNLABELLED, String::as_str);
        let label = |own: &String| if own.is_empty() { unlabelled.into() } else { own.clone() };
        let labels: Vec<String> = model.classes.iter().map(|class| label(&class.label)).collect();
        let kinds = Kinds { model: &model, labels: &labels, settings: &state.settings };
        let answers = kinds.answer(&detections, &state.ledger, taught, &review.recordings);
        drop(state);

        let recordings = review.recordings.iter().map(|own| &own.channels);
        let recordings: Vec<_> =
            recordings.map(|own| Annotated::complete(&*own.source, own.rate, &[])).collect();
        let seed = review.job.options.seed;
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
        let (found, kinds) = (
            HashSet::<u64>::from_iter(self.answers.ids.iter().flatten().copied()),
            self.kinds(settings),
        );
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
        rows.sort_by(|a, b| a.file.cmp(&b.file).then(a.span.start.total_cmp(&b.span.start)));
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

/// Tells which entries are of a model's kinds.
struct Kinds<'a> {
    model: &'a Model,
    labels: &'a [String],
    settings: &'a Settings,
}

impl Kinds<'_> {
    /// A kind without a label stands for all that are to be found.
    fn is_of(&self, class: usize, entry: &Entry) -> bool {
        let stands_for = if self.model.classes[class].label.is_empty() {
            &self.settings.wanted[..]
        } else {
            &[]
        };
        stands_for
            .iter()
            .chain([&self.labels[class]])
            .any(|label| is_same_label(label, &entry.row.label))
    }

    fn answer(
        &self,
        detections: &[Detection],
        ledger: &Ledger,
        taught: u64,
        recordings: &[Reviewed],
    ) -> Answers {
        let examined_to = self.examined_to(ledger, recordings);
        let unanswered =
            |own: &Detection| match own.event.span.midpoint() < examined_to[own.recording] {
                true => Answer::Unmarked,
                false => Answer::Open,
            };
        let mut answers = Answers {
            each: detections.iter().map(unanswered).collect(),
            ids: vec![None; detections.len()],
        };
        let longest = detections.iter().map(|own| own.event.span.duration()).fold(0.0, f64::max);
        let mut entries: Vec<_> = ledger.entries().collect();
        // Where entries disagree, an event counts, and a drawn one most.
        entries.sort_by_key(|(.., entry)| (entry.is_event(), entry.book == Book::Marks));
        for (id, recording, entry) in entries {
            let Span { start, end } = entry.row.span.widened(longest);
            let before = |time: f64| {
                detections.partition_point(|own| {
                    (own.recording, own.event.span.midpoint()) < (recording, time)
                })
            };
            let mut near: Vec<usize> = (before(start)..before(end)).collect();
            near.retain(|&place| detections[place].event.span.coincides(entry.row.span));
            near.sort_by(|&a, &b| detections[b].event.score.total_cmp(&detections[a].event.score));
            let mut is_claimed = false;
            for place in near {
                let is_own_kind = self.is_of(detections[place].event.class, entry);
                let known = |is_right| match entry.book != Book::Sample && entry.stamp <= taught {
                    true => Answer::Taught(is_right),
                    false => Answer::Fresh(is_right),
                };
                answers.each[place] = match entry.row.verdict {
                    // One event makes one detection right.
                    None | Some(Verdict::Yes) if is_own_kind => {
                        known(!std::mem::replace(&mut is_claimed, true))
                    }
                    // Kinds may sound together, so a mark of another refutes nothing.
                    None => continue,
                    Some(Verdict::Yes) if answers.each[place].verdict() == Some(true) => continue,
                    Some(Verdict::Yes) => known(false),
                    Some(_) if !is_own_kind => continue,
                    Some(Verdict::No) => known(false),
                    Some(Verdict::Unchecked) => Answer::Unsure,
                };
                answers.ids[place] = Some(id);
            }
        }
        answers
    }

    /// For each recording, the time up to which every event is said to be marked.
    fn examined_to(&self, ledger: &Ledger, recordings: &[Reviewed]) -> Vec<f64> {
        let marked = self.settings.marked();
        let whole = |own: &Reviewed| {
            if own.is_noise || marked == Marked::All { f64::INFINITY } else { 0.0 }
        };
        let mut ends: Vec<f64> = recordings.iter().map(whole).collect();
        for (_, recording, entry) in ledger.entries() {
            if marked == Marked::Start && entry.book == Book::Marks {
                ends[recording] = ends[recording].max(entry.row.span.end);
            }
        }
        ends
    }
}
