//! Judges a candidate as it will be used: by the peaks that it finds in time it was not trained on.

use sigdet_core::{Event, Mark, Spans};
use sigdet_pipeline::Method;
use sigdet_scan::{Criterion, match_events};
use sigdet_stats::Confusion;

use super::{Annotated, Corpus, threshold};
use crate::{Example, Merit, Scored, Standing};

/// The highest peaks that a threshold is chosen from: this many, and more for each mark.
const LEAST_TELLING: usize = 100;
const TELLING_PER_MARK: usize = 4;

/// A held-out peak, and whether it found a mark.
#[derive(Clone, Copy)]
pub(super) struct Peak {
    pub(super) event: Event,
    pub(super) piece: usize,
    pub(super) is_right: bool,
}

/// What is known of a candidate's scores before any are seen.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Scale {
    /// They are log odds of an event.
    LogOdds,
    /// They may be on any scale.
    Unknown,
}

/// A candidate's held-out results. They count only what a person marked or checked: inferred marks
/// may only set the thresholds.
pub(super) struct Judgement {
    kinds: Vec<Kind>,
}

/// The results for one kind of event.
#[derive(Default)]
struct Kind {
    /// The highest first.
    peaks: Vec<Peak>,
    /// The number of marks in each piece.
    counts: Vec<usize>,
    marks: Vec<Example>,
    threshold: f64,
}

/// Pairs the peaks of each piece with its marks, and leaves out those in time that is unknown.
fn kinds(corpus: &Corpus<'_>, recordings: &[Annotated<'_>], found: &[Vec<Event>]) -> Vec<Kind> {
    let point_width = corpus.geometry.point_width;
    let unknown: Vec<Spans> = recordings.iter().map(|own| own.unknown(point_width)).collect();
    let mut kinds: Vec<Kind> = (0..corpus.classes()).map(|_| Kind::default()).collect();
    for (index, (piece, events)) in corpus.pieces.iter().zip(found).enumerate() {
        let recording = piece.recording;
        let is_own = |mark: &&Mark| piece.holds(mark.span) && mark.class < corpus.classes();
        let marks: Vec<Mark> = recordings[recording].marks.iter().filter(is_own).copied().collect();
        let mut scores = vec![None; marks.len()];
        let pairs = match_events(events, &marks, Criterion::Midpoint, point_width);
        for (&event, pair) in events.iter().zip(pairs) {
            if let Some(mark) = pair {
                scores[mark] = Some(event.score);
            } else if unknown[recording].contains(event.span.midpoint()) {
                continue;
            }
            kinds[event.class].peaks.push(Peak { event, piece: index, is_right: pair.is_some() });
        }
        kinds.iter_mut().for_each(|kind| kind.counts.push(0));
        for (Mark { span, class, .. }, score) in marks.into_iter().zip(scores) {
            kinds[class].counts[index] += 1;
            kinds[class].marks.push(Example { recording, span, class, score, is_marked: true });
        }
    }
    let highest_first = |a: &Peak, b: &Peak| b.event.score.total_cmp(&a.event.score);
    kinds.iter_mut().for_each(|kind| kind.peaks.sort_by(highest_first));
    kinds
}

impl Judgement {
    /// Takes the peaks of each piece, with times from the start of its recording.
    pub(super) fn new(corpus: &Corpus<'_>, found: &[Vec<Event>], scale: Scale) -> Self {
        let mut given = kinds(corpus, corpus.given, found);
        let completed = corpus.is_completed.then(|| kinds(corpus, corpus.recordings, found));
        for (class, kind) in given.iter_mut().enumerate() {
            kind.threshold = match &completed {
                Some(_) if corpus.has_refuted() && scale == Scale::LogOdds => {
                    threshold::of_verdicts(&kind.judged())
                }
                Some(completed) => completed[class].best_threshold(scale),
                None => kind.best_threshold(scale),
            };
        }
        Self { kinds: given }
    }

    pub(super) fn threshold(&self, class: usize) -> f64 {
        self.kinds[class].threshold
    }

