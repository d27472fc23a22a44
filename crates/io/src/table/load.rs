//! Parses a table's numbers, in parallel and straight into their final place.

use memchr::memchr_iter;
use rayon::prelude::*;
use sigdet_core::Field;

use super::columns::Selection;
use super::cursor::{Cursor, count_line_ends, first_line};
use super::form::Table;
use super::number::{Decimal, is_missing};
use crate::error::{Fault, Result, quoted, refuse};
use crate::matrix::{Matrix, UNUSABLE, is_usable};

/// What becomes of missing values.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Gaps {
    /// They are faults, and a row of empty cells is skipped.
    Refused,
    /// They are NaN, and a row of empty cells is skipped.
    InCells,
    /// They are NaN, as is a row of empty cells: skipping it would shift the times after it.
    InCellsAndRows,
}

pub(crate) struct Loaded<'a> {
    pub(crate) numbers: Matrix,
    /// The cells of each column that was asked for as text.
    pub(crate) texts: Vec<Vec<&'a str>>,
    /// Rows of empty cells that were read as missing values.
    pub(crate) empty_rows: usize,
}

#[derive(Clone, Copy)]
enum Role {
    Ignored,
    /// A real number, and its place among the row's values.
    Real(usize),
    Complex(usize),
    /// Text, and its place among the text columns.
    Text(usize),
}

/// How to read each row.
struct Plan<'a> {
    table: &'a Table<'a>,
    roles: Vec<Role>,
    values_per_row: usize,
    text_columns: usize,
    gaps: Gaps,
}

/// What one block of rows gave, besides its numbers.
struct Block<'a> {
    rows: usize,
    empty_rows: usize,
    texts: Vec<Vec<&'a str>>,
}

impl Table<'_> {
    /// Reads the `selection` as numbers, and the columns `texts` as they are.
    pub(crate) fn load(
        &self,
        selection: &Selection,
        texts: &[usize],
        gaps: Gaps,
    ) -> Result<Loaded<'_>> {
        let (plan, field) = self.plan(selection, texts, gaps)?;
        let width = plan.values_per_row;
        let blocks = blocks(self.body());
        // Each cell takes a byte at least, so blank lines cannot inflate the allocation.
        let most_rows = |block: &&str| {
            let lines = count_line_ends(block) + usize::from(!block.starts_with(['\n', '\r']));
            lines.min(block.len() / selection.columns.len() + 1)
        };
        let capacities: Vec<usize> = blocks.par_iter().map(most_rows).collect();
        let mut numbers =
            Matrix::zeros(capacities.iter().sum(), width / field.values_per_sample(), field)?;

        let mut free = &mut numbers.values[..];
        let shares: Vec<_> =
            capacities.iter().filter_map(|rows| free.split_off_mut(..rows * width)).collect();
        let read: Vec<Result<Block>> = blocks
            .par_iter()
            .zip(shares)
            .map(|(block, share)| plan.read_block(block, share))
            .collect();

        let (mut rows, mut empty_rows, mut share_start) = (0, 0, 0);
        let mut texts = vec![Vec::new(); texts.len()];
        for (block, capacity) in read.into_iter().zip(capacities) {
            let block = block?;
            if share_start != rows {
                numbers.values.copy_within(
                    share_start * width..(share_start + block.rows) * width,
                    rows * width,
                );
            }
            texts.iter_mut().zip(block.texts).for_each(|(all, cells)| all.extend(cells));
            rows += block.rows;
            empty_rows += block.empty_rows;
            share_start += capacity;
        }
        numbers.values.truncate(rows * width);
        numbers.rows = rows;
        Ok(Loaded { numbers, texts, empty_rows })
    }

    fn plan(
        &self,
        selection: &Selection,
        texts: &[usize],
        gaps: Gaps,
    ) -> Result<(Plan<'_>, Field)> {
        let Selection { columns, paired } = selection;
        if self.rows().next().is_none() {
            refuse!("the table has no rows of numbers");
        }
        if columns.is_empty() {
            refuse!("the table has no columns of samples");
        }
        let is_complex = |cell: &str| {
            cell.ends_with(['i', 'j', 'm', ')']) && self.decimal.complex(cell).is_some()
        };
        let complex_cells = !paired
            && self.first_rows().any(|row| columns.iter().any(|&it| is_complex(row.cell(it))));
        let mut roles = vec![Role::Ignored; self.width];
        for (index, &column) in columns.iter().enumerate() {
            roles[column] =
                if complex_cells { Role::Complex(2 * index) } else { Role::Real(index) };
        }
        for (index, &column) in texts.iter().enumerate() {
            roles[column] = Role::Text(index);
        }
        let values_per_row = columns.len() * if complex_cells { 2 } else { 1 };
        let field = if *paired || complex_cells { Field::Complex } else { Field::Real };
        Ok((Plan { table: self, roles, values_per_row, text_columns: texts.len(), gaps }, field))
    }
}

