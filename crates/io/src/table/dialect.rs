//! Finds a table's separator and decimal mark.

use super::cursor::{self, Cursor, SPACES};
use super::number::{Decimal, is_date, is_numeric};
use crate::error::{Fault, Result, fault, quoted};

/// In order of preference: the later ones are more likely to occur within a cell.
const SEPARATORS: [u8; 5] = [b'\t', b';', b'|', b',', SPACES];

/// Leaves a table of one column whole, spaces and commas included.
const ONE_COLUMN: u8 = b'\t';

/// The first separator that splits about as many `opening` lines into numbers as any other.
pub(super) fn separator(text: &str, opening: &[&str]) -> u8 {
    let count = |test: &dyn Fn(&str) -> bool| opening.iter().filter(|line| test(line)).count();
    // Under a header that only tabs divide, the cells may hold any other separator.
    let is_tabbed = |line: &str| line.trim().contains('\t');
    let has_tabbed_header = |header: &&str| {
        !header.contains([';', '|', ',']) && !header.split(['\t', ' ']).any(is_numeric)
    };
    let title = opening.iter().take_while(|line| !is_tabbed(line)).count();
    let is_mostly_table = 2 * title < opening.len();
    if is_mostly_table
        && has_tabbed_header(&opening[title])
        && title + count(&is_tabbed) == opening.len()
    {
        return b'\t';
    }
    let scores = SEPARATORS.map(|separator| count(&|line| splits_cleanly(line, separator)));
    let lone_numbers = count(&|line| !line.contains(',') && is_lone_value(line.trim()));
    let best = scores.into_iter().fold(lone_numbers, usize::max);
    if best == 0 {
        // There is a header at most, which may be a comment.
        let last = opening.last().unwrap_or(&text).as_bytes();
        return SEPARATORS.into_iter().find(|it| last.contains(it)).unwrap_or(ONE_COLUMN);
    }
    match SEPARATORS.into_iter().zip(scores).find(|&(_, score)| 2 * score > best) {
        Some((b',', _)) if is_one_column_of_decimals(opening) => ONE_COLUMN,
        Some((separator, _)) => separator,
        None => ONE_COLUMN,
    }
}

fn is_value(cell: &str) -> bool {
    is_numeric(cell) || is_date(cell)
}

fn is_lone_value(line: &str) -> bool {
    is_numeric(line) || is_day_and_time(line)
}

/// Whether the line is one date, even in an order that we refuse. Its space separates no cells.
fn is_day_and_time(line: &str) -> bool {
    let mut words = line.split_whitespace();
    let is_day = |word: &str| word.matches(['/', '.', '-']).count() == 2 && !is_numeric(word);
    is_date(line.trim())
        || (!line.contains(['\t', ';', '|', ','])
            && words.next().is_some_and(is_day)
            && words.next().is_some_and(|word| word.contains(':'))
            && !words.any(is_numeric))
}

/// Whether the line splits into numbers, rather than into numbers joined by another separator.
fn splits_cleanly(line: &str, separator: u8) -> bool {
    /// The cells of a line that are examined.
    const ENOUGH: usize = 12;
    let mut cursor = Cursor::new(line, separator);
    if !line.as_bytes().contains(&separator) || !cursor.next_row() || is_day_and_time(line) {
        return false;
    }
    let cells: Vec<&str> = std::iter::from_fn(|| cursor.cell()).take(ENOUGH).collect();
    let joins_numbers = |cell: &str| {
        let parts = cell.split(SEPARATORS.map(char::from));
        !is_value(cell) && parts.filter(|part| is_numeric(part)).nth(1).is_some()
    };
    let clean = cells.iter().take_while(|cell| !joins_numbers(cell)).count();
    let numbers = cells[..clean].iter().filter(|cell| is_value(cell)).count();
    // After a start and an end, a label may hold anything.
    numbers > 1 || (numbers == 1 && clean > 1 && clean == cells.len())
}

/// `12,5` may be one number or two. It is one under a header of one name, or beside a line such
/// as `12,05` or `-0,5`, which two integers would not give.
fn is_one_column_of_decimals(opening: &[&str]) -> bool {
    let is_number = |line: &&str| Decimal::Comma.real(line.trim()).is_some();
    let (above, numbers) = opening.split_at(opening.iter().take_while(|it| !is_number(it)).count());
    let gives_itself_away = |line: &&str| match line.trim().split_once(',') {
        Some((whole, fraction)) => {
            whole == "-0" || (fraction.len() > 1 && fraction.starts_with('0'))
        }
        None => false,
    };
    let is_decimal = match above.last() {
        Some(header) if header.contains(',') => false,
        Some(header) if !header.trim().contains(' ') => true,
        _ => numbers.iter().any(gives_itself_away),
    };
    is_decimal && !numbers.is_empty() && numbers.iter().all(|line| is_numeric(line.trim()))
}

/// The mark of the first number that has one for certain. On a fault, also gives the cell.
pub(super) fn decimal<'a>(
    body: &'a str,
    separator: u8,
    columns: Option<&[usize]>,
) -> Result<Decimal, (&'a str, Fault)> {
    let needed = if separator == b',' { b'"' } else { b',' };
    if memchr::memchr(needed, body.as_bytes()).is_none() {
        return Ok(Decimal::Point);
    }
    let mut doubtful = None;
    let cells = cursor::rows(body, separator).flat_map(|row| row.cells.into_iter().enumerate());
    for (_, cell) in cells.filter(|(column, _)| columns.is_none_or(|own| own.contains(column))) {
        for (mark, decimal) in [('.', Decimal::Point), (',', Decimal::Comma)] {
            if cell.contains(mark) && decimal.reads(cell) {
                if !may_group_thousands(cell, mark) {
                    return Ok(decimal);
                } else if decimal == Decimal::Comma {
                    doubtful.get_or_insert(cell);
                }
            }
        }
    }
    match doubtful {
        None => Ok(Decimal::Point),
        // Spreadsheets use semicolons just where the comma is the decimal mark.
        Some(_) if separator == b';' => Ok(Decimal::Comma),
        Some(cell) => Err((
            cell,
            fault!(
                "the comma in {} may mark decimals or thousands; save the numbers with decimal \
                 points and no grouping",
                quoted(cell)
            ),
        )),
    }
}

fn may_group_thousands(cell: &str, mark: char) -> bool {
    cell.trim_start_matches(['-', '+']).split_once(mark).is_some_and(|(high, low)| {
        let digits = high.bytes().chain(low.bytes()).all(|byte| byte.is_ascii_digit());
        digits && (1..=3).contains(&high.len()) && !high.starts_with('0') && low.len() == 3
    })
}
