//! Finds the index and the labels among columns that have no names.

use sigdet_core::note;

use super::draft::Draft;
use super::labels::Categories;
use super::options::WindowOptions;
use crate::error::{Result, quoted, refuse};
use crate::table::{column_at, counts_up};

impl Draft {
    /// Moves the labels, if there are any, out of the samples, and drops a column of row numbers.
    pub(super) fn split_bare(mut self, options: &WindowOptions) -> Result<Self> {
        if let (None, Some(position)) = (&self.labels, &options.label_column) {
            let width = self.samples.columns;
            let Some(column) = column_at(position, width) else {
                refuse!(
                    "the columns have no names, so --label-column takes a number from 1 to \
                     {width}, not {}",
                    quoted(position)
                );
            };
            self.take_labels(column);
        }
        let labels_to_come = usize::from(self.labels.is_none() && options.labels_required);
        let fits = |draft: &Self, extra| {
            options.expected_length().map(|length| draft.samples.columns == length + extra)
        };
        if fits(&self, labels_to_come) != Some(true) && self.has_index() {
            self.samples.remove_column(0);
            self.notes.push(note!("left out the first column, which numbers the rows"));
        }
        if self.labels.is_some() {
            return Ok(self);
        }
        if fits(&self, 0) == Some(true) {
            if options.labels_required {
                refuse!(
                    "there are no labels: the model takes all {} columns as samples",
                    self.samples.columns
                );
            }
        } else if options.labels_required || fits(&self, 1) == Some(true) {
            let column = self.label_column(options)?;
            self.take_labels(column);
            self.notes.push(note!("took column {} as the labels", column + 1));
        }
        Ok(self)
    }

    fn take_labels(&mut self, column: usize) {
        self.labels = Some(Categories::of_numbers(self.samples.column(column)));
        self.samples.remove_column(column);
    }

    fn has_index(&self) -> bool {
        /// Fewer rows count up by chance.
        const FEWEST_ROWS: usize = 4;
        self.samples.rows >= FEWEST_ROWS
            && self.samples.columns > 1
            && counts_up(self.samples.column(0).map(|sample| Some(sample[0])))
    }

    /// The first column, as in the UCR archive, unless the last has as good a claim.
    fn label_column(&self, options: &WindowOptions) -> Result<usize> {
        let last = self.samples.columns - 1;
        match (self.classes_in(0), self.classes_in(last)) {
            _ if last == 0 => {}
            (Some(_), None) | (Some(2), Some(1 | 3..)) => return Ok(0),
            (Some(first), Some(1)) if first > 1 || !options.labels_required => return Ok(0),
            (Some(_), Some(_)) => refuse!(
                "the first and the last column could both be the labels; choose with \
                 --label-column first or --label-column last"
            ),
            (None, Some(_)) => refuse!(
                "the first column does not hold labels, but the last may; if it does, give \
                 --label-column last"
            ),
            (None, None) => {}
        }
        refuse!(
            "no labels were found among the {} columns; put them first, in a column or variable \
             named \"label\", or say where they are with --label-column",
            last + 1
        )
    }

    /// How many values the column has, if they are a few small integers.
    fn classes_in(&self, column: usize) -> Option<usize> {
        /// Larger integers are more likely samples than labels.
        const MOST_CLASSES: usize = 64;
        let mut classes = Vec::new();
        for sample in self.samples.column(column) {
            let is_integer = sample[0].fract() == 0.0 && sample.get(1).is_none_or(|&it| it == 0.0);
            if !is_integer || !(-1.0..=MOST_CLASSES as f64).contains(&sample[0]) {
                return None;
            }
            if !classes.contains(&sample[0]) {
                classes.push(sample[0]);
            }
        }
        Some(classes.len())
    }
}
