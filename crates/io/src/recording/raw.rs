//! Samples without a header, as they arrive on a pipe.

use std::io::{ErrorKind, Read};
use std::path::Path;
use std::str::FromStr;

use sigdet_core::Field;

use super::check_channel_count;
use crate::encoding::{ByteOrder, Encoding, Scalar};
use crate::error::{Error, Result, refuse};
use crate::format::Format;

const SCALARS: [(&str, Scalar); 8] = [
    ("u8", Scalar::U8),
    ("s8", Scalar::I8),
    ("u16", Scalar::U16),
    ("s16", Scalar::I16),
    ("s24", Scalar::I24),
    ("s32", Scalar::I32),
    ("f32", Scalar::F32),
    ("f64", Scalar::F64),
];

/// The type of raw samples, which are little-endian: `u8`, `s8`, `u16`, `s16`, `s24`, `s32`, `f32`
/// or `f64`, with `c` in front for pairs of I and Q. Integers are scaled to `[-1, 1)`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RawFormat {
    scalar: Scalar,
    field: Field,
}

impl RawFormat {
    /// Whether the samples are real or complex.
    pub fn field(self) -> Field {
        self.field
    }
}

impl FromStr for RawFormat {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let lower = name.to_lowercase();
        let (bare, field) = match lower.strip_prefix('c') {
            Some(bare) => (bare, Field::Complex),
            None => (&*lower, Field::Real),
        };
        let bare = bare.strip_suffix("le").unwrap_or(bare).trim_end_matches('_');
        let scalar = SCALARS.iter().find(|(name, _)| *name == bare).map(|&(_, scalar)| scalar);
        scalar.map(|scalar| Self { scalar, field }).ok_or_else(|| {
            let names = SCALARS.map(|(name, _)| name).join(", ");
            format!("the raw formats are {names}, each with c in front for I/Q (cs16)")
        })
    }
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
        let encoding = Encoding::audio(format.scalar, ByteOrder::Little);
        let buffer = vec![0; BUFFER_SIZE];
        Ok(Self {
            reader,
            encoding,
            field: format.field,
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
