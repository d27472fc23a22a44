//! Pages about events: a timeline, and pictures of the ones to look at first.

use sigdet_core::{Event, Span, Unmonitored};
use sigdet_io::path_text;
use sigdet_pipeline::Model;
use sigdet_report::{Axis, Chart, Page, number};

use super::calendar;
use super::figures::with_peaks;
use super::parts::{noted, with_model};
use crate::gallery::{Gallery, PICTURES, Picture};
use crate::{ChannelScan, Error, Reading, RecordingEvaluation, ScanOutcome, Signal};

const LISTED_FILES: usize = 500;

/// An event to draw: its scan, its span and kind, and a remark.
type Pictured<'a> = (&'a ChannelScan, (Span, usize), String);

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
    page = calendar::with_timeline(page, model, &scans.iter().collect::<Vec<_>>());
    let unclocked: Vec<ChannelScan> =
        scans.iter().filter(|scan| scan.timeline.is_none()).cloned().collect();
    if !unclocked.is_empty() {
        page = with_timeline(page, model, &unclocked, |chart, starts| {
            model.classes.iter().enumerate().fold(chart, |chart, (class, own)| {
                let is_own =
                    |scan: usize, event: usize| unclocked[scan].events[event].class == class;
                chart.points(calendar::name_of(own), on_timeline(&unclocked, starts, is_own))
            })
        });
    }
    page = calendar::with_counts(page, model, scans);

    events.sort_by(|a, b| b.1.score.total_cmp(&a.1.score));
    let (strongest, rest) = events.split_at(events.len().div_ceil(2).min(PICTURES));
    page = with_gallery(
        page,
        "Strongest events",
        strongest.iter().copied().map(titled),
        model,
        reading,
    );
    page = with_gallery(
        page,
        "Most doubtful events",
        rest.iter().rev().copied().map(titled),
        model,
        reading,
    );
    let mut starts = starts(&unclocked).into_iter().map(number);
    let start = |scan: &ChannelScan| match &scan.timeline {
        Some(timeline) => format!("{:.0}", timeline.at(0.0)),
        None => starts.next().unwrap_or_default() + " s",
    };
    let starts: Vec<String> = scans.iter().map(start).collect();
    Ok(with_model(with_files(page, scans, starts), model).to_html()?)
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
    for (class, label, peaks) in evaluation.peaks() {
        if model.classes.len() > 1 {
            page = page.heading(format!("Scores of {label}"));
        }
        page = with_peaks(page, &peaks, model.classes[class].threshold);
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
        false_alarms.into_iter().map(titled),
        model,
        reading,
    );
    let missed = scans.iter().zip(&missed).flat_map(|(scan, marks)| {
        marks.iter().map(move |mark| (scan, (mark.span, mark.class), "missed".into()))
    });
    page = with_gallery(page, "First misses", missed, model, reading);
    let starts = starts(scans).into_iter().map(|start| number(start) + " s").collect();
    Ok(with_model(with_files(page, scans, starts), model).to_html()?)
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

fn with_files(page: Page, scans: &[ChannelScan], starts: Vec<String>) -> Page {
    let row = |(scan, start): (&ChannelScan, String)| {
        let remarks = [
            (scan.is_damaged, "damaged"),
            (scan.is_unlike_promised, "background unlike the promise's"),
        ];
        [
            path_text(scan.path()),
            scan.channel.clone(),
            start,
            number(scan.seconds),
            number(scan.skipped_seconds),
            scan.events.len().to_string(),
            remarks.iter().filter(|own| own.0).map(|own| own.1).collect::<Vec<_>>().join("; "),
        ]
    };
    let header =
        ["file", "channel", "on the timeline from", "length (s)", "skipped (s)", "events", ""];
    let page = page
        .heading("Recordings")
        .table(header, scans.iter().zip(starts).take(LISTED_FILES).map(row));
    if scans.len() > LISTED_FILES {
        page.paragraph(format!("And {} more.", scans.len() - LISTED_FILES))
    } else {
        page
    }
}

fn titled<'a>((scan, event): (&'a ChannelScan, &Event)) -> Pictured<'a> {
    (scan, (event.span, event.class), format!("score {}", number(event.score)))
}

/// Draws the first few events. A stream cannot be read again, so it has no pictures.
fn with_gallery<'a>(
    page: Page,
    heading: &'static str,
    events: impl Iterator<Item = Pictured<'a>>,
    model: &Model,
    reading: &Reading,
) -> Page {
    let draw = |(scan, event, remark): Pictured<'a>| {
        let signal = Signal::Files(scan.files.clone());
        let sets = signal.open(reading, Some(model), &Unmonitored).ok()?;
        let channels = sets.iter().find(|set| set.label == scan.channel)?;
        Picture::draw(model, scan.path(), channels, event, &remark).ok()
    };
    Gallery::new(heading, events.take(PICTURES).filter_map(draw).collect()).add_to(page)
}
