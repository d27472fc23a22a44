//! One reading of a clock.

use std::fmt;
use std::ops::Range;

use jiff::SignedDuration;
use jiff::civil::{Date, DateTime, Time};
use jiff::fmt::temporal::Pieces;
use jiff::tz::Offset;

use super::zone::Zone;

const EPOCH: DateTime = DateTime::constant(1970, 1, 1, 0, 0, 0, 0);

/// What a clock showed. It prints as ISO 8601, to the microsecond unless a precision is given.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Clock {
    shown: DateTime,
    /// Its zone, if that was stated.
    pub zone: Option<Zone>,
}

impl Clock {
    // Orders for `of_numbers`.
    /// `2024-05-01 05:30:00`.
    pub(crate) const YEAR_FIRST: [usize; 6] = [0, 1, 2, 3, 4, 5];
    /// `01.05.2024 05:30:00`.
    pub(crate) const DAY_FIRST: [usize; 6] = [2, 1, 0, 3, 4, 5];
    /// `05:30:00 01/05/2024`.
    pub(crate) const TIME_FIRST: [usize; 6] = [5, 4, 3, 0, 1, 2];

    /// From the year, month, day, hour, minute and second, if there is such a time.
    pub(crate) fn new(parts: [u16; 6], zone: Option<Zone>) -> Option<Self> {
        let [year, rest @ ..] = parts;
        let [month, day, hour, minute, second] = rest.map(|part| i8::try_from(part).unwrap_or(-1));
        let date = Date::new(year.try_into().ok()?, month, day).ok()?;
        Some(Self { shown: date.to_datetime(Time::new(hour, minute, second, 0).ok()?), zone })
    }

    /// From the numbers in a text, whose `order` gives the place of the year, the month and so on.
    pub(crate) fn of_numbers(text: &str, order: [usize; 6], zone: Option<Zone>) -> Option<Self> {
        let numbers = text.split(|letter: char| !letter.is_ascii_digit());
        let numbers: Vec<u16> = numbers.filter_map(|number| number.parse().ok()).take(6).collect();
        let numbers: [u16; 6] = numbers.try_into().ok()?;
        Self::new(order.map(|place| numbers[place]), zone)
    }

    /// The start of a year's day number `day`, in UTC.
    pub(crate) fn of_ordinal(year: u16, day: u16) -> Option<Self> {
        let first = Self::new([year, 1, 1, 0, 0, 0], Some(Zone::UTC))?;
        (1..=366).contains(&day).then(|| first.after(86_400.0 * f64::from(day - 1)))
    }

    /// Reads a date with a time, which has the year first: `2024-05-01 05:30:00.25+02:00`.
    pub fn parse(text: &str) -> Option<Self> {
        /// The bytes after the year. The shortest form is `0501T053000`.
        const REST: Range<usize> = 11..64;
        let (year, rest) = text.split_at_checked(4)?;
        let could_be_one = year.bytes().all(|byte| byte.is_ascii_digit())
            && REST.contains(&rest.len())
            && rest.contains([':', 'T']);
        if !could_be_one {
            return None;
        }
        let iso = text.replace('/', "-").replace("UTC", "Z").replace(" Z", "Z");
        let iso = iso.replace(" +", "+").replace(" -", "-");
        let pieces = Pieces::parse(&iso).ok()?;
        let zone = pieces.to_numeric_offset().map(|offset: Offset| Zone(offset.seconds()));
        Some(Self { shown: pieces.date().to_datetime(pieces.time()?), zone })
    }

    /// What it shows so many seconds later.
    pub fn after(self, seconds: f64) -> Self {
        let later = SignedDuration::try_from_secs_f64(seconds).ok();
        let shown = later.and_then(|later| self.shown.checked_add(later).ok());
        Self { shown: shown.unwrap_or(DateTime::MAX), ..self }
    }

    /// The seconds since another time, unless just one of the two has a zone.
    pub fn since(self, earlier: Self) -> Option<f64> {
        let shift = match (self.zone, earlier.zone) {
            (Some(own), Some(other)) => own.0 - other.0,
            (None, None) => 0,
            _ => return None,
        };
        let apart = self.shown.duration_since(earlier.shown);
        Some((apart - SignedDuration::from_secs(shift.into())).as_secs_f64())
    }

    /// The seconds from the start of 1970 to what it shows, whatever its zone.
    pub fn seconds_shown(self) -> f64 {
        self.shown.duration_since(EPOCH).as_secs_f64()
    }

    /// The inverse of [`Self::seconds_shown`].
    pub fn showing(seconds: f64, zone: Option<Zone>) -> Self {
        Self { shown: EPOCH, zone }.after(seconds)
    }

    /// The same instant in UTC, if its zone is known.
    pub fn in_utc(self) -> Option<Self> {
        Some(Self { zone: Some(Zone::UTC), ..self.after(-f64::from(self.zone?.0)) })
    }

    /// Its date, as `2024-05-01`.
    pub fn date(self) -> String {
        self.shown.date().to_string()
    }

    /// Gives it a zone, if it has none.
    pub fn or_in(self, zone: Option<Zone>) -> Self {
        Self { zone: self.zone.or(zone), ..self }
    }

    /// Whether it may have been rounded to the second, as in the name of a file.
    pub(crate) fn is_whole_second(self) -> bool {
        self.shown.subsec_nanosecond() == 0
    }
}

impl fmt::Display for Clock {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let decimals = formatter.precision().unwrap_or(6).min(9);
        // jiff truncates, so adding nearly half of the last digit makes it round.
        let rounded = self.after(0.499 * 0.1f64.powi(decimals as i32)).shown;
        write!(formatter, "{rounded:.decimals$}")?;
        self.zone.map_or(Ok(()), |zone| write!(formatter, "{zone}"))
    }
}
