//! Which column of a table of marks holds what.

use std::path::Path;

use sigdet_core::{Note, note};

use super::table::MarkOptions;
use crate::clock::Clock;
use crate::error::{Result, refuse};
use crate::format::is_named_as_recording;
use crate::table::{Heading, Row, Table, column_at, is_missing, is_numeric};

// Names of columns, the most telling first.
const START: &[&str] = &[
    "start",
    "starttime",
    "begintime",
    "begin",
    "onset",
    "onsettime",
    "tstart",
    "tmin",
    "xmin",
    "from",
    "samplestart",
    "timestart",
    "startdatetime",
];
const POINT: &[&str] =
    &["time", "times", "t", "timestamp", "peaktime", "seconds", "sec", "position", "datetime"];
/// They may also count rows or name specimens, so they are a last resort.
const SAMPLE: &[&str] = &["sample", "samples", "samplenumber", "sampleindex"];
const END: &[&str] = &[
    "end",
    "endtime",
    "stop",
    "stoptime",
    "offset",
    "offsettime",
    "finish",
    "tend",
    "tstop",
    "tmax",
    "xmax",
    "to",
    "sampleend",
    "timeend",
    "enddatetime",
];
const DURATION: &[&str] = &["duration", "dur", "deltatime", "length", "samplecount"];
const KIND: &[&str] = &[
    "label",
    "labels",
    "annotation",
    "kind",
    "class",
    "commonname",
    "species",
    "scientificname",
    "speciescode",
    "trialtype",
    "eventtype",
    "calltype",
    "phase",
    "phasetype",
    "symbol",
    "type",
    "event",
    "description",
    "name",
    "text",
    "tag",
    "tags",
];
const LOW: &[&str] =
    &["lowfreq", "lowfrequency", "freqlow", "minfreq", "bottomfreq", "fmin", "flow", "low"];
const HIGH: &[&str] =
    &["highfreq", "highfrequency", "freqhigh", "maxfreq", "topfreq", "fmax", "fhigh", "high"];
const FILE: &[&str] = &[
    "beginpath",
    "beginfile",
    "file",
    "filepath",
    "path",
    "filename",
    "fname",
    "recording",
    "audiofile",
    "audiopath",
    "audiofilename",
    "soundfile",
    "soundfiles",
    "wavfile",
    "infile",
    "recordingname",
    "recordname",
    "record",
];
/// These may as well hold the number of a row or a visit, so they count only if nothing else names
/// the files, and only if they name one that is given.
const PERHAPS_FILE: &[&str] =
    &["recordingid", "fileid", "files", "wav", "audio", "sound", "clip", "source", "stem"];
const STATION: &[&str] = &["station", "stationid", "stationcode", "sta"];

#[derive(Default)]
pub(super) struct Columns {
    pub(super) start: usize,
    pub(super) end: Option<usize>,
    pub(super) duration: Option<usize>,
    /// The lowest and the highest frequency.
    pub(super) band: Option<[usize; 2]>,
    pub(super) kind: Option<usize>,
    pub(super) file: Option<usize>,
    pub(super) is_sure_of_file: bool,
    /// Raven counts times across a sequence of files, and gives here the start within one.
    pub(super) file_offset: Option<usize>,
    pub(super) channel: Option<usize>,
    pub(super) station: Option<usize>,
    pub(super) score: Option<usize>,
    pub(super) verdict: Option<usize>,
}

pub(super) fn is_header(cells: &[&str]) -> bool {
    let names_times = |cell: &&str| {
        let heading = Heading::new(cell);
        heading.is(START) || heading.is(POINT)
    };
    !cells.iter().any(|cell| is_numeric(cell)) && cells.iter().any(names_times)
}

/// Whether a table has a column that only one of marks would have.
pub(crate) fn has_starts(table: &Table) -> bool {
    table.headings.iter().flatten().any(|heading| heading.is(START))
}

pub(super) fn counts_samples(heading: &Heading) -> bool {
    heading.is(SAMPLE) || heading.key.starts_with("sample") || heading.is_in_samples()
}

impl Columns {
    /// Those of numbers.
    pub(super) fn numeric(&self) -> Vec<usize> {
        let times = [Some(self.start), self.end, self.duration, self.file_offset, self.score];
        times.into_iter().flatten().chain(self.band.into_iter().flatten()).collect()
    }

    pub(super) fn find(
        table: &Table,
        options: &MarkOptions,
        notes: &mut Vec<Note>,
    ) -> Result<Self> {
        let mut columns = match (&table.headings, &options.time_columns[..]) {
            (None, []) => Self::by_position(table)?,
            _ => Self::by_name(table, options)?,
        };
        columns.kind = match &options.label_column {
            Some(given) => Some(table.named(given)?),
            None if table.headings.is_some() => columns.find_kind(table, notes)?,
            None => columns.kind,
        };
        let others = columns.others(table);
        if table.headings.is_some()
            && options.time_columns.is_empty()
            && columns.end.or(columns.duration).is_none()
            && !others.is_empty()
        {
            notes.push(note!(
                "took the marks as points, since none of {} is named \"end\" or \"duration\"",
                table.names(others)
            ));
        }
        Ok(columns)
    }

