//! Finds the times, the kind and the recording of each row of an annotation table.

use sigdet_core::{Note, Span, note};

use crate::error::{Fault, Result, fault, quoted, refuse};
use crate::limits;
use crate::table::{Heading, Row, Table, is_missing, is_numeric};
use crate::write::defused;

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
];
const POINT: &[&str] =
    &["time", "times", "t", "timestamp", "peaktime", "seconds", "sec", "position"];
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
];
const DURATION: &[&str] = &["duration", "dur", "deltatime", "length"];
const KIND: &[&str] = &[
    "label",
    "labels",
    "annotation",
    "kind",
    "class",
    "type",
    "trialtype",
    "eventtype",
    "calltype",
    "species",
    "symbol",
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
const FILE: &[&str] =
    &["beginpath", "beginfile", "file", "filename", "path", "recording", "audiofile"];

const VERDICTS: [(Verdict, &[&str]); 3] = [
    (Verdict::Yes, &["yes", "y", "true", "t"]),
    (Verdict::No, &["no", "n", "false", "f"]),
    (Verdict::Unchecked, &["?", "unsure", "unchecked"]),
];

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

/// A mark as a table has it.
#[derive(Clone, Debug, PartialEq)]
pub struct MarkRow {
    /// When it occurs.
    pub span: Span,
    /// Its lowest and highest frequency in hertz.
    pub band: Option<[f64; 2]>,
    /// Its label. Empty if the table has no such column.
    pub label: String,
    /// The recording that it is on. Empty if the table has no such column.
    pub file: String,
    /// The score with which it was detected.
    pub score: Option<f64>,
    /// None if the table has no such column.
    pub verdict: Option<Verdict>,
}

pub(super) fn is_header(cells: &[&str]) -> bool {
    let names_times = |cell: &&str| {
        let heading = Heading::new(cell);
        heading.is(START) || heading.is(POINT)
    };
    !cells.iter().any(|cell| is_numeric(cell)) && cells.iter().any(names_times)
}

#[derive(Default)]
struct Columns {
    start: usize,
    end: Option<usize>,
    duration: Option<usize>,
    /// The lowest and the highest frequency.
    band: Option<[usize; 2]>,
    kind: Option<usize>,
    file: Option<usize>,
    /// Raven counts times across a sequence of files, and gives here the start within one.
    file_offset: Option<usize>,
    score: Option<usize>,
    verdict: Option<usize>,
}

/// The rows, and whether they name their recordings.
pub(super) fn read(table: &Table, notes: &mut Vec<Note>) -> Result<(Vec<MarkRow>, bool)> {
    let columns =
        if table.headings.is_some() { by_name(table, notes)? } else { by_position(table)? };
    if let Some(row) =
        rows(table).next().filter(|row| row.cell(columns.start).matches(':').count() == 1)
    {
        notes.push(note!(
            "took times such as {} as minutes and seconds",
            quoted(row.cell(columns.start))
        ));
    }
    let mut marks: Vec<MarkRow> = Vec::new();
    for row in table.rows() {
        if is_frequency_line(&row) {
            if let Some(mark) = marks.last_mut() {
                mark.band = band(table, &row, [1, 2]);
            }
            continue;
        }
        limits::check(marks.len() + 1, limits::ROWS, "marks")?;
        if table.headings.is_some() && row.cells.len() > table.width {
            return Err(table.ragged(row.cells[0], row.cells.len()));
        }
        let text = |column: Option<usize>| plain(column.map_or("", |column| row.cell(column)));
        marks.push(MarkRow {
            span: span(table, &row, &columns)?,
            band: columns.band.and_then(|limits| band(table, &row, limits)),
            label: text(columns.kind),
            file: text(columns.file),
            score: columns.score.and_then(|column| table.decimal.real(row.cell(column))),
            verdict: columns.verdict.map(|column| verdict(table, &row, column)).transpose()?,
        });
    }
    Ok((marks, columns.file.is_some()))
}

/// A cell's text, without the guard that keeps a spreadsheet from running it.
fn plain(cell: &str) -> String {
    let guarded = cell.strip_prefix('\'').filter(|text| defused(text) == cell);
    guarded.unwrap_or(cell).replace("\"\"", "\"")
}

fn verdict(table: &Table, row: &Row, column: usize) -> Result<Verdict> {
    let cell = row.cell(column);
    let is_named = |words: &[&str]| words.iter().any(|word| cell.eq_ignore_ascii_case(word));
    match (VERDICTS.iter().find(|(_, words)| is_named(words)), table.decimal.real(cell)) {
        (Some(&(verdict, _)), _) => Ok(verdict),
        _ if is_missing(cell) => Ok(Verdict::Unchecked),
        (_, Some(1.0)) => Ok(Verdict::Yes),
        (_, Some(0.0)) => Ok(Verdict::No),
        _ => Err(fault!("{} is not a verdict; write yes or no, or leave it empty", quoted(cell))
            .at(table.place(row.cells[0], Some(column)))),
    }
}

/// Audacity may write such a line below a label.
fn is_frequency_line(row: &Row) -> bool {
    row.cell(0) == "\\"
}

/// The rows that are marks.
fn rows<'a>(table: &'a Table) -> impl Iterator<Item = Row<'a>> {
    table.rows().filter(|row| !is_frequency_line(row))
}

