//! Tells which columns hold what.

use std::collections::HashMap;

use super::form::Table;
use super::heading::Heading;
use super::number::{counts_up, is_date, is_numeric};
use crate::error::{Fault, Result, fault, listed, quoted, refuse};

/// The columns to read as numbers, in the order in which their values are stored.
pub(crate) struct Selection {
    pub(crate) columns: Vec<usize>,
    /// Whether they are real and imaginary parts in turn.
    pub(crate) paired: bool,
}

/// The column that a user gives by its number from 1, `first` or `last`, counted from zero.
pub(crate) fn column_at(position: &str, width: usize) -> Option<usize> {
    let number = match position {
        "first" => 1,
        "last" => width,
        number => number.parse().ok()?,
    };
    (1..=width).contains(&number).then(|| number - 1)
}

impl Table<'_> {
    /// The names of some columns, for a message.
    pub(crate) fn names(&self, columns: impl IntoIterator<Item = usize>) -> String {
        let name =
            |column| self.heading(column).map_or((column + 1).to_string(), |it| it.name.clone());
        listed(columns.into_iter().map(name))
    }

    /// The fault of a name that no column has.
    pub(crate) fn no_column(&self, name: &str) -> Fault {
        fault!("there is no column {}; the table has {}", quoted(name), self.names(0..self.width))
    }

    /// The column with the earliest of `keys` that any column has.
    pub(crate) fn find(&self, keys: &[&str]) -> Result<Option<usize>> {
        for key in keys {
            let has_key = |&column: &usize| self.heading(column).is_some_and(|it| it.key == *key);
            let mut found = (0..self.width).filter(has_key);
            match (found.next(), found.next()) {
                (None, _) => {}
                (column, None) => return Ok(column),
                (Some(first), Some(second)) => refuse!(
                    "columns {} and {} are both named {}; rename one",
                    first + 1,
                    second + 1,
                    quoted(key)
                ),
            }
        }
        Ok(None)
    }

    /// Every column but those that the header shows to number or name the rows.
    pub(crate) fn data_columns(&self) -> Vec<usize> {
        let is_index = |column: usize, heading: &Heading| {
            heading.is(&["", "index", "idx", "id", "row", "rowname", "rownames", "level0"])
                || heading.key.starts_with("unnamed")
                // These may also name a column of samples, so its values must count the rows.
                || (heading.is(&["x", "n", "no", "nr", "sample", "samples", "samplenumber"])
                    && column == 0 && self.counts_rows(column))
        };
        let is_data = |&column: &usize| {
            self.width == 1 || !self.heading(column).is_some_and(|it| is_index(column, it))
        };
        (0..self.width).filter(is_data).collect()
    }

    /// Whether the column begins 0, 1, 2 or 1, 2, 3.
    fn counts_rows(&self, column: usize) -> bool {
        self.first_rows().nth(2).is_some()
            && counts_up(self.first_rows().map(|row| self.decimal.real(row.cell(column))))
    }

    /// Those of `columns` that begin with words, and no numbers.
    pub(crate) fn word_columns(&self, columns: &[usize]) -> Vec<usize> {
        let rows: Vec<_> = self.first_rows().collect();
        let has_words = |&column: &usize| {
            let mut cells = rows.iter().map(|row| row.cell(column));
            !cells.clone().any(is_numeric) && cells.any(|cell| !cell.is_empty())
        };
        columns.iter().copied().filter(has_words).collect()
    }

    /// The columns that begin with dates.
    pub(crate) fn date_columns(&self) -> Vec<usize> {
        let cells = self.rows().next().map(|row| row.cells).unwrap_or_default();
        (0..cells.len()).filter(|&column| is_date(cells[column])).collect()
    }

    /// Pairs the columns as complex samples if every name says which part it is.
    pub(crate) fn pair_up(&self, columns: Vec<usize>) -> Result<Selection> {
        let part = |&column: &usize| self.heading(column)?.complex_part();
        let parts: Vec<(usize, String)> = columns.iter().map_while(part).collect();
        if parts.len() < columns.len() || parts.iter().all(|(part, _)| *part == parts[0].0) {
            return Ok(Selection { columns, paired: false });
        }
        let of_part =
            |wanted| parts.iter().zip(&columns).filter(move |((part, _), _)| *part == wanted);
        let mut imaginary: HashMap<_, _> = of_part(1).map(|((_, rest), &at)| (rest, at)).collect();
        let pairs =
            of_part(0).map_while(|((_, rest), &real)| Some([real, imaginary.remove(rest)?]));
        let paired: Vec<usize> = pairs.flatten().collect();
        if paired.len() != columns.len() {
            refuse!(
                "the columns are named as real (I) and imaginary (Q) parts, but do not pair up"
            );
        }
        Ok(Selection { columns: paired, paired: true })
    }
}
