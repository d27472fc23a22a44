//! Judges a candidate as it will be used: by the peaks that it finds in time it was not trained on.

use sigdet_core::{Event, Mark};
use sigdet_pipeline::Method;
use sigdet_scan::{Criterion, match_events};
use sigdet_stats::{Confusion, HeldOut};

use super::{Corpus, threshold};
use crate::{Merit, Standing};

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
            let is_own =
                |mark: &&Mark| (piece.span.start..=piece.span.end).contains(&mark.span.midpoint());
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
            // Peaks far below the events say nothing about the threshold.
            let telling = 100 + 4 * counts.iter().sum::<usize>();
            let own = peaks.iter().filter(|peak| peak.event.class == class);
            let mut kind =
                Kind { peaks: own.take(telling).copied().collect(), counts, threshold: 0.0 };
            kind.threshold = kind.best_threshold(scale);
            kind
        };
        Self { kinds: (0..corpus.classes()).map(kind).collect() }
    }

    pub(super) fn threshold(&self, class: usize) -> f64 {
        self.kinds[class].threshold
    }

    /// The false peaks of a kind, highest first.
    pub(super) fn mistakes(&self, class: usize) -> impl Iterator<Item = &Peak> {
        self.kinds[class].peaks.iter().filter(|peak| !peak.is_right)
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

    /// For each kind, the scores of the right peaks and of the highest wrong ones, if it has both.
    pub(super) fn held_out(&self) -> Vec<Option<HeldOut>> {
        let of_kind = |kind: &Kind| {
            let (scores, labels) =
                kind.peaks.iter().map(|peak| (peak.event.score, peak.is_right)).unzip();
            HeldOut::new((0..kind.peaks.len()).collect(), scores, labels).ok()
        };
        self.kinds.iter().map(of_kind).collect()
    }
}

impl Kind {
    fn marks(&self) -> usize {
        self.counts.iter().sum()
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
            self.peaks.iter().map(|peak| (peak.event.score, peak.is_right)).collect();
        match scale {
            Scale::LogOdds => threshold::of_log_odds(&judged, self.marks()),
            Scale::Unknown => threshold::of_any_scores(&judged, self.marks()),
        }
    }
}
