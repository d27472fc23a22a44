//! The promise of false alarms per hour, counted in peaks of a scan.

use sigdet_core::{Monitor, Probability, Span};
use sigdet_pipeline::{Class, Model, Promise};
use sigdet_stats::{alarms_allowed, poisson_upper_bound};

use super::Annotated;
use super::spans::Spans;
use crate::Error;
use crate::windows::rounded_up;

/// The most of the background that may be set aside, with a margin for gaps and ends.
const MOST_RESERVED: f64 = 0.85;
const MARGIN: f64 = 1.02;
/// The slices of each recording that are set aside, so that they sample all of it.
const SLICES: f64 = 20.0;

fn too_little(rate: f64, confidence: Probability, seconds: f64, usable_share: f64) -> Error {
    let (one_alarm, hours) = (poisson_upper_bound(0, confidence) / usable_share, seconds / 3600.0);
    Error::TooLittleBackground {
        rate,
        confidence,
        needed: one_alarm / rate,
        hours,
        supported: rounded_up(one_alarm / hours),
    }
}

/// Half of the background, or as much more as the promise needs.
pub(super) fn reserve(
    background: &[Spans],
    window_seconds: f64,
    rate: f64,
    confidence: Probability,
) -> Result<Vec<Spans>, Error> {
    let seconds: f64 = background.iter().map(Spans::seconds).sum();
    let share = (MARGIN * poisson_upper_bound(0, confidence) / rate * 3600.0 / seconds).max(0.5);
    if share > MOST_RESERVED {
        return Err(too_little(rate, confidence, seconds, MOST_RESERVED / MARGIN));
    }
    let slices_of = |spans: &Spans| {
        let period = spans.seconds()
            / (spans.seconds() / (100.0 * window_seconds)).clamp(1.0, SLICES).floor();
        let ends = spans.every(period, (1.0 - share) * period);
        spans.without(
            spans.every(period, 0.0).into_iter().zip(ends).map(|(start, end)| Span { start, end }),
        )
    };
    Ok(background.iter().map(slices_of).collect())
}

/// The lowest thresholds at which the Poisson upper bound of the rate in `background` is `rate`.
/// Those of several kinds move together.
pub(super) fn calibrate(
    mut model: Model,
    recordings: &[Annotated<'_>],
    background: &[Spans],
    rate: f64,
    confidence: Probability,
    monitor: &dyn Monitor,
) -> Result<Model, Error> {
    let at_most: f64 = background.iter().map(Spans::seconds).sum();
    let allowed = |seconds: f64| {
        alarms_allowed(rate * seconds / 3600.0, confidence)
            .ok_or_else(|| too_little(rate, confidence, seconds, 1.0))
    };
    let most_kept = allowed(at_most)?.saturating_add(1) as usize;

    let first = model.classes[0].threshold;
    let above_first = |class: &Class| Some(class.threshold - first).filter(|step| step.is_finite());
    let offsets: Vec<f64> =
        model.classes.iter().map(|class| above_first(class).unwrap_or(0.0)).collect();
    model.classes.iter_mut().for_each(|class| class.threshold = f64::NEG_INFINITY);

    let (mut scores, mut seconds) = (Vec::new(), 0.0);
    for (recording, spans) in recordings.iter().zip(background) {
        let scanner = model.scanner(recording.source.field(), recording.rate)?;
        // Ten minutes at a time, so that the peaks of a month need no more memory than those.
        for start in (0..recording.seconds().ceil() as u64).step_by(600) {
            let piece = Span { start: start as f64, end: start as f64 + 600.0 };
            let progress = |_: &str, _, _| {
                monitor.report("scanning the background", seconds as u64, at_most as u64)
            };
            let (peaks, coverage) =
                scanner.scan(recording.source, scanner.steps_in(piece), &progress)?;
            scores.extend(
                peaks
                    .iter()
                    .filter(|peak| spans.contains(peak.span.midpoint()))
                    .map(|peak| peak.score - offsets[peak.class]),
            );
            scores.sort_by(|a: &f64, b| b.total_cmp(a));
            scores.truncate(most_kept);
            if let Some(scored) = coverage.extent {
                let outside = [
                    Span { start: f64::MIN, end: scored.start },
                    Span { start: scored.end, end: f64::MAX },
                ];
                seconds += spans.without(coverage.skipped.into_iter().chain(outside)).seconds();
            }
        }
    }
    let threshold = scores.get(allowed(seconds)? as usize).copied().unwrap_or(f64::NEG_INFINITY);
    for (class, offset) in model.classes.iter_mut().zip(offsets) {
        // The sum may round down, and the peak that it came from must not pass.
        class.threshold = if offset == 0.0 { threshold } else { (threshold + offset).next_up() };
    }
    Ok(Model { promise: Promise::PerHour { rate, confidence, hours: seconds / 3600.0 }, ..model })
}
