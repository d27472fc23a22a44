//! A table of marks as it was written, in any format.

use std::path::PathBuf;

use sigdet_core::{Note, Span, named};

use crate::clock::{Clock, Zone};

named! {
    /// The unit of times whose heading states none (`--time-unit`).
    TimeUnit {
        /// Seconds, even if they look like sample numbers.
        Seconds = "s",
        /// Thousandths of a second.
        Milliseconds = "ms",
        /// Samples of the channels that are read, counted from zero.
        Samples = "samples",
    }
}

/// What settles an ambiguous table of marks. Each is the command line's option of the same name.
#[derive(Clone, Debug, Default)]
pub struct MarkOptions {
    /// The column of the labels, or the tier of a TextGrid.
    pub label_column: Option<String>,
    /// The column of the starts, and then any of the ends.
    pub time_columns: Vec<String>,
    /// The unit of those.
    pub time_unit: Option<TimeUnit>,
    /// The zone of dates that state none.
    pub utc_offset: Option<Zone>,
}

/// What a person made of a detection.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// It is an event of the kind that its label names.
    Yes,
    /// It is known not to be an event.
    No,
    /// It may be either.
    Unchecked,
}

/// A mark as a table has it. Its texts are empty where the table has none.
#[derive(Clone, Debug, PartialEq)]
pub struct MarkRow {
    /// When it occurs. These are seconds once the table is [on a recording](MarkTable::on).
    pub span: Span,
    /// Its lowest and highest frequency in hertz.
    pub band: Option<[f64; 2]>,
    /// Its label.
    pub label: String,
    /// The recording that it is on.
    pub file: String,
    /// The channels that it is on, joined by `+`.
    pub channel: String,
    /// The seismic station that it is on.
    pub station: String,
    /// The score with which it was detected.
    pub score: Option<f64>,
    /// None if the table has no such column.
    pub verdict: Option<Verdict>,
}

impl MarkRow {
    /// A mark of which nothing else is known.
    pub fn new(span: Span, label: impl Into<String>) -> Self {
        let [file, channel, station] = Default::default();
        Self {
            span,
            band: None,
            label: label.into(),
            file,
            channel,
            station,
            score: None,
            verdict: None,
        }
    }
}

/// What the numbers of a table's spans are.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Timing {
    #[default]
    Seconds,
    /// Seconds, though nothing says so.
    Unstated,
    Samples,
    /// Seconds from this time. The rows are then in order.
    Dates(Clock),
}

/// The marks in a file.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct MarkTable {
    /// Its file, or what messages call it.
    pub path: PathBuf,
    /// In the file's order, unless they are dates.
    pub rows: Vec<MarkRow>,
    /// Whether it has a column that names recordings.
    pub names_recordings: bool,
    /// What was inferred or left out, to be shown to the user.
    pub notes: Vec<Note>,
    pub(super) is_sure_of_names: bool,
    pub(super) timing: Timing,
    /// The length of the longest row.
    pub(super) longest: f64,
    /// Whether it comes from a program that plays a time-expanded file slowly.
    pub(super) is_as_played: bool,
    /// The labels of rows that are events only if they are asked for.
    pub(super) remarks: &'static [&'static str],
    /// Whether it looks like the result of a scan, which nobody has checked.
    pub are_detections: bool,
}

impl MarkTable {
    /// Rows in seconds, which messages call by this name.
    pub fn new(path: impl Into<PathBuf>, rows: Vec<MarkRow>) -> Self {
        Self { path: path.into(), rows, ..Self::default() }
    }

    /// Whether its marks are dates, which tell by themselves which recording they are on.
    pub fn has_dates(&self) -> bool {
        matches!(self.timing, Timing::Dates(_))
    }

    /// The same but for its rows and notes.
    pub(super) fn emptied(&self) -> Self {
        Self { path: self.path.clone(), rows: Vec::new(), notes: Vec::new(), ..*self }
    }
}
