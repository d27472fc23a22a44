//! Scans one recording by itself.

use std::path::Path;

use sigdet_core::{Event, Monitor, Span, note};
use sigdet_pipeline::Model;
use sigdet_report::number;
use sigdet_scan::{Coverage, Trace};

use super::ChannelScan;
use crate::error::About;
use crate::{Channels, Error, Listener, Reading, Signal};

/// The peaks under a threshold that a deep scan keeps: so many for each event, and so many more.
const SHORT_PER_EVENT: usize = 3;
const LEAST_SHORT: usize = 100;

/// Compares a background in which so many `events` were found with the model's. It returns whether
/// that is unlike the one that set an hourly promise.
pub(super) fn note_background(
    model: &Model,
    coverage: &Coverage,
    events: usize,
    path: &Path,
    listener: &dyn Listener,
) -> bool {
    let contrast = model.background.and_then(|usual| usual.contrast(coverage, events));
    let level = coverage.level().and_then(|level| model.note_on_level(level));
    contrast.iter().chain(&level).for_each(|note| listener.note(Some(path), note.clone()));
    contrast.is_some()
}

/// Finds the events whose centres are `within` a span, or all of them.
pub(super) fn scan_source(
    model: &Model,
    path: &Path,
    Channels { rate, source, .. }: &Channels<'_>,
    within: Option<Span>,
    monitor: &dyn Monitor,
) -> Result<(Vec<Event>, Coverage), Error> {
    let scanner = model.scanner(source.field(), *rate).about(path)?;
    let steps = within.map_or(0..u64::MAX, |span| scanner.steps_in(span));
    scanner.scan(&**source, steps, monitor).about(path)
}

/// Scans throughout, and also gives the highest peaks of each kind that fall short of its
/// threshold: a few times as many as there are events, or as are `expected`.
pub(crate) fn scan_deeply(
    model: &Model,
    signal: &Signal<'_>,
    channels: &Channels<'_>,
    expected: usize,
    listener: &dyn Listener,
) -> Result<(ChannelScan, Vec<Event>), Error> {
    let mut unthresholded = model.clone();
    unthresholded.classes.iter_mut().for_each(|class| class.threshold = f64::NEG_INFINITY);
    let (peaks, mut coverage) =
        scan_source(&unthresholded, signal.path(), channels, None, listener)?;
    let above =
        |event: &Event, margin: f64| event.score > model.classes[event.class].threshold - margin;
    let (events, mut short): (Vec<Event>, Vec<Event>) =
        peaks.into_iter().partition(|own| above(own, 0.0));
    let margin = model.background.map_or(0.0, |background| background.margin);
    coverage.near_misses = short.iter().filter(|own| above(own, margin)).count();

    short.sort_by(|a, b| b.score.total_cmp(&a.score));
    let mut room =
        vec![LEAST_SHORT + SHORT_PER_EVENT * events.len().max(expected); model.classes.len()];
    short.retain(|own| {
        let has_room = room[own.class] > 0;
        room[own.class] -= usize::from(has_room);
        has_room
    });
    Ok((with_notes(model, signal, channels, (events, coverage), true, listener), short))
}

/// The result for a recording by itself, with all that the user should know of it.
fn with_notes(
    model: &Model,
    signal: &Signal<'_>,
    channels: &Channels<'_>,
    (events, coverage): (Vec<Event>, Coverage),
    is_whole: bool,
    listener: &dyn Listener,
) -> ChannelScan {
    let (path, found) = (signal.path(), events.len());
    let files = if signal.files().is_empty() { &[path.into()] } else { signal.files() };
    let scan = ChannelScan {
        is_damaged: channels.report_losses(listener),
        is_unlike_promised: note_background(model, &coverage, found, path, listener),
        ..ChannelScan::new(files, channels, events, &coverage)
    };
    scan.note_gaps(model, &coverage, listener);
    if is_whole && coverage.extent.is_none() {
        let note = note!(
            "skipped all {} s of it, as it is shorter than the model's window",
            number(scan.seconds)
        );
        listener.note(Some(path), note);
    }
    scan
}

/// Scans the channels that were asked for, or else those that the model was trained on, `within` a
/// span or throughout.
///
/// Spans that adjoin give exactly the events of one scan.
pub fn scan_signal(
    model: &Model,
    signal: &Signal<'_>,
    reading: &Reading,
    within: Option<Span>,
    monitor: &dyn Monitor,
    listener: &dyn Listener,
) -> Result<Vec<ChannelScan>, Error> {
    let is_whole = within.is_none_or(|span| span.start <= 0.0 && span.end.is_infinite());
    let scan = |channels| {
        let found = scan_source(model, signal.path(), channels, within, monitor)?;
        Ok(with_notes(model, signal, channels, found, is_whole, listener))
    };
    signal.open(reading, Some(model), listener)?.iter().map(scan).collect()
}

/// The scores of the channels that a model reads together, or of the first such set.
pub fn trace_signal(
    model: &Model,
    signal: &Signal<'_>,
    reading: &Reading,
    listener: &dyn Listener,
) -> Result<Trace, Error> {
    let Channels { source, rate, .. } = signal.open_first(reading, Some(model), listener)?;
    let scanner = model.scanner(source.field(), rate).about(signal.path())?;
    scanner.trace(&*source, listener).about(signal.path())
}
