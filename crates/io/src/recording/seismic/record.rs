//! One record of miniSEED 2 (the SEED manual 2.4, chapter 8) or miniSEED 3 (FDSN, 2023).

use std::ops::{Range, RangeInclusive};

use super::steim::{self, Level};
use crate::clock::Clock;
use crate::encoding::ByteOrder::{self, Big, Little};
use crate::encoding::{Encoding, Scalar};

/// The most that a header takes, as its offsets have 16 bits.
pub(super) const LONGEST_HEADER: usize = (1 << 16) + 12;
/// Nine times libmseed's own limit.
const LONGEST: usize = 1 << 27;

/// The years that 64 bits of nanoseconds from 1970 can reach.
const YEARS: Range<u16> = 1678..2262;
/// The years that show a version 2 header to be big-endian.
const LIKELY_YEARS: RangeInclusive<u64> = 1900..=2100;
/// Samples a second. A record with another rate is taken to hold no samples.
const RATES: Range<f64> = 1e-9..1e9;

// Codings of the data.
const TEXT: u8 = 0;
const STEIM_1: u8 = 10;
const STEIM_2: u8 = 11;
const OPAQUE: u8 = 100;

// Types of blockette.
const SAMPLE_RATE: u16 = 100;
const DATA_ONLY: u16 = 1000;
const DATA_EXTENSION: u16 = 1001;

/// The most differences in a word of Steim 2.
const MOST_PER_WORD: usize = 7;

pub(super) struct Record<'a> {
    /// The bytes that name its channel.
    pub(super) source: &'a [u8],
    /// The year and the day of the year.
    pub(super) day: (u16, u16),
    /// From the start of that day to the first sample.
    pub(super) seconds: f64,
    pub(super) rate: f64,
    pub(super) count: usize,
    pub(super) size: usize,
    pub(super) coding: u8,
    data: Range<usize>,
    order: ByteOrder,
    checksum: Option<u32>,
}

enum Coding {
    Plain(Encoding),
    Steim(Level),
}

impl<'a> Record<'a> {
    /// The one whose header is at the start of some bytes.
    pub(super) fn parse(bytes: &'a [u8]) -> Option<Self> {
        let record = if bytes.starts_with(b"MS\x03") {
            Self::version_3(bytes)
        } else {
            Self::version_2(bytes)
        }?;
        let is_dated = YEARS.contains(&record.day.0) && (1..=366).contains(&record.day.1);
        (is_dated && record.size <= LONGEST).then_some(record)
    }

    fn version_2(bytes: &'a [u8]) -> Option<Self> {
        let fixed = bytes.first_chunk::<48>()?;
        let is_numbered =
            fixed[..6].iter().all(|byte| byte.is_ascii_digit() || b" \0".contains(byte));
        if !(b"DRQM".contains(&fixed[6]) && b" \0".contains(&fixed[7]) && is_numbered) {
            return None;
        }
        // The header's byte order shows only in which makes sense of its date.
        let is_big = LIKELY_YEARS.contains(&Big.integer(&fixed[20..22]))
            && (1..=366).contains(&Big.integer(&fixed[22..24]));
        let order = if is_big { Big } else { Little };
        let short = |at: usize| Some(order.integer(bytes.get(at..at + 2)?) as u16);
        let long = |at: usize| Some(order.integer(bytes.get(at..at + 4)?) as u32);

        let is_corrected = fixed[36] & 2 != 0;
        let correction = if is_corrected { 0 } else { long(40)? as i32 };
        let ticks = f64::from(short(28)?) + f64::from(correction);
        let mut seconds = time_of_day(&fixed[24..27])? + ticks * 1e-4;
        let factor =
            |value: i16| if value < 0 { -1.0 / f64::from(value) } else { f64::from(value) };
        let mut rate = factor(short(32)? as i16) * factor(short(34)? as i16);

        // Each blockette must lie past the one before, so that the chain cannot loop.
        let mut passed = fixed.len() - 1;
        let mut blockette = usize::from(short(46)?);
        let mut form = None;
        while blockette > passed {
            match short(blockette)? {
                SAMPLE_RATE => rate = f32::from_bits(long(blockette + 4)?).into(),
                DATA_ONLY => form = Some(*bytes.get(blockette + 4..)?.first_chunk::<3>()?),
                DATA_EXTENSION => seconds += f64::from(*bytes.get(blockette + 5)? as i8) * 1e-6,
                _ => {}
            }
            (passed, blockette) = (blockette + 3, short(blockette + 2)?.into());
        }
        let [coding, is_big, exponent @ 6..=20] = form? else { return None };
        Some(Self {
            source: &fixed[8..20],
            day: (short(20)?, short(22)?),
            seconds,
            rate,
            count: short(30)?.into(),
            size: 1 << exponent,
            coding,
            data: short(44)?.into()..1 << exponent,
            order: if is_big == 0 { Little } else { Big },
            checksum: None,
        })
    }

