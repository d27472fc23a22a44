//! The precision of a list of detections, from a random sample of it.
//!
//! Every detection has a place in one random order. The sample is the longest start of that order,
//! among those above the thresholds, in which all are answered. So it is a fair sample at any
//! thresholds, and answers that were asked for out of turn count only when their turn comes.

use std::hash::{DefaultHasher, Hash, Hasher};

use sigdet_core::Probability;
use sigdet_pipeline::Model;
use sigdet_stats::{Interval, clopper_pearson};

use super::{Answer, Checklist, Detection};

/// How far a random sample of a list has got.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sample {
    /// The detections in the list.
    pub listed: usize,
    /// Those in the sample.
    pub checked: usize,
    /// Those of them that are right. One of which a person was unsure is not.
    pub right: usize,
    /// The place of the detection to check next.
    pub next: Option<usize>,
}

impl Sample {
    /// The list's precision, with its 95% interval, once any is checked.
    pub fn precision(&self) -> Option<(f64, Interval)> {
        let right = self.right as f64;
        let unchecked = (self.listed - self.checked) as f64;
        let rest =
            clopper_pearson(self.right as u64, self.checked as u64, Probability::USUAL_CONFIDENCE);
        let rest = rest.ok().filter(|_| self.checked > 0)?;
        // The unchecked may all be wrong, or all right, but no more than that.
        let [least, most] = [right, right + unchecked].map(|count| count / self.listed as f64);
        let interval = Interval { low: rest.low.max(least), high: rest.high.min(most) };
        Some((right / self.checked as f64, interval))
    }
}

impl Checklist {
    /// The sample of the detections above each kind's threshold.
    pub fn sample(&self, thresholds: &[f64], answers: &[Answer]) -> Sample {
        let is_listed = |&place: &usize| {
            let event = self.detections[place].event;
            event.score > thresholds[event.class]
        };
        let listed: Vec<usize> = self.shuffled.iter().copied().filter(is_listed).collect();
        let checked = listed.iter().take_while(|&&place| !answers[place].is_open()).count();
        let is_right = |place: &&usize| answers[**place].verdict() == Some(true);
        let right = listed[..checked].iter().filter(is_right).count();
        Sample { listed: listed.len(), checked, right, next: listed.get(checked).copied() }
    }
}

/// The order depends on times alone, so that most of a sample still serves the next model.
pub(super) fn shuffled(detections: &[Detection], model: &Model, seed: u64) -> Vec<usize> {
    let rank = |&place: &usize| {
        let Detection { recording, event } = detections[place];
        let duration = model.classes[event.class].duration.unwrap_or(event.span.duration());
        // Two events in one cell would be drawn together, so cells are shorter than their spacing.
        let cell = (duration / 2.0).log2().floor().exp2();
        let mut hasher = DefaultHasher::new();
        (seed, recording, event.class, (event.span.midpoint() / cell) as u64).hash(&mut hasher);
        hasher.finish()
    };
    let mut order: Vec<usize> = (0..detections.len()).collect();
    order.sort_by_cached_key(rank);
    order
}
