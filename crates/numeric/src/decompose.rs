use faer::linalg::solvers::{DenseSolveCore, Llt, Solve};
use faer::{MatMut, Side};

use crate::{Matrix, View};

/// The factorisation `L Lᵀ` of a symmetric positive definite matrix.
#[derive(Debug)]
pub struct Cholesky(Llt<f64>);

impl Cholesky {
    /// Factorises the matrix, or gives `None` if it is not positive definite.
    pub fn new(matrix: &Matrix) -> Option<Self> {
        matrix.view().0.llt(Side::Lower).ok().map(Self)
    }

    /// Solves `matrix x = right`.
    pub fn solve(&self, right: &[f64]) -> Vec<f64> {
        let mut solution = right.to_vec();
        self.0.solve_in_place(MatMut::from_column_major_slice_mut(&mut solution, right.len(), 1));
        solution
    }

    /// The logarithm of the matrix's determinant.
    pub fn log_determinant(&self) -> f64 {
        2.0 * self.0.L().diagonal().column_vector().iter().map(|pivot| pivot.ln()).sum::<f64>()
    }

    /// The inverse of the matrix.
    pub fn inverse(&self) -> Matrix {
        View(self.0.inverse().as_ref()).to_matrix()
    }
}

/// The eigenvalues and eigenvectors of a symmetric matrix, largest value first.
#[derive(Clone, Debug)]
pub struct Eigen {
    /// The eigenvalues.
    pub values: Vec<f64>,
    /// A unit eigenvector in each row.
    pub vectors: Matrix,
}

impl Eigen {
    /// Decomposes the matrix, or gives `None` if it is not finite.
    pub fn new(matrix: &Matrix) -> Option<Self> {
        let size = matrix.row_count();
        if !matrix.values().iter().all(|value| value.is_finite()) {
            return None;
        }
        let largest = matrix.values().iter().fold(0.0, |largest, value| value.abs().max(largest));
        if largest < f64::MIN_POSITIVE {
            return Some(Self { values: vec![0.0; size], vectors: Matrix::identity(size) });
        }
        // The solver's tests for convergence assume entries of about unit size.
        let unit = matrix.clone().scaled(1.0 / largest);
        let solved = unit.view().0.self_adjoint_eigen(Side::Lower).ok()?;
        let values = solved.S().column_vector().iter().rev().map(|value| value * largest).collect();
        Some(Self { values, vectors: View(solved.U().transpose().reverse_rows()).to_matrix() })
    }

    /// The principal axes of the rows of `data`: the eigenpairs of `dataᵀ data` whose values are
    /// not zero to rounding. It works on whichever of `dataᵀ data` and `data dataᵀ` is smaller.
    pub fn principal_axes(data: View<'_>) -> Option<Self> {
        let (rows, columns) = data.0.shape();
        if rows >= columns {
            return Some(Self::new(&data.t().times(data))?.without_null_space());
        }
        let Self { values, vectors } = Self::new(&data.times(data.t()))?.without_null_space();
        let mut vectors = vectors.view().times(data);
        for (vector, value) in vectors.rows_mut().zip(&values) {
            let norm = value.sqrt();
            vector.iter_mut().for_each(|entry| *entry /= norm);
        }
        Some(Self { values, vectors })
    }

    /// The `count` leading principal axes, or all if there are fewer.
    ///
    /// Large matrices use subspace iteration, which settles the axes that stand out from the rest
    /// and leaves the others approximate.
    pub fn leading_axes(data: View<'_>, count: usize) -> Option<Self> {
        const ITERATIONS: usize = 6;
        let ((rows, columns), width) = (data.0.shape(), count + 8);
        let all = if rows.min(columns) <= 4 * width {
            Self::principal_axes(data)?
        } else {
            let start = Matrix::from_fn(width, rows, |a, b| ((a * rows + b) as f64).powi(2).sin());
            let orthonormal =
                |rows: Matrix| View(rows.t().0.qr().compute_thin_Q().transpose()).to_matrix();
            let mut basis = orthonormal(start.view().times(data));
            for _ in 0..ITERATIONS {
                basis = orthonormal(basis.view().times(data.t()).view().times(data));
            }
            let within = Self::principal_axes(data.times(basis.t()).view())?;
            Self { values: within.values, vectors: within.vectors.view().times(basis.view()) }
        };
        let kept: Vec<usize> = (0..count.min(all.values.len())).collect();
        Some(all.select(&kept))
    }

    /// Drops the pairs whose values are zero to rounding.
    pub fn without_null_space(self) -> Self {
        let largest = self.values.iter().fold(0.0, |largest, value| value.abs().max(largest));
        let floor = largest * f64::EPSILON * 16.0 * self.values.len() as f64;
        let kept: Vec<usize> =
            (0..self.values.len()).filter(|&pair| self.values[pair].abs() > floor).collect();
        self.select(&kept)
    }

    fn select(&self, pairs: &[usize]) -> Self {
        let values = pairs.iter().map(|&pair| self.values[pair]).collect();
        Self { values, vectors: self.vectors.select_rows(pairs) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::dot;

    fn data(rows: usize, columns: usize, scale: f64) -> Matrix {
        Matrix::from_fn(rows, columns, |row, column| ((row * 31 + column).pow(2) as f64).sin())
            .scaled(scale)
    }

    #[test]
    fn principal_axes_are_eigenvectors_whichever_side_is_smaller() {
        for (rows, columns, scale) in [(20, 7, 1.0), (7, 20, 1e-60), (150, 200, 1e60)] {
            let data = data(rows, columns, scale);
            let scatter = data.t().times(data.view());
            let axes = Eigen::principal_axes(data.view()).unwrap();
            assert_eq!(axes.values.len(), rows.min(columns));
            assert!(axes.values.is_sorted_by(|a, b| a >= b));
            for (vector, value) in axes.vectors.rows().zip(&axes.values) {
                assert!((dot(vector, vector) - 1.0).abs() < 1e-9);
                for (image, entry) in scatter.view().times_vector(vector).iter().zip(vector) {
                    assert!((image - value * entry).abs() < 1e-9 * axes.values[0]);
                }
            }
        }
    }

    #[test]
    fn iteration_finds_the_axes_that_stand_out() {
        let mut data = data(150, 200, 1.0);
        data.rows_mut().for_each(|row| row[17] *= 5.0);
        let exact = Eigen::principal_axes(data.view()).unwrap();
        let leading = Eigen::leading_axes(data.view(), 2).unwrap();
        assert_eq!(leading.values.len(), 2);
        assert!((leading.values[0] / exact.values[0] - 1.0).abs() < 1e-4);
        assert!(dot(leading.vectors.row(0), exact.vectors.row(0)).abs() > 0.9999);
    }

    #[test]
    fn cholesky_solves_and_refuses_an_indefinite_matrix() {
        let factors = Cholesky::new(&Matrix::new(vec![4.0, 2.0, 2.0, 2.0], 2, 2)).unwrap();
        assert_eq!(factors.solve(&[8.0, 6.0]), [1.0, 2.0]);
        assert_eq!(factors.inverse().values(), [0.5, -0.5, -0.5, 1.0]);
        assert!(Cholesky::new(&Matrix::new(vec![1.0, 2.0, 2.0, 1.0], 2, 2)).is_none());
    }
}
