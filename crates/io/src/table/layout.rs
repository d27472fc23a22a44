//! Tells a table's title, header and units from its data.

use super::cursor::{self, Row, SPACES, is_comment, offset_within};
use super::heading::{Heading, is_unit};
use super::number::{counts_up, is_date, is_numeric};

/// The cells of an entry above the table: a name, a value and a unit.
const LONGEST_ENTRY: usize = 3;
/// A row `0,1,2,...` of this many cells is too unlikely to be data, and so is a header.
const SHORTEST_COUNT: usize = 8;
/// The same, above data that have fractions.
const SHORTEST_COUNT_ABOVE_FRACTIONS: usize = 3;

pub(super) struct Layout {
    /// One for each column, if there is a header.
    pub(super) headings: Option<Vec<Heading>>,
    /// The bytes of the title above the header or the data.
    pub(super) title: usize,
    /// Where the data begin.
    pub(super) body: usize,
    pub(super) width: usize,
}

/// Finds the layout from the first `rows` of `text`. `is_header` knows a header by its names.
pub(super) fn find(
    text: &str,
    separator: u8,
    rows: &[Row],
    is_header: impl Fn(&[&str]) -> bool,
) -> Layout {
    let start_of = |index: usize| {
        let onward = rows.get(index).map(|row| row.onward);
        let onward = onward.or_else(|| Some(cursor::rows(text, separator).nth(index)?.onward));
        onward.map_or(text.len(), |onward| offset_within(text, onward))
    };
    // Whatever stands above the data, the last row with numbers is part of them.
    let typical = rows.iter().rfind(|row| numbers(row) > 0);
    let first_data = typical.and_then(|typical| rows.iter().position(|it| resembles(it, typical)));
    // Rows of dates and labels have no numbers, but are no header.
    let first_dated = || rows.iter().position(|row| row.cells.iter().any(|cell| is_date(cell)));
    let candidates =
        &rows[..first_data.map(|index| index + 1).or_else(first_dated).unwrap_or(rows.len())];

    let named = candidates.iter().rposition(|row| is_header(&row.cells));
    let header = named.or_else(|| {
        let could_head = |row: &Row| could_head(row, typical, separator);
        let last = candidates.iter().rposition(could_head)?;
        let under_names = last > 0 && is_units(&rows[last]) && could_head(&rows[last - 1]);
        Some(last - usize::from(under_names))
    });
    if let Some(header) = header {
        let units = rows.get(header + 1).filter(|row| is_units(row));
        let body = header + 1 + usize::from(units.is_some());
        let mut headings = headings(&rows[header], &rows[body..]);
        let units = units.iter().flat_map(|row| &row.cells);
        headings.iter_mut().zip(units).for_each(|(heading, unit)| heading.set_unit(unit));
        let width = headings.len();
        return Layout {
            headings: Some(headings),
            title: start_of(header),
            body: start_of(body),
            width,
        };
    }

    let titles =
        typical.map_or(0, |typical| rows.iter().take_while(|it| is_title(it, typical)).count());
    let (data, body) = (&rows[titles..], start_of(titles));
    let width = data.iter().map(|row| row.cells.len()).max().unwrap_or(0);
    let headings = commented_header(&text[..body], separator)
        .filter(|row| is_header(&row.cells) || (numbers(row) == 0 && row.cells.len() == width))
        .map(|row| headings(&row, data))
        .filter(|headings| headings.len() == width || data.is_empty());
    Layout { width: headings.as_ref().map_or(width, Vec::len), headings, title: body, body }
}

fn numbers(row: &Row) -> usize {
    row.cells.iter().filter(|cell| is_numeric(cell)).count()
}

fn filled(row: &Row) -> usize {
    row.cells.iter().filter(|cell| !cell.is_empty()).count()
}

fn is_words(row: &Row) -> bool {
    !row.cells.iter().any(|cell| is_numeric(cell))
        && row.cells.iter().any(|cell| cell.contains(char::is_alphabetic))
}

fn is_units(row: &Row) -> bool {
    row.cells.iter().any(|cell| is_unit(cell)) && numbers(row) == 0
}

/// Whether a row's numbers begin where those of the data do, and are at least half as many.
fn resembles(row: &Row, typical: &Row) -> bool {
    let first = typical.cells.iter().position(|cell| is_numeric(cell)).unwrap_or(0);
    is_numeric(row.cell(first)) && 2 * numbers(row) >= numbers(typical)
}

/// Words, or a short entry such as `Rate,360`. A row of data with one bad cell is neither.
fn is_title(row: &Row, typical: &Row) -> bool {
    let is_entry = filled(row) < numbers(typical) && filled(row) <= LONGEST_ENTRY;
    is_words(row)
        || (is_entry && row.cell(0).contains(char::is_alphabetic) && !is_numeric(row.cell(0)))
}

fn could_head(row: &Row, typical: Option<&Row>, separator: u8) -> bool {
    let Some(typical) = typical else { return is_words(row) };
    let (cells, width) = (row.cells.len(), typical.cells.len());
    if !is_words(row) {
        return !std::ptr::eq(row, typical) && numbers_the_columns(row, typical);
    }
    match separator {
        // Any sentence splits at its spaces, so only the width tells a header from a title.
        SPACES => cells == width || (cells + 1 == width && cells > 1),
        _ => cells >= width.min(2),
    }
}

/// Whether the row is a header of numbers: pandas's `,0,1,2` or `0,1,2`, or `time,1,2`.
fn numbers_the_columns(row: &Row, typical: &Row) -> bool {
    let integer = |cell: &&str| cell.parse::<u32>().ok().map(f64::from);
    let mut names = row.cells.iter().filter(|cell| is_numeric(cell)).peekable();
    let from_zero = names.peek() == Some(&&"0");
    if row.cells.len() != typical.cells.len() || !counts_up(names.map(integer)) {
        return false;
    }
    let count = numbers(row);
    let above_fractions = typical.cells.iter().any(|cell| cell.contains(['.', ',']));
    match row.cell(0) {
        "" => from_zero,
        name if !is_numeric(name) && is_numeric(typical.cell(0)) => count >= 2,
        _ if above_fractions => from_zero && count >= SHORTEST_COUNT_ABOVE_FRACTIONS,
        _ => from_zero && count >= SHORTEST_COUNT,
    }
}

/// NumPy writes the header as a comment, just above the data.
fn commented_header(above: &str, separator: u8) -> Option<Row<'_>> {
    let line = above.trim_end().rsplit(['\n', '\r']).next()?.trim_start();
    cursor::rows(is_comment(line).then(|| line.trim_start_matches(['#', ' ']))?, separator).next()
}

fn headings(header: &Row, data: &[Row]) -> Vec<Heading> {
    // R's `write.table` gives the column of row names no heading.
    let one_short = data.first().is_some_and(|row| row.cells.len() == header.cells.len() + 1);
    let has_row_names = one_short
        && (data.iter().all(|row| row.onward.starts_with('"') || !is_numeric(row.cell(0)))
            || counts_up(data.iter().map(|row| row.cell(0).parse::<u32>().ok().map(f64::from))));
    let names = has_row_names.then_some("").into_iter().chain(header.cells.iter().copied());
    names.map(Heading::new).collect()
}
