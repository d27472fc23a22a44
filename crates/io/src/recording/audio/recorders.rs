//! What field recorders write in a WAV file: GUANO, AudioMoth's comment, and Broadcast Wave's
//! `bext` chunk (EBU Tech 3285).

use super::chunks::Chunk;
use crate::clock::Clock;
use crate::encoding::ByteOrder;
use crate::error::Result;
use crate::input::Input;
use crate::recording::contents::Contents;

/// Longer chunks hold voice notes and pictures, after the fields that are read here.
const LONGEST: u64 = 1 << 16;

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
            b"bext" => self.broadcast = chunk.head(input, 346)?,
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
        let start = Clock::of_numbers(&format!("{whole} {date}"), [5, 4, 3, 0, 1, 2], Some(zone))?;
        Some(start.after(fraction.parse().unwrap_or(0.0)))
    }

    fn broadcast_start(&self, rate: f64) -> Option<Clock> {
        let text = |at, width| str::from_utf8(self.broadcast.get(at..at + width)?).ok();
        let made = format!("{} {}", text(320, 10)?, text(330, 8)?);
        let made = Clock::of_numbers(&made, [0, 1, 2, 3, 4, 5], None)?;
        // The samples since midnight are finer, unless they count a timecode of their own.
        let since_midnight = ByteOrder::Little.integer(self.broadcast.get(338..346)?) as f64 / rate;
        let correction = since_midnight - made.seconds_shown().rem_euclid(86_400.0);
        Some(if correction.abs() < 2.0 { made.after(correction) } else { made })
    }
}
