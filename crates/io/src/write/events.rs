use std::io::{self, Write};
use std::str::FromStr;

use sigdet_core::Span;

use super::csv::{csv_cell, defused};

/// The form of a list of events.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum EventFormat {
    /// `file,channel,start,end,score,label`.
    #[default]
    Csv,
    /// A Raven selection table.
    Raven,
    /// An Audacity label track, whose labels are the kinds and scores. It names no file or channel.
    Audacity,
}

impl FromStr for EventFormat {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        match name.to_lowercase().as_str() {
            "csv" => Ok(Self::Csv),
            "raven" => Ok(Self::Raven),
            "audacity" => Ok(Self::Audacity),
            _ => Err("the formats of events are csv, raven and audacity".to_owned()),
        }
    }
}

/// One detection.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Event<'a> {
    /// The recording's path.
    pub file: &'a str,
    /// The channel's name, or its number counted from 1. Raven takes only numbers, and gets 1 for
    /// a name.
    pub channel: &'a str,
    /// When it occurs. Times are written to the nanosecond.
    pub span: Span,
    /// The detector's score.
    pub score: f64,
    /// The name of its kind, which may be empty.
    pub label: &'a str,
    /// The lowest and highest frequency in hertz, which only Raven shows.
    pub band: (f64, f64),
}

/// Writes events one at a time, each with a single call to the writer, which it does not buffer.
#[derive(Debug)]
pub struct EventWriter<W> {
    out: W,
    format: EventFormat,
    count: u64,
}

impl<W: Write> EventWriter<W> {
    /// Writes the header.
    pub fn new(mut out: W, format: EventFormat) -> io::Result<Self> {
        let header = match format {
            EventFormat::Csv => "file,channel,start,end,score,label\n",
            EventFormat::Raven => {
                "Selection\tView\tChannel\tBegin Time (s)\tEnd Time (s)\tLow Freq (Hz)\t\
                 High Freq (Hz)\tBegin Path\tFile Offset (s)\tScore\tAnnotation\n"
            }
            EventFormat::Audacity => "",
        };
        out.write_all(header.as_bytes())?;
        Ok(Self { out, format, count: 0 })
    }

    /// Writes one event.
    pub fn write(&mut self, event: &Event) -> io::Result<()> {
        let Event { file, channel, span, score, label, band: (low, high) } = *event;
        let (start, end) = (seconds(span.start), seconds(span.end));
        let mut digits = zmij::Buffer::new();
        let score = digits.format(score);
        self.count += 1;
        let line = match self.format {
            EventFormat::Csv => {
                let [file, channel, label] = [file, channel, label].map(csv_cell);
                format!("{file},{channel},{start},{end},{score},{label}\n")
            }
            EventFormat::Raven => {
                let channel: usize = channel.parse().unwrap_or(1);
                let [file, label] = [file, label].map(unquoted_cell);
                format!(
                    "{}\tSpectrogram 1\t{channel}\t{start}\t{end}\t{low:.3}\t{high:.3}\t\
                     {file}\t{start}\t{score}\t{label}\n",
                    self.count
                )
            }
            EventFormat::Audacity if label.is_empty() => format!("{start}\t{end}\t{score}\n"),
            EventFormat::Audacity => format!("{start}\t{end}\t{} {score}\n", unquoted_cell(label)),
        };
        self.out.write_all(line.as_bytes())
    }

    /// Passes on what has been written, for a reader who is waiting.
    pub fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }

    /// Flushes, and gives the writer back.
    pub fn finish(mut self) -> io::Result<W> {
        self.flush()?;
        Ok(self.out)
    }
}

/// Raven and Audacity have no quoting, so what would end the cell or open a quote must go.
fn unquoted_cell(text: &str) -> String {
    defused(text).replace(['\t', '\n', '\r'], " ").replace('"', "'")
}

/// Fine enough for radio sample rates, without the noise in the last digits of a quotient.
pub(super) fn seconds(time: f64) -> f64 {
    (time * 1e9).round() / 1e9
}
