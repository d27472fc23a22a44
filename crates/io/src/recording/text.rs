//! Recordings in text tables: a column for each channel, and perhaps one of times.

use sigdet_core::{Note, note};

use super::checks::check_channel_count;
use super::contents::Contents;
use super::description::Channel;
use super::series::Series;
use crate::clock::{Clock, Timeline};
use crate::error::{Result, counted};
use crate::table::{Gaps, Selection, Table};

/// The share of the steps between dated rows that must be equal, for the rest to be skipped rows.
const REGULAR_SHARE: f64 = 0.9;
/// A step longer than this many usual ones is a pause, across which rows are not joined unasked.
const LONGEST_SKIP: f64 = 4.0;
/// Steps that differ by less than this share are equal.
const STEP_TOLERANCE: f64 = 1e-3;
/// The share of a step by which even times may stray. A missing row puts some time half a step off.
const MOST_JITTER: f64 = 0.4;
/// Fewer rows rise evenly by chance.
const FEWEST_TIMES: usize = 4;

pub(super) fn open(bytes: &[u8], given_rate: Option<f64>) -> Result<Contents> {
    let table = Table::new(bytes, |_| false)?;
    let mut notes = table.notes.clone();
    let time = time_column(&table, &mut notes);
    let mut columns = table.data_columns();
    columns.retain(|&column| Some(column) != time);
    let words = table.word_columns(&columns);
    if !words.is_empty() && words.len() < columns.len() {
        columns.retain(|column| words.binary_search(column).is_err());
        notes.push(note!("left out columns that are not samples: {}", table.names(words)));
    }
    if table.headings.is_none() && table.line_count() == 1 {
        // One row is one channel, not one sample of many.
        let row = table.load(&Selection { columns, paired: false }, &[], Gaps::InCells)?.numbers;
        return Ok(Contents { notes, ..Contents::of(Series::columns_of(row.transposed()?), None) });
    }
    if !columns.is_empty() {
        check_channel_count(columns.len())?;
    }

    // Where rows are timed or numbered, an empty one is not a sample.
    let gaps = if columns.len() < table.width { Gaps::InCells } else { Gaps::InCellsAndRows };
    let selection = Selection { columns, paired: false };
    let loaded = table.load(&selection, time.as_slice(), gaps)?;
    if loaded.empty_rows > 0 {
        notes.push(note!("took {} as missing samples", counted(loaded.empty_rows, "empty row")));
    }
    // A spreadsheet saves an empty cell of a lone column as a blank line.
    if table.width == 1 && table.line_count() > loaded.numbers.rows {
        let lines = counted(table.line_count() - loaded.numbers.rows, "line");
        notes.push(note!("skipped {lines} without a sample; write NaN where one is missing"));
    }
    let dates: Option<Vec<Clock>> = loaded
        .texts
        .first()
        .and_then(|cells| cells.iter().map(|cell| Clock::parse(cell)).collect());
    let rate = match &dates {
        Some(dates) => rate_of_dates(dates, given_rate, &mut notes),
        None => time.and_then(|column| rate(&table, column, &loaded.texts[0], &mut notes)),
    };
    let timeline = dates.zip(rate.or(given_rate)).and_then(|(dates, rate)| {
        Timeline::new((0..).map(|row: u32| f64::from(row) / rate).zip(dates), 0.5 / rate)
    });
    let channel = |&column: &usize| Channel {
        name: table.heading(column).map(|it| it.name.clone()),
        rate,
        ..Channel::default()
    };
    let channels = selection.columns.iter().map(channel).zip(Series::columns_of(loaded.numbers));
    Ok(Contents { channels: channels.collect(), notes, timeline, ..Contents::default() })
}

/// The column named as time, one of dates, or a first column without a name that rises evenly.
fn time_column(table: &Table, notes: &mut Vec<Note>) -> Option<usize> {
    let named =
        (0..table.width).find(|&column| table.heading(column).is_some_and(|it| it.is_time()));
    let named = named.or_else(|| table.date_columns().first().copied());
    if named.is_some() || table.width == 1 || table.heading(0).is_some_and(|it| !it.key.is_empty())
    {
        return named;
    }
    let times: Vec<f64> =
        table.first_rows().map(|row| time(table, row.cell(0))).collect::<Option<_>>()?;
    even_step(&times).filter(|_| times.len() >= FEWEST_TIMES)?;
    if table.headings.is_none() {
        notes.push(note!("took the first column as times or row numbers, since it rises evenly"));
    }
    Some(0)
}

