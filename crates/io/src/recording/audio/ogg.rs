//! Vorbis in Ogg (RFC 3533). Symphonia takes the pages apart and decodes them.
//!
//! They are checked and indexed here, so that what follows a lost page keeps its time.

use std::io::{Cursor, Read};
use std::ops::Range;
use std::sync::Arc;

use sigdet_core::note;
use symphonia_codec_vorbis::VorbisDecoder;
use symphonia_core::checksum::Crc32;
use symphonia_core::codecs::audio::AudioDecoder;
use symphonia_core::formats::{FormatOptions, FormatReader};
use symphonia_core::io::Monitor;
use symphonia_format_ogg::OggReader;

use super::decoding::{Block, Track, stream, untrimmed};
use crate::encoding::ByteOrder::Little;
use crate::error::{Result, fault, refuse};
use crate::input::{Input, Tail, Window};
use crate::limits;
use crate::recording::blocks::Planes;
use crate::recording::contents::Contents;
use crate::recording::losses::Damage;

/// The bytes of a page before its table of segments.
const HEADER: usize = 27;
/// A page has up to 255 segments of up to 255 bytes.
const LONGEST_PAGE: usize = HEADER + 255 + 255 * 255;
// The bytes of the fields of a page's header (RFC 3533, section 6).
const FLAGS: usize = 5;
const GRANULE: Range<usize> = 6..14;
const SERIAL: Range<usize> = 14..18;
const SEQUENCE: Range<usize> = 18..22;
const CHECKSUM: Range<usize> = 22..26;
const SEGMENTS: usize = 26;
/// The flag of a stream's last page.
const IS_LAST: u8 = 4;
/// Half of the longest window: the most that a packet gives, or needs of the one before.
const LONGEST_PACKET: u64 = 4096;

/// A page on which a packet of sound ends.
struct Page {
    bytes: Range<u64>,
    /// The samples up to the end of that packet.
    granule: u64,
    /// Whether no page is lost between the one before and this.
    follows: bool,
}

struct Ogg {
    input: Arc<Input>,
    /// The pages that set up a decoder.
    header: Arc<[u8]>,
    pages: Vec<Page>,
    /// The granule of the first sample. A capture of a live stream does not begin at zero.
    origin: i64,
}

pub(crate) fn open(input: Arc<Input>) -> Result<Contents> {
    let corrupt = || fault!("the Ogg header is corrupt, or no audio follows it");
    let Index { header_end, pages, is_finished, has_more } = index(&input)?;
    let header = input.bytes_at(0, header_end as usize)?.into();
    let mut ogg = Ogg { input, header, pages, origin: 0 };
    let mut reader = ogg.reader(&ogg.pages[..ogg.pages.len().min(2)]).ok_or_else(corrupt)?;
    let track = Track::first(&reader).ok_or_else(corrupt)?;
    let first = reader.next_packet().ok().flatten().ok_or_else(corrupt)?;
    if ogg.pages[0].follows {
        ogg.origin = first.pts.get().saturating_add_unsigned(first.trim_start.get()).max(0);
    }
    let count = ogg.pages[ogg.pages.len() - 1].granule.saturating_sub(ogg.origin as u64);
    // A packet takes a byte at least.
    if count > LONGEST_PACKET * ogg.input.len() + limits::MISSING_SAMPLES {
        refuse!("the pages claim {count} samples, which so small a file cannot hold");
    }
    let (rate, damage) = (track.rate, Damage::default());
    let seconds = count as f64 / rate;
    if has_more {
        damage.report(seconds, note!("read only the first of its Ogg streams; save each apart"));
    } else if !is_finished {
        damage.cut_short(seconds, None);
    }
    let blocks = track.in_blocks(count);
    let own_damage = damage.clone();
    let series = blocks.series(move |samples| ogg.decode(&track, samples, &own_damage));
    Ok(Contents { damage, ..Contents::of(series, Some(rate)) })
}

#[derive(Default)]
struct Index {
    header_end: u64,
    pages: Vec<Page>,
    is_finished: bool,
    /// Whether there are pages of another stream.
    has_more: bool,
}

