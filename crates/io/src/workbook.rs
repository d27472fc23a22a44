//! Excel workbooks, as the text that saving a sheet would give.

use std::collections::BTreeMap;
use std::io::Cursor;

use calamine::{DataRef, Reader, Xlsx, XlsxError};

use crate::error::{Fault, Result, fault, listed, refuse};
use crate::input::too_large;
use crate::limits;

/// Each row that is not empty, by its number: its last column, and its cells as tab-separated text.
type Sheet = BTreeMap<u32, (u32, String)>;

/// The one sheet that holds numbers, or else the first that holds anything.
pub(crate) fn to_text(bytes: &[u8]) -> Result<Vec<u8>> {
    let mut workbook = Xlsx::new(Cursor::new(bytes)).map_err(corrupt)?;
    let (mut tables, mut wordy) = (Vec::new(), None);
    let is_cells = |sheet: &&calamine::Sheet| sheet.typ == calamine::SheetType::WorkSheet;
    let names = workbook.sheets_metadata().iter().filter(is_cells).map(|sheet| sheet.name.clone());
    for name in names.collect::<Vec<_>>() {
        match read_sheet(&mut workbook, &name)? {
            (sheet, true) => tables.push((name, sheet)),
            (sheet, false) if !sheet.is_empty() => _ = wordy.get_or_insert(sheet),
            _ => {}
        }
    }
    if tables.len() > 1 {
        let names = listed(tables.iter().map(|(name, _)| name));
        refuse!("the sheets {names} all hold numbers; keep one, or save it as CSV");
    }
    let mut text = Vec::new();
    let mut line = 0;
    for (row, (_, cells)) in tables.pop().map(|(_, sheet)| sheet).or(wordy).unwrap_or_default() {
        // So that a message's line is the sheet's row.
        text.resize(text.len() + (row - line) as usize, b'\n');
        text.extend(cells.bytes());
        line = row;
    }
    Ok(text)
}

/// Also says whether it holds any number or time.
fn read_sheet(workbook: &mut Xlsx<Cursor<&[u8]>>, name: &str) -> Result<(Sheet, bool)> {
    // Excel's own limits.
    const ROWS: u32 = 1 << 20;
    const COLUMNS: u32 = 1 << 14;
    let mut cells = workbook.worksheet_cells_reader(name).map_err(corrupt)?;
    let (mut sheet, mut has_numbers, mut size) = (Sheet::new(), false, 0);
    while let Some(cell) = cells.next_cell().map_err(corrupt)? {
        let (row, column) = cell.get_position();
        let text = text_of(cell.get_value());
        if row >= ROWS || column >= COLUMNS {
            refuse!("a cell lies outside the sheet; the workbook is corrupt");
        } else if text.is_empty() {
            continue;
        }
        // The only letters in a date or a number are `T`, `Z` and `e`.
        has_numbers |= text.starts_with(|first: char| first.is_ascii_digit())
            && !text.contains(|letter: char| letter.is_alphabetic() && !"TZe".contains(letter));
        let (last, line) = sheet.entry(row).or_default();
        let tabs = column.saturating_sub(std::mem::replace(last, column)) as usize;
        line.extend(std::iter::repeat_n('\t', tabs).chain(text.chars()));
        size += (tabs + text.len()) as u64;
        if size > limits::FILE_BYTES {
            return Err(too_large());
        }
    }
    Ok((sheet, has_numbers))
}

fn text_of(value: &DataRef<'_>) -> String {
    let one_line = |text: &str| text.replace(['\t', '\n', '\r'], " ");
    match value {
        DataRef::Int(number) => number.to_string(),
        DataRef::Float(number) => number.to_string(),
        DataRef::Bool(truth) => truth.to_string(),
        DataRef::SharedString(text) => one_line(text),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => {
            one_line(text)
        }
        // A time without a date is a fraction of a day.
        DataRef::DateTime(time) if time.is_duration() || time.as_f64() < 1.0 => {
            let milliseconds = (time.as_f64() * 86_400e3).round() as u64;
            let minutes = milliseconds / 60_000;
            let seconds = (milliseconds % 60_000) as f64 / 1e3;
            format!("{}:{:02}:{seconds:06.3}", minutes / 60, minutes % 60)
        }
        DataRef::DateTime(time) => {
            let (year, month, day, hour, minute, second, milli) = time.to_ymd_hms_milli();
            format!("{year}-{month:02}-{day:02}T{hour:02}:{minute:02}:{second:02}.{milli:03}")
        }
        DataRef::Error(error) => error.to_string(),
        DataRef::Empty => String::new(),
    }
}

fn corrupt(error: XlsxError) -> Fault {
    fault!("the workbook is truncated or corrupt ({error})")
}
