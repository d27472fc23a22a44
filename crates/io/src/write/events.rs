use std::io::{self, Write};
use std::path::Path;

use sigdet_core::{Field, Span, named};

use super::arguments::require;
use super::csv::csv_cell;
use crate::clock::Clock;
use crate::text::{defused, ending};

named! {
    /// The form of a list of events.
    EventFormat {
        /// `file,channel,start,end,score,label,time`.
        Csv = "csv",
        /// A Raven selection table.
        Raven = "raven",
        /// An Audacity label track, whose labels are the kinds and scores.
        Audacity = "audacity",
        /// SigMF metadata.
        Sigmf = "sigmf",
        /// A Praat TextGrid.
        TextGrid = "textgrid",
    }
}

impl EventFormat {
    /// The one that a file's ending names, or else CSV.
    pub fn of_name(path: &Path) -> Self {
        match &*ending(path) {
            "sigmf-meta" => Self::Sigmf,
            "textgrid" => Self::TextGrid,
            _ => Self::Csv,
        }
    }

    /// Whether each event names its recording.
    pub fn names_files(self) -> bool {
        matches!(self, Self::Csv | Self::Raven)
    }

    /// Whether it is a line for each event, which an [`EventWriter`] can write as they come.
    pub fn has_lines(self) -> bool {
        !matches!(self, Self::Sigmf | Self::TextGrid)
    }
}

/// The recording whose events are written.
#[derive(Clone, Copy, Debug)]
pub struct Scanned<'a> {
    /// Its file.
    pub file: &'a Path,
    /// Its length.
    pub seconds: f64,
    /// Its sample rate.
    pub rate: f64,
    /// Whether it is real or complex.
    pub field: Field,
    /// Its clock at the first sample.
    pub start: Option<Clock>,
    /// How many times slower than life its file plays.
    pub expansion: f64,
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
    /// The lowest and highest frequency in hertz, which Raven and SigMF show.
    pub band: (f64, f64),
    /// The clock at its start.
    pub time: Option<Clock>,
    /// How many times slower than life its file plays.
    pub expansion: f64,
    /// The seconds for which the files before its own play, since Raven's times run on.
    pub elapsed: f64,
}

impl Event<'_> {
    /// As it is to a program that plays its file.
    pub(super) fn as_played(&self) -> Self {
        let Self { span: Span { start, end }, band: (low, high), expansion: times, .. } = *self;
        let span = Span { start: start * times, end: end * times };
        Self { span, band: (low / times, high / times), expansion: 1.0, ..*self }
    }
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
        require(format.has_lines(), "this format is written whole")?;
        let header = match format {
            EventFormat::Csv => "file,channel,start,end,score,label,time\n",
            EventFormat::Raven => {
                "Selection\tView\tChannel\tBegin Time (s)\tEnd Time (s)\tLow Freq (Hz)\t\
                 High Freq (Hz)\tBegin Path\tFile Offset (s)\tScore\tAnnotation\n"
            }
            _ => "",
        };
        out.write_all(header.as_bytes())?;
        Ok(Self { out, format, count: 0 })
    }

    /// Writes one event.
    pub fn write(&mut self, event: &Event) -> io::Result<()> {
        let event = if self.format == EventFormat::Csv { *event } else { event.as_played() };
        let Event { file, channel, span, score, label, band: (low, high), time, elapsed, .. } =
            event;
        let start = seconds(span.start);
        let end = seconds(span.end);
        let mut digits = zmij::Buffer::new();
        let score = digits.format(score);
        self.count += 1;
        let line = match self.format {
            EventFormat::Csv => {
                let [file, channel, label] = [file, channel, label].map(csv_cell);
                let time = time.map(|time| time.to_string()).unwrap_or_default();
                format!("{file},{channel},{start},{end},{score},{label},{time}\n")
            }
            EventFormat::Raven => {
                let channel: usize = channel.parse().unwrap_or(1);
                let [file, label] = [file, label].map(unquoted_cell);
                let [begin, end] = [span.start, span.end].map(|time| seconds(elapsed + time));
                format!(
                    "{}\tSpectrogram 1\t{channel}\t{begin}\t{end}\t{low:.3}\t{high:.3}\t\
                     {file}\t{start}\t{score}\t{label}\n",
                    self.count
                )
            }
            _ if label.is_empty() => format!("{start}\t{end}\t{score}\n"),
            _ => format!("{start}\t{end}\t{} {score}\n", unquoted_cell(label)),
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