fn by_name(table: &Table, notes: &mut Vec<Note>) -> Result<Columns> {
    let Some(start) = table.find(&[START, POINT].concat())? else {
        refuse!(
            "no column gives the times; name them \"start\" and \"end\" (in seconds), where the \
             header has {}",
            table.names(0..table.width)
        );
    };
    let mut columns = Columns {
        start,
        end: table.find(END)?,
        duration: table.find(DURATION)?,
        // The limits only guide training, so columns that are ambiguous are passed over.
        band: table.find(LOW).ok().flatten().zip(table.find(HIGH).ok().flatten()).map(Into::into),
        kind: table.find(KIND)?,
        file: table.find(FILE)?,
        file_offset: table.find(&["fileoffset"])?,
        score: table.find(&["score"]).ok().flatten(),
        verdict: table.find(&["verdict"])?,
    };
    let is_known =
        |heading: &Heading| heading.is(FILE) || heading.is(&["view", "channel", "verdict"]);
    let mut others = table.data_columns();
    others.retain(|&column| column != start && !table.heading(column).is_some_and(is_known));
    if let (None, &[only]) = (columns.kind, &table.word_columns(&others)[..]) {
        columns.kind = Some(only);
    }
    others.retain(|&column| Some(column) != columns.kind);
    if columns.end.or(columns.duration).is_none() && !others.is_empty() {
        notes.push(note!(
            "took the marks as points, since none of {} is named \"end\" or \"duration\"",
            table.names(others)
        ));
    }
    Ok(columns)
}

/// Audacity's layout, `start end label`, of which the end and the label may be absent.
fn by_position(table: &Table) -> Result<Columns> {
    let first = rows(table).next();
    let has_time = |column| first.as_ref().is_some_and(|row| is_numeric(row.cell(column)));
    if first.is_none() {
        refuse!(
            "there is no table; for a recording without events, give just the header start,end"
        );
    }
    // Only Audacity's tabs vouch for a third number being a label.
    if has_time(2) && !table.is_tab_separated() {
        refuse!(
            "it is not evident which columns are the times; add a header such as start,end,label"
        );
    }
    Ok(match has_time(1) {
        true => Columns { end: Some(1), kind: Some(2), ..Columns::default() },
        false => Columns { kind: Some(1), ..Columns::default() },
    })
}

fn span(table: &Table, row: &Row, columns: &Columns) -> Result<Span> {
    let place = |fault: Fault, column| fault.at(table.place(row.cells[0], column));
    let time =
        |column| seconds(table, row.cell(column), column).map_err(|it| place(it, Some(column)));
    let start = time(columns.start)?;
    let end = match (columns.end, columns.duration) {
        (Some(end), _) => time(end)?,
        (None, Some(duration)) => start + time(duration)?,
        (None, None) => start,
    };
    if end < start {
        let remedy = "if the second time is a duration, name its column \"duration\"";
        return Err(place(
            fault!("the mark ends at {end} s, before it starts at {start} s; {remedy}"),
            None,
        ));
    }
    if end < 0.0 {
        return Err(place(fault!("the mark ends at {end} s, before the recording starts"), None));
    }
    Ok(match columns.file_offset.map(time).transpose()? {
        // The offset has fewer decimals than the start.
        Some(offset) if columns.file.is_some() && (offset - start).abs() > 1e-3 => {
            Span { start: offset, end: offset + (end - start) }
        }
        _ => Span { start, end },
    })
}

/// The limits in hertz, unless they are left empty or, as Audacity writes that, negative.
fn band(table: &Table, row: &Row, columns: [usize; 2]) -> Option<[f64; 2]> {
    let hertz = |column: usize| {
        let is_in_kilohertz = table.heading(column).is_some_and(Heading::is_in_kilohertz);
        Some(table.decimal.real(row.cell(column))? * if is_in_kilohertz { 1e3 } else { 1.0 })
    };
    let (low, high) = (hertz(columns[0])?, hertz(columns[1])?);
    (0.0 <= low && low < high && high.is_finite()).then_some([low, high])
}

fn seconds(table: &Table, cell: &str, column: usize) -> Result<f64> {
    /// Three centuries, which keeps sums of times finite.
    const LATEST: f64 = 1e10;
    if let Some(seconds) = table.decimal.clock(cell) {
        return Ok(seconds);
    }
    let Some(number) = table.decimal.real(cell).filter(|number| number.is_finite()) else {
        return Err(table.not_a(cell, "time in seconds or h:mm:ss"));
    };
    let Some(per_second) = table.heading(column).map_or(Some(1.0), Heading::units_per_second)
    else {
        refuse!("the column's unit is not one of time; convert it to seconds");
    };
    match number / per_second {
        seconds if seconds.abs() < LATEST => Ok(seconds),
        _ => refuse!("{} is not a time from the start of a recording", quoted(cell)),
    }
}
