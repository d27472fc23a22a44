//! Dense linear algebra, and summaries of slices, for the sigdet crates.
//!
//! [`Matrix`] hides faer behind a few plain functions, so that faer's generic code is compiled
//! once and results do not depend on the thread count.

mod columns;
mod decompose;
mod matrix;
mod summary;

pub use columns::SortedColumns;
pub use decompose::{Cholesky, Eigen};
pub use matrix::{Matrix, View};
pub use summary::{
    dot, evenly, extremes, log_sum_exp, median, quantile, root_mean_square, smallest_step, sum,
};
