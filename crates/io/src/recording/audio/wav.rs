//! WAV, with its big-endian (RIFX) and 64-bit (RF64, BW64) forms.
//!
//! The audio libraries each refuse some of RF64, many channels, 64-bit floats and streamed headers.

use std::ops::Range;
use std::sync::Arc;

use sigdet_core::{Note, note};

use super::chunks::{self, Chunk, Frames};
use super::recorders::Metadata;
use super::tags;
use crate::encoding::{ByteOrder, Encoding, Scalar};
use crate::error::{Result, refuse};
use crate::input::Input;
use crate::recording::checks::check_channel_count;
use crate::recording::contents::Contents;

// Format tags.
const PCM: u64 = 1;
const FLOAT: u64 = 3;
const A_LAW: u64 = 6;
const MU_LAW: u64 = 7;
const EXTENSIBLE: u64 = 0xfffe;

/// The bytes of the longest `fmt` chunk, the extensible one.
const LONGEST_FORMAT: u64 = 40;
/// The sizes in a `ds64` chunk that are believed. Larger ones would overflow an offset.
const LONG_SIZES: Range<u64> = 1..1 << 62;
/// The bytes after the samples that are examined to tell metadata or padding from more samples.
const TRAILER: u64 = 64;

pub(crate) fn open(input: Arc<Input>) -> Result<Contents> {
    let order = if input.array_at(0)? == *b"RIFX" { ByteOrder::Big } else { ByteOrder::Little };
    let (mut frames, mut data, mut long_size) = (None, None, None);
    let (mut notes, mut metadata) = (Vec::new(), Metadata::default());
    let mut next = Chunk::at(&input, chunks::FIRST, order);
    while let Some(mut chunk) = next {
        match &chunk.name {
            b"fmt " if frames.is_none() => {
                frames = Some(frames_of(&chunk.head(&input, LONGEST_FORMAT)?, order)?)
            }
            b"ds64" => long_size = Some(order.integer(&input.array_at::<8>(chunk.start + 8)?)),
            b"data" if data.is_none() => {
                let defers_to_ds64 = chunk.size == u64::from(u32::MAX);
                chunk.size =
                    match long_size.filter(|long| defers_to_ds64 && LONG_SIZES.contains(long)) {
                        Some(long) => long,
                        None => true_size(&input, &chunk, order, &mut notes),
                    };
                data = Some(chunk.start..chunk.start + chunk.size);
            }
            _ => metadata.take(&input, &chunk)?,
        }
        next = chunk.next(&input, order);
    }
    let (Some(frames), Some(data)) = (frames, data) else {
        let missing = if frames.is_none() { "fmt" } else { "data" };
        refuse!("there is no {missing} chunk; the WAV file is truncated or corrupt");
    };
    Ok(metadata.describe(Contents { notes, ..frames.contents(&input, data)? }, frames.rate))
}

/// The size of the samples, even in a file whose header was not finished, or overflowed.
fn true_size(input: &Input, data: &Chunk, order: ByteOrder, notes: &mut Vec<Note>) -> u64 {
    let available = input.len() - data.start;
    let is_followed = data.next(input, order).is_some_and(|next| next.fits(input));
    match data.size {
        _ if is_followed => return data.size,
        // What programs write when they cannot seek back: nothing, or about 2 or 4 GiB.
        0 | 0x7fff_0000..=0x8000_0000 | 0xffff_ff00.. => return available,
        _ => {}
    }
    // Past 4 GiB, some write the size's low 32 bits.
    let size = data.size + (available.saturating_sub(data.size) >> 32 << 32);
    let end = data.start + size + size % 2;
    let unclaimed = tags::audio_bytes(input).end.saturating_sub(end);
    let rest = input.head(end, unclaimed.min(TRAILER)).unwrap_or_default();
    let is_metadata =
        [&b"LIST"[..], b"guan", b"wamd", b"ID3", b"id3 "].iter().any(|it| rest.starts_with(it));
    if unclaimed < chunks::HEADER || is_metadata || rest.iter().all(|&byte| byte == 0) {
        return size;
    }
    // A recorder that loses power leaves a header that is behind its data.
    notes.push(note!("also read the {unclaimed} bytes past the end that the WAV header gives"));
    end + unclaimed - data.start
}

fn frames_of(chunk: &[u8], order: ByteOrder) -> Result<Frames> {
    let field = |at: usize, size: usize| chunk.get(at..at + size).map_or(0, |it| order.integer(it));
    let channels = field(2, 2);
    let rate = field(4, 4);
    let frame_size = field(12, 2);
    let bits = field(14, 2);
    let tag = match field(0, 2) {
        // The real tag opens the subformat's GUID, which big-endian files order in two ways.
        EXTENSIBLE => field(24, 2).max(field(26, 2)),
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
    let scalar = match (tag, size) {
        (PCM, 1) => Some(Scalar::U8),
        (PCM, _) => Scalar::signed(size as usize),
        (FLOAT, 4) => Some(Scalar::F32),
        (FLOAT, 8) => Some(Scalar::F64),
        (A_LAW, 1) => Some(Scalar::ALaw),
        (MU_LAW, 1) => Some(Scalar::MuLaw),
        _ => None,
    };
    let Some(scalar) = scalar.filter(|_| is_consistent) else {
        refuse!(
            "the WAV header is corrupt: it gives {channels} channels of {bits} bits in frames of \
             {frame_size} bytes, at {rate} Hz"
        );
    };
    let encoding = Encoding::audio(scalar, order);
    Ok(Frames { encoding, channels: channels as usize, rate: rate as f64 })
}
