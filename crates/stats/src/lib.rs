#![doc = include_str!("../README.md")]
#![warn(clippy::missing_errors_doc)]

mod beta;
mod bounds;
mod calibration;
mod check;
mod chi_square;
mod confusion;
mod error;
mod folds;
mod likelihood_ratio;
mod logistic;
mod normal;
mod quadratic;
mod roc;
mod roots;
mod saddle;
mod tails;
mod textbook;
mod thresholds;
mod validation;

pub use beta::{beta_cdf, beta_quantile};
pub use bounds::{
    Interval, clopper_pearson, clopper_pearson_sample_size, dkw_margin, dkw_sample_size,
    hoeffding_margin, hoeffding_sample_size, mean_interval, poisson_interval, poisson_upper_bound,
    vc_margin, vc_sample_size,
};
pub use calibration::{Calibration, Link};
pub use chi_square::{
    chi_square_tail, inverse_chi_square_tail, inverse_noncentral_chi_square_tail,
    noncentral_chi_square_tail,
};
pub use confusion::Confusion;
pub use error::Error;
pub use folds::{Folds, Split};
pub use likelihood_ratio::GaussianTest;
pub use normal::{inverse_q, inverse_q_into, log_q, log_q_into, q, q_into};
pub use quadratic::GaussianQuadratic;
pub use roc::{Roc, RocPoint, auc};
pub use roots::invert_decreasing;
pub use sigdet_core::{Error as CoreError, Field, Probability, Random, Scorer, Shape, Windows};
pub use textbook::{Integration, Statistic, Target, TextbookDetector};
pub use thresholds::{
    alarms_allowed, noise_windows_needed, order_statistic_rank, order_statistic_threshold,
    supported_false_alarm_rate,
};
pub use validation::{HeldOut, best_by_log_loss, cross_validate};
