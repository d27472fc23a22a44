//! Refuses the counts, rates and times that a header cannot mean.

use crate::error::{Result, refuse};
use crate::limits;

pub(super) fn check_channel_count(count: usize) -> Result<()> {
    if count == 0 {
        refuse!("the recording has no channels");
    }
    limits::check(count, limits::CHANNELS, "channels")
}

/// Rates beyond these come from corrupt headers, and would make times overflow.
pub(super) fn check_rate(rate: f64) -> Result<f64> {
    if !(1e-9..1e13).contains(&rate) {
        refuse!("a sample rate of {rate} Hz is impossible; the header is corrupt");
    }
    Ok(rate)
}

/// The samples before a time, in a recording with so many that are not missing.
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
