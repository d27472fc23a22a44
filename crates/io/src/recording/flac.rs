//! FLAC (RFC 9639). Symphonia finds and decodes the frames.
//!
//! Each read finds its first frame afresh, so threads share nothing. Symphonia's own seeking is not
//! used, since it trusts the seek table and frame headers that no checksum has yet confirmed.

use std::io::{self, Read};
use std::sync::Arc;

use sigdet_core::Field;
use symphonia_bundle_flac::{FlacDecoder, FlacReader};
use symphonia_core::audio::{Audio, GenericAudioBufferRef};
use symphonia_core::codecs::audio::{AudioCodecParameters, AudioDecoder, AudioDecoderOptions};
use symphonia_core::formats::{FormatOptions, FormatReader};
use symphonia_core::io::{MediaSourceStream, MediaSourceStreamOptions, ReadOnlySource};
use symphonia_core::packet::Packet;

use super::sources::{Series, Storage};
use super::{Channel, Contents};
use crate::encoding::ByteOrder;
use crate::error::{Fault, Result, fault};
use crate::input::Input;

/// The bytes of the marker and the STREAMINFO block, which is all the metadata that decoding needs.
const HEADER_SIZE: usize = 42;
const LAST_BLOCK_FLAG: u8 = 0x80;

pub(super) struct Flac {
    input: Arc<Input>,
    header: [u8; HEADER_SIZE],
    first_frame: u64,
    parameters: AudioCodecParameters,
    sample_count: u64,
}

/// Reading from `byte`, the first whole frame begins at `sample`.
#[derive(Clone, Copy)]
struct Landmark {
    byte: u64,
    sample: u64,
}

pub(super) fn open(input: Arc<Input>) -> Result<Contents> {
    let mut header: [u8; HEADER_SIZE] = input.array_at(0)?;
    header[4] |= LAST_BLOCK_FLAG;
    let first_frame = skip_metadata(&input)?;
    let parameters = AudioCodecParameters::new();
    let mut flac = Flac { input, header, first_frame, parameters, sample_count: 0 };

    let corrupt = || fault!("the FLAC header is corrupt, or no audio follows it");
    let mut reader = flac.reader_at(first_frame).ok_or_else(corrupt)?;
    let track = reader.tracks().first().ok_or_else(corrupt)?.clone();
    flac.parameters =
        track.codec_params.as_ref().and_then(|it| it.audio()).ok_or_else(corrupt)?.clone();
    // An encoder that wrote to a pipe could not state the length.
    flac.sample_count = track.num_frames.unwrap_or_else(|| {
        std::iter::from_fn(|| next_frame(&mut reader))
            .last()
            .map_or(0, |frame| samples_of(&frame).end)
    });
    let rate = flac.parameters.sample_rate.filter(|&rate| rate > 0).ok_or_else(corrupt)?;
    let channels = flac.parameters.channels.as_ref().ok_or_else(corrupt)?.count();
    // A truncated file is refused now, rather than at the end of a long scan.
    flac.read(0, flac.sample_count.saturating_sub(1), &mut [0.0])?;

    let flac = Arc::new(flac);
    let channel = |index| {
        let storage = Storage::Flac(flac.clone(), index);
        let series = Series { storage, field: Field::Real, sample_count: flac.sample_count };
        (Channel { name: None, rate: Some(rate.into()) }, series)
    };
    Ok(Contents { channels: (0..channels).map(channel).collect(), notes: Vec::new() })
}

fn skip_metadata(input: &Input) -> Result<u64> {
    let mut offset = 4;
    loop {
        let [kind, size @ ..] = input.array_at::<4>(offset)?;
        offset += 4 + ByteOrder::Big.integer(&size);
        if kind & LAST_BLOCK_FLAG != 0 {
            return Ok(offset);
        }
    }
}

