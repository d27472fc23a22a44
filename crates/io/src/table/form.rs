//! A table's text and its form: the separator, the header and the decimal mark.

use std::borrow::Cow;
use std::ops::Range;

use sigdet_core::{Note, note};

use super::cursor::{self, Row, offset_within};
use super::heading::Heading;
use super::number::Decimal;
use super::{dialect, layout};
use crate::error::{Fault, Result, counted, fault, quoted, refuse};
use crate::limits;

pub(crate) struct Table<'a> {
    text: Cow<'a, str>,
    /// The rows of data within `text`.
    body: Range<usize>,
    pub(super) separator: u8,
    /// One for each column, if there is a header.
    pub(crate) headings: Option<Vec<Heading>>,
    pub(crate) width: usize,
    pub(crate) decimal: Decimal,
    /// What was inferred and left out.
    pub(crate) notes: Vec<Note>,
}

impl<'a> Table<'a> {
    /// Finds the table's form. `is_header` knows a header by its names, where the caller can.
    pub(crate) fn new(bytes: &'a [u8], is_header: impl Fn(&[&str]) -> bool) -> Result<Self> {
        let mut table = Self::without_decimal(bytes, is_header)?;
        table.settle_decimal(None)?;
        Ok(table)
    }

    /// The same but for the decimal mark, where only some columns hold numbers.
    pub(crate) fn without_decimal(
        bytes: &'a [u8],
        is_header: impl Fn(&[&str]) -> bool,
    ) -> Result<Self> {
        let text = with_plain_spaces(encoding_rs::UTF_8.decode(bytes).0);
        if text.trim_start().is_empty() {
            refuse!("the file is empty");
        }
        let lines = opening_lines(&text);
        let separator = dialect::separator(&text, &lines);
        let end = lines.last().map_or(0, |line| offset_within(&text, line) + line.len());
        let opening = cursor::rows(&text, separator).take(OPENING_LINES);
        let rows: Vec<Row> =
            opening.take_while(|row| offset_within(&text, row.onward) < end).collect();
        rows.iter()
            .try_for_each(|row| limits::check(row.cells.len(), limits::COLUMNS, "columns"))?;
        let layout = layout::find(&text, separator, &rows, is_header);

        let mut notes = Vec::new();
        if let Some(title) = cursor::rows(&text[..layout.title], separator).next() {
            let lines = counted(cursor::count_line_ends(&text[..layout.title]), "line");
            notes.push(note!("skipped {lines} above the table, from {}", quoted(title.cell(0))));
        }
        if layout.headings.iter().flatten().map(|heading| &heading.name).take(2).eq(["0", "1"]) {
            notes.push(note!("took the row 0, 1, 2, ... as the names of the columns"));
        }
        let body =
            layout.body..layout.body + without_empty_end(&text[layout.body..], separator).len();
        let layout::Layout { headings, width, .. } = layout;
        Ok(Self { text, body, separator, headings, width, decimal: Decimal::Point, notes })
    }

    /// Finds the decimal mark from some columns, or from all where those leave a doubt.
    pub(crate) fn settle_decimal(&mut self, columns: Option<&[usize]>) -> Result<()> {
        let find = |columns| dialect::decimal(self.body(), self.separator, columns);
        let decimal = find(columns).or_else(|_| find(None));
        self.decimal = decimal.map_err(|(cell, fault)| fault.at(self.place(cell, None)))?;
        Ok(())
    }

    pub(crate) fn heading(&self, column: usize) -> Option<&Heading> {
        self.headings.as_ref()?.get(column)
    }

    pub(super) fn body(&self) -> &str {
        &self.text[self.body.clone()]
    }

