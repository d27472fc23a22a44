use std::borrow::Cow;

use crate::Field;

/// Why a [`Source`] could not give its samples. The message names the file and the place.
pub type ReadError = Box<dyn std::error::Error + Send + Sync>;

/// One channel of a recording, which any thread may read in any order.
///
/// A missing sample is NaN. Integer audio is scaled to `[-1, 1)`.
pub trait Source: Send + Sync {
    /// Whether the samples are real or complex.
    fn field(&self) -> Field;

    /// The number of samples.
    fn sample_count(&self) -> u64;

    /// Fills `values` with the samples from number `start` on, all of which exist.
    fn read(&self, start: u64, values: &mut [f64]) -> Result<(), ReadError>;
}

/// A [`Source`] in memory.
#[derive(Clone, Debug)]
pub struct Samples<'a> {
    /// The values of each sample in turn.
    pub values: Cow<'a, [f64]>,
    /// Whether the samples are real or complex.
    pub field: Field,
}

impl Source for Samples<'_> {
    fn field(&self) -> Field {
        self.field
    }

    fn sample_count(&self) -> u64 {
        (self.values.len() / self.field.values_per_sample()) as u64
    }

    fn read(&self, start: u64, values: &mut [f64]) -> Result<(), ReadError> {
        let first = start as usize * self.field.values_per_sample();
        values.copy_from_slice(&self.values[first..][..values.len()]);
        Ok(())
    }
}

/// A stretch of a recording, in seconds from its start. A point has `start == end`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Span {
    /// Where it begins.
    pub start: f64,
    /// Where it ends.
    pub end: f64,
}

impl Span {
    /// Its length in seconds.
    pub fn duration(self) -> f64 {
        self.end - self.start
    }

    /// The time halfway through it.
    pub fn midpoint(self) -> f64 {
        self.start.midpoint(self.end)
    }
}
