//! The text of a WFDB header, as header(5) of the WFDB Applications Guide describes it.

use std::str::FromStr;

use crate::clock::Clock;
use crate::error::{Result, fault, quoted, refuse};
use crate::input::Input;
use crate::recording::checks::{check_channel_count, check_rate};

/// The defaults of header(5): frames a second, and steps in one unit.
const USUAL_RATE: f64 = 250.0;
const USUAL_GAIN: f64 = 200.0;
/// A longer record is taken as of unstated length, so that counts of its samples cannot overflow.
const MOST_FRAMES: u64 = 1 << 48;

pub(crate) struct Header {
    /// Frames a second.
    pub(crate) rate: f64,
    pub(super) frames: Option<u64>,
    pub(super) start: Option<Clock>,
    pub(super) signals: Vec<Signal>,
    /// For a record made of others: the name and the frames of each.
    pub(super) segments: Vec<(String, u64)>,
}

pub(super) struct Signal {
    pub(super) file: String,
    pub(super) format: u16,
    pub(super) per_frame: usize,
    /// The frames by which it lags the others.
    pub(super) skew: u64,
    pub(super) byte_offset: u64,
    /// Steps in one unit.
    pub(super) gain: f64,
    pub(super) baseline: f64,
    pub(super) unit: String,
    pub(super) name: String,
}

impl Header {
    pub(crate) fn read(input: Input) -> Result<Self> {
        let bytes = input.into_bytes()?;
        let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
        let lines = (1..).zip(text.split('\n').map(str::trim));
        let mut lines = lines.filter(|(_, line)| !line.is_empty() && !line.starts_with('#'));
        let Some((first, record)) = lines.next() else {
            refuse!("the WFDB header has no record line")
        };
        let (mut header, signals, segments) =
            Self::of_record(record).map_err(|it| it.at(format_args!("line {first}")))?;
        for _ in 0..segments.unwrap_or(signals) {
            let Some((number, line)) = lines.next() else {
                refuse!("the WFDB header ends before it has described all its signals");
            };
            let described = match segments {
                Some(_) => segment(line).map(|own| header.segments.push(own)),
                None => Signal::parse(line).map(|own| header.signals.push(own)),
            };
            described.map_err(|fault| fault.at(format_args!("line {number}")))?;
        }
        Ok(header)
    }

    /// From `name[/segments] signals [rate[/counter] [frames [time [date]]]]`. It comes with the
    /// number of signals, and of any segments.
    fn of_record(line: &str) -> Result<(Self, usize, Option<usize>)> {
        let words: Vec<&str> = line.split_whitespace().collect();
        let word = |index: usize| words.get(index).copied().unwrap_or_default();
        let signals = number(word(1), "number of signals")?.unwrap_or(0);
        check_channel_count(signals)?;
        let rate = number(split(word(2), '/').0, "sample rate")?.filter(|&rate| rate != 0.0);
        let (whole, fraction) = split(word(4), '.');
        // The hours and the minutes may be left out.
        let unstated = "0:".repeat(2usize.saturating_sub(whole.matches(':').count()));
        let start =
            Clock::of_numbers(&format!("{unstated}{whole} {}", word(5)), Clock::TIME_FIRST, None);
        let header = Self {
            rate: check_rate(rate.unwrap_or(USUAL_RATE))?,
            frames: number(word(3), "number of samples")?
                .filter(|frames| (1..MOST_FRAMES).contains(frames)),
            start: start.map(|start| start.after(format!("0.{fraction}0").parse().unwrap_or(0.0))),
            signals: Vec::new(),
            segments: Vec::new(),
        };
        Ok((header, signals, number(split(word(0), '/').1, "number of segments")?))
    }
}

fn segment(line: &str) -> Result<(String, u64)> {
    let mut words = line.split_whitespace();
    let name = words.next().unwrap_or_default().into();
    let frames: Option<u32> = number(words.next().unwrap_or_default(), "number of samples")?;
    Ok((name, frames.unwrap_or(0).into()))
}

impl Signal {
    /// From `file format[xN][:skew][+offset] [gain[(baseline)][/unit] [bits [zero [first [sum
    /// [block [name]]]]]]]`.
    fn parse(line: &str) -> Result<Self> {
        let words: Vec<&str> = line.split_whitespace().collect();
        let word = |index: usize| words.get(index).copied().unwrap_or_default();
        let (storage, byte_offset) = split(word(1), '+');
        let (storage, skew) = split(storage, ':');
        let (format, per_frame) = split(storage, 'x');
        let (scale, unit) = split(word(2), '/');
        let (gain, baseline) = split(scale, '(');
        let zero = number(word(4), "zero")?.unwrap_or(0);
        Ok(Self {
            file: word(0).into(),
            format: number(format, "format")?.ok_or_else(|| fault!("the signal has no format"))?,
            per_frame: number::<u16>(per_frame, "number of samples")?.unwrap_or(1).max(1).into(),
            skew: number::<u32>(skew, "skew")?.unwrap_or(0).into(),
            byte_offset: number::<u32>(byte_offset, "offset")?.unwrap_or(0).into(),
            gain: number(gain, "gain")?.filter(|gain: &f64| gain.is_normal()).unwrap_or(USUAL_GAIN),
            baseline: number::<i64>(baseline.trim_end_matches(')'), "baseline")?.unwrap_or(zero)
                as f64,
            unit: if unit.is_empty() { "mV" } else { unit }.into(),
            name: words.get(8..).unwrap_or_default().join(" "),
        })
    }
}

fn split(word: &str, mark: char) -> (&str, &str) {
    word.split_once(mark).unwrap_or((word, ""))
}

fn number<T: FromStr>(word: &str, what: &str) -> Result<Option<T>> {
    let parsed = Some(word).filter(|word| !word.is_empty()).map(str::parse).transpose();
    parsed.map_err(|_| fault!("{} is not a {what}; the WFDB header is corrupt", quoted(word)))
}
