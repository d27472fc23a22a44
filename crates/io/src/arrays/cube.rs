//! Arrays of three axes, which are read as a matrix with a row for each step of the first.

use super::Content;
use crate::matrix::Matrix;

/// The form of such an array.
#[derive(Clone, Copy)]
pub(crate) struct Axes {
    pub(crate) sizes: [usize; 3],
    column_major: bool,
}

impl Axes {
    /// If a shape has three axes longer than one, joins the last two.
    pub(super) fn flatten(shape: &mut Vec<usize>, column_major: bool) -> Option<Self> {
        let long: Vec<usize> = shape.iter().copied().filter(|&size| size != 1).collect();
        let sizes: [usize; 3] = long.try_into().ok()?;
        *shape = vec![sizes[0], sizes[1].saturating_mul(sizes[2])];
        Some(Self { sizes, column_major })
    }

    /// The samples from each step of each axis to the next.
    fn strides(self) -> [usize; 3] {
        let [_, second, third] = self.sizes;
        if self.column_major { [second * third, 1, second] } else { [second * third, third, 1] }
    }

    /// The samples with their axes in another order, and a row for each step of the first of those.
    pub(crate) fn reorder(self, matrix: &Matrix, order: [usize; 3]) -> Matrix {
        let (parts, strides) = (matrix.field.values_per_sample(), self.strides());
        let offsets = |axis: usize| (0..self.sizes[axis]).map(move |step| step * strides[axis]);
        let mut values = Vec::with_capacity(matrix.values.len());
        for outer in offsets(order[0]) {
            for middle in offsets(order[1]) {
                for inner in offsets(order[2]) {
                    values.extend(&matrix.values[(outer + middle + inner) * parts..][..parts]);
                }
            }
        }
        let [rows, middle, inner] = order.map(|axis| self.sizes[axis]);
        Matrix { values, rows, columns: middle * inner, field: matrix.field }
    }
}

impl Content {
    /// Undoes [`Axes::flatten`].
    pub(super) fn with_axes(self, axes: Option<Axes>) -> Self {
        match (self, axes) {
            (Self::Numbers(matrix), Some(axes)) if !matrix.values.is_empty() => {
                Self::Cube(matrix, axes)
            }
            (content, _) => content,
        }
    }
}
