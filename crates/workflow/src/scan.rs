//! Scans one file, samples in memory and streams.

use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use sigdet_core::{Field, Monitor, Source, Span};
use sigdet_io::{EventWriter, RawStream};
use sigdet_pipeline::Model;
use sigdet_report::number;
use sigdet_scan::{Coverage, Event, Stream};

use crate::error::About;
use crate::inputs::pass_on;
use crate::{Channel, Error, Listener, Reading};

/// The value of `--channel` that scans every channel, even for a model that names one.
const ALL_CHANNELS: &str = "all";

/// The events in one channel of one recording.
#[derive(Clone, Debug)]
pub struct ChannelScan {
    /// The recording.
    pub path: PathBuf,
    /// The channel's name, or its number counted from one.
    pub channel: String,
    /// The recording's length.
    pub seconds: f64,
    /// The time that was scored.
    pub scored_seconds: f64,
    /// The time that was skipped because of gaps.
    pub skipped_seconds: f64,
    /// Half the sample rate.
    pub nyquist: f64,
    /// The events, in order.
    pub events: Vec<Event>,
}

impl ChannelScan {
    fn new(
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
            events,
        }
    }

    /// What the user should know of a scan.
    fn notes(&self, model: &Model, coverage: &Coverage) -> Vec<String> {
        let mut notes: Vec<String> =
            coverage.level().and_then(|level| model.note_on_level(level)).into_iter().collect();
        if let Some(first) = coverage.skipped.first() {
            let (seconds, gaps, start) =
                (number(self.skipped_seconds), coverage.skipped.len(), number(first.start));
            notes.push(format!(
                "skipped {seconds} s of channel {} around missing samples, dropouts or spikes \
                 ({gaps} in all, the first at {start} s)",
                self.channel
            ));
        }
        let highest = model.frequencies()[1];
        if model.rate().is_some() && highest > 1.2 * self.nyquist {
            notes.push(format!(
                "it holds nothing above {} Hz, and the model listens up to {} Hz, so events may \
                 be missed",
                number(self.nyquist),
                number(highest)
            ));
        }
        notes
    }
}

/// Scans the windows whose midpoints are `within` a span of one channel, or all of them.
pub(crate) fn scan_channel(
    model: &Model,
    path: &Path,
    channel: &Channel,
    within: Option<Span>,
    monitor: &dyn Monitor,
    listener: &dyn Listener,
) -> Result<ChannelScan, Error> {
    scan_source(
        model,
        path,
        &channel.label,
        (&*channel.source, channel.rate),
        within,
        monitor,
        listener,
    )
}

fn scan_source(
    model: &Model,
    path: &Path,
    channel: &str,
    (source, rate): (&dyn Source, f64),
    within: Option<Span>,
    monitor: &dyn Monitor,
    listener: &dyn Listener,
) -> Result<ChannelScan, Error> {
    let scanner = model.scanner(source.field(), rate).about(path)?;
    let windows = within.map_or(0..u64::MAX, |span| scanner.windows_in(span));
    let (events, coverage) = scanner.scan(source, windows, monitor).about(path)?;
    let scan = ChannelScan::new(path, channel, rate, source.sample_count(), (events, &coverage));
    let mut notes = scan.notes(model, &coverage);
    if scanner.window_count(source.sample_count()) == 0 {
        notes.push(format!(
            "skipped all {} s of it, as it is shorter than the model's window",
            number(scan.seconds)
        ));
    }
    pass_on(&notes, path, listener);
    Ok(scan)
}

/// Scans samples that are already at hand.
pub fn scan_samples(
    model: &Model,
    source: &dyn Source,
    rate: f64,
    listener: &dyn Listener,
) -> Result<ChannelScan, Error> {
    scan_source(model, Path::new("samples"), "1", (source, rate), None, listener, listener)
}

/// Scans the chosen channel of a file, or else every channel, `within` a span or throughout.
///
/// Spans that adjoin give exactly the events of one scan.
pub fn scan_file(
    model: &Model,
    path: &Path,
    reading: &Reading,
    within: Option<Span>,
    monitor: &dyn Monitor,
    listener: &dyn Listener,
) -> Result<Vec<ChannelScan>, Error> {
    let recording = reading.open(path, listener)?;
    let chosen = if reading.channel.as_deref() == Some(ALL_CHANNELS) {
        None
    } else {
        reading.chosen_channel(&recording, Some(model))?
    };
    let scan = |index| {
        scan_channel(
            model,
            path,
            &reading.channel(&recording, index, path, None)?,
            within,
            monitor,
            listener,
        )
    };
    chosen.map_or(0..recording.channels().len(), |index| index..index + 1).map(scan).collect()
}

/// Scans one channel of raw samples, and writes each event as soon as it is certain.
///
/// The events stay in the result only if `keep` is set, so that an endless stream needs no memory.
pub fn scan_stream(
    model: &Model,
    mut input: RawStream<impl Read>,
    (channel, rate): (usize, f64),
    mut output: EventWriter<impl Write>,
    keep: bool,
    listener: &dyn Listener,
) -> Result<ChannelScan, Error> {
    let (path, label) = (Path::new("standard input"), (channel + 1).to_string());
    let mut stream = Stream::new(model.scanner(input.field(), rate)?);
    let (mut values, mut samples, mut kept) = (vec![0.0; 1 << 18], 0, Vec::new());
    let mut emit = |events: Vec<Event>| -> io::Result<()> {
        let scan = ChannelScan::new(path, &label, rate, 0, (events, &Coverage::default()));
        write_events(model, std::slice::from_ref(&scan), &mut output)?;
        kept.extend(scan.events.into_iter().filter(|_| keep));
        output.flush()
    };
    while let count @ 1.. = input.read(channel, &mut values)? {
        samples += count as u64;
        emit(stream.push(&values[..count * input.field().values_per_sample()])?)?;
    }
    let (events, coverage) = stream.finish()?;
    emit(events)?;
    let scan = ChannelScan::new(path, &label, rate, samples, (kept, &coverage));
    pass_on(&scan.notes(model, &coverage), path, listener);
    Ok(scan)
}

/// Writes the events of some scans.
pub fn write_events(
    model: &Model,
    scans: &[ChannelScan],
    output: &mut EventWriter<impl Write>,
) -> io::Result<()> {
    for scan in scans {
        let lowest = if model.shape().field == Field::Real { 0.0 } else { -scan.nyquist };
        let band = model.rate().map_or((lowest, scan.nyquist), |_| model.frequencies().into());
        let file = scan.path.to_string_lossy();
        for &Event { span, score, .. } in &scan.events {
            output.write(&sigdet_io::Event {
                file: &file,
                channel: &scan.channel,
                span,
                score,
                band,
            })?;
        }
    }
    Ok(())
}
