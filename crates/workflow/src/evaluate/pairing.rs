//! How one recording's events pair with its marks.

use sigdet_core::{Event, Mark};
use sigdet_scan::{Criterion, match_events};
use sigdet_train::Annotated;

pub(crate) struct Pairing {
    pub(super) marks: Vec<Mark>,
    /// For each event, its mark by midpoint and by overlap.
    pub(crate) by_midpoint: Vec<Option<usize>>,
    pub(super) by_overlap: Vec<Option<usize>>,
    /// The events, and the peaks under the threshold, each with whether it is right.
    pub(super) peaks: Vec<(Event, bool)>,
    /// The events that were left out, since nothing is known of their time.
    pub(super) unchecked: usize,
    /// Whether any of its time is known to be without events.
    pub(super) has_background: bool,
}

impl Pairing {
    /// Takes out of `events` those that are neither right nor known to be wrong. The peaks in
    /// `short` are under the threshold.
    pub(super) fn new(
        events: &mut Vec<Event>,
        short: &[Event],
        recording: &Annotated<'_>,
        point_width: f64,
    ) -> Self {
        let (marks, unknown) = (recording.marks, recording.unknown(point_width));
        let judged = |peaks: Vec<Event>| -> Vec<(Event, bool)> {
            let pairs = match_events(&peaks, marks, Criterion::Midpoint, point_width);
            let judged = peaks.into_iter().zip(pairs.iter().map(Option::is_some));
            judged
                .filter(|(own, is_right)| *is_right || !unknown.contains(own.span.midpoint()))
                .collect()
        };
        let (peaks, found) = (judged([events, short].concat()), events.len());
        *events = judged(std::mem::take(events)).into_iter().map(|(event, _)| event).collect();
        let [by_midpoint, by_overlap] = [Criterion::Midpoint, Criterion::Overlap]
            .map(|criterion| match_events(events, marks, criterion, point_width));
        let unexamined: f64 = recording.unexamined.iter().map(|span| span.duration()).sum();
        let has_background = unexamined < recording.seconds() || !recording.refuted.is_empty();
        let unchecked = found - events.len();
        Self { marks: marks.to_vec(), by_midpoint, by_overlap, peaks, unchecked, has_background }
    }

    /// The marks that no event found.
    pub(crate) fn missed(&self) -> Vec<Mark> {
        let mut missed: Vec<Option<Mark>> = self.marks.iter().copied().map(Some).collect();
        self.by_midpoint.iter().flatten().for_each(|&found| missed[found] = None);
        missed.into_iter().flatten().collect()
    }
}
