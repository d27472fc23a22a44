//! The binary files of the Seismic Analysis Code, versions 6 and 7, in either byte order.

use std::sync::Arc;

use sigdet_core::Field;

use super::traces::Heading;
use crate::clock::{Clock, Zone};
use crate::encoding::{ByteOrder, Encoding, Scalar};
use crate::error::{Result, refuse};
use crate::input::Input;
use crate::limits;
use crate::recording::checks::check_rate;
use crate::recording::contents::Contents;
use crate::recording::description::Channel;
use crate::recording::series::Series;

/// The bytes before the samples.
const HEADER: usize = 632;

// The words of the header.
const DELTA: usize = 0;
const BEGIN: usize = 5;
const YEAR: usize = 70;
const VERSION: usize = 76;
const COUNT: usize = 79;
const KIND: usize = 85;
const IS_EVEN: usize = 105;

// The bytes at which the header's names begin: KSTNM, KHOLE, KCMPNM and KNETWK.
const STATION: usize = 440;
const LOCATION: usize = 464;
const COMPONENT: usize = 600;
const NETWORK: usize = 608;

const UNDEFINED: i32 = -12345;
const TIME_SERIES: i32 = 1;

struct Header {
    bytes: [u8; HEADER],
    order: ByteOrder,
}

impl Header {
    fn parse(head: &[u8]) -> Option<Self> {
        let bytes = *head.first_chunk()?;
        let is_sac = |own: &Self| {
            matches!(own.integer(VERSION), 6 | 7)
                && matches!(own.integer(IS_EVEN), 0 | 1 | UNDEFINED)
                && own.integer(COUNT) >= 0
                && own.real(DELTA) > 0.0
        };
        [ByteOrder::Little, ByteOrder::Big]
            .map(|order| Self { bytes, order })
            .into_iter()
            .find(is_sac)
    }

    fn integer(&self, word: usize) -> i32 {
        self.order.integer(&self.bytes[4 * word..][..4]) as i32
    }

    fn real(&self, word: usize) -> f32 {
        f32::from_bits(self.integer(word) as u32)
    }

    fn text(&self, offset: usize) -> String {
        let text = String::from_utf8_lossy(&self.bytes[offset..offset + 8]);
        text.split('\0').next().unwrap_or_default().trim().replace("-12345", "")
    }

    /// The time from which the others count.
    fn reference(&self) -> Option<Clock> {
        let [year, day, hour, minute, second, milli] =
            std::array::from_fn(|it| self.integer(YEAR + it));
        let year = if (0..100).contains(&year) { 1900 + year } else { year };
        let midnight = Clock::of_ordinal(year.try_into().ok()?, day.try_into().ok()?)?;
        let parts = [(hour, 3600.0), (minute, 60.0), (second, 1.0), (milli, 1e-3)];
        Some(midnight.after(parts.iter().map(|&(part, size)| f64::from(part.max(0)) * size).sum()))
    }
}

pub(crate) fn begins(head: &[u8]) -> bool {
    Header::parse(head).is_some()
}

/// What the header says, and whether that includes a date.
pub(crate) fn heading(input: &Input) -> Result<(Heading, bool)> {
    let header = read_header(input)?;
    let count = header.integer(COUNT) as u64;
    // Version 7 repeats its times after the samples, in double precision.
    let footer = input
        .array_at::<16>(HEADER as u64 + 4 * count)
        .ok()
        .filter(|_| header.integer(VERSION) == 7);
    let precise =
        |index: usize| footer.map(|it| f64::from_bits(header.order.integer(&it[8 * index..][..8])));
    let rate = check_rate(precise(0).map_or_else(|| rate_of(header.real(DELTA)), f64::recip))?;
    let begin = precise(1).unwrap_or(header.real(BEGIN).into());
    let begin =
        if begin.abs() < limits::SECONDS && begin != f64::from(UNDEFINED) { begin } else { 0.0 };
    let reference = header.reference();
    let heading = Heading {
        station: [NETWORK, STATION, LOCATION].map(|name| header.text(name)).join("."),
        code: header.text(COMPONENT),
        rate,
        start: reference.unwrap_or(Clock::showing(0.0, Some(Zone::UTC))).after(begin),
        seconds: count as f64 / rate,
    };
    Ok((heading, reference.is_some()))
}

fn read_header(input: &Input) -> Result<Header> {
    match Header::parse(&input.array_at::<HEADER>(0)?) {
        Some(header)
            if header.integer(IS_EVEN) != 0
                && matches!(header.integer(KIND), TIME_SERIES | UNDEFINED) =>
        {
            Ok(header)
        }
        _ => refuse!("the SAC file holds a spectrum or uneven samples, not an even time series"),
    }
}

/// Undoes the rounding of an interval to single precision: the whole rate that fits it, or else the
/// rate of its shortest decimal form.
fn rate_of(interval: f32) -> f64 {
    let rate = f64::from(interval).recip();
    if (rate.round() / rate - 1.0).abs() < 2.0 * f64::from(f32::EPSILON) {
        return rate.round();
    }
    interval.to_string().parse().map_or(rate, f64::recip)
}

pub(crate) fn open(input: Arc<Input>) -> Result<Contents> {
    let header = read_header(&input)?;
    let (Heading { station, code, rate, start, seconds }, is_dated) = heading(&input)?;
    let end = HEADER as u64 + 4 * header.integer(COUNT) as u64;
    let stored = (Encoding::plain(Scalar::F32, header.order), Field::Real);
    let series = Series::interleaved(&input, HEADER as u64..end.min(input.len()), stored, 1);
    let name = Some(code).filter(|code| !code.is_empty());
    let channel = Channel { name, rate: Some(rate), unit: None, station: Some(station) };
    let contents = Contents {
        channels: [channel].into_iter().zip(series).collect(),
        timeline: is_dated.then(|| start.into()),
        ..Contents::default()
    };
    if end > input.len() {
        contents.damage.cut_short(contents.channels[0].1.sample_count as f64 / rate, Some(seconds));
    }
    Ok(contents)
}
