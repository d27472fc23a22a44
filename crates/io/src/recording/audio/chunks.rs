//! The chunks of which WAV and AIFF files consist.

use std::ops::Range;
use std::sync::Arc;

use sigdet_core::Field;

use crate::encoding::{ByteOrder, Encoding};
use crate::error::Result;
use crate::input::Input;
use crate::recording::checks::{check_channel_count, check_rate};
use crate::recording::contents::Contents;
use crate::recording::series::Series;

/// Where the first chunk begins.
pub(super) const FIRST: u64 = 12;
/// The bytes of a chunk's name and size.
pub(super) const HEADER: u64 = 8;

pub(super) struct Chunk {
    pub(super) name: [u8; 4],
    pub(super) start: u64,
    /// As its header states it.
    pub(super) size: u64,
}

impl Chunk {
    /// The one whose header is at `offset`, if that looks like one.
    pub(super) fn at(input: &Input, offset: u64, order: ByteOrder) -> Option<Self> {
        let [a, b, c, d, size @ ..] = input.array_at::<8>(offset).ok()?;
        let is_name = [a, b, c].iter().all(|byte| byte.is_ascii_graphic() || *byte == b' ');
        is_name.then(|| Self {
            name: [a, b, c, d],
            start: offset + HEADER,
            size: order.integer(&size),
        })
    }

    pub(super) fn fits(&self, input: &Input) -> bool {
        self.start + self.size <= input.len()
    }

    /// One of odd size is followed by a byte of padding, which some programs forget.
    pub(super) fn next(&self, input: &Input, order: ByteOrder) -> Option<Self> {
        let end = self.start + self.size;
        let likelihood = |own: &Self| (own.name == *b"data", own.name[3] >= b' ', own.fits(input));
        // On a tie, `max_by_key` takes the padded reading.
        let readings = [end, end + self.size % 2].map(|offset| Self::at(input, offset, order));
        readings.into_iter().flatten().max_by_key(likelihood)
    }

    /// Its first bytes, as far as the file has them.
    pub(super) fn head(&self, input: &Input, most: u64) -> Result<Vec<u8>> {
        input.head(self.start, self.size.min(most))
    }
}

/// How the samples are stored.
#[derive(Clone, Copy)]
pub(super) struct Frames {
    pub(super) encoding: Encoding,
    pub(super) channels: usize,
    pub(super) rate: f64,
}

impl Frames {
    /// The channels in as many of the `stated` bytes as the file has.
    pub(super) fn contents(self, input: &Arc<Input>, stated: Range<u64>) -> Result<Contents> {
        check_channel_count(self.channels)?;
        let held = stated.start..stated.end.min(input.len());
        let series =
            Series::interleaved(input, held.clone(), (self.encoding, Field::Real), self.channels);
        let contents = Contents::of(series, Some(check_rate(self.rate)?));
        let frame = (self.channels * self.encoding.size()) as u64;
        let seconds = |end: u64| (end.saturating_sub(stated.start) / frame) as f64 / self.rate;
        if seconds(held.end) < seconds(stated.end) {
            contents.damage.cut_short(seconds(held.end), Some(seconds(stated.end)));
        }
        Ok(contents)
    }
}
