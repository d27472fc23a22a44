//! Scans raw samples as they arrive.

use std::io::{self, Read, Write};
use std::path::Path;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, sync_channel};

use sigdet_core::{Event, Samples, Unmonitored};
use sigdet_io::{Description, EventWriter, RawStream};
use sigdet_pipeline::Model;
use sigdet_scan::{Coverage, Stream, read_windows};

use super::single::note_background;
use crate::channels::Opened;
use crate::error::About;
use crate::{ChannelScan, Channels, Error, Listener, Reading};

const NAME: &str = "standard input";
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
    let path = Path::new(NAME);
    let empty = Samples {
        values: Vec::new().into(),
        field: input.field(),
        channels: input.channel_count(),
    };
    let description = Arc::new(Description::plain(empty.channels, None));
    let channels = pick(&Opened::Samples(&empty, &description), model, reading, path)?;
    let (source, rate, files) = (&channels.source, channels.rate, [path.into()]);
    if source.channel_count() != model.front_end.channels {
        let (expected, found) = (model.front_end.channels, source.channel_count());
        return Err(sigdet_scan::Error::WrongChannels { expected, found }).about(path);
    }
    let mut stream = Stream::new(model.scanner(empty.field, rate).about(path)?);
    let (mut count, mut found, mut kept) = (0, 0, Vec::new());
    let mut emit = |events: Vec<Event>| -> io::Result<()> {
        found += events.len();
        let scan = ChannelScan::new(&files, &channels, events, &Coverage::default());
        scan.rows(model, NAME, 0.0).try_for_each(|row| output.write(&row))?;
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
                    let source =
                        pick(&Opened::Samples(&arrived, &description), model, reading, path)?
                            .source;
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
    let scan = ChannelScan {
        seconds: count as f64 / rate,
        is_unlike_promised: note_background(model, &coverage, found, path, listener),
        ..ChannelScan::new(&files, &channels, kept, &coverage)
    };
    scan.note_gaps(model, &coverage, listener);
    Ok(scan)
}

fn pick<'a>(
    samples: &Opened<'a>,
    model: &Model,
    reading: &Reading,
    path: &Path,
) -> Result<Channels<'a>, Error> {
    let sets = reading.channel_sets(samples, path, Some(model), &Unmonitored)?;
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
