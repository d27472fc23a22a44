use std::ops::{Index, IndexMut};
use std::slice::{ChunksExact, ChunksExactMut};

use faer::linalg::matmul::matmul;
use faer::{Accum, MatMut, MatRef, Par};
use rayon::prelude::*;

use crate::{evenly, median};

/// Multiplications that are worth a task of their own.
const TASK_WORK: usize = 1 << 20;
/// Rows below which a task would spend its time reading the right factor.
const TASK_ROWS: usize = 64;

/// A dense matrix, stored row after row.
#[derive(Clone, Debug, PartialEq)]
pub struct Matrix {
    values: Vec<f64>,
    rows: usize,
    columns: usize,
}

/// A borrowed matrix, possibly transposed.
#[derive(Clone, Copy, Debug)]
pub struct View<'a>(pub(crate) MatRef<'a, f64>);

impl Matrix {
    /// Takes `rows * columns` values, row after row.
    pub fn new(values: Vec<f64>, rows: usize, columns: usize) -> Self {
        assert_eq!(values.len(), rows * columns);
        Self { values, rows, columns }
    }

    /// A matrix of zeros.
    pub fn zeros(rows: usize, columns: usize) -> Self {
        Self::new(vec![0.0; rows * columns], rows, columns)
    }

    /// The identity matrix.
    pub fn identity(size: usize) -> Self {
        Self::from_fn(size, size, |row, column| f64::from(row == column))
    }

    /// A matrix whose entries are a function of their row and column.
    pub fn from_fn(rows: usize, columns: usize, entry: impl Fn(usize, usize) -> f64) -> Self {
        let mut values = Vec::with_capacity(rows * columns);
        for row in 0..rows {
            values.extend((0..columns).map(|column| entry(row, column)));
        }
        Self::new(values, rows, columns)
    }

    /// The number of rows.
    pub fn row_count(&self) -> usize {
        self.rows
    }

    /// The number of columns.
    pub fn column_count(&self) -> usize {
        self.columns
    }

    /// The entries, row after row.
    pub fn values(&self) -> &[f64] {
        &self.values
    }

    /// The entries, row after row.
    pub fn values_mut(&mut self) -> &mut [f64] {
        &mut self.values
    }

    /// Gives up the entries.
    pub fn into_values(self) -> Vec<f64> {
        self.values
    }

    /// One row.
    pub fn row(&self, row: usize) -> &[f64] {
        &self.values[row * self.columns..][..self.columns]
    }

    /// Each row in turn, or none if there are no columns.
    pub fn rows(&self) -> ChunksExact<'_, f64> {
        self.values.chunks_exact(self.columns.max(1))
    }

    /// Each row in turn, or none if there are no columns.
    pub fn rows_mut(&mut self) -> ChunksExactMut<'_, f64> {
        self.values.chunks_exact_mut(self.columns.max(1))
    }

    /// Copies the chosen rows, in the order given.
    pub fn select_rows(&self, rows: &[usize]) -> Self {
        let chosen: Vec<&[f64]> = rows.iter().map(|&row| self.row(row)).collect();
        Self::new(chosen.concat(), rows.len(), self.columns)
    }

    /// Subtracts `offset` from every row.
    pub fn subtract_from_rows(&mut self, offset: &[f64]) {
        for row in self.rows_mut() {
            row.iter_mut().zip(offset).for_each(|(value, offset)| *value -= offset);
        }
    }

    /// Multiplies every entry by `factor`.
    pub fn scaled(mut self, factor: f64) -> Self {
        self.values.iter_mut().for_each(|value| *value *= factor);
        self
    }

    /// Borrows the matrix.
    pub fn view(&self) -> View<'_> {
        View(MatRef::from_row_major_slice(&self.values, self.rows, self.columns))
    }

    /// Borrows the transpose.
    pub fn t(&self) -> View<'_> {
        self.view().t()
    }

    pub(crate) fn view_mut(&mut self) -> MatMut<'_, f64> {
        MatMut::from_row_major_slice_mut(&mut self.values, self.rows, self.columns)
    }
}

impl Index<(usize, usize)> for Matrix {
    type Output = f64;

    #[inline]
    fn index(&self, (row, column): (usize, usize)) -> &f64 {
        &self.values[row * self.columns + column]
    }
}

impl IndexMut<(usize, usize)> for Matrix {
    #[inline]
    fn index_mut(&mut self, (row, column): (usize, usize)) -> &mut f64 {
        &mut self.values[row * self.columns + column]
    }
}

impl<'a> View<'a> {
    /// Borrows whole rows of `columns` values, which must be at least one.
    pub fn of_rows(values: &'a [f64], columns: usize) -> Self {
        Self(MatRef::from_row_major_slice(values, values.len() / columns, columns))
    }

    /// The transpose.
    pub fn t(self) -> Self {
        Self(self.0.transpose())
    }

    /// The matrix product. The sizes alone decide how threads share it, and so its rounding.
    pub fn times(self, right: View<'_>) -> Matrix {
        let (inner, columns) = right.0.shape();
        let mut product = Matrix::zeros(self.0.nrows(), columns);
        if columns == 0 {
            return product;
        }
        let rows_per_task = (TASK_WORK / (inner * columns).max(1)).max(TASK_ROWS);
        let tasks = product.values.par_chunks_mut(rows_per_task * columns).enumerate();
        tasks.for_each(|(task, values)| {
            let rows = values.len() / columns;
            let target = MatMut::from_row_major_slice_mut(values, rows, columns);
            let left = self.0.subrows(task * rows_per_task, rows);
            matmul(target, Accum::Replace, left, right.0, 1.0, Par::Seq);
        });
        product
    }

    /// The product with a column vector.
    pub fn times_vector(self, vector: &[f64]) -> Vec<f64> {
        self.times(View::of_rows(vector, 1)).values
    }

    /// The mean of the rows.
    pub fn mean_row(self) -> Vec<f64> {
        let rows = self.0.nrows();
        self.t().times_vector(&vec![1.0 / rows as f64; rows])
    }

    /// The median of each column, over at most a thousand evenly spread rows.
    pub fn median_row(self) -> Vec<f64> {
        let entries =
            |column| evenly(self.0.nrows(), 1000).map(|row| self.0[(row, column)]).collect();
        (0..self.0.ncols()).map(|column| median(entries(column)).unwrap_or(0.0)).collect()
    }

    /// Copies the entries.
    pub fn to_matrix(self) -> Matrix {
        let mut copy = Matrix::zeros(self.0.nrows(), self.0.ncols());
        copy.view_mut().copy_from(self.0);
        copy
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::dot;

    #[test]
    fn a_product_shared_between_tasks_equals_the_inner_products() {
        let left = Matrix::from_fn(301, 157, |row, column| ((row * 7 + column) as f64).sin());
        let right = Matrix::from_fn(99, 157, |row, column| ((row + column * 3) as f64).cos());
        let product = left.view().times(right.t());
        for (row, column) in (0..301).flat_map(|row| (0..99).map(move |column| (row, column))) {
            assert!((product[(row, column)] - dot(left.row(row), right.row(column))).abs() < 1e-12);
        }
    }

    #[test]
    fn empty_factors_give_zeros() {
        let empty = Matrix::zeros(2, 0);
        assert_eq!(empty.view().times(empty.t()), Matrix::zeros(2, 2));
        assert_eq!(Matrix::zeros(2, 2).view().times(empty.view()), empty);
    }
}
