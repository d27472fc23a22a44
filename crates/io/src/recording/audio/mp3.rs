//! MPEG audio, layer III (ISO 11172-3 and 13818-3). Symphonia decodes the frames.
//!
//! They are found here, since Symphonia seeks by reading from the start, and closes up a gap.

use std::ops::Range;
use std::sync::Arc;

use symphonia_bundle_mp3::{MpaDecoder, MpaReader};
use symphonia_core::codecs::audio::AudioDecoder;
use symphonia_core::formats::{FormatOptions, FormatReader};
use symphonia_core::io::ReadBytes;
use symphonia_core::packet::PacketRef;

use super::decoding::{Block, Track, stream, untrimmed};
use super::tags;
use crate::error::{Result, fault};
use crate::input::{Input, Tail, Window};
use crate::recording::blocks::Planes;
use crate::recording::contents::Contents;
use crate::recording::losses::Damage;

/// In bytes: 320 kbit/s at 32 kHz, with padding.
const LONGEST_FRAME: usize = 1441;
/// The bytes to decode ahead of a frame. Its data may begin 511 bytes earlier, not counting the
/// headers between.
const RESERVOIR: u64 = 4096;
/// The frames whose samples a later frame's filters still hold.
const OVERLAP: usize = 2;
/// A file with this many frames beyond its stated length is several files joined end to end.
const SURPLUS_FRAMES: u64 = 4;

#[derive(Clone, Copy)]
struct Header {
    size: usize,
    samples: u64,
    /// The version, the sample rate and whether it is mono, which a whole stream shares.
    form: (u8, u8, bool),
}

impl Header {
    fn parse(bytes: &[u8]) -> Option<Self> {
        const KILOBITS: [[usize; 14]; 2] = [
            [32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320],
            [8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160],
        ];
        let &[0xff, kind, rates, mode] = bytes.first_chunk()? else { return None };
        // MPEG 2 halves the sample rates of MPEG 1, and MPEG 2.5 halves them again.
        let halvings = match kind & 0xfe {
            0xfa => 0,
            0xf2 => 1,
            0xe2 => 2,
            _ => return None,
        };
        let bit_rate_index = usize::from(rates >> 4);
        let rate_index = rates >> 2 & 3;
        let padding = usize::from(rates >> 1 & 1);
        let is_mono = mode >> 6 == 3;
        let rate = [44_100, 48_000, 32_000].get(usize::from(rate_index))? >> halvings;
        let kilobits = KILOBITS[halvings.min(1)].get(bit_rate_index.checked_sub(1)?)?;
        let samples = 1152 >> halvings.min(1);
        let size = samples / 8 * 1000 * kilobits / rate + padding;
        Some(Self { size, samples: samples as u64, form: (kind & 0xfe, rate_index, is_mono) })
    }

    /// Four bytes may look like a header by chance, but then no other follows.
    fn confirmed(bytes: &[u8]) -> Option<Self> {
        let first = Self::parse(bytes)?;
        Self::parse(bytes.get(first.size..)?).filter(|next| next.form == first.form).map(|_| first)
    }
}

pub(crate) fn begins(head: &[u8]) -> bool {
    Header::confirmed(head).is_some()
}

struct Mp3 {
    input: Arc<Input>,
    track: Track,
    /// Where each frame begins. One that is lost begins where the next sound one does.
    frames: Vec<u64>,
    end: u64,
    frame_samples: u64,
    damage: Damage,
}

