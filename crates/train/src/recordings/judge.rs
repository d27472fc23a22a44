//! Judges a candidate as it will be used: by the peaks that it finds in time it was not trained on.

use sigdet_core::{Event, Mark};
use sigdet_pipeline::Method;
use sigdet_scan::{Criterion, match_events};
use sigdet_stats::Confusion;

use super::{Corpus, threshold};
use crate::{Merit, Scored, Standing};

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
    /// Nothing.
    Unknown,
}

pub(super) struct Judgement {
    kinds: Vec<Kind>,
}

/// The results for one kind of event.
struct Kind {
    /// The highest first.
    peaks: Vec<Peak>,
    /// The marks in each piece.
    counts: Vec<usize>,
    threshold: f64,
}

impl Judgement {
    /// Takes the peaks of each piece, with times from the start of its recording.
    pub(super) fn new(corpus: &Corpus<'_>, found: &[Vec<Event>], scale: Scale) -> Self {
        let mut peaks = Vec::new();
        for (index, (piece, events)) in corpus.pieces.iter().zip(found).enumerate() {
            let is_own = |mark: &&Mark| piece.holds(mark.span);
            let marks: Vec<Mark> =
                corpus.recordings[piece.recording].marks.iter().filter(is_own).copied().collect();
            let pairs =
                match_events(events, &marks, Criterion::Midpoint, corpus.geometry.point_width);
            let judged = events.iter().zip(pairs);
            peaks.extend(judged.map(|(&event, pair)| Peak {
                event,
                piece: index,
                is_right: pair.is_some(),
            }));
        }
        peaks.sort_by(|a, b| b.event.score.total_cmp(&a.event.score));
        let kind = |class: usize| {
            let counts: Vec<usize> =
                corpus.pieces.iter().map(|piece| piece.counts[class]).collect();
            let own = peaks.iter().filter(|peak| peak.event.class == class);
            let mut kind = Kind { peaks: own.copied().collect(), counts, threshold: 0.0 };
            kind.threshold = kind.best_threshold(scale);
            kind
        };
        Self { kinds: (0..corpus.classes()).map(kind).collect() }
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
        self.counts.iter().sum()
    }

    /// Peaks far below the events say nothing about the threshold.
    fn telling(&self) -> &[Peak] {
        &self.peaks[..self.peaks.len().min(100 + 4 * self.marks())]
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

    fn best_threshold(&self, scale: Scale) -> f64 {
        let judged: Vec<(f64, bool)> =
            self.telling().iter().map(|peak| (peak.event.score, peak.is_right)).collect();
        match scale {
            Scale::LogOdds => threshold::of_log_odds(&judged, self.marks()),
            Scale::Unknown => threshold::of_any_scores(&judged, self.marks()),
        }
    }
}
