//! Scans one recording.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use sigdet_core::{Event, Field, Monitor, Note, Span, note};
use sigdet_io::EventWriter;
use sigdet_pipeline::Model;
use sigdet_report::number;
use sigdet_scan::{Coverage, Scanner, Trace};

use crate::error::About;
use crate::notes::pass_on;
use crate::{Channels, Error, Listener, Reading, Signal};

/// The peaks under a threshold that a deep scan keeps: so many for each event, and so many more.
const SHORT_PER_EVENT: usize = 3;
const LEAST_SHORT: usize = 100;

/// The events in the channels of a recording that were read together.
#[derive(Clone, Debug)]
pub struct ChannelScan {
    /// The recording.
    pub path: PathBuf,
    /// Their [label](Channels::label).
    pub channel: String,
    /// The recording's length.
    pub seconds: f64,
    /// The time that was scored.
    pub scored_seconds: f64,
    /// The time that was skipped because of gaps.
    pub skipped_seconds: f64,
    /// Half the sample rate.
    pub nyquist: f64,
    /// Whether its background is unlike that which set the model's hourly promise.
    pub is_unlike_promised: bool,
    /// The events, in order.
    pub events: Vec<Event>,
}

impl ChannelScan {
    pub(crate) fn new(
        path: &Path,
        channel: &str,
        rate: f64,
        samples: u64,
        (events, coverage): (Vec<Event>, &Coverage),
    ) -> Self {
        Self {
            path: path.into(),
            channel: channel.into(),
            seconds: samples as f64 / rate,
            scored_seconds: coverage.scored_seconds(),
            skipped_seconds: coverage.skipped_seconds(),
            nyquist: rate / 2.0,
            is_unlike_promised: false,
            events,
        }
    }

    /// Compares its background with the model's, and says what the user should know. A stream does
    /// not keep its events, so their number is given.
    pub(crate) fn review(
        &mut self,
        model: &Model,
        coverage: &Coverage,
        events: usize,
    ) -> Vec<Note> {
        let contrast = model.background.and_then(|usual| usual.contrast(coverage, events));
        self.is_unlike_promised = contrast.is_some();
        let level = coverage.level().and_then(|level| model.note_on_level(level));
        let mut notes: Vec<Note> = contrast.into_iter().chain(level).collect();
        if let Some(first) = coverage.skipped.first() {
            let (seconds, gaps, start) =
                (number(self.skipped_seconds), coverage.skipped.len(), number(first.start));
            notes.push(note!(
                "skipped {seconds} s of channel {} around missing samples, dropouts or spikes \
                 ({gaps} in all, the first at {start} s)",
                self.channel
            ));
        }
        let bands = model.classes.iter().map(|class| class.band.unwrap_or(model.frequencies()));
        let highest = bands.map(|[_, high]| high).fold(0.0, f64::max);
        if model.rate().is_some() && highest > 1.2 * self.nyquist {
            notes.push(note!(
                "it holds nothing above {} Hz, and the model listens up to {} Hz, so events may \
                 be missed",
                number(self.nyquist),
                number(highest)
            ));
        }
        notes
    }
}

/// Finds the events whose centres are `within` a span, or all of them.
pub(crate) fn scan_channels(
    model: &Model,
    path: &Path,
    channels @ Channels { rate, source, .. }: &Channels<'_>,
    within: Option<Span>,
    monitor: &dyn Monitor,
    listener: &dyn Listener,
) -> Result<ChannelScan, Error> {
    let scanner = model.scanner(source.field(), *rate).about(path)?;
    let steps = within.map_or(0..u64::MAX, |span| scanner.steps_in(span));
    let found = scanner.scan(&**source, steps, monitor).about(path)?;
    Ok(reviewed(model, &scanner, path, channels, found, listener))
}

/// Scans throughout, and also gives the highest peaks of each kind that fall short of its
/// threshold: a few times as many as there are events, or as are `expected`.
pub(crate) fn scan_deeply(
    model: &Model,
    path: &Path,
    channels: &Channels<'_>,
    expected: usize,
    listener: &dyn Listener,
) -> Result<(ChannelScan, Vec<Event>), Error> {
    let mut open = model.clone();
    open.classes.iter_mut().for_each(|class| class.threshold = f64::NEG_INFINITY);
    let scanner = open.scanner(channels.source.field(), channels.rate).about(path)?;
    let (peaks, mut coverage) =
        scanner.scan(&*channels.source, 0..u64::MAX, listener).about(path)?;
    let above =
        |event: &Event, margin: f64| event.score > model.classes[event.class].threshold - margin;
    let (events, mut short): (Vec<Event>, Vec<Event>) =
        peaks.into_iter().partition(|own| above(own, 0.0));
    let margin = model.background.map_or(0.0, |background| background.margin);
    coverage.near_misses = short.iter().filter(|own| above(own, margin)).count();

    short.sort_by(|a, b| b.score.total_cmp(&a.score));
    let mut room =
        vec![LEAST_SHORT + SHORT_PER_EVENT * events.len().max(expected); model.classes.len()];
    short.retain(|own| room[own.class].checked_sub(1).map(|left| room[own.class] = left).is_some());
    Ok((reviewed(model, &scanner, path, channels, (events, coverage), listener), short))
}

fn reviewed(
    model: &Model,
    scanner: &Scanner<'_>,
    path: &Path,
    Channels { label, rate, source, .. }: &Channels<'_>,
    (events, coverage): (Vec<Event>, Coverage),
    listener: &dyn Listener,
) -> ChannelScan {
    let found = events.len();
    let mut scan = ChannelScan::new(path, label, *rate, source.sample_count(), (events, &coverage));
    let mut notes = scan.review(model, &coverage, found);
    if scanner.step_count(source.sample_count()) == 0 {
        notes.push(note!(
            "skipped all {} s of it, as it is shorter than the model's window",
            number(scan.seconds)
        ));
    }
    pass_on(&notes, path, listener);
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
    let scan = |channels| scan_channels(model, signal.path(), channels, within, monitor, listener);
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

/// Writes the events of some scans.
pub fn write_events(
    model: &Model,
    scans: &[ChannelScan],
    output: &mut EventWriter<impl Write>,
) -> io::Result<()> {
    for scan in scans {
        let lowest =
            if model.front_end.output_field() == Field::Real { 0.0 } else { -scan.nyquist };
        let band = model.rate().map_or((lowest, scan.nyquist), |_| model.frequencies().into());
        let file = scan.path.to_string_lossy();
        for &Event { span, class, score } in &scan.events {
            let class = &model.classes[class];
            output.write(&sigdet_io::Event {
                file: &file,
                channel: &scan.channel,
                span,
                score,
                label: &class.label,
                band: class.band.map_or(band, Into::into),
            })?;
        }
    }
    Ok(())
}
