use std::path::PathBuf;

use sigdet_tfr::Window;

use crate::Reading;

/// What `sigdet tfr` computes. Each field is the option of the same name.
#[derive(Clone, Debug, Default)]
#[allow(missing_docs)]
pub struct DistributionJob {
    pub kind: Option<String>,
    pub start: Option<f64>,
    pub end: Option<f64>,
    pub band: Option<[f64; 2]>,
    pub window: Option<f64>,
    pub window_shape: Option<Window>,
    pub bins: Option<usize>,
    pub time_step: Option<usize>,
    pub full_band: bool,
    pub db_range: Option<f64>,
    pub events: Vec<PathBuf>,
    pub reading: Reading,
}

/// The size and the extent of a result, and the time that computing it took.
#[derive(Clone, Debug)]
pub struct DistributionOutcome {
    /// The signals if there are several, the times, and the bins.
    pub shape: Vec<usize>,
    /// The first and the last time, in seconds, or in samples where the rate is not known.
    pub times: [f64; 2],
    /// The lowest and the highest bin, in cycles for each such unit.
    pub frequencies: [f64; 2],
    /// In seconds.
    pub compute_seconds: f64,
}
