//! Dense linear algebra and vector arithmetic for the sigdet crates.
//!
//! [`Matrix`] hides faer behind a few plain functions, so that faer's generic code is compiled
//! once and results do not depend on the thread count. [`Vector`] lets one generic kernel serve
//! every instruction set, which [`with_simd!`] chooses at run time.

mod aligned;
mod columns;
mod decompose;
mod elementary;
mod matrix;
mod summary;
mod vector;

pub use aligned::Aligned;
pub use columns::SortedColumns;
pub use decompose::{Cholesky, Eigen};
pub use matrix::{Matrix, View};
#[doc(hidden)]
pub use pulp;
pub use pulp::Simd;
pub use summary::{
    dot, evenly, extremes, log_sum_exp, median, quantile, root_mean_square, smallest_step, sum,
};
#[doc(hidden)]
pub use vector::enable;
pub use vector::{Real, Vector};
