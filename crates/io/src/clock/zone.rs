//! Offsets from UTC.

use std::fmt;
use std::str::FromStr;

/// How far a clock is ahead of UTC, in seconds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Zone(pub(super) i32);

impl Zone {
    /// That of seismology and radio.
    pub const UTC: Self = Self(0);
}

impl FromStr for Zone {
    type Err = &'static str;

    /// Reads `Z`, `UTC`, `0`, `+2`, `-0530` or `UTC+05:30`.
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let bare = text.trim().trim_start_matches("UTC");
        let (sign, size) = match bare.strip_prefix('-') {
            _ if bare.is_empty() || bare == "Z" => return Ok(Self::UTC),
            Some(size) => (-1, size),
            None => (1, bare.trim_start_matches('+')),
        };
        let packed = size.split_at_checked(2).filter(|_| size.len() == 4);
        let (hours, minutes) = size.split_once(':').or(packed).unwrap_or((size, "0"));
        match (hours.parse::<u8>(), minutes.parse::<u8>()) {
            (Ok(hours @ ..24), Ok(minutes @ ..60)) => {
                Ok(Self(sign * (3600 * i32::from(hours) + 60 * i32::from(minutes))))
            }
            _ => Err("expected hours from UTC, such as 0, +2 or -05:30"),
        }
    }
}

impl fmt::Display for Zone {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sign = if self.0 < 0 { '-' } else { '+' };
        let minutes = self.0.abs() / 60;
        match minutes {
            0 => formatter.write_str("Z"),
            _ => write!(formatter, "{sign}{:02}:{:02}", minutes / 60, minutes % 60),
        }
    }
}
