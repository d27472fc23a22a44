use crate::error::{Error, checked_size, require_nonzero};

/// Where a distribution is sampled.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Grid {
    /// The number of frequencies, evenly spaced from zero to just below half the sample rate.
    pub bins: usize,
    /// The samples from one time to the next, starting at the first sample.
    pub time_step: usize,
}

impl Grid {
    /// Every time, and as many bins as samples.
    pub fn full(length: usize) -> Self {
        Self { bins: length, time_step: 1 }
    }

    /// The number of times for a signal of this length, if the sizes are usable.
    pub(crate) fn count_times(self, length: usize) -> Result<usize, Error> {
        require_nonzero(&[
            ("the length", length),
            ("the number of bins", self.bins),
            ("the time step", self.time_step),
        ])?;
        let times = length.div_ceil(self.time_step);
        checked_size(&[times.max(128), self.bins])?;
        Ok(times)
    }
}
