//! FLAC (RFC 9639). Symphonia finds and decodes the frames.
//!
//! Each read finds its first frame afresh, so threads share nothing. Symphonia's own seeking is not
//! used, since it trusts the seek table and frame headers that no checksum has yet confirmed.

use std::io::{self, Read};
use std::ops::Range;
use std::sync::Arc;

use sigdet_core::Field;
use symphonia_bundle_flac::{FlacDecoder, FlacReader};
use symphonia_core::audio::{Audio, GenericAudioBufferRef};
use symphonia_core::checksum::Crc16Ansi;
use symphonia_core::codecs::audio::{AudioCodecParameters, AudioDecoder, AudioDecoderOptions};
use symphonia_core::formats::{FormatOptions, FormatReader};
use symphonia_core::io::Monitor;
use symphonia_core::packet::Packet;

use super::decoding::{Track, stream};
use super::tags;
use crate::encoding::ByteOrder;
use crate::error::{Result, fault, refuse};
use crate::input::{Input, Tail};
use crate::recording::contents::Contents;
use crate::recording::losses::Damage;
use crate::recording::series::{Coded, Series, overlap};

/// The bytes of the marker and the STREAMINFO block, which is all the metadata that decoding needs.
const HEADER_SIZE: usize = 42;
const LAST_BLOCK_FLAG: u8 = 0x80;
/// The bytes of that header that give the most samples in a frame.
const LONGEST_BLOCK: Range<usize> = 10..12;
/// The channel assignments from this one on store a difference of two channels.
const FIRST_STEREO_ASSIGNMENT: u8 = 8;
/// A search for a frame stops when it has narrowed to fewer bytes.
const NARROWEST_SEARCH: u64 = 1024;

struct Flac {
    input: Arc<Input>,
    header: [u8; HEADER_SIZE],
    /// The bytes of the frames.
    frames: Range<u64>,
    codec: AudioCodecParameters,
    sample_count: u64,
    damage: Damage,
}

/// Reading from `byte`, the first whole frame begins at `sample`.
#[derive(Clone, Copy)]
struct Landmark {
    byte: u64,
    sample: u64,
}

pub(crate) fn open(input: Arc<Input>) -> Result<Contents> {
    open_noting(input, Damage::default())
}

/// Opens a stream whose losses are those of a larger recording.
pub(crate) fn open_noting(input: Arc<Input>, damage: Damage) -> Result<Contents> {
    let Range { start, end } = tags::audio_bytes(&input);
    let mut header: [u8; HEADER_SIZE] = input.array_at(start)?;
    header[4] |= LAST_BLOCK_FLAG;
    let frames = skip_metadata(&input, start)?..end;
    let codec = AudioCodecParameters::new();
    let mut flac = Flac { input, header, frames, codec, sample_count: 0, damage: damage.clone() };

    let track = flac.reader_at(flac.frames.start).and_then(|reader| Track::first(&reader));
    let Some(Track { codec, rate, channels, sample_count: stated, .. }) = track else {
        refuse!("the FLAC header is corrupt, or no audio follows it");
    };
    (flac.codec, flac.sample_count) = (codec, stated.unwrap_or(0));
    let (count, is_whole) = flac.measure(stated);
    if !is_whole {
        damage.cut_short(count as f64 / rate, stated.map(|stated| stated as f64 / rate));
    }
    let flac = Arc::new(Flac { sample_count: count, ..flac });
    let series = (0..channels).map(|index| Series::coded(flac.clone(), index, Field::Real, count));
    Ok(Contents { damage, ..Contents::of(series, Some(rate)) })
}

fn skip_metadata(input: &Input, start: u64) -> Result<u64> {
    let mut offset = start + 4;
    loop {
        let [kind, size @ ..] = input.array_at::<4>(offset)?;
        offset += 4 + ByteOrder::Big.integer(&size);
        if kind & LAST_BLOCK_FLAG != 0 {
            return Ok(offset);
        }
    }
}

impl Coded for Flac {
    fn read(&self, channel: usize, start: u64, values: &mut [f64]) -> Result<()> {
        let mut decoder = FlacDecoder::try_new(&self.codec, &AudioDecoderOptions::default())
            .map_err(|error| fault!("the FLAC header is corrupt ({error})"))?;
        let wanted = start..start + values.len() as u64;
        let mut filled = 0;
        // Frames that fail their checksum are skipped, which shows as a gap.
        for frame in self.frames_before(start).take_while(|own| samples_of(own).start < wanted.end)
        {
            let Some([from, to]) = overlap(samples_of(&frame), wanted.clone()) else { continue };
            self.check_width(&frame)?;
            let Ok(GenericAudioBufferRef::S32(decoded)) = decoder.decode(&frame) else { continue };
            let Some(samples) = decoded.plane(channel).and_then(|own| own.get(from)) else {
                continue;
            };
            self.lose(start, filled..to.start.max(filled), values);
            filled = filled.max(to.end);
            // Samples of any depth come in the high bits.
            let scaled = samples.iter().map(|&sample| f64::from(sample) / 2_147_483_648.0);
            values[to].iter_mut().zip(scaled).for_each(|(value, sample)| *value = sample);
            if filled == values.len() {
                break;
            }
        }
        self.lose(start, filled..values.len(), values);
        Ok(())
    }
}

