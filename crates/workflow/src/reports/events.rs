//! Pages about events: a timeline, and spectrograms of the ones to look at first.

use sigdet_core::{Event, Source, Span, Unmonitored};
use sigdet_pipeline::{Class, Model};
use sigdet_report::{Axis, Chart, Heatmap, Page, number};

use super::{noted, with_model};
use crate::{ChannelScan, Error, Reading, RecordingEvaluation, ScanOutcome, Signal, picture};

const GALLERY: usize = 8;
const LISTED_FILES: usize = 500;
/// In samples.
const LONGEST_PICTURE: u64 = 1 << 20;

/// What a scan found.
pub fn scan(
    model: &Model,
    outcome: &ScanOutcome,
    reading: &Reading,
    notes: &[String],
) -> Result<String, Error> {
    let scans = &outcome.scans;
    let mut events: Vec<(&ChannelScan, &Event)> =
        scans.iter().flat_map(|scan| scan.events.iter().map(move |event| (scan, event))).collect();
    let [scanned, skipped] = outcome.seconds().map(|seconds| format!("{} s", number(seconds)));
    let facts = [("events", events.len().to_string()), ("scanned", scanned), ("skipped", skipped)];
    let mut page =
        noted("sigdet scan", notes).facts(facts.map(|(name, value)| (name.into(), value)).into());
    page = outcome.failures.iter().fold(page, |page, failure| page.note(failure.to_string()));
    page = with_timeline(page, model, scans, |chart, starts| {
        model.classes.iter().enumerate().fold(chart, |chart, (class, Class { label, .. })| {
            let points =
                on_timeline(scans, starts, |scan, event| scans[scan].events[event].class == class);
            chart.points(if label.is_empty() { "event" } else { label }, points)
        })
    });

    events.sort_by(|a, b| b.1.score.total_cmp(&a.1.score));
    let (strongest, rest) = events.split_at(events.len().div_ceil(2).min(GALLERY));
    page = with_gallery(
        page,
        "Strongest events",
        strongest.iter().copied().map(|found| titled(model, found)),
        model,
        reading,
    );
    page = with_gallery(
        page,
        "Most doubtful events",
        rest.iter().rev().copied().map(|found| titled(model, found)),
        model,
        reading,
    );
    Ok(with_model(with_files(page, scans), model).to_html()?)
}

/// A scan against its annotations.
pub fn recording_evaluation(
    model: &Model,
    evaluation: &RecordingEvaluation,
    reading: &Reading,
    notes: &[String],
) -> Result<String, Error> {
    let RecordingEvaluation { scans, pairings, .. } = evaluation;
    let mut page = noted("sigdet evaluation", notes).facts(evaluation.facts());
    for mut rows in evaluation.tables() {
        page = page.table(rows.remove(0), rows.into_iter().take(LISTED_FILES));
    }
    let is_right = |scan: usize, event: usize| pairings[scan].by_midpoint[event].is_some();
    let missed: Vec<_> = pairings.iter().map(|pairing| pairing.missed()).collect();
    page = with_timeline(page, model, scans, |chart, starts| {
        let missed = missed
            .iter()
            .zip(starts)
            .flat_map(|(marks, start)| marks.iter().map(move |mark| start + mark.span.midpoint()));
        chart
            .points("right", on_timeline(scans, starts, is_right))
            .points("false alarm", on_timeline(scans, starts, |scan, event| !is_right(scan, event)))
            .rug("missed", missed.collect())
    });
    let mut false_alarms = Vec::new();
    for (scan, pairing) in scans.iter().zip(pairings) {
        let judged = scan.events.iter().zip(&pairing.by_midpoint);
        false_alarms
            .extend(judged.filter(|(_, mark)| mark.is_none()).map(|(event, _)| (scan, event)));
    }
    false_alarms.sort_by(|a, b| b.1.score.total_cmp(&a.1.score));
    page = with_gallery(
        page,
        "Strongest false alarms",
        false_alarms.into_iter().map(|found| titled(model, found)),
        model,
        reading,
    );
    let missed = scans.iter().zip(&missed).flat_map(|(scan, marks)| {
        let title = |class: usize| format!("missed {}", model.classes[class].label).trim().into();
        marks.iter().map(move |mark| (scan, mark.span, title(mark.class)))
    });
    page = with_gallery(page, "First misses", missed, model, reading);
    Ok(with_model(with_files(page, scans), model).to_html()?)
}

/// Where each scan starts when they are laid end to end.
fn starts(scans: &[ChannelScan]) -> Vec<f64> {
    scans.iter().scan(0.0, |end, scan| Some(std::mem::replace(end, *end + scan.seconds))).collect()
}

