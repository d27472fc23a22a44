//! The shapes of arrays. One of three axes is read as a matrix with a row for each step of the
//! first.

use crate::error::Result;
use crate::matrix::Matrix;

/// The form of an array of three axes.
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
        let parts = matrix.field.values_per_sample();
        let strides = self.strides();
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

/// The rows and columns of an array, or why it has none. Beyond two, axes of length 1 are ignored.
pub(super) fn rows_and_columns(shape: &[usize]) -> Result<(usize, usize), String> {
    let axes: Vec<usize> = shape.iter().copied().filter(|&n| shape.len() <= 2 || n != 1).collect();
    match axes[..] {
        [] => Ok((1, 1)),
        [length] => Ok((1, length)),
        [rows, columns] => Ok((rows, columns)),
        _ => Err(too_many_axes(axes.len())),
    }
}

pub(super) fn too_many_axes(count: usize) -> String {
    format!(
        "the array has {count} dimensions, but a recording or a matrix has two at most, and \
         windows have three: windows, channels and samples"
    )
}