impl Flac {
    /// The samples up to the end of the last sound frame, and whether that is the stream's end.
    fn measure(&self, stated: Option<u64>) -> (u64, bool) {
        if let Some(stated) = stated {
            let last = self.frames_before(stated.saturating_sub(1)).last();
            let held = last.map_or(0, |frame| samples_of(&frame).end);
            return (held.min(stated), held >= stated);
        }
        // An encoder that wrote to a pipe could not state the length.
        let add = |(_, bytes), frame: Packet| {
            let bytes = bytes + frame.data.len() as u64;
            (Some(frame), bytes)
        };
        let (last, bytes) = self.frames_at(self.frames.start).fold((None, 0), add);
        let is_whole = self.frames.start + bytes >= self.frames.end;
        last.map_or((0, is_whole), |last| (samples_of(&last).end, is_whole && is_one_frame(&last)))
    }

    /// The difference of two 32-bit channels needs 33 bits, which Symphonia lacks.
    fn check_width(&self, frame: &Packet) -> Result<()> {
        let has_difference =
            frame.data.get(3).is_some_and(|assignment| assignment >> 4 >= FIRST_STEREO_ASSIGNMENT);
        if has_difference && self.codec.bits_per_sample == Some(32) {
            refuse!("32-bit stereo FLAC is not read; convert it to WAV, or to 24 bits");
        }
        Ok(())
    }

    fn lose(&self, start: u64, lost: Range<usize>, values: &mut [f64]) {
        if !lost.is_empty() {
            let rate = f64::from(self.codec.sample_rate.unwrap_or(1));
            self.damage.hole((start + lost.start as u64) as f64 / rate);
            values[lost].fill(f64::NAN);
        }
    }

    /// The frames from one that begins at `target` or a little before.
    fn frames_before(&self, target: u64) -> impl Iterator<Item = Packet> {
        let near = 2 * ByteOrder::Big.integer(&self.header[LONGEST_BLOCK]);
        let mut low = Landmark { byte: self.frames.start, sample: 0 };
        let mut high = Landmark { byte: self.frames.end, sample: self.sample_count };
        let mut found = None;
        for step in 0.. {
            let bytes = high.byte.saturating_sub(low.byte);
            if target - low.sample <= near || bytes < NARROWEST_SEARCH {
                break;
            }
            // Interpolation is quick where the bit rate is even. Every third step halves the range,
            // which bounds the search where it is not.
            let fraction = if step % 3 == 2 {
                0.5
            } else {
                // Aiming short lands before the target, and near enough to stop.
                let aim = target - low.sample - near * 3 / 4;
                aim as f64 / (high.sample - low.sample) as f64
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
        found.unwrap_or_else(|| self.frames_at(self.frames.start).peekable())
    }

    fn frames_at(&self, byte: u64) -> impl Iterator<Item = Packet> + use<> {
        let mut reader = self.reader_at(byte);
        std::iter::from_fn(move || next_frame(reader.as_mut()?))
    }

    /// A reader of the header followed by the file from `byte` on.
    fn reader_at(&self, byte: u64) -> Option<FlacReader<'static>> {
        let tail = Tail::new(self.input.clone(), byte..self.frames.end);
        let bytes = stream(io::Cursor::new(self.header).chain(tail));
        FlacReader::try_new(bytes, FormatOptions::default()).ok()
    }
}

fn next_frame(reader: &mut FlacReader) -> Option<Packet> {
    reader.next_packet().ok().flatten()
}

/// Where the channels or the depth change, Symphonia takes all that follows as part of the last
/// frame. The checksum of a whole frame is zero, and the next begins with the sync code.
fn is_one_frame(frame: &Packet) -> bool {
    let mut checksum = Crc16Ansi::new(0);
    !frame.data.array_windows().any(|&[byte, next, after]| {
        checksum.process_byte(byte);
        checksum.crc() == 0 && matches!([next, after], [0xff, 0xf8 | 0xf9])
    })
}

fn samples_of(frame: &Packet) -> Range<u64> {
    let start = frame.pts.get().unsigned_abs();
    start..start + frame.dur.get()
}