fn index(input: &Input) -> Result<Index> {
    let mut window = Window::new(input);
    let mut index = Index::default();
    let serial = input.array_at::<4>(SERIAL.start as u64)?;
    let mut offset = 0;
    // Where the next entry of the index begins, and whether no page is lost before it.
    let (mut from, mut follows) = (0, true);
    // The sequence number of the next page.
    let mut expected = 0;
    while offset < input.len() {
        let Some(page) = sound_page(window.at(offset, LONGEST_PAGE)?) else {
            offset += 1;
            continue;
        };
        let granule = Little.integer(&page[GRANULE]) as i64;
        let number = Little.integer(&page[SEQUENCE]);
        let end = offset + page.len() as u64;
        if page[SERIAL] != serial || index.is_finished {
            index.has_more = true;
        } else {
            if number != expected {
                (from, follows) = (offset, false);
            }
            (expected, index.is_finished) = (number + 1, page[FLAGS] & IS_LAST != 0);
            let latest = index.pages.last().map_or(0, |page| page.granule as i64);
            if granule == 0 && index.pages.is_empty() && follows {
                (index.header_end, from) = (end, end);
            } else if granule > latest {
                index.pages.push(Page { bytes: from..end, granule: granule as u64, follows });
                (from, follows) = (end, true);
            }
        }
        offset = end;
    }
    Ok(index)
}

/// The page at the start of some bytes, if it is whole and passes its checksum.
fn sound_page(bytes: &[u8]) -> Option<&[u8]> {
    let header = bytes.first_chunk::<HEADER>().filter(|header| header.starts_with(b"OggS\0"))?;
    let sizes = bytes.get(HEADER..HEADER + usize::from(header[SEGMENTS]))?;
    let body: usize = sizes.iter().map(|&size| usize::from(size)).sum();
    let page = bytes.get(..HEADER + sizes.len() + body)?;
    let mut checksum = Crc32::new(0);
    for part in [&page[..CHECKSUM.start], &[0; 4], &page[CHECKSUM.end..]] {
        checksum.process_buf_bytes(part);
    }
    (u64::from(checksum.crc()) == Little.integer(&page[CHECKSUM])).then_some(page)
}

impl Ogg {
    /// A reader of the header followed by some pages.
    fn reader(&self, pages: &[Page]) -> Option<OggReader<'static>> {
        let tail =
            Tail::new(self.input.clone(), pages.first()?.bytes.start..pages.last()?.bytes.end);
        let bytes = stream(Cursor::new(self.header.clone()).chain(tail));
        OggReader::try_new(bytes, FormatOptions::default()).ok()
    }

    fn decode(&self, track: &Track, samples: Range<u64>, damage: &Damage) -> Result<Planes> {
        let page_of = |sample: u64| {
            self.pages.partition_point(|page| page.granule <= sample + self.origin as u64)
        };
        // The last page may end within a packet, so only the one before can tell its start.
        let first = page_of(samples.start.saturating_sub(2 * LONGEST_PACKET)).saturating_sub(1);
        let last = (page_of(samples.end - 1) + 1).min(self.pages.len() - 1);
        let mut decoder = VorbisDecoder::try_new(&track.codec, &untrimmed())
            .map_err(|error| fault!("the Vorbis header is corrupt ({error})"))?;
        let mut block = Block::new(samples.clone(), track.channels);
        for pages in self.pages[first..=last].chunk_by(|_, next| next.follows) {
            let Some(mut reader) = self.reader(pages) else { continue };
            // A decoder's first packet only primes it.
            let mut is_primed = false;
            decoder.reset();
            while let Ok(Some(packet)) = reader.next_packet() {
                let at = packet.pts.get().saturating_sub(self.origin);
                if at >= samples.end as i64 {
                    break;
                } else if at >= samples.start as i64 - 2 * LONGEST_PACKET as i64 {
                    let decoded = decoder.decode(&packet);
                    let was_primed = std::mem::replace(&mut is_primed, decoded.is_ok());
                    decoded.iter().filter(|_| was_primed).for_each(|own| block.put(at, own));
                }
            }
        }
        Ok(block.finish(track.rate, damage))
    }
}
