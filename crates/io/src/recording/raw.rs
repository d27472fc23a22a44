//! Samples without a header, in a file or as they arrive on a pipe.

use std::io::{ErrorKind, Read};
use std::path::Path;
use std::sync::Arc;

use sigdet_core::{Field, note};

use super::checks::check_channel_count;
use super::contents::Contents;
use super::series::Series;
use crate::encoding::Encoding;
use crate::error::{Error, Result, refuse};
use crate::format::Format;
use crate::input::Input;
use crate::limits;
use crate::raw_format::RawFormat;

/// Opens a file of interleaved channels. A `given` rate goes before one in its name.
pub(super) fn open(
    input: Arc<Input>,
    path: &Path,
    (format, channels): (RawFormat, usize),
    given: Option<f64>,
) -> Result<Contents> {
    check_channel_count(channels)?;
    let named = rate_in_name(&path.file_stem().unwrap_or_default().to_string_lossy());
    let rate = named.filter(|_| given.is_none());
    let series = Series::interleaved(&input, 0..input.len(), format.stored(), channels);
    let mut contents = Contents::of(series, rate);
    contents.notes.extend(rate.map(|rate| note!("took the sample rate, {rate} Hz, from its name")));
    let frame = channels * format.field().values_per_sample() * format.stored().0.size();
    if let spare @ 1.. = input.len() % frame as u64 {
        let loss =
            note!("it ends {spare} bytes into a sample, so it is truncated or of another type");
        contents.damage.report(0.0, loss);
    }
    Ok(contents)
}

/// From `_2.4Msps` as URH has it, `_433.92M_250k` as rtl_433, or `_433920000_2400000_fc` as Gqrx.
fn rate_in_name(name: &str) -> Option<f64> {
    let name = name.to_lowercase();
    let words: Vec<&str> = name.split(['_', '-', ' ']).collect();
    let stated = |word: &&str| {
        let units = [("msps", 1e6), ("ksps", 1e3), ("sps", 1.0)];
        units
            .iter()
            .find_map(|(unit, size)| Some(word.strip_suffix(unit)?.parse::<f64>().ok()? * size))
    };
    let rate = match words[..] {
        ["gqrx", .., rate, "fc"] => rate.parse().ok(),
        [.., tuned, rate] if tuned.ends_with('m') && rate.ends_with('k') => {
            rate.trim_end_matches('k').parse().ok().map(|rate: f64| rate * 1e3)
        }
        _ => words.iter().find_map(stated),
    };
    rate.map(f64::round).filter(|rate| (1.0..limits::RATES.end).contains(rate))
}

/// Interleaved channels of raw samples. Its errors call the reader standard input.
#[derive(Debug)]
pub struct RawStream<R> {
    reader: R,
    encoding: Encoding,
    field: Field,
    channels: usize,
    /// Begins with the `pending` bytes of a frame that has not all arrived.
    buffer: Vec<u8>,
    pending: usize,
    has_begun: bool,
}

impl<R: Read> RawStream<R> {
    /// A stream of frames that each hold one sample of every channel.
    pub fn new(reader: R, format: RawFormat, channels: usize) -> Result<Self, Error> {
        /// Holds a frame of the widest format at the most channels several times over.
        const BUFFER_SIZE: usize = 1 << 20;
        check_channel_count(channels).map_err(|fault| fault.in_file(name()))?;
        let (encoding, _) = format.stored();
        let buffer = vec![0; BUFFER_SIZE];
        Ok(Self {
            reader,
            encoding,
            field: format.field(),
            channels,
            buffer,
            pending: 0,
            has_begun: false,
        })
    }

    /// Whether the samples are real or complex.
    pub fn field(&self) -> Field {
        self.field
    }

    /// The number of channels.
    pub fn channel_count(&self) -> usize {
        self.channels
    }

    /// Waits for one sample of every channel, and puts them and any others that have arrived at
    /// the start of `values`, in their order. Returns the number of values, which is zero at the
    /// end.
    pub fn read(&mut self, values: &mut [f64]) -> Result<usize, Error> {
        self.read_frames(values).map_err(|fault| fault.in_file(name()))
    }

    fn read_frames(&mut self, values: &mut [f64]) -> Result<usize> {
        let run = self.field.values_per_sample() * self.channels;
        let period = run * self.encoding.size();
        let room = (values.len() / run).min(self.buffer.len() / period) * period;
        while self.pending < period.min(room) {
            match self.reader.read(&mut self.buffer[self.pending..room]) {
                Ok(0) if self.pending == 0 => break,
                Ok(0) => refuse!(
                    "the stream ends {} bytes into a frame of {period}; check its format and its \
                     number of channels",
                    self.pending
                ),
                Ok(count) => self.pending += count,
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Err(error) => return Err(error.into()),
            }
        }
        if !std::mem::replace(&mut self.has_begun, true)
            && let Some(format) = Format::from_magic(&self.buffer[..self.pending])
        {
            refuse!("this is a {} file, not raw samples; give its path instead", format.name());
        }
        let samples = self.pending / period;
        self.encoding.decode_runs(&self.buffer, run, period, &mut values[..samples * run]);
        self.buffer.copy_within(samples * period..self.pending, 0);
        self.pending %= period;
        Ok(samples * run)
    }
}

fn name() -> &'static Path {
    Path::new("standard input")
}
