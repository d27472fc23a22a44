use std::sync::Arc;

use sigdet_core::Span;

use super::reading::Clock;
use super::zone::Zone;

/// What the clock showed throughout a recording, which may have been paused.
#[derive(Clone, Debug, PartialEq)]
pub struct Timeline(Arc<[(f64, Clock)]>);

impl From<Clock> for Timeline {
    fn from(start: Clock) -> Self {
        Self([(0.0, start)].into())
    }
}

impl Timeline {
    /// From the clock at some rising seconds of a recording. A reading that the one before
    /// foretells to within `tolerance` seconds is dropped.
    pub fn new(readings: impl IntoIterator<Item = (f64, Clock)>, tolerance: f64) -> Option<Self> {
        let mut kept: Vec<(f64, Clock)> = Vec::new();
        for (seconds, clock) in readings {
            let is_foretold = |&(earlier, shown): &(f64, Clock)| {
                clock.since(shown).is_some_and(|by| (by - (seconds - earlier)).abs() <= tolerance)
            };
            if !kept.last().is_some_and(is_foretold) {
                kept.push((seconds, clock));
            }
        }
        (!kept.is_empty()).then(|| Self(kept.into()))
    }

    /// The readings that [`Self::new`] kept.
    pub fn readings(&self) -> &[(f64, Clock)] {
        &self.0
    }

    /// The clock so many seconds into the recording.
    pub fn at(&self, seconds: f64) -> Clock {
        let (from, clock) = self.0[self.0.partition_point(|own| own.0 <= seconds).max(1) - 1];
        clock.after(seconds - from)
    }

    /// The seconds into the recording at which the clock showed a time, or next went on. There are
    /// none if just one of the two has a zone.
    pub fn seconds_at(&self, clock: Clock) -> Option<f64> {
        let next = self.0.partition_point(|own| clock.since(own.1) >= Some(0.0)).max(1);
        let (from, shown) = self.0[next - 1];
        let resumed = self.0.get(next).map_or(f64::INFINITY, |own| own.0);
        Some((from + clock.since(shown)?).min(resumed))
    }

    /// The stretches between the pauses of a recording of this duration, each with its start.
    pub fn stretches(&self, seconds: f64) -> impl Iterator<Item = (Span, Clock)> {
        let later = || self.0[1..].iter().map(|own| own.0);
        let bounds = [0.0].into_iter().chain(later()).zip(later().chain([seconds]));
        bounds.map(|(start, end)| (Span { start, end }, self.at(start)))
    }

    /// Gives it a zone, if it has none.
    pub fn or_in(self, zone: Option<Zone>) -> Self {
        Self(self.0.iter().map(|&(seconds, clock)| (seconds, clock.or_in(zone))).collect())
    }
}