fn time(table: &Table, cell: &str) -> Option<f64> {
    // A date in an unknown order is read as its time of day, which serves until midnight.
    table.decimal.real(cell).or_else(|| table.decimal.clock(cell.rsplit([' ', 'T']).next()?))
}

fn rate(table: &Table, column: usize, cells: &[&str], notes: &mut Vec<Note>) -> Option<f64> {
    let times: Option<Vec<f64>> = cells.iter().map(|cell| time(table, cell)).collect();
    let heading = table.heading(column).filter(|heading| !heading.unit.is_empty());
    let unit = match heading {
        _ if cells.first()?.contains(':') => Some(Some(1.0)),
        Some(heading) => heading.units_per_second().map(Some),
        None => Some(None),
    };
    let (Some(times), Some(units_per_second)) = (times, unit) else {
        notes.push(note!(
            "the times are not all in a known form or unit, so they give no sample rate"
        ));
        return None;
    };
    rate_of_times(&times, units_per_second, notes)
}

/// Loggers skip a row now and then, which the timeline makes up for.
fn rate_of_dates(dates: &[Clock], given: Option<f64>, notes: &mut Vec<Note>) -> Option<f64> {
    let times: Vec<f64> = dates.iter().map(|date| date.since(dates[0])).collect::<Option<_>>()?;
    let mut steps: Vec<f64> = times.windows(2).map(|pair| pair[1] - pair[0]).collect();
    steps.sort_by(f64::total_cmp);
    let usual = *steps.get(steps.len() / 2)?;
    let longest = *steps.last()?;
    let regular = steps.iter().filter(|&&step| (step / usual - 1.0).abs() < STEP_TOLERANCE).count();
    let only_skips = regular as f64 >= REGULAR_SHARE * steps.len() as f64
        && steps[0] > 0.0
        && longest <= LONGEST_SKIP * usual;
    if even_step(&times).is_some() || !only_skips || given.is_some() {
        return rate_of_times(&times, Some(1.0), notes);
    }
    let rate = (1e6 / usual).round() / 1e6;
    let skips = counted(steps.len() - regular, "place");
    notes.push(note!(
        "took the sample rate, {rate} Hz, from the times, which skip ahead in {skips}"
    ));
    Some(rate).filter(|&rate| rate > 0.0)
}

/// The sample rate that evenly spaced times give. Without a unit, fractions are taken as seconds.
pub(super) fn rate_of_times(
    times: &[f64],
    units_per_second: Option<f64>,
    notes: &mut Vec<Note>,
) -> Option<f64> {
    let Some((step, jitter)) = even_step(times) else {
        notes.push(note!(
            "the times are not evenly spaced, so they give no sample rate; with --rate, the rows \
             are taken as evenly spaced"
        ));
        return None;
    };
    if units_per_second.is_none() && times.iter().all(|time| time.fract() == 0.0) {
        // Whole numbers may as well be milliseconds or row numbers.
        return None;
    }
    let rate = units_per_second.unwrap_or(1.0) / step;
    // Times are rounded when written; a whole rate within their precision is the true one.
    let precision = 2.0 * jitter / (step * (times.len() - 1) as f64) + 1e-9;
    let rate = if (rate.round() / rate - 1.0).abs() <= precision { rate.round() } else { rate };
    (rate.is_normal()).then(|| {
        notes.push(note!("took the sample rate, {rate} Hz, from the times"));
        rate
    })
}

/// The step of times that rise evenly, and their largest departure from it.
fn even_step(times: &[f64]) -> Option<(f64, f64)> {
    let (first, last) = (times.first()?, times.last()?);
    let step = (last - first) / (times.len() - 1) as f64;
    let departures =
        times.iter().enumerate().map(|(index, time)| (time - first - index as f64 * step).abs());
    let jitter = departures.max_by(f64::total_cmp)?;
    (step.is_finite() && jitter < MOST_JITTER * step).then_some((step, jitter))
}
