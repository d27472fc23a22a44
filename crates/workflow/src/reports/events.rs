//! Pages about events: a timeline, and spectrograms of the ones to look at first.

use sigdet_core::{Span, Unmonitored};
use sigdet_pipeline::Model;
use sigdet_report::{Axis, Chart, Heatmap, Page, number};
use sigdet_scan::{Event, Stretch};

use super::with_model;
use crate::{ChannelScan, Error, Reading, RecordingEvaluation, ScanOutcome, picture};

const GALLERY: usize = 8;
const LISTED_FILES: usize = 500;

/// What a scan found.
pub fn scan(model: &Model, outcome: &ScanOutcome, reading: &Reading) -> Result<String, Error> {
    let scans = &outcome.scans;
    let mut events: Vec<(&ChannelScan, &Event)> =
        scans.iter().flat_map(|scan| scan.events.iter().map(move |event| (scan, event))).collect();
    let total = |seconds: fn(&ChannelScan) -> f64| {
        format!("{} s", number(scans.iter().fold(0.0, |total, scan| total + seconds(scan))))
    };
    let facts = [
        ("events", events.len().to_string()),
        ("scanned", total(|scan| scan.scored_seconds)),
        ("skipped", total(|scan| scan.skipped_seconds)),
    ];
    let mut page =
        Page::new("sigdet scan").facts(facts.map(|(name, value)| (name.into(), value)).into());
    page = outcome.failures.iter().fold(page, |page, failure| page.note(failure.to_string()));
    page = with_timeline(page, model, scans, |chart, starts| {
        chart.points("event", on_timeline(scans, starts, |_, _| true))
    });

    events.sort_by(|a, b| b.1.score.total_cmp(&a.1.score));
    let (strongest, rest) = events.split_at(events.len().div_ceil(2).min(GALLERY));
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
    Ok(with_model(with_files(page, scans), model).to_html()?)
}

/// A scan against its annotations.
pub fn recording_evaluation(
    model: &Model,
    evaluation: &RecordingEvaluation,
    reading: &Reading,
) -> Result<String, Error> {
    let RecordingEvaluation { scans, verdicts, .. } = evaluation;
    let mut page = with_timeline(
        Page::new("sigdet evaluation").facts(evaluation.facts()),
        model,
        scans,
        |chart, starts| {
            let missed = verdicts.iter().zip(starts).flat_map(|((_, missed), start)| {
                missed.iter().map(move |span| (start + span.midpoint(), model.threshold))
            });
            chart
                .points("right", on_timeline(scans, starts, |scan, event| verdicts[scan].0[event]))
                .points(
                    "false alarm",
                    on_timeline(scans, starts, |scan, event| !verdicts[scan].0[event]),
                )
                .points("missed", missed.collect())
        },
    );
    let judged = || scans.iter().zip(verdicts);
    let mut false_alarms: Vec<_> = judged()
        .flat_map(|(scan, (right, _))| {
            scan.events
                .iter()
                .zip(right)
                .filter(|(_, right)| !**right)
                .map(move |(event, _)| (scan, event))
        })
        .collect();
    false_alarms.sort_by(|a, b| b.1.score.total_cmp(&a.1.score));
    page = with_gallery(
        page,
        "Strongest false alarms",
        false_alarms.into_iter().map(titled),
        model,
        reading,
    );
    let missed = judged().flat_map(|(scan, (_, missed))| {
        missed.iter().map(move |&span| (scan, span, "missed".into()))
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
    let chart = add_points(Chart::new(time, Axis::linear("score")).wide(), &starts(scans))
        .horizontal("threshold", model.threshold);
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
        ]
    };
    let header =
        ["file", "channel", "on the timeline from (s)", "length (s)", "skipped (s)", "events"];
    let page = page
        .heading("Recordings")
        .table(header, scans.iter().zip(starts(scans)).take(LISTED_FILES).map(row));
    if scans.len() > LISTED_FILES {
        page.paragraph(format!("And {} more.", scans.len() - LISTED_FILES))
    } else {
        page
    }
}

fn titled<'a>((scan, event): (&'a ChannelScan, &Event)) -> (&'a ChannelScan, Span, String) {
    (scan, event.span, format!("score {}", number(event.score)))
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

/// A span and its surroundings, as the detector sees them.
fn spectrogram(
    model: &Model,
    scan: &ChannelScan,
    span: Span,
    reading: &Reading,
) -> Result<Heatmap, Error> {
    let reading = Reading { channel: Some(scan.channel.clone()), ..reading.clone() };
    let channel = reading.one_channel(&scan.path, None, None, &Unmonitored)?;
    let front_end = model.scanning.front_end;
    let prepared = front_end.prepare(channel.source.field(), channel.rate)?;
    let (count, reach) = (
        prepared.sample_count(channel.source.sample_count()),
        (3 * front_end.window as u64 / 2).max(32),
    );
    let middle = ((span.midpoint() * prepared.rate()) as u64).min(count);
    let (samples, mut stretch) =
        (middle.saturating_sub(reach)..count.min(middle + reach), Stretch::default());
    prepared.read(&*channel.source, samples.clone(), &mut stretch)?;
    let centre = front_end.band.map_or(0.0, |band| band.centre);
    Ok(picture::thumbnail(
        stretch.values(),
        front_end.output_field(),
        samples.start,
        prepared.rate(),
        centre,
    )?
    .span(span.start, span.end))
}
