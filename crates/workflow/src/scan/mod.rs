//! Scans recordings: one, an archive of them, or a stream.

mod archive;
mod journal;
mod output;
mod stream;
mod stretches;
pub(crate) mod tally;

use std::path::{Path, PathBuf};

use sigdet_core::{Event, Monitor, Span, note};
use sigdet_io::{Timeline, path_text};
use sigdet_pipeline::Model;
use sigdet_report::number;
use sigdet_scan::{Coverage, Trace};

use crate::error::About;
use crate::{Channels, Error, Listener, Reading, Signal};
pub use archive::{ScanOutcome, scan_files};
pub use journal::Journal;
pub use output::write_events;
pub use stream::scan_stream;
pub use stretches::{Member, Stretch, plan_scan};

/// The peaks under a threshold that a deep scan keeps: so many for each event, and so many more.
const SHORT_PER_EVENT: usize = 3;
const LEAST_SHORT: usize = 100;

/// The events in the channels of a recording that were read together.
#[derive(Clone, Debug)]
pub struct ChannelScan {
    /// The recording's files, or what messages call it.
    pub files: Vec<PathBuf>,
    /// Their [label](Channels::label).
    pub channel: String,
    /// The recording's length.
    pub seconds: f64,
    /// The time that was scored.
    pub scored_seconds: f64,
    /// The time that was skipped because of gaps.
    pub skipped_seconds: f64,
    /// The sample rate.
    pub rate: f64,
    /// The recording's clock.
    pub timeline: Option<Timeline>,
    /// How many times slower than life its file plays.
    pub expansion: f64,
    /// Whether its background is unlike that which set the model's hourly promise.
    pub is_unlike_promised: bool,
    /// Whether some of its samples were lost to damage.
    pub is_damaged: bool,
    /// The events, in order. One may end in the recording that follows.
    pub events: Vec<Event>,
}

impl ChannelScan {
    fn new(
        files: &[PathBuf],
        channels: &Channels<'_>,
        events: Vec<Event>,
        coverage: &Coverage,
    ) -> Self {
        Self {
            files: files.into(),
            channel: channels.label.clone(),
            seconds: channels.seconds(),
            scored_seconds: coverage.scored_seconds(),
            skipped_seconds: coverage.skipped_seconds(),
            rate: channels.rate,
            timeline: channels.description.timeline.clone(),
            expansion: channels.description.expansion,
            is_unlike_promised: false,
            is_damaged: false,
            events,
        }
    }

    /// The file that names the recording.
    pub fn path(&self) -> &Path {
        &self.files[0]
    }

    /// Says what the scan could not hear.
    fn note_gaps(&self, model: &Model, coverage: &Coverage, listener: &dyn Listener) {
        let tell = |note| listener.note(Some(self.path()), note);
        if let Some(first) = coverage.skipped.first() {
            let (seconds, gaps, start) =
                (number(self.skipped_seconds), coverage.skipped.len(), number(first.start));
            tell(note!(
                "skipped {seconds} s of channel {} around missing samples, dropouts or spikes \
                 ({gaps} in all, the first at {start} s)",
                self.channel
            ));
        }
        let bands = model.classes.iter().map(|class| class.band.unwrap_or(model.frequencies()));
        let (highest, nyquist) = (bands.map(|[_, high]| high).fold(0.0, f64::max), self.rate / 2.0);
        if model.rate().is_some() && highest > 1.2 * nyquist {
            tell(note!(
                "it holds nothing above {} Hz, and the model listens up to {} Hz, so events may \
                 be missed",
                number(nyquist),
                number(highest)
            ));
        }
    }
}

/// Compares a background in which so many `events` were found with the model's. It returns whether
/// that is unlike the one that set an hourly promise.
fn note_background(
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

/// The names of the recordings whose scans pass a test.
pub(crate) fn files_where(
    scans: &[ChannelScan],
    test: impl Fn(&ChannelScan) -> bool,
) -> Vec<String> {
    let mut files: Vec<&Path> =
        scans.iter().filter(|scan| test(scan)).map(ChannelScan::path).collect();
    files.dedup();
    files.into_iter().map(path_text).collect()
}

/// Finds the events whose centres are `within` a span, or all of them.
fn scan_source(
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
    let mut open = model.clone();
    open.classes.iter_mut().for_each(|class| class.threshold = f64::NEG_INFINITY);
    let (peaks, mut coverage) = scan_source(&open, signal.path(), channels, None, listener)?;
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
    Ok((reviewed(model, signal, channels, (events, coverage), true, listener), short))
}

/// The result for a recording by itself, with all that the user should know of it.
fn reviewed(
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
        Ok(reviewed(model, signal, channels, found, is_whole, listener))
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