impl Flac {
    pub(super) fn read(
        &self,
        channel: usize,
        mut start: u64,
        mut values: &mut [f64],
    ) -> Result<()> {
        let options = AudioDecoderOptions::default();
        let mut decoder =
            FlacDecoder::try_new(&self.parameters, &options).map_err(|_| damaged(start))?;
        let mut frames = self.frames_before(start);
        while !values.is_empty() {
            // Frames that fail their checksum are skipped, which shows as a gap.
            let frame = frames.find(|frame| samples_of(frame).end > start);
            let frame = frame
                .filter(|frame| samples_of(frame).contains(&start))
                .ok_or_else(|| damaged(start))?;
            let Ok(GenericAudioBufferRef::S32(decoded)) = decoder.decode(&frame) else {
                return Err(damaged(start));
            };
            let skipped = (start - samples_of(&frame).start) as usize;
            let samples = decoded.plane(channel).and_then(|plane| plane.get(skipped..));
            let samples = samples.ok_or_else(|| damaged(start))?;
            let count = samples.len().min(values.len());
            let (now, later) = std::mem::take(&mut values).split_at_mut(count);
            // Samples of any depth come in the high bits.
            now.iter_mut()
                .zip(samples)
                .for_each(|(to, &from)| *to = f64::from(from) / 2_147_483_648.0);
            start += count as u64;
            values = later;
        }
        Ok(())
    }

    /// The frames from one that begins at `target` or a little before.
    fn frames_before(&self, target: u64) -> impl Iterator<Item = Packet> {
        let near = 2 * ByteOrder::Big.integer(&self.header[10..12]);
        let mut low = Landmark { byte: self.first_frame, sample: 0 };
        let mut high = Landmark { byte: self.input.len(), sample: self.sample_count };
        let mut found = None;
        for step in 0.. {
            let bytes = high.byte.saturating_sub(low.byte);
            if target - low.sample <= near || bytes < 1024 {
                break;
            }
            // Interpolation is quick where the bit rate is even, and halving is sure where not.
            let fraction = match step % 3 {
                2 => 0.5,
                _ => {
                    (target - low.sample - near * 3 / 4) as f64 / (high.sample - low.sample) as f64
                }
            };
            let byte = low.byte + ((bytes as f64 * fraction) as u64).clamp(1, bytes - 1);
            let mut frames = self.frames_at(byte).peekable();
            match frames.peek().map(|frame| samples_of(frame).start) {
                Some(sample) if sample <= target => {
                    (low, found) = (Landmark { byte, sample }, Some(frames))
                }
                sample => high = Landmark { byte, sample: sample.unwrap_or(high.sample) },
            }
        }
        found.unwrap_or_else(|| self.frames_at(self.first_frame).peekable())
    }

    fn frames_at(&self, byte: u64) -> impl Iterator<Item = Packet> + use<> {
        let mut reader = self.reader_at(byte);
        std::iter::from_fn(move || next_frame(reader.as_mut()?))
    }

    /// A reader of the header followed by the file from `byte` on.
    fn reader_at(&self, byte: u64) -> Option<FlacReader<'static>> {
        let bytes =
            io::Cursor::new(self.header).chain(Tail { input: self.input.clone(), offset: byte });
        let source = Box::new(ReadOnlySource::new(bytes));
        let stream = MediaSourceStream::new(source, MediaSourceStreamOptions::default());
        FlacReader::try_new(stream, FormatOptions::default()).ok()
    }
}

fn next_frame(reader: &mut FlacReader) -> Option<Packet> {
    reader.next_packet().ok().flatten()
}

fn samples_of(frame: &Packet) -> std::ops::Range<u64> {
    let start = frame.pts.get().unsigned_abs();
    start..start + frame.dur.get()
}

fn damaged(sample: u64) -> Fault {
    fault!(
        "sample {sample} cannot be decoded; the FLAC file is truncated or corrupt, so copy or \
         save it again"
    )
}

/// An input from some offset on.
struct Tail {
    input: Arc<Input>,
    offset: u64,
}

impl Read for Tail {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.input.len().saturating_sub(self.offset).min(buffer.len() as u64);
        let read = self.input.read_at(self.offset, &mut buffer[..count as usize]);
        read.map_err(|fault| io::Error::other(fault.0))?;
        self.offset += count;
        Ok(count as usize)
    }
}
