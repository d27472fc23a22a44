//! Scans raw samples as they arrive.

use std::io::{self, Read, Write};
use std::path::Path;
use std::sync::mpsc::{Receiver, sync_channel};

use sigdet_core::{Event, Samples, Unmonitored};
use sigdet_io::{EventWriter, RawStream};
use sigdet_pipeline::Model;
use sigdet_scan::{Coverage, Stream, read_windows};

use crate::channels::Opened;
use crate::error::About;
use crate::notes::pass_on;
use crate::{ChannelScan, Channels, Error, Listener, Reading, write_events};

/// The most values in one read, and the reads that may wait while earlier ones are scanned.
const READ_VALUES: usize = 1 << 15;
const WAITING_READS: usize = 32;
/// The most reads that are scanned together.
const READS_PER_SCAN: usize = 48;

/// Scans raw samples, and writes each event as soon as it is certain.
///
/// The events stay in the result only if `keep` is set, so that an endless stream needs no memory.
pub fn scan_stream(
    model: &Model,
    input: RawStream<impl Read + Send + 'static>,
    reading: &Reading,
    mut output: EventWriter<impl Write>,
    keep: bool,
    listener: &dyn Listener,
) -> Result<ChannelScan, Error> {
    let path = Path::new("standard input");
    let empty = Samples {
        values: Vec::new().into(),
        field: input.field(),
        channels: input.channel_count(),
    };
    let Channels { label, rate, source, .. } = pick(&empty, model, reading, path)?;
    if source.channel_count() != model.front_end.channels {
        let (expected, found) = (model.front_end.channels, source.channel_count());
        return Err(sigdet_scan::Error::WrongChannels { expected, found }).about(path);
    }
    let mut stream = Stream::new(model.scanner(empty.field, rate).about(path)?);
    let (mut count, mut found, mut kept) = (0, 0, Vec::new());
    let mut emit = |events: Vec<Event>| -> io::Result<()> {
        found += events.len();
        let scan = ChannelScan::new(path, &label, rate, 0, (events, &Coverage::default()));
        write_events(model, std::slice::from_ref(&scan), &mut output)?;
        kept.extend(scan.events.into_iter().filter(|_| keep));
        output.flush()
    };
    let reads = read_ahead(input);
    while let Ok(first) = reads.recv() {
        let mut failure = None;
        for read in [first].into_iter().chain(reads.try_iter().take(READS_PER_SCAN)) {
            match read {
                Ok(values) if values.is_empty() => {}
                Ok(values) => {
                    let arrived = Samples { values: values.into(), ..empty };
                    let source = pick(&arrived, model, reading, path)?.source;
                    count += source.sample_count();
                    stream.push(&read_windows(&*source, 0..source.sample_count() as i64)?);
                }
                Err(error) => failure = Some(error),
            }
        }
        emit(stream.settle()?)?;
        failure.map_or(Ok(()), Err)?;
    }
    let (events, coverage) = stream.finish()?;
    emit(events)?;
    let mut scan = ChannelScan::new(path, &label, rate, count, (kept, &coverage));
    pass_on(&scan.review(model, &coverage, found), path, listener);
    Ok(scan)
}

fn pick<'a>(
    samples: &'a Samples<'a>,
    model: &Model,
    reading: &Reading,
    path: &Path,
) -> Result<Channels<'a>, Error> {
    let sets =
        reading.channel_sets(&Opened::Samples(samples, None), path, Some(model), &Unmonitored)?;
    let only = <[Channels<'_>; 1]>::try_from(sets).map(|[only]| only);
    only.map_err(|_| "the model reads one channel; pick it with --channel").about(path)
}

/// Reads on a thread of its own, which ends with the input or once nothing listens.
fn read_ahead(
    mut input: RawStream<impl Read + Send + 'static>,
) -> Receiver<Result<Vec<f64>, sigdet_io::Error>> {
    let (sender, receiver) = sync_channel(WAITING_READS);
    std::thread::spawn(move || {
        let mut values = vec![0.0; READ_VALUES.max(2 * input.channel_count())];
        loop {
            let read = input.read(&mut values).map(|count| values[..count].to_vec());
            let is_last = read.as_ref().map_or(true, Vec::is_empty);
            if sender.send(read).is_err() || is_last {
                return;
            }
        }
    });
    receiver
}
