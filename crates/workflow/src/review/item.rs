//! A mark or a detection, as the page gets it.

use serde::Serialize;
use sigdet_io::Verdict;
use sigdet_train::Detection;

use super::found::Found;
use super::ledger::Entry;

/// A mark, a verdict, or a detection that has neither.
#[derive(Clone, Debug, Serialize)]
pub struct Item {
    /// Its entry, unless it is such a detection.
    pub id: Option<u64>,
    /// The place of its recording.
    pub recording: usize,
    /// Its start and end, in seconds.
    pub span: [f64; 2],
    /// Its lowest and highest frequency, if those were drawn.
    pub band: Option<[f64; 2]>,
    /// Its kind.
    pub label: String,
    /// The score with which it was detected.
    pub score: Option<f64>,
    /// One of `mark`, `yes`, `no`, `unsure`, `listed` and, under the threshold, `faint`.
    pub state: &'static str,
}

impl Item {
    pub(super) fn of_entry(id: u64, Entry { recording, row, .. }: &Entry) -> Option<Self> {
        let state = match row.verdict {
            None => "mark",
            Some(Verdict::Yes) => "yes",
            Some(Verdict::No) => "no",
            Some(Verdict::Unchecked) => "unsure",
        };
        let (span, label) = ([row.span.start, row.span.end], row.label.clone());
        Some(Self {
            id: Some(id),
            recording: (*recording)?,
            span,
            band: row.band,
            label,
            score: row.score,
            state,
        })
    }

    pub(super) fn of_detection(
        found: &Found,
        own @ &Detection { recording, event }: &Detection,
    ) -> Self {
        Self {
            id: None,
            recording,
            span: [event.span.start, event.span.end],
            band: None,
            label: found.labels[event.class].clone(),
            score: Some(event.score),
            state: if found.is_listed(own) { "listed" } else { "faint" },
        }
    }
}
