//! The tags that programs put before and after MP3 and FLAC streams.

use std::ops::Range;

use crate::encoding::ByteOrder;
use crate::input::Input;

/// The bytes between any ID3v2 tags at the start, and any ID3 or APE tags at the end.
pub(crate) fn audio_bytes(input: &Input) -> Range<u64> {
    let (mut start, mut end) = (0, input.len());
    while let Some(size) = id3_size(input, start, b"ID3") {
        start += size;
    }
    while let Some(size) = last_tag_size(input, end).filter(|&size| start + size <= end) {
        end -= size;
    }
    start.min(end)..end
}

/// The whole size of a version 2 tag, from its header or its footer.
fn id3_size(input: &Input, offset: u64, name: &[u8; 3]) -> Option<u64> {
    const HAS_FOOTER: u8 = 0x10;
    let [a, b, c, 2..=4, _, flags, size @ ..] = input.array_at::<10>(offset).ok()? else {
        return None;
    };
    let size = size.iter().fold(0, |high, &low| high << 7 | u64::from(low & 0x7f));
    ([a, b, c] == *name).then_some(size + if flags & HAS_FOOTER == 0 { 10 } else { 20 })
}

fn last_tag_size(input: &Input, end: u64) -> Option<u64> {
    let id3v1 = || (input.array_at(end.checked_sub(128)?).ok()? == *b"TAG").then_some(128);
    let ape = || {
        let footer: [u8; 32] = input.array_at(end.checked_sub(32)?).ok()?;
        // The stated size counts the footer, but not the header that a flag announces.
        let has_header = footer[23] & 0x80 != 0;
        let header = if has_header { 32 } else { 0 };
        let size = ByteOrder::Little.integer(&footer[12..16]).max(32) + header;
        footer.starts_with(b"APETAGEX").then_some(size)
    };
    ape().or_else(|| id3_size(input, end.checked_sub(10)?, b"3DI")).or_else(id3v1)
}
