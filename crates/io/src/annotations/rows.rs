//! Reads the rows of a table of marks.

use std::collections::BTreeMap;

use sigdet_core::{Span, note};

use super::columns::{self, Columns, counts_samples, is_frequency_line, marks_among};
use super::table::{MarkOptions, MarkRow, MarkTable, TimeUnit, Timing, Verdict};
use crate::clock::Clock;
use crate::error::{Fault, Result, fault, quoted, refuse};
use crate::limits;
use crate::table::{Heading, Row, Table, is_missing};
use crate::text::defused;

const VERDICTS: [(Verdict, &[&str]); 3] = [
    (Verdict::Yes, &["yes", "y", "true", "t"]),
    (Verdict::No, &["no", "n", "false", "f"]),
    (Verdict::Unchecked, &["?", "unsure", "unchecked"]),
];

/// Raven writes a file offset with fewer decimals than a start, so seconds this close are equal.
const OFFSET_ROUNDING: f64 = 1e-3;

/// A table whose columns are known.
struct Rows<'a> {
    table: &'a Table<'a>,
    columns: Columns,
    options: &'a MarkOptions,
    timing: Timing,
}

pub(super) fn read(text: &[u8], options: &MarkOptions) -> Result<MarkTable> {
    let mut table = Table::without_decimal(text, columns::is_header)?;
    let mut notes = table.notes.clone();
    let columns = Columns::find(&table, options, &mut notes)?;
    table.settle_decimal(Some(&columns.numeric()))?;

    let first = marks_among(&table).next().map_or("", |row| row.cell(columns.start));
    let heading = table.heading(columns.start);
    let timing = match (Clock::parse(first), options.time_unit) {
        (Some(origin), _) => Timing::Dates(origin.or_in(options.utc_offset)),
        _ if first.contains(':') => Timing::Seconds,
        _ if heading.is_some_and(counts_samples) => Timing::Samples,
        _ if heading.is_some_and(|own| !own.unit.is_empty()) => Timing::Seconds,
        (_, Some(TimeUnit::Samples)) => Timing::Samples,
        (_, Some(_)) => Timing::Seconds,
        (_, None) => Timing::Unstated,
    };
    if timing == Timing::Seconds && first.matches(':').count() == 1 {
        notes.push(note!("took times such as {} as minutes and seconds", quoted(first)));
    }
    let is_raven = heading.is_some_and(|own| own.is(&["begintime"]));
    let reader = Rows { table: &table, columns, options, timing };
    let rows = reader.all()?;
    let Columns { file, is_sure_of_file, file_offset, .. } = reader.columns;
    let is_sequence =
        file.and_then(|own| table.heading(own)).is_some_and(|own| own.key.starts_with("begin"));
    if is_sequence && file_offset.is_none() && never_restart(&rows) {
        refuse!(
            "its times may run on from file to file, as Raven's do; add the measurement File Offset \
             in Raven, or rename the column of files to \"file\" if each has its own times"
        );
    }
    Ok(MarkTable {
        rows,
        names_recordings: file.is_some(),
        is_sure_of_names: is_sure_of_file,
        notes,
        timing,
        is_as_played: is_raven || (table.headings.is_none() && table.is_tab_separated()),
        are_detections: table.find(&["score"]).is_ok_and(|it| it.is_some())
            && reader.columns.verdict.is_none(),
        ..MarkTable::default()
    })
}

/// Whether there are marks on several files, and those of each all come after those of another.
fn never_restart(rows: &[MarkRow]) -> bool {
    let mut starts: BTreeMap<&str, Span> = BTreeMap::new();
    for &MarkRow { ref file, span: Span { start, .. }, .. } in rows {
        let own = starts.entry(file).or_insert(Span { start, end: start });
        *own = Span { start: own.start.min(start), end: own.end.max(start) };
    }
    let mut starts: Vec<Span> = starts.into_values().collect();
    starts.sort_by(|a, b| a.start.total_cmp(&b.start));
    starts.len() > 1 && starts.windows(2).all(|pair| pair[0].end < pair[1].start)
}

/// A cell's text, without the guard that keeps a spreadsheet from running it.
fn plain(cell: &str) -> String {
    let guarded = cell.strip_prefix('\'').filter(|text| defused(text) == cell);
    guarded.unwrap_or(cell).replace("\"\"", "\"")
}

