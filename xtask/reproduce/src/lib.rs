//! Experiments over many random draws.

use std::fmt;

use anyhow::Result;
use indicatif::{ParallelProgressIterator, ProgressBar, ProgressFinish, ProgressStyle};
use rayon::prelude::*;
use sigdet_core::{Probability, Random};
use sigdet_stats::{Interval, mean_interval};

/// Runs an experiment on each of several random streams, with a progress bar.
pub fn repeat<T: Send>(
    name: &'static str,
    draws: u64,
    experiment: impl Fn(&mut Random) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    let bar = ProgressBar::new(draws)
        .with_style(ProgressStyle::with_template("{msg} {wide_bar} {pos}/{len}")?);
    let bar = bar.with_message(name).with_finish(ProgressFinish::AndClear);
    (0..draws as usize)
        .into_par_iter()
        .progress_with(bar)
        .map(|draw| experiment(&mut Random::new(0, draw as u64)))
        .collect()
}

/// A mean over draws.
#[derive(Clone, Copy)]
pub struct Mean {
    /// The mean.
    pub value: f64,
    /// Its 95% interval.
    pub interval: Interval,
}

impl Mean {
    /// The mean of a value of each of several draws.
    pub fn of<T>(draws: &[T], value: impl Fn(&T) -> f64) -> Self {
        let values: Vec<f64> = draws.iter().map(value).collect();
        let (value, interval) = mean_interval(&values, Probability::USUAL_CONFIDENCE)
            .expect("there are several finite values");
        Self { value, interval }
    }
}

impl fmt::Display for Mean {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let digits = formatter.precision().unwrap_or(3);
        write!(formatter, "{:.digits$} ± {:.digits$}", self.value, self.interval.high - self.value)
    }
}