    fn by_name(table: &Table, options: &MarkOptions) -> Result<Self> {
        let (start, end, duration) = match &options.time_columns[..] {
            [] => find_times(table)?,
            [start] => (table.named(start)?, None, None),
            [start, end] => (table.named(start)?, Some(table.named(end)?), None),
            _ => refuse!("--time-column takes a start, and then perhaps an end"),
        };
        // These are not vital, so columns that are ambiguous are passed over.
        let optional = |keys: &[&str]| table.find(keys).ok().flatten();
        let holds_files = |&column: &usize| {
            let mut cells = table.first_rows().map(|row| row.cell(column)).peekable();
            cells.peek().is_some() && cells.all(|cell| is_named_as_recording(Path::new(cell)))
        };
        let file = table.find(FILE)?.or_else(|| (0..table.width).find(holds_files));
        Ok(Self {
            start,
            end,
            duration,
            band: optional(LOW).zip(optional(HIGH)).map(Into::into),
            kind: None,
            file: file.or_else(|| optional(PERHAPS_FILE)),
            is_sure_of_file: file.is_some(),
            file_offset: table.find(&["fileoffset"])?,
            channel: optional(&["channel"]),
            station: optional(STATION),
            score: optional(&["score", "confidence"]),
            verdict: table.find(&["verdict"])?,
        })
    }

    /// Audacity's layout, `start end label`, of which the end and the label may be absent.
    fn by_position(table: &Table) -> Result<Self> {
        let Some(first) = marks_among(table).next() else {
            refuse!(
                "there is no table; for a recording without events, give just the header start,end"
            );
        };
        let has_time =
            |column| is_numeric(first.cell(column)) || Clock::parse(first.cell(column)).is_some();
        // A third number is taken as a label only between tabs, as Audacity writes it.
        if has_time(2) && !table.is_tab_separated() {
            refuse!(
                "it is not evident which columns are the times; add a header such as start,end,label"
            );
        }
        Ok(match has_time(1) {
            true => Self { end: Some(1), kind: Some(2), ..Self::default() },
            false => Self { kind: Some(1), ..Self::default() },
        })
    }

    /// The column with the most telling name that is filled in, or else the only one of words.
    fn find_kind(&self, table: &Table, notes: &mut Vec<Note>) -> Result<Option<usize>> {
        let is_filled =
            |&column: &usize| marks_among(table).any(|row| !is_missing(row.cell(column)));
        let named: Vec<Option<usize>> =
            KIND.iter().map(|key| table.find(&[key])).collect::<Result<_>>()?;
        let mut filled: Vec<usize> = named
            .into_iter()
            .flatten()
            .filter(|&own| Some(own) != self.file)
            .filter(is_filled)
            .collect();
        if filled.is_empty() {
            // A cell that lists frequencies is not a number, but is not a label either.
            let has_letters = |&column: &usize| {
                table.first_rows().any(|row| row.cell(column).contains(char::is_alphabetic))
            };
            let dates = table.date_columns();
            filled = table.word_columns(&self.others(table));
            filled.retain(|column| has_letters(column) && !dates.contains(column));
            if filled.len() > 1 {
                let names = table.names(filled);
                notes.push(note!(
                    "took the marks as unlabelled; --label-column picks among {names}"
                ));
                return Ok(None);
            }
        }
        if let [first, others @ ..] = &filled[..]
            && !others.is_empty()
        {
            let first = table.names([*first]);
            let others = table.names(others.iter().copied());
            notes.push(note!(
                "took the labels from {first}, and not from {others}; --label-column picks"
            ));
        }
        Ok(filled.first().copied())
    }

    /// The columns whose meaning is not known.
    fn others(&self, table: &Table) -> Vec<usize> {
        let known = [self.kind, self.file, self.channel, self.station, self.verdict];
        let is_plain = |heading: &Heading| heading.is(FILE) || heading.is(&["view"]);
        let mut others = table.data_columns();
        others.retain(|&column| {
            column != self.start
                && !known.contains(&Some(column))
                && !table.heading(column).is_some_and(is_plain)
        });
        others
    }
}

/// The start, and any end and duration.
fn find_times(table: &Table) -> Result<(usize, Option<usize>, Option<usize>)> {
    let end = table.find(END)?;
    let duration = table.find(DURATION)?;
    if let Some(start) = table.find(&[START, POINT].concat())? {
        return Ok((start, end, duration));
    }
    let only = |columns: Vec<usize>| <[usize; 1]>::try_from(columns).ok().map(|[only]| only);
    let numbers = Some(table.data_columns())
        .filter(|own| table.word_columns(own).is_empty() && table.first_rows().next().is_some());
    match only(table.date_columns()).or(table.find(SAMPLE)?).or_else(|| only(numbers?)) {
        Some(start) if Some(start) != end && Some(start) != duration => Ok((start, end, duration)),
        _ => refuse!(
            "no column gives the times; name them \"start\" and \"end\", or pick among {} with \
             --time-column",
            table.names(0..table.width)
        ),
    }
}

impl Table<'_> {
    /// The column that a user means by its name, its number from 1, `first` or `last`.
    fn named(&self, given: &str) -> Result<usize> {
        let key = Heading::new(given);
        let is_exact = |&column: &usize| {
            self.heading(column).is_some_and(|it| it.key == key.key && it.unit == key.unit)
        };
        let found = column_at(given, self.width).or_else(|| (0..self.width).find(is_exact));
        match found.map_or_else(|| self.find(&[&key.key]), |column| Ok(Some(column)))? {
            Some(column) => Ok(column),
            None => Err(self.no_column(given)),
        }
    }
}

/// Audacity writes a label's frequencies on the line below it, after a backslash.
pub(super) fn is_frequency_line(row: &Row) -> bool {
    row.cell(0) == "\\"
}

/// The rows that are marks.
pub(super) fn marks_among<'a>(table: &'a Table) -> impl Iterator<Item = Row<'a>> {
    table.rows().filter(|row| !is_frequency_line(row))
}
