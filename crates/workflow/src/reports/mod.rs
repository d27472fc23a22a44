//! The self-contained HTML pages of training, evaluation and scanning.

mod calendar;
mod events;
mod figures;
mod models;
mod parts;

pub use events::{recording_evaluation, scan};
pub use figures::{error_against_cells, reference};
pub use models::{model, training, window_evaluation};
