//! Refuses the counts, rates and times that a header cannot mean.

use crate::error::{Result, refuse};
use crate::limits;

pub(super) fn check_channel_count(count: usize) -> Result<()> {
    if count == 0 {
        refuse!("the recording has no channels");
    }
    limits::check(count, limits::CHANNELS, "channels")
}

pub(super) fn check_rate(rate: f64) -> Result<f64> {
    if !limits::RATES.contains(&rate) {
        refuse!("a sample rate of {rate} Hz is impossible; the header is corrupt");
    }
    Ok(rate)
}

/// The number of the sample at a time. Refuses one far beyond the count that is `present`.
pub(super) fn sample_at(seconds: f64, rate: f64, present: u64) -> Result<u64> {
    let sample = (seconds * rate).round() as u64;
    if sample.saturating_sub(present) > limits::MISSING_SAMPLES {
        refuse!(
            "its gaps hold more than the limit of {} samples; split it there",
            limits::MISSING_SAMPLES
        );
    }
    Ok(sample)
}