    pub(crate) fn rows(&self) -> impl Iterator<Item = Row<'_>> {
        cursor::rows(self.body(), self.separator)
    }

    /// Enough rows to judge what the columns hold.
    pub(crate) fn first_rows(&self) -> impl Iterator<Item = Row<'_>> {
        self.rows().take((OPENING_CELLS / self.width.max(1)).clamp(FEWEST_ROWS, OPENING_LINES))
    }

    /// The lines from the first row of data to the last, blank ones included.
    pub(crate) fn line_count(&self) -> usize {
        cursor::count_line_ends(self.body()) + 1
    }

    pub(crate) fn is_tab_separated(&self) -> bool {
        self.separator == b'\t'
    }

    /// The line of `part`, which is a slice of this table's text, and the column if one is given.
    pub(crate) fn place(&self, part: &str, column: Option<usize>) -> String {
        let line = cursor::count_line_ends(&self.text[..offset_within(&self.text, part)]) + 1;
        let Some(column) = column else { return format!("line {line}") };
        match self.heading(column).filter(|heading| !heading.name.is_empty()) {
            Some(heading) => {
                format!("line {line}, column {} ({})", column + 1, quoted(&heading.name))
            }
            None => format!("line {line}, column {}", column + 1),
        }
    }

    /// The fault of a cell that is not a number, or not a time.
    pub(crate) fn not_a(&self, cell: &str, wanted: &str) -> Fault {
        let is_grouping =
            |letter: char| matches!(letter, ',' | '.' | '\'') || letter.is_whitespace();
        let ungrouped = Decimal::Point.real(&cell.replace(is_grouping, ""));
        let remedy = match self.decimal {
            _ if cell.is_empty() => return fault!("the cell is empty, but a {wanted} is needed"),
            _ if !ungrouped.is_some_and(f64::is_finite) => "",
            Decimal::Point => "; this table has decimal points, and thousands must not be grouped",
            Decimal::Comma => "; this table has decimal commas, and thousands must not be grouped",
        };
        fault!("{} is not a {wanted}{remedy}", quoted(cell))
    }

    /// The fault of a row that begins at `start` and has the wrong number of `cells`.
    pub(crate) fn ragged(&self, start: &str, cells: usize) -> Fault {
        let norm = if self.headings.is_some() { "the header has" } else { "other rows have" };
        let hint = match cells > self.width && self.separator == b',' {
            true => "; a comma within a number or a name needs quotes around the cell",
            false => "",
        };
        let cells = counted(cells, "cell");
        fault!("the row has {cells}, but {norm} {}{hint}", self.width).at(self.place(start, None))
    }
}

/// How much of a table is examined to find its form.
const OPENING_LINES: usize = 200;

const OPENING_BYTES: usize = 8192;

const OPENING_CELLS: usize = 1024;
/// However long the lines, this many are examined, to reach past a title and a header.
const FEWEST_LINES: usize = 8;
/// However wide the table, this many rows are examined to judge its columns.
const FEWEST_ROWS: usize = 4;

/// Spreadsheets and web pages put no-break spaces between words, and between groups of thousands.
fn with_plain_spaces(text: Cow<'_, str>) -> Cow<'_, str> {
    const NO_BREAK: [char; 2] = ['\u{a0}', '\u{202f}'];
    if text.is_ascii() || !text.contains(NO_BREAK) {
        return text;
    }
    let mut plain = String::with_capacity(text.len());
    let mut parts = text.split(NO_BREAK);
    plain.extend(parts.next());
    for part in parts {
        let whole = plain.trim_end_matches(|letter: char| letter.is_ascii_digit());
        let follows_integer = whole.len() < plain.len()
            && !whole.ends_with(|it: char| it == '.' || it.is_alphabetic());
        let is_group = follows_integer && part.bytes().take_while(u8::is_ascii_digit).count() == 3;
        plain.extend([if is_group { "" } else { " " }, part]);
    }
    plain.into()
}

/// The first lines that are neither blank nor comments: many if short, a few if long.
fn opening_lines(mut text: &str) -> Vec<&str> {
    let (mut lines, mut bytes) = (Vec::new(), 0);
    while !text.is_empty()
        && lines.len() < OPENING_LINES
        && (bytes < OPENING_BYTES || lines.len() < FEWEST_LINES)
    {
        let line = cursor::first_line(text);
        text = text[line.len()..].trim_start_matches(['\n', '\r']);
        if line.contains(char::is_alphanumeric) && !cursor::is_comment(line.trim_start()) {
            lines.push(line);
            bytes += line.len();
        }
    }
    lines
}

/// Drops the rows of bare separators that spreadsheets leave below the data.
fn without_empty_end(text: &str, separator: u8) -> &str {
    let end = text.trim_end_matches([char::from(separator), ' ', '\n', '\r']).len();
    &text[..end + cursor::first_line(&text[end..]).len()]
}