    fn version_3(bytes: &'a [u8]) -> Option<Self> {
        let fixed = bytes.first_chunk::<40>()?;
        let field = |at: usize, size: usize| Little.integer(&fixed[at..at + size]) as usize;
        let coding = fixed[15];
        let stated = f64::from_le_bytes(*fixed[16..].first_chunk()?);
        let start = 40 + field(33, 1) + field(34, 2);
        Some(Self {
            source: bytes.get(40..40 + field(33, 1))?,
            day: (field(8, 2) as u16, field(10, 2) as u16),
            seconds: time_of_day(&fixed[12..15])? + field(4, 4) as f64 * 1e-9,
            // A negative number is a period.
            rate: if stated < 0.0 { -1.0 / stated } else { stated },
            count: field(24, 4),
            size: start + field(36, 4),
            coding,
            data: start..start + field(36, 4),
            order: if matches!(coding, STEIM_1 | STEIM_2) { Big } else { Little },
            checksum: Some(field(28, 4) as u32),
        })
    }

    /// Logs and state of health come in records too.
    pub(super) fn has_samples(&self) -> bool {
        self.count > 0 && RATES.contains(&self.rate) && !matches!(self.coding, TEXT | OPAQUE)
    }

    pub(super) fn start(&self) -> Option<Clock> {
        Some(Clock::of_ordinal(self.day.0, self.day.1)?.after(self.seconds))
    }

    /// `NET.STA.LOC`, and the code of the channel.
    pub(super) fn names(&self) -> (String, String) {
        let text =
            |bytes: &[u8]| String::from_utf8_lossy(bytes).trim_matches([' ', '\0']).to_owned();
        if self.checksum.is_none() {
            let [network, station, location, code] =
                [10..12, 0..5, 5..7, 7..10].map(|it| text(&self.source[it]));
            return (format!("{network}.{station}.{location}"), code);
        }
        let source = text(self.source);
        let parts: Vec<&str> = source.trim_start_matches("FDSN:").split('_').collect();
        match parts.split_at_checked(3) {
            Some((station, code)) => (station.join("."), code.concat()),
            None => (source, String::new()),
        }
    }

    fn coding(&self) -> Option<Coding> {
        let plain = |scalar| Coding::Plain(Encoding::plain(scalar, self.order));
        Some(match self.coding {
            1 => plain(Scalar::I16),
            2 => plain(Scalar::I24),
            3 => plain(Scalar::I32),
            4 => plain(Scalar::F32),
            5 => plain(Scalar::F64),
            STEIM_1 => Coding::Steim(Level::One),
            STEIM_2 => Coding::Steim(Level::Two),
            _ => return None,
        })
    }

    /// Whether it has room for the samples that it claims, if their coding is one that is read.
    pub(super) fn can_hold_count(&self) -> Option<bool> {
        Some(match self.coding()? {
            Coding::Plain(encoding) => self.count <= self.data.len() / encoding.size(),
            Coding::Steim(_) => self.count <= self.data.len() / 4 * MOST_PER_WORD,
        })
    }

    /// Fills `values` from the whole record. There is no result if it fails a check.
    pub(super) fn decode(
        &self,
        bytes: &[u8],
        values: &mut [f64],
        scratch: &mut Vec<i32>,
    ) -> Option<()> {
        let bytes = bytes.get(..self.size)?;
        let coding = self.coding()?;
        let parts = [&bytes[..28], &[0; 4], &bytes[32..]];
        let checksum = || parts.into_iter().fold(0, crc32c::crc32c_append);
        if self.checksum.is_some_and(|stated| stated != checksum()) || !self.can_hold_count()? {
            return None;
        }
        match coding {
            Coding::Plain(encoding) => encoding.decode(&bytes[self.data.clone()], values),
            Coding::Steim(level) => {
                steim::decode(level, self.order, &bytes[self.data.clone()], values, scratch)?
            }
        }
        Some(())
    }
}

/// A minute may have a leap second.
fn time_of_day(parts: &[u8]) -> Option<f64> {
    let &[hour @ ..24, minute @ ..60, second @ ..=60] = parts else { return None };
    Some(3600.0 * f64::from(hour) + 60.0 * f64::from(minute) + f64::from(second))
}