pub(crate) fn open(input: Arc<Input>) -> Result<Contents> {
    let corrupt = || fault!("no MP3 audio was found; the file is corrupt or misnamed");
    let bytes = tags::audio_bytes(&input);
    let (start, first) =
        next_frame(&mut Window::new(&input), bytes.clone(), None)?.ok_or_else(corrupt)?;
    let reader = MpaReader::try_new(
        stream(Tail::new(input.clone(), start..bytes.end)),
        FormatOptions::default(),
    );
    let reader = Box::new(reader.map_err(|_| corrupt())?);
    let track = Track::first(&*reader).ok_or_else(corrupt)?;
    // The first frame may hold the encoder's figures in place of sound.
    let (frames, end, is_cut) = index(&input, start + reader.into_inner().pos()..bytes.end, first)?;

    let held = (frames.len() as u64 * first.samples).saturating_sub(track.delay.into());
    // Files that were joined state the length of the first alone.
    let stated =
        track.sample_count.filter(|&stated| held < stated + SURPLUS_FRAMES * first.samples);
    let count = stated.unwrap_or(held).min(held);
    let rate = track.rate;
    let damage = Damage::default();
    if is_cut || stated > Some(count) {
        damage.cut_short(count as f64 / rate, stated.map(|stated| stated as f64 / rate));
    }
    let blocks = track.in_blocks(count);
    let mp3 =
        Mp3 { input, track, frames, end, frame_samples: first.samples, damage: damage.clone() };
    Ok(Contents { damage, ..Contents::of(blocks.series(move |it| mp3.decode(it)), Some(rate)) })
}

/// The first frame among some bytes that another confirms, and that is `like` the stream's.
fn next_frame(
    window: &mut Window<'_>,
    bytes: Range<u64>,
    like: Option<Header>,
) -> Result<Option<(u64, Header)>> {
    for offset in bytes {
        let found = Header::confirmed(window.at(offset, LONGEST_FRAME + 4)?);
        if let Some(found) = found.filter(|own| like.is_none_or(|like| like.form == own.form)) {
            return Ok(Some((offset, found)));
        }
    }
    Ok(None)
}

/// The start of each frame, the end of the last, and whether more should have followed it.
fn index(input: &Input, bytes: Range<u64>, first: Header) -> Result<(Vec<u64>, u64, bool)> {
    let mut window = Window::new(input);
    let mut frames = Vec::new();
    let mut offset = bytes.start;
    loop {
        let head = window.at(offset, 4)?;
        let is_tag =
            head.starts_with(b"TAG") || head.starts_with(b"ID3") || head.starts_with(b"LYR");
        match Header::parse(head).filter(|own| own.form == first.form) {
            _ if offset >= bytes.end => return Ok((frames, offset, false)),
            Some(own) if offset + own.size as u64 > bytes.end => return Ok((frames, offset, true)),
            Some(own) => {
                frames.push(offset);
                offset += own.size as u64;
            }
            None => {
                let Some((next, _)) = next_frame(&mut window, offset..bytes.end, Some(first))?
                else {
                    let is_cut = !is_tag && bytes.end - offset > first.size as u64;
                    return Ok((frames, offset, is_cut));
                };
                // What follows keeps its time, if the lost frames were of the usual size.
                let usual = (offset - bytes.start)
                    .checked_div(frames.len() as u64)
                    .unwrap_or(first.size as u64);
                let lost = if is_tag { 0 } else { (next - offset + usual / 2) / usual };
                frames.extend(std::iter::repeat_n(next, lost as usize));
                offset = next;
            }
        }
    }
}

impl Mp3 {
    fn decode(&self, samples: Range<u64>) -> Result<Planes> {
        let Self { input, track, frames, frame_samples, .. } = self;
        let frame_of = |sample: u64| ((sample + u64::from(track.delay)) / frame_samples) as usize;
        let end_of = |frame: usize| frames.get(frame + 1).map_or(self.end, |&next| next);
        let settled = frames[frame_of(samples.start).saturating_sub(OVERLAP)];
        let first = frames.partition_point(|&offset| offset + RESERVOIR < settled);
        let last = frame_of(samples.end - 1);

        let mut decoder =
            MpaDecoder::try_new(&track.codec, &untrimmed()).map_err(|error| fault!("{error}"))?;
        let mut window = Window::new(input);
        let mut block = Block::new(samples, track.channels);
        for frame in (first..=last).filter(|&frame| frames[frame] < end_of(frame)) {
            let bytes = window.at(frames[frame], LONGEST_FRAME)?;
            let Some(bytes) = Header::parse(bytes).and_then(|own| bytes.get(..own.size)) else {
                continue;
            };
            if let Ok(decoded) =
                decoder.decode_ref(&PacketRef::new(0, 0i64.into(), 0u64.into(), bytes))
            {
                block.put((frame as u64 * frame_samples) as i64 - i64::from(track.delay), &decoded);
            }
        }
        Ok(block.finish(track.rate, &self.damage))
    }
}
