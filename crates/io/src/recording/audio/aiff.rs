//! AIFF 1.3 and the uncompressed forms of AIFF-C, whose samples lie as a WAV file's do.

use std::sync::Arc;

use super::chunks::{self, Chunk, Frames};
use crate::encoding::ByteOrder::{Big, Little};
use crate::encoding::{Encoding, Scalar};
use crate::error::{Result, quoted, refuse};
use crate::input::Input;
use crate::recording::contents::Contents;

pub(crate) fn open(input: Arc<Input>) -> Result<Contents> {
    let first = Chunk::at(&input, chunks::FIRST, Big);
    let find = |name: &[u8; 4]| {
        let first = first.as_ref().map(|own| Chunk { ..*own });
        std::iter::successors(first, |own| own.next(&input, Big)).find(|own| own.name == *name)
    };
    let (Some(common), Some(sound)) = (find(b"COMM"), find(b"SSND")) else {
        refuse!("there is no COMM or no SSND chunk; the AIFF file is truncated or corrupt");
    };
    let (frames, count) = frames_of(&common.head(&input, 22)?, input.array_at(8)? == *b"AIFC")?;
    let start = sound.start + 8 + Big.integer(&input.array_at::<4>(sound.start)?);
    // A header that was never finished counts no frames.
    let end = match count * (frames.channels * frames.encoding.size()) as u64 {
        0 if sound.next(&input, Big).is_none() => input.len(),
        size => start + size,
    };
    frames.contents(&input, start..end)
}

/// The form of the frames, and their number.
fn frames_of(common: &[u8], names_coding: bool) -> Result<(Frames, u64)> {
    let field = |at: usize, size: usize| common.get(at..at + size).map_or(0, |it| Big.integer(it));
    let channels = field(0, 2) as usize;
    let count = field(2, 4);
    let bits = field(6, 2) as usize;
    // The rate is an 80-bit float, whose significand has 63 bits after the point.
    let rate = field(10, 8) as f64 * 2f64.powi(field(8, 2) as i32 - 16_383 - 63);
    let coding = common.get(18..22).filter(|_| names_coding).unwrap_or(b"NONE");
    let integer = Scalar::signed(bits.div_ceil(8));
    let (Some(scalar), order) = (match &*coding.to_ascii_lowercase() {
        b"none" | b"twos" | b"in24" | b"in32" => (integer, Big),
        b"sowt" | b"42ni" | b"23ni" | b"42n1" => (integer, Little),
        b"raw " => (Some(Scalar::U8), Big),
        b"fl32" => (Some(Scalar::F32), Big),
        b"fl64" => (Some(Scalar::F64), Big),
        b"alaw" => (Some(Scalar::ALaw), Big),
        b"ulaw" => (Some(Scalar::MuLaw), Big),
        _ => refuse!(
            "the samples are compressed (AIFF type {}); convert the file to PCM or FLAC",
            quoted(&String::from_utf8_lossy(coding))
        ),
    }) else {
        refuse!("the AIFF header is corrupt: it gives samples of {bits} bits");
    };
    Ok((Frames { encoding: Encoding::audio(scalar, order), channels, rate }, count))
}