impl Rows<'_> {
    fn all(&self) -> Result<Vec<MarkRow>> {
        let Self { table, columns, .. } = self;
        let mut marks: Vec<MarkRow> = Vec::new();
        // BirdNET writes one row with the code `nocall` for a file in which it heard nothing.
        let code = table.find(&["speciescode"]).ok().flatten();
        for row in table.rows().filter(|row| code.is_none_or(|code| row.cell(code) != "nocall")) {
            if is_frequency_line(&row) {
                if let Some(mark) = marks.last_mut() {
                    mark.band = self.band(&row, [1, 2]);
                }
                continue;
            }
            limits::check(marks.len() + 1, limits::ROWS, "marks")?;
            if table.headings.is_some() && row.cells.len() > table.width {
                return Err(table.ragged(row.cells[0], row.cells.len()));
            }
            let text = |column: Option<usize>| plain(column.map_or("", |column| row.cell(column)));
            let given =
                |column| Some(text(column)).filter(|own| !is_missing(own)).unwrap_or_default();
            marks.push(MarkRow {
                span: self.span(&row)?,
                band: columns.band.and_then(|limits| self.band(&row, limits)),
                label: text(columns.kind),
                file: text(columns.file),
                channel: given(columns.channel),
                station: given(columns.station),
                score: columns.score.and_then(|column| table.decimal.real(row.cell(column))),
                verdict: columns.verdict.map(|column| self.verdict(&row, column)).transpose()?,
            });
        }
        Ok(marks)
    }

    fn verdict(&self, row: &Row, column: usize) -> Result<Verdict> {
        let cell = row.cell(column);
        let is_named = |words: &[&str]| words.iter().any(|word| cell.eq_ignore_ascii_case(word));
        match (VERDICTS.iter().find(|(_, words)| is_named(words)), self.table.decimal.real(cell)) {
            (Some(&(verdict, _)), _) => Ok(verdict),
            _ if is_missing(cell) => Ok(Verdict::Unchecked),
            (_, Some(1.0)) => Ok(Verdict::Yes),
            (_, Some(0.0)) => Ok(Verdict::No),
            _ => {
                Err(fault!("{} is not a verdict; write yes or no, or leave it empty", quoted(cell))
                    .at(self.table.place(row.cells[0], Some(column))))
            }
        }
    }

    fn span(&self, row: &Row) -> Result<Span> {
        let Self { table, columns, .. } = self;
        let place = |fault: Fault, column| fault.at(table.place(row.cells[0], column));
        let amount =
            |column| self.amount(row.cell(column), column).map_err(|it| place(it, Some(column)));
        let time = |column| match self.timing {
            Timing::Dates(origin) => {
                self.since(origin, row.cell(column)).map_err(|it| place(it, Some(column)))
            }
            _ => amount(column),
        };
        let start = time(columns.start)?;
        let end = match (columns.end, columns.duration) {
            (Some(end), _) => time(end)?,
            // BIDS writes n/a for the duration of a point.
            (None, Some(duration)) if !is_missing(row.cell(duration)) => start + amount(duration)?,
            (None, _) => start,
        };
        if end < start {
            let remedy = "if the second time is a duration, name its column \"duration\"";
            let fault = fault!("the mark ends at {end} s, before it starts at {start} s; {remedy}");
            return Err(place(fault, None));
        }
        let is_elapsed = matches!(self.timing, Timing::Seconds | Timing::Unstated);
        let offset = columns.file_offset.filter(|_| columns.is_sure_of_file && is_elapsed);
        Ok(match offset.map(time).transpose()? {
            Some(offset) if (offset - start).abs() > OFFSET_ROUNDING => {
                Span { start: offset, end: offset + (end - start) }
            }
            _ => Span { start, end },
        })
    }

    fn since(&self, origin: Clock, cell: &str) -> Result<f64> {
        let Some(clock) = Clock::parse(cell) else {
            refuse!("{} is not a date with a time, as the first is", quoted(cell))
        };
        let since = clock.or_in(self.options.utc_offset).since(origin);
        since.ok_or_else(|| {
            fault!(
                "some times state a zone and some do not; give that of the others with --utc-offset"
            )
        })
    }

    /// Seconds, or samples in a table of those.
    fn amount(&self, cell: &str, column: usize) -> Result<f64> {
        let heading = self.table.heading(column);
        let stated = heading.filter(|own| !own.unit.is_empty());
        let is_in_samples = self.timing == Timing::Samples;
        if let Some(seconds) = self.table.decimal.clock(cell).filter(|_| !is_in_samples) {
            return Ok(seconds);
        }
        let Some(number) = self.table.decimal.real(cell).filter(|number| number.is_finite()) else {
            let has_day = cell.matches(['/', '.', '-']).count() >= 2;
            if has_day && cell.contains(':') {
                refuse!(
                    "{} is not a date in an evident order; write it as 2024-05-01 05:30:00",
                    quoted(cell)
                );
            }
            return Err(self.table.not_a(cell, "time in seconds or h:mm:ss, or a date"));
        };
        let per_second = match stated.map(Heading::units_per_second) {
            _ if is_in_samples && stated.is_none_or(Heading::is_in_samples) => return Ok(number),
            Some(Some(per_second)) if !is_in_samples => per_second,
            None if !heading.is_some_and(counts_samples) => {
                if self.options.time_unit == Some(TimeUnit::Milliseconds) { 1e3 } else { 1.0 }
            }
            _ => refuse!(
                "the column's unit is not one of time, or not that of the start; convert it to seconds"
            ),
        };
        match number / per_second {
            seconds if seconds.abs() < limits::SECONDS => Ok(seconds),
            _ => refuse!("{} is not a time from the start of a recording", quoted(cell)),
        }
    }

    /// The limits in hertz, unless they are left empty or, as Audacity writes that, negative.
    fn band(&self, row: &Row, columns: [usize; 2]) -> Option<[f64; 2]> {
        let hertz = |column: usize| {
            // warbleR's limits are in kilohertz, and do not say so.
            let is_warbler =
                |own: &Heading| own.is(&["bottomfreq", "topfreq"]) && own.unit.is_empty();
            let is_in_kilohertz = self
                .table
                .heading(column)
                .is_some_and(|own| own.is_in_kilohertz() || is_warbler(own));
            let unit = if is_in_kilohertz { 1e3 } else { 1.0 };
            Some(self.table.decimal.real(row.cell(column))? * unit)
        };
        let low = hertz(columns[0])?;
        let high = hertz(columns[1])?;
        (0.0 <= low && low < high && high.is_finite()).then_some([low, high])
    }
}
