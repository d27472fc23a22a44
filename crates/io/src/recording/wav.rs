//! WAV, with its big-endian (RIFX) and 64-bit (RF64, BW64) forms.
//!
//! The audio libraries each refuse some of RF64, many channels, 64-bit floats and streamed headers.

use std::sync::Arc;

use sigdet_core::{Field, Note, note};

use super::sources::{Series, Storage};
use super::{Channel, Contents, check_channel_count};
use crate::encoding::{ByteOrder, Encoding, Scalar, Strided};
use crate::error::{Result, refuse};
use crate::input::Input;

// Format tags.
const PCM: u64 = 1;
const FLOAT: u64 = 3;
const A_LAW: u64 = 6;
const MU_LAW: u64 = 7;
const EXTENSIBLE: u64 = 0xfffe;

/// The `fmt ` chunk.
#[derive(Clone, Copy)]
struct SampleFormat {
    encoding: Encoding,
    channels: usize,
    rate: f64,
}

pub(super) fn open(input: Arc<Input>) -> Result<Contents> {
    let mut notes = Vec::new();
    let (SampleFormat { encoding, channels, rate }, start, size) = find_chunks(&input, &mut notes)?;
    let period = channels * encoding.size();
    let channel = |index| {
        let offset = start + (index * encoding.size()) as u64;
        let storage =
            Storage::Uncompressed(input.clone(), Strided { encoding, offset, run: 1, period });
        let series = Series { storage, field: Field::Real, sample_count: size / period as u64 };
        (Channel { name: None, rate: Some(rate) }, series)
    };
    Ok(Contents { channels: (0..channels).map(channel).collect(), notes })
}

/// The format, and the start and size of the samples.
fn find_chunks(input: &Input, notes: &mut Vec<Note>) -> Result<(SampleFormat, u64, u64)> {
    let header: [u8; 8] = input.array_at(0)?;
    let order = if header.starts_with(b"RIFX") { ByteOrder::Big } else { ByteOrder::Little };
    let is_complete = order.integer(&header[4..]) + 8 == input.len();
    let (mut format, mut data, mut long_size) = (None, None, None);
    let mut offset = 12;
    loop {
        if let (Some(format), Some((start, size))) = (format, data) {
            return Ok((format, start, size));
        }
        if offset >= input.len() {
            let missing = if format.is_none() { "fmt" } else { "data" };
            refuse!("there is no {missing} chunk; the WAV file is truncated or corrupt");
        }
        let header: [u8; 8] = input.array_at(offset)?;
        let (start, mut size) = (offset + 8, order.integer(&header[4..]));
        match &header[..4] {
            b"fmt " => {
                format = Some(sample_format(&input.bytes_at(start, size.min(40) as usize)?, order)?)
            }
            b"ds64" => long_size = Some(order.integer(&input.array_at::<8>(start + 8)?)),
            b"data" => {
                let stated = long_size.filter(|&long| long > 0 && size == u64::from(u32::MAX));
                let available = input.len() - start;
                let is_sound = is_complete
                    && size <= available
                    && unclaimed_bytes(input, start, size).is_none();
                size = stated.unwrap_or(if is_sound { size } else { true_size(size, available) });
                data = Some((start, size));
                input.require(start, size)?;
                notes.extend(unclaimed_bytes(input, start, size));
            }
            [0, 0, 0, 0] => {
                refuse!("byte {offset}: a chunk should begin here; the WAV file is corrupt")
            }
            _ => input.require(start, size)?,
        }
        offset = chunk_end(input, start, size);
    }
}

/// The size of the samples in a file whose header was not finished, or overflowed.
fn true_size(stated: u64, available: u64) -> u64 {
    match stated {
        // What programs write when they cannot seek back: nothing, or about 2 or 4 GiB.
        0 | 0x7fff_0000..=0x8000_0000 | 0xffff_ff00.. => available,
        // Past 4 GiB, some write the size's low 32 bits.
        _ => stated + (available.saturating_sub(stated) >> 32 << 32),
    }
}

/// A chunk of odd size is followed by a zero, which some programs forget.
fn chunk_end(input: &Input, start: u64, size: u64) -> u64 {
    start + size + u64::from(size % 2 == 1 && matches!(input.array_at(start + size), Ok([0])))
}

/// A recorder that loses power leaves a header that is behind its data.
fn unclaimed_bytes(input: &Input, start: u64, size: u64) -> Option<Note> {
    let end = chunk_end(input, start, size);
    let next: [u8; 8] = input.array_at(end).ok()?;
    let is_chunk =
        next[..3].iter().all(|byte| byte.is_ascii_alphanumeric() || b"_ ".contains(byte));
    let count = input.len() - end;
    (!is_chunk).then(|| note!("left out {count} bytes past the end that the WAV header gives"))
}

fn sample_format(chunk: &[u8], order: ByteOrder) -> Result<SampleFormat> {
    let field = |at: usize, size: usize| chunk.get(at..at + size).map_or(0, |it| order.integer(it));
    let (channels, rate, frame_size, bits) = (field(2, 2), field(4, 4), field(12, 2), field(14, 2));
    let tag = match field(0, 2) {
        // The real tag opens the subformat's GUID.
        EXTENSIBLE => field(24, 2),
        tag => tag,
    };
    if ![PCM, FLOAT, A_LAW, MU_LAW].contains(&tag) {
        refuse!(
            "the samples are compressed (WAV format {tag:#06x}); convert the file to PCM or FLAC"
        );
    }
    check_channel_count(channels as usize)?;
    // Samples narrower than their container fill its high bits, so the container sets the scale.
    let size = frame_size / channels;
    let is_consistent = rate > 0 && frame_size % channels == 0 && (1..=8 * size).contains(&bits);
    let scalar = match (tag, size, is_consistent) {
        (PCM, 1, true) => Scalar::U8,
        (PCM, 2, true) => Scalar::I16,
        (PCM, 3, true) => Scalar::I24,
        (PCM, 4, true) => Scalar::I32,
        (PCM, 8, true) => Scalar::I64,
        (FLOAT, 4, true) => Scalar::F32,
        (FLOAT, 8, true) => Scalar::F64,
        (A_LAW, 1, true) => Scalar::ALaw,
        (MU_LAW, 1, true) => Scalar::MuLaw,
        _ => refuse!(
            "the WAV header is corrupt: it gives {channels} channels of {bits} bits in frames of \
             {frame_size} bytes, at {rate} Hz"
        ),
    };
    Ok(SampleFormat {
        encoding: Encoding::audio(scalar, order),
        channels: channels as usize,
        rate: rate as f64,
    })
}
