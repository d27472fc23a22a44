//! What field recorders write in a WAV file: GUANO, AudioMoth's comment, and Broadcast Wave's
//! `bext` chunk (EBU Tech 3285).

use std::ops::Range;

use super::chunks::Chunk;
use crate::clock::Clock;
use crate::encoding::ByteOrder;
use crate::error::Result;
use crate::input::Input;
use crate::recording::contents::Contents;

/// Longer chunks hold voice notes and pictures, after the fields that are read here.
const LONGEST: u64 = 1 << 16;

// The bytes of the fields of `bext`: OriginationDate, OriginationTime and TimeReference.
const DATE: Range<usize> = 320..330;
const TIME: Range<usize> = 330..338;
const SAMPLES_SINCE_MIDNIGHT: Range<usize> = 338..346;

/// A count of samples that is this many seconds from the stated time is a timecode of its own.
const TIMECODE_DISTANCE: f64 = 2.0;

#[derive(Default)]
pub(super) struct Metadata {
    guano: String,
    list: String,
    broadcast: Vec<u8>,
}

impl Metadata {
    pub(super) fn take(&mut self, input: &Input, chunk: &Chunk) -> Result<()> {
        let text =
            || chunk.head(input, LONGEST).map(|it| String::from_utf8_lossy(&it).into_owned());
        match &chunk.name {
            b"guan" => self.guano = text()?,
            b"LIST" if !self.list.contains("Recorded at ") => self.list = text()?,
            b"bext" => self.broadcast = chunk.head(input, SAMPLES_SINCE_MIDNIGHT.end as u64)?,
            _ => {}
        }
        Ok(())
    }

    /// Adds what it knows to a recording whose header states this `rate`.
    pub(super) fn describe(&self, contents: Contents, rate: f64) -> Contents {
        let stamped = self.guano("Timestamp").and_then(Clock::parse);
        let start =
            stamped.or_else(|| self.audiomoth_start()).or_else(|| self.broadcast_start(rate));
        let number = |key| self.guano(key)?.parse::<f64>().ok().filter(|&it| it > 0.0);
        // `Samplerate` is the true rate, so a header that has it already needs no correction.
        let expansion = number("TE").filter(|_| number("Samplerate") != Some(rate));
        let audiomoth = || self.list.split_once("by AudioMoth ")?.1.split(' ').next();
        let device = self.guano("Serial").or_else(audiomoth).unwrap_or_default().into();
        Contents { timeline: start.map(Into::into), expansion, device, ..contents }
    }

    fn guano(&self, key: &str) -> Option<&str> {
        let mut fields = self.guano.lines().filter_map(|line| line.split_once(':'));
        let (_, value) = fields.find(|(name, _)| name.trim() == key)?;
        Some(value.trim_matches(|letter: char| letter.is_whitespace() || letter == '\0'))
    }

    /// From `Recorded at 05:30:00 01/05/2024 (UTC+1) by AudioMoth ...`.
    fn audiomoth_start(&self) -> Option<Clock> {
        let (time, rest) = self.list.split_once("Recorded at ")?.1.split_once('(')?;
        let zone = rest.split_once(')')?.0.parse().ok()?;
        let (of_day, date) = time.split_once(' ')?;
        let (whole, fraction) = of_day.split_at(of_day.find('.').unwrap_or(of_day.len()));
        let start = Clock::of_numbers(&format!("{whole} {date}"), Clock::TIME_FIRST, Some(zone))?;
        Some(start.after(fraction.parse().unwrap_or(0.0)))
    }

    fn broadcast_start(&self, rate: f64) -> Option<Clock> {
        let text = |field: Range<usize>| str::from_utf8(self.broadcast.get(field)?).ok();
        let made = format!("{} {}", text(DATE)?, text(TIME)?);
        let made = Clock::of_numbers(&made, Clock::YEAR_FIRST, None)?;
        // The stated time has whole seconds, and the count of samples refines it.
        let samples = ByteOrder::Little.integer(self.broadcast.get(SAMPLES_SINCE_MIDNIGHT)?);
        let correction = samples as f64 / rate - made.seconds_shown().rem_euclid(86_400.0);
        Some(if correction.abs() < TIMECODE_DISTANCE { made.after(correction) } else { made })
    }
}
