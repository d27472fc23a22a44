//! How closely simulated noise must fix a false-alarm rate.

/// The largest relative standard error of a simulated false-alarm rate. Three of them make 2%.
pub(crate) const RATE_PRECISION: f64 = 0.02 / 3.0;
/// Simulation aims for this, so that a threshold seldom comes near the limit above.
pub(crate) const AIMED_PRECISION: f64 = 0.004;
/// The most windows of noise that are simulated.
pub(crate) const MAX_DRAWS: usize = 1 << 22;