    /// From now on, judges only whether the marks pass these other thresholds.
    pub(super) fn keep_hits(&mut self, thresholds: &[f64]) {
        for (kind, &threshold) in self.kinds.iter_mut().zip(thresholds) {
            kind.threshold = threshold;
            kind.peaks.retain(|peak| peak.is_right);
        }
    }

    /// The peaks of a kind, highest first.
    pub(super) fn peaks(&self, class: usize) -> &[Peak] {
        &self.kinds[class].peaks
    }

    pub(super) fn errors(&self, class: usize) -> Confusion {
        self.kinds[class].errors()
    }

    /// The false peaks of a kind, highest first.
    pub(super) fn mistakes(&self, class: usize) -> impl Iterator<Item = &Peak> {
        self.kinds[class].telling().iter().filter(|peak| !peak.is_right)
    }

    /// For each piece and kind, its share of what that kind's F1 falls short of one.
    pub(super) fn losses(&self) -> Vec<f64> {
        let of_kind = |kind: &Kind| {
            let mut errors: Vec<f64> = kind.counts.iter().map(|&marks| marks as f64).collect();
            kind.detected()
                .for_each(|peak| errors[peak.piece] += if peak.is_right { -1.0 } else { 1.0 });
            let total = (kind.marks() + kind.detected().count()).max(1) as f64;
            errors.into_iter().map(move |errors| errors / total)
        };
        self.kinds.iter().flat_map(of_kind).collect()
    }

    pub(super) fn standing(&self, method: Method) -> Standing {
        let each: Vec<Confusion> = self.kinds.iter().map(Kind::errors).collect();
        let f1 = each.iter().map(Confusion::f1).sum::<f64>() / each.len() as f64;
        Standing { method, merit: Merit::Events { f1 }, errors: each.into_iter().sum() }
    }

    /// Every mark, and every false alarm.
    pub(super) fn examples(&self, corpus: &Corpus<'_>) -> Vec<Example> {
        let example = |&Peak { event: Event { span, class, score }, piece, .. }: &Peak| {
            let recording = corpus.pieces[piece].recording;
            Example { recording, span, class, score: Some(score), is_marked: false }
        };
        let false_alarms = self.kinds.iter().flat_map(Kind::detected).filter(|peak| !peak.is_right);
        let marks = self.kinds.iter().flat_map(|kind| kind.marks.iter().copied());
        marks.chain(false_alarms.map(example)).collect()
    }

    /// For each kind, the scores of its highest peaks, down to its threshold at least.
    pub(super) fn held_out(&self) -> Vec<Scored> {
        let of_kind = |kind: &Kind| {
            let highest = &kind.peaks[..kind.telling().len().max(kind.detected().count())];
            let (scores, labels) =
                highest.iter().map(|peak| (peak.event.score, peak.is_right)).unzip();
            Scored { scores, labels, signal_count: kind.marks() }
        };
        self.kinds.iter().map(of_kind).collect()
    }
}

impl Kind {
    fn marks(&self) -> usize {
        self.marks.len()
    }

    /// Peaks far below the events say nothing about the threshold.
    fn telling(&self) -> &[Peak] {
        let most = LEAST_TELLING + TELLING_PER_MARK * self.marks();
        &self.peaks[..self.peaks.len().min(most)]
    }

    fn detected(&self) -> impl Iterator<Item = &Peak> {
        self.peaks.iter().take_while(|peak| peak.event.score > self.threshold)
    }

    fn errors(&self) -> Confusion {
        let detections = self.detected().filter(|peak| peak.is_right).count();
        let false_alarms = self.detected().count() - detections;
        Confusion {
            detections,
            misses: self.marks().saturating_sub(detections),
            false_alarms,
            rejections: 0,
        }
    }

    fn judged(&self) -> Vec<(f64, bool)> {
        self.telling().iter().map(|peak| (peak.event.score, peak.is_right)).collect()
    }

    fn best_threshold(&self, scale: Scale) -> f64 {
        let judged = self.judged();
        match scale {
            Scale::LogOdds => threshold::of_log_odds(&judged, self.marks()),
            Scale::Unknown => threshold::of_any_scores(&judged, self.marks()),
        }
    }
}
