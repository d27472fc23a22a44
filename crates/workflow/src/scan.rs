//! Scans files, samples in memory and streams.

use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};

use rayon::prelude::*;
use sigdet_core::{Field, Monitor, Source, Span};
use sigdet_io::{EventWriter, RawStream};
use sigdet_pipeline::Model;
use sigdet_report::number;
use sigdet_scan::{Coverage, Event, Stream};

use crate::error::About;
use crate::inputs::pass_on;
use crate::journal::Journal;
use crate::{Channel, Error, Listener, Reading};

/// The value of `--channel` that scans every channel, even for a model that names one.
const ALL_CHANNELS: &str = "all";
/// Files that are open at once, for each thread.
const FILES_PER_THREAD: usize = 4;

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

/// The results of scanning several files.
#[derive(Debug, Default)]
pub struct ScanOutcome {
    /// Each channel that was scanned, in the order of the files.
    pub scans: Vec<ChannelScan>,
    /// Why each of the other files could not be.
    pub failures: Vec<Error>,
    journal: Option<Journal>,
}

impl ScanOutcome {
    /// Forgets how to resume, once the events are safely written.
    pub fn close_journal(&mut self) -> Result<(), Error> {
        Ok(self.journal.take().map_or(Ok(()), Journal::remove)?)
    }
}

impl From<ChannelScan> for ScanOutcome {
    fn from(scan: ChannelScan) -> Self {
        Self { scans: vec![scan], ..Self::default() }
    }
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
            notes.push(format!("skipped {seconds} s of channel {} around missing samples, dropouts or spikes ({gaps} in all, the first at {start} s)", self.channel));
        }
        let highest = model.frequencies()[1];
        if model.rate().is_some() && highest > 1.2 * self.nyquist {
            notes.push(format!("it holds nothing above {} Hz, and the model listens up to {} Hz, so events may be missed", number(self.nyquist), number(highest)));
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

/// Scans files on all threads. One that fails does not stop the rest.
///
/// Given the `output` that the events are meant for, it keeps a journal beside that, so that the
/// same call after an interruption scans only the files that were not finished.
pub fn scan_files(
    model: &Model,
    paths: &[PathBuf],
    reading: &Reading,
    output: Option<&Path>,
    listener: &dyn Listener,
) -> Result<ScanOutcome, Error> {
    let output = output.filter(|output| paths.len() > 1 && (output.is_file() || !output.exists()));
    let journal = output.map(|output| Journal::open(output, model, reading)).transpose()?;
    let files_done = AtomicU64::new(0);
    let by_file = |stage: &str, _, _| {
        listener.report(stage, files_done.load(Ordering::Relaxed), paths.len() as u64)
    };
    let monitor: &dyn Monitor = if paths.len() > 1 { &by_file } else { listener };
    let recalled: Vec<Option<Vec<ChannelScan>>> =
        paths.iter().map(|path| journal.as_ref()?.recall(path)).collect();
    if let finished @ 1.. = recalled.iter().flatten().count() {
        listener.note(&format!(
            "resuming: an earlier run finished {finished} of these {} files",
            paths.len()
        ));
    }
    let scan = |(path, recalled): (&PathBuf, &Option<Vec<ChannelScan>>)| -> Result<Result<_, Error>, Error> {
        let scans = recalled.clone().map_or_else(|| scan_file(model, path, reading, None, monitor, listener), Ok);
        if let (Some(journal), Ok(scans), None) = (&journal, &scans, recalled) {
            journal.record(path, scans)?;
        }
        files_done.fetch_add(1, Ordering::Relaxed);
        Ok(scans)
    };

    let (mut outcome, batch) =
        (ScanOutcome::default(), FILES_PER_THREAD * rayon::current_num_threads());
    for (paths, recalled) in paths.chunks(batch).zip(recalled.chunks(batch)) {
        for result in paths.par_iter().zip(recalled).map(scan).collect::<Result<Vec<_>, _>>()? {
            match result {
                Ok(scans) => outcome.scans.extend(scans),
                Err(failure) => outcome.failures.push(failure),
            }
        }
        by_file("scanning", 0, 0)?;
    }
    Ok(ScanOutcome { journal, ..outcome })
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