fn with_timeline(
    page: Page,
    model: &Model,
    scans: &[ChannelScan],
    add_points: impl Fn(Chart, &[f64]) -> Chart,
) -> Page {
    let time = Axis::linear("time (s)").range(0.0, scans.iter().map(|scan| scan.seconds).sum());
    let mut chart = add_points(Chart::new(time, Axis::linear("score")).wide(), &starts(scans));
    if let [only] = &model.classes[..] {
        chart = chart.horizontal("threshold", only.threshold);
    }
    page.figure(
        "Timeline",
        if scans.len() > 1 { "The recordings are laid end to end, as listed below." } else { "" },
        chart,
    )
}

fn on_timeline(
    scans: &[ChannelScan],
    starts: &[f64],
    wanted: impl Fn(usize, usize) -> bool,
) -> Vec<(f64, f64)> {
    let places = scans
        .iter()
        .enumerate()
        .flat_map(|(scan, found)| (0..found.events.len()).map(move |event| (scan, event)));
    let point = |(scan, event): (usize, usize)| {
        (starts[scan] + scans[scan].events[event].span.midpoint(), scans[scan].events[event].score)
    };
    places.filter(|&(scan, event)| wanted(scan, event)).map(point).collect()
}

fn with_files(page: Page, scans: &[ChannelScan]) -> Page {
    let row = |(scan, start): (&ChannelScan, f64)| {
        [
            scan.path.display().to_string(),
            scan.channel.clone(),
            number(start),
            number(scan.seconds),
            number(scan.skipped_seconds),
            scan.events.len().to_string(),
            if scan.is_unlike_promised { "background unlike the promise's" } else { "" }.into(),
        ]
    };
    let header =
        ["file", "channel", "on the timeline from (s)", "length (s)", "skipped (s)", "events", ""];
    let page = page
        .heading("Recordings")
        .table(header, scans.iter().zip(starts(scans)).take(LISTED_FILES).map(row));
    if scans.len() > LISTED_FILES {
        page.paragraph(format!("And {} more.", scans.len() - LISTED_FILES))
    } else {
        page
    }
}

fn titled<'a>(
    model: &Model,
    (scan, event): (&'a ChannelScan, &Event),
) -> (&'a ChannelScan, Span, String) {
    (
        scan,
        event.span,
        format!("{} score {}", model.classes[event.class].label, number(event.score)).trim().into(),
    )
}

/// Draws the first few spans. A stream cannot be read again, so it has no pictures.
fn with_gallery<'a>(
    page: Page,
    heading: &str,
    spans: impl Iterator<Item = (&'a ChannelScan, Span, String)>,
    model: &Model,
    reading: &Reading,
) -> Page {
    let draw = |(scan, span, title): (&ChannelScan, Span, String)| {
        let caption =
            format!("{}, channel {}, at {:.3} s", scan.path.display(), scan.channel, span.start);
        Some((title, caption, spectrogram(model, scan, span, reading).ok()?))
    };
    let figures: Vec<_> = spans.take(GALLERY).filter_map(draw).collect();
    let page = if figures.is_empty() { page } else { page.heading(heading) };
    figures
        .into_iter()
        .fold(page, |page, (title, caption, picture)| page.figure(title, caption, picture))
}

/// A span and its surroundings in the first channel, as the detector sees them.
fn spectrogram(
    model: &Model,
    scan: &ChannelScan,
    span: Span,
    reading: &Reading,
) -> Result<Heatmap, Error> {
    let signal = Signal::File(scan.path.clone());
    let mut sets = signal.open(reading, Some(model), &Unmonitored)?;
    let channels =
        sets.swap_remove(sets.iter().position(|set| set.label == scan.channel).unwrap_or(0));
    let prepared = model.front_end.prepare(channels.source.field(), channels.rate)?;
    let samples = prepared.process(&*channels.source)?;
    let length = (span.duration() * prepared.rate()).max(model.front_end.window as f64);
    let reach = ((1.5 * length) as u64).clamp(32, LONGEST_PICTURE / 2);
    let middle = ((span.midpoint() * prepared.rate()) as u64).min(samples.sample_count());
    let shown = middle.saturating_sub(reach)..samples.sample_count().min(middle + reach);
    let mut values =
        vec![0.0; (shown.end - shown.start) as usize * samples.field().values_per_sample()];
    samples.read(0, shown.start, &mut values)?;
    values.iter_mut().filter(|value| value.is_nan()).for_each(|value| *value = 0.0);
    let centre = model.front_end.band.map_or(0.0, |band| band.centre);
    let picture =
        picture::thumbnail(&values, samples.field(), shown.start, prepared.rate(), centre)?;
    Ok(picture.span(span.start, span.end))
}
