//! Splits text into rows and cells.
//!
//! The `csv` crate cannot split on runs of spaces, and copies each cell before it can be parsed.

use memchr::{memchr_iter, memchr2};

use super::short_decimal;
use crate::limits;
use crate::matrix::is_usable;
use crate::text::within_quotes;

/// As a separator, a space stands for any run of spaces and tabs.
pub(super) const SPACES: u8 = b' ';

#[derive(Clone)]
pub(super) struct Cursor<'a> {
    text: &'a str,
    at: usize,
    separator: u8,
    in_row: bool,
}

impl<'a> Cursor<'a> {
    pub(super) fn new(text: &'a str, separator: u8) -> Self {
        Self { text, at: 0, separator, in_row: false }
    }

    /// The text that is yet to be read.
    pub(super) fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    /// Moves from the end of a row to the next, past blank lines and comments.
    pub(super) fn next_row(&mut self) -> bool {
        loop {
            self.skip_padding();
            match self.peek() {
                None => return false,
                Some(b'\n' | b'\r') => self.at += 1,
                Some(b'#') if is_comment(self.rest()) => self.at += first_line(self.rest()).len(),
                Some(_) => {
                    self.in_row = true;
                    return true;
                }
            }
        }
    }

    /// The next cell of the row, trimmed and without its outer quotes.
    pub(super) fn cell(&mut self) -> Option<&'a str> {
        if !self.in_row {
            return None;
        }
        self.skip_padding();
        let cell = self.quoted_cell().unwrap_or_else(|| {
            let rest = self.rest();
            let length = rest.bytes().position(|byte| self.ends_cell(byte)).unwrap_or(rest.len());
            self.at += length;
            &rest[..length]
        });
        self.leave_cell();
        let cell = cell.trim();
        Some(cell.strip_prefix('\'').and_then(|it| it.strip_suffix('\'')).unwrap_or(cell))
    }

    /// The next cell if it is a bare, finite number; if not, the cursor stays.
    #[inline(always)]
    pub(super) fn number(&mut self) -> Option<f64> {
        let rest = &self.text.as_bytes()[self.at..];
        let fills_cell =
            |&(_, length): &(f64, usize)| rest.get(length).is_none_or(|&byte| self.ends_cell(byte));
        let (value, length) = match short_decimal::parse(rest).filter(fills_cell) {
            Some(short) => short,
            None => fast_float2::parse_partial(rest)
                .ok()
                .filter(fills_cell)
                .filter(|it| is_usable(it.0))?,
        };
        self.at += length;
        self.leave_cell();
        Some(value)
    }

    /// A quote that does not close at the end of a cell is an ordinary letter.
    fn quoted_cell(&mut self) -> Option<&'a str> {
        let cell = within_quotes(self.rest())?;
        // Audacity and Raven do not quote, so in their files a stray quote must not join two rows.
        if self.separator == b'\t' && cell.contains(['\n', '\r']) {
            return None;
        }
        let mut after = Self { at: self.at + cell.len() + 2, ..*self };
        if self.separator != SPACES {
            after.skip_padding();
        }
        after.peek().is_none_or(|byte| self.ends_cell(byte)).then(|| {
            *self = after;
            cell
        })
    }

    #[inline(always)]
    fn leave_cell(&mut self) {
        if self.separator == SPACES {
            self.skip_padding();
            self.in_row = !matches!(self.peek(), None | Some(b'\n' | b'\r'));
        } else if self.peek() == Some(self.separator) {
            self.at += 1;
            self.skip_padding();
        } else {
            self.in_row = false;
        }
    }

    #[inline(always)]
    fn ends_cell(&self, byte: u8) -> bool {
        byte == self.separator
            || matches!(byte, b'\n' | b'\r')
            || (byte == b'\t' && self.separator == SPACES)
    }

    #[inline(always)]
    fn skip_padding(&mut self) {
        while self.peek().is_some_and(|it| it == b' ' || (it == b'\t' && self.separator != b'\t')) {
            self.at += 1;
        }
    }

    #[inline(always)]
    fn peek(&self) -> Option<u8> {
        self.text.as_bytes().get(self.at).copied()
    }
}

/// A row with at least one cell that is not empty.
pub(crate) struct Row<'a> {
    /// The text from the start of the row on.
    pub(super) onward: &'a str,
    /// The cells up to the last that is not empty.
    pub(crate) cells: Vec<&'a str>,
}

impl<'a> Row<'a> {
    pub(crate) fn cell(&self, column: usize) -> &'a str {
        self.cells.get(column).copied().unwrap_or_default()
    }
}

/// The rows of `text`. One with too many cells is cut just past the limit.
pub(super) fn rows(text: &str, separator: u8) -> impl Iterator<Item = Row<'_>> {
    let mut cursor = Cursor::new(text, separator);
    std::iter::from_fn(move || {
        while cursor.next_row() {
            let onward = cursor.rest();
            let mut all = std::iter::from_fn(|| cursor.cell());
            let mut cells: Vec<&str> = all.by_ref().take(limits::COLUMNS + 1).collect();
            all.for_each(drop);
            while cells.pop_if(|cell| cell.is_empty()).is_some() {}
            if !cells.is_empty() {
                return Some(Row { onward, cells });
            }
        }
        None
    })
}

/// `#N/A` and `#3` are cells, not comments.
pub(super) fn is_comment(line: &str) -> bool {
    let opens_comment = |next: u8| next.is_ascii_whitespace() || next == b'#';
    line.strip_prefix('#').is_some_and(|rest| rest.bytes().next().is_none_or(opens_comment))
}

pub(super) fn first_line(text: &str) -> &str {
    &text[..memchr2(b'\n', b'\r', text.as_bytes()).unwrap_or(text.len())]
}

/// Line ends of any of the three kinds.
pub(super) fn count_line_ends(text: &str) -> usize {
    let bytes = text.as_bytes();
    let lone_returns = memchr_iter(b'\r', bytes).filter(|&at| bytes.get(at + 1) != Some(&b'\n'));
    memchr_iter(b'\n', bytes).count() + lone_returns.count()
}

/// Where `part`, a slice of `text`, begins.
pub(super) fn offset_within(text: &str, part: &str) -> usize {
    part.as_ptr().addr() - text.as_ptr().addr()
}
