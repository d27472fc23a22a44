//! What the ledger says of each detection.

use sigdet_core::Span;
use sigdet_io::{Marked, Verdict, is_same_label};
use sigdet_pipeline::Model;
use sigdet_train::{Answer, Detection};

use super::folder::Settings;
use super::ledger::{Book, Entry, Ledger};
use super::reviewed::Reviewed;

/// What the ledger says of some detections.
#[derive(Default)]
pub(super) struct Answers {
    pub(super) each: Vec<Answer>,
    /// For each detection, the entry that answers it.
    pub(super) ids: Vec<Option<u64>>,
}

/// Tells which entries are of a model's kinds.
pub(super) struct Kinds<'a> {
    pub(super) model: &'a Model,
    pub(super) labels: &'a [String],
    pub(super) settings: &'a Settings,
}

impl Kinds<'_> {
    /// A kind without a label stands for all that are to be found.
    pub(super) fn is_of(&self, class: usize, entry: &Entry) -> bool {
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

    pub(super) fn answer(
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