/// Cuts the text just before line ends that are outside quotes.
fn blocks(mut text: &str) -> Vec<&str> {
    /// The bytes that one thread parses at a time.
    const SIZE: usize = 1 << 16;
    let quotes = |text: &str| memchr_iter(b'"', text.as_bytes()).count();
    let mut blocks = Vec::new();
    while !text.is_empty() {
        let (mut end, mut open_quotes, mut step) = (0, 0, SIZE);
        while end < text.len() && (end == 0 || open_quotes % 2 == 1) {
            let from = text.ceil_char_boundary(end + step);
            let mut to = from + first_line(&text[from..]).len();
            if to > end + 1 && text[..to].ends_with('\r') {
                to -= 1;
            }
            open_quotes += quotes(&text[end..to]);
            (end, step) = (to, 1);
        }
        let (block, rest) = text.split_at(end);
        blocks.push(block);
        text = rest;
    }
    blocks
}

impl<'a> Plan<'a> {
    fn read_block(&self, text: &'a str, values: &mut [f64]) -> Result<Block<'a>> {
        let mut block =
            Block { rows: 0, empty_rows: 0, texts: vec![Vec::new(); self.text_columns] };
        let mut cursor = Cursor::new(text, self.table.separator);
        let mut free = values.chunks_exact_mut(self.values_per_row);
        while cursor.next_row() {
            if let Some((cells, after)) = empty_row(&cursor) {
                if self.gaps != Gaps::InCellsAndRows || cells < self.roles.len() {
                    cursor = after;
                    continue;
                }
                block.empty_rows += 1;
            }
            let Some(row) = free.next() else { return Err(self.ragged(cursor.rest())) };
            self.read_row(&mut cursor, row, &mut block.texts)?;
            block.rows += 1;
        }
        Ok(block)
    }

    fn read_row(
        &self,
        cursor: &mut Cursor<'a>,
        row: &mut [f64],
        texts: &mut [Vec<&'a str>],
    ) -> Result<()> {
        let start = cursor.rest();
        let has_points = self.table.decimal == Decimal::Point;
        for (column, &role) in self.roles.iter().enumerate() {
            if let (Role::Real(slot), true) = (role, has_points)
                && let Some(value) = cursor.number()
            {
                row[slot] = value;
                continue;
            }
            let Some(cell) = cursor.cell() else { return Err(self.ragged(start)) };
            let place = |fault: Fault| fault.at(self.table.place(start, Some(column)));
            match role {
                Role::Ignored => {}
                Role::Text(index) => texts[index].push(cell),
                Role::Real(slot) => {
                    let value = self.table.decimal.real(cell).map(|value| [value]);
                    [row[slot]] = self.check(cell, value).map_err(place)?;
                }
                Role::Complex(slot) => {
                    let value = self.table.decimal.complex(cell);
                    [row[slot], row[slot + 1]] = self.check(cell, value).map_err(place)?;
                }
            }
        }
        while let Some(extra) = cursor.cell() {
            if !extra.is_empty() {
                return Err(self.ragged(start));
            }
        }
        Ok(())
    }

    fn check<const N: usize>(&self, cell: &str, parsed: Option<[f64; N]>) -> Result<[f64; N]> {
        let Some(parts) = parsed.or_else(|| is_missing(cell).then_some([f64::NAN; N])) else {
            return Err(self.table.not_a(cell, "number"));
        };
        if self.gaps == Gaps::Refused && !parts.into_iter().all(is_usable) {
            refuse!("the value {} is {UNUSABLE}", quoted(cell));
        }
        Ok(parts)
    }

    fn ragged(&self, row: &str) -> Fault {
        let cells = super::cursor::rows(row, self.table.separator).next();
        self.table.ragged(row, cells.map_or(0, |row| row.cells.len()))
    }
}

/// If the row at the cursor has only empty cells: how many, and the cursor after them.
fn empty_row<'a>(cursor: &Cursor<'a>) -> Option<(usize, Cursor<'a>)> {
    if cursor.rest().starts_with(|first: char| first.is_ascii_digit() || first == '-') {
        return None;
    }
    let (mut cells, mut after) = (0, cursor.clone());
    while let Some(cell) = after.cell() {
        cells += cell.is_empty().then_some(1)?;
    }
    Some((cells, after))
}
