use std::sync::OnceLock;

use rayon::prelude::*;
use sigdet_core::{Field, Scorer, Shape};
use sigdet_numeric::{Eigen, Matrix, View, dot};

use crate::{Complex64, Error, Filter, FilterBank};

/// Windows whose products with the matrix are formed at once.
const BATCH: usize = 64;

/// The detector `xᵀ A x + offset` on the values of a window.
#[derive(Clone, Debug)]
pub struct QuadraticForm {
    shape: Shape,
    matrix: Matrix,
    offset: f64,
    bank: OnceLock<FilterBank>,
}

impl QuadraticForm {
    /// Takes the lower triangle of the symmetric matrix `A`, row after row.
    ///
    /// # Errors
    /// If the window is empty, a number is not finite, or the triangle has the wrong size.
    pub fn new(shape: Shape, lower_triangle: &[f64], offset: f64) -> Result<Self, Error> {
        let width = shape.width();
        let fits = width > 0 && width.checked_mul(width + 1) == Some(2 * lower_triangle.len());
        if !(fits && lower_triangle.iter().chain([&offset]).all(|value| value.is_finite())) {
            return Err(Error::BadCoefficients);
        }
        let entry = |row: usize, column: usize| lower_triangle[row * (row + 1) / 2 + column];
        let matrix = Matrix::from_fn(width, width, |a, b| entry(a.max(b), a.min(b)));
        Ok(Self { shape, matrix, offset, bank: OnceLock::new() })
    }

    /// The lower triangle of `A`, row after row.
    pub fn lower_triangle(&self) -> Vec<f64> {
        lower_triangle(&self.matrix)
    }

    /// The score of a window of zeros.
    pub fn offset(&self) -> f64 {
        self.offset
    }

    /// The same detector as filters along the eigenvectors of `A`.
    pub fn filter_bank(&self) -> &FilterBank {
        self.bank.get_or_init(|| {
            let axes = Eigen::new(&self.matrix).expect("the matrix is finite").without_null_space();
            let axes: Vec<(&[f64], f64)> = axes.vectors.rows().zip(axes.values).collect();
            let filters = match self.shape.field {
                Field::Real => axes.chunks(2).map(filter_along_two).collect(),
                Field::Complex => axes.iter().map(filter_along_one).collect(),
            };
            FilterBank::new(self.shape, filters, self.offset).expect("the eigenpairs are finite")
        })
    }
}

pub(crate) fn lower_triangle(matrix: &Matrix) -> Vec<f64> {
    matrix.rows().enumerate().flat_map(|(row, entries)| &entries[..=row]).copied().collect()
}

/// On real windows, the two parts of one complex filter serve two axes.
fn filter_along_two(axes: &[(&[f64], f64)]) -> Filter {
    let first = axes[0];
    let second = axes.get(1).copied().unwrap_or((axes[0].0, 0.0));
    let taps = first.0.iter().zip(second.0).map(|(&re, &im)| Complex64::new(re, im)).collect();
    Filter { taps, centre: Complex64::ZERO, squared: [first.1, second.1], linear: 0.0 }
}

fn filter_along_one(&(axis, value): &(&[f64], f64)) -> Filter {
    let taps = axis.as_chunks().0.iter().map(|&[re, im]| Complex64::new(re, -im)).collect();
    Filter { taps, centre: Complex64::ZERO, squared: [value, 0.0], linear: 0.0 }
}

impl Scorer for QuadraticForm {
    fn shape(&self) -> Shape {
        self.shape
    }

    fn score_into(&self, values: &[f64], scores: &mut [f64]) {
        let width = self.shape.width();
        let batches = scores.par_chunks_mut(BATCH).zip(values.par_chunks(BATCH * width));
        batches.for_each(|(scores, values)| {
            let images = View::of_rows(values, width).times(self.matrix.view());
            for ((score, window), image) in
                scores.iter_mut().zip(values.chunks(width)).zip(images.rows())
            {
                *score = dot(window, image) + self.offset;
            }
        });
    }

    fn slide(&self, values: &[f64], hop: usize, scores: &mut [f64]) {
        self.filter_bank().slide(values, hop, scores);
    }

    fn grain(&self, hop: usize) -> usize {
        self.filter_bank().grain(hop)
    }
}
