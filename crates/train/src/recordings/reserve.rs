//! The background that only the hourly promise may see.

use sigdet_core::{Monitor, Note, Random, Span, Spans};
use sigdet_pipeline::Fingerprint;

use super::annotated::background;
use super::geometry::Geometry;
use super::{Annotated, seen};
use crate::promise::whole_groups;
use crate::{Error, Shortfall, Terms};

/// The most of the background that may be set aside, with a margin for gaps and ends.
const MOST_RESERVED: f64 = 0.85;
const MARGIN: f64 = 1.02;
/// Whole files serve if they come this near to the share that is wanted.
const NEAR_ENOUGH: f64 = 0.8;
/// Failing that, the slices of each recording that are set aside, so that they sample all of it.
const SLICES: f64 = 20.0;
/// In windows.
const SHORTEST_PERIOD: f64 = 100.0;
const RESERVE_STREAM: u64 = 3;

/// Each field has a set of times for each recording.
pub(super) struct Reserve {
    /// What the promise is set from.
    pub(super) evidence: Vec<Spans>,
    /// What training may not see: that, and any copies.
    pub(super) hidden: Vec<Spans>,
    /// The other background of the recordings that were sliced.
    pub(super) between: Vec<Spans>,
    pub(super) note: Option<Note>,
}

impl Reserve {
    /// Half of the background, or as much more as the promise needs. Whole files stand for a new
    /// one best, so slices are taken only where there are too few.
    pub(super) fn choose(
        recordings: &[Annotated<'_>],
        geometry: &Geometry,
        terms: Terms,
        seed: u64,
        monitor: &dyn Monitor,
    ) -> Result<Self, Error> {
        let classes = geometry.durations.len();
        let window_seconds = geometry.window;
        let all = background(recordings, classes, window_seconds);
        let (fresh, note) = seen::fresh(recordings, &all, &Fingerprint::default(), monitor)?;
        let seconds = Spans::total(&fresh);
        let needed = MARGIN * terms.needed() * 3600.0;
        let share = (needed / seconds).max(0.5);
        if needed > MOST_RESERVED * seconds {
            let (found, usable) = (seconds / 3600.0, MOST_RESERVED / MARGIN);
            let for_training = terms.needed() * (1.0 / usable - 1.0);
            let supported = Some(terms.supported(usable * found)).filter(|rate| rate.is_finite());
            let shortfall = Shortfall::TooLittle { found, for_training };
            return Err(Error::Unsupported { terms, shortfall, supported }.after(note.as_ref()));
        }

        let mut order: Vec<(usize, f64)> = fresh.iter().map(Spans::seconds).enumerate().collect();
        Random::new(seed, RESERVE_STREAM).shuffle(&mut order);
        order.sort_by_key(|&(file, _)| recordings[file].spans(0..classes).next().is_some());
        let files = whole_groups(&order, share * seconds, (1.0 - MOST_RESERVED) * seconds);
        let mut evidence = vec![Spans::default(); recordings.len()];
        files.iter().for_each(|&file| evidence[file].clone_from(&fresh[file]));
        let are_whole = files.len() >= 2
            && Spans::total(&evidence) >= needed.max(NEAR_ENOUGH * share * seconds);
        if !are_whole {
            evidence = fresh.iter().map(|spans| slices(spans, share, window_seconds)).collect();
        }
        let taught = Spans::each_without(&fresh, &evidence);
        let hidden = Spans::each_without(&all, &taught);
        let between = if are_whole { vec![Spans::default(); recordings.len()] } else { taught };
        Ok(Self { evidence, hidden, between, note })
    }
}

fn slices(spans: &Spans, share: f64, window_seconds: f64) -> Spans {
    let count = (spans.seconds() / (SHORTEST_PERIOD * window_seconds)).clamp(1.0, SLICES).floor();
    let period = spans.seconds() / count;
    let starts = spans.every(period, 0.0);
    let ends = spans.every(period, (1.0 - share) * period);
    spans.without(starts.into_iter().zip(ends).map(|(start, end)| Span { start, end }))
}
