use std::borrow::Cow;
use std::ops::Range;

use crate::Field;

/// Why a [`Source`] could not give its samples. The message names the file and the place.
pub type ReadError = Box<dyn std::error::Error + Send + Sync>;

/// Channels of one length and rate, which any thread may read in any order.
///
/// A missing sample is NaN. Integer audio is scaled to `[-1, 1)`.
pub trait Source: Send + Sync {
    /// Whether the samples are real or complex.
    fn field(&self) -> Field;

    /// The number of channels, which is at least one.
    fn channel_count(&self) -> usize;

    /// The number of samples in each channel.
    fn sample_count(&self) -> u64;

    /// Fills `values` with a channel's samples from number `start` on, all of which exist.
    fn read(&self, channel: usize, start: u64, values: &mut [f64]) -> Result<(), ReadError>;

    /// Sets `values` to samples of which some may lie beyond the recording's ends, where it is
    /// taken to be mirrored. At least one must exist.
    fn read_mirrored(
        &self,
        channel: usize,
        wanted: Range<i64>,
        values: &mut Vec<f64>,
    ) -> Result<(), ReadError> {
        let parts = self.field().values_per_sample();
        let held = wanted.start.max(0)..wanted.end.min(self.sample_count() as i64);
        let place = |sample: i64| (sample - wanted.start) as usize * parts;
        values.resize(place(wanted.end), 0.0);
        self.read(channel, held.start as u64, &mut values[place(held.start)..place(held.end)])?;
        for sample in (wanted.start..held.start).chain(held.end..wanted.end) {
            let mirrored = if sample < 0 { -sample } else { 2 * (held.end - 1) - sample };
            let from = place(mirrored.clamp(held.start, held.end - 1));
            values.copy_within(from..from + parts, place(sample));
        }
        Ok(())
    }
}

/// A [`Source`] in memory.
#[derive(Clone, Debug)]
pub struct Samples<'a> {
    /// The first sample of each channel, then the second of each, and so on.
    pub values: Cow<'a, [f64]>,
    /// Whether the samples are real or complex.
    pub field: Field,
    /// The number of channels.
    pub channels: usize,
}

impl<'a> Samples<'a> {
    /// One channel of real samples.
    pub fn real(values: impl Into<Cow<'a, [f64]>>) -> Self {
        Self { values: values.into(), field: Field::Real, channels: 1 }
    }

    /// How many values store one sample of every channel.
    pub fn stride(&self) -> usize {
        self.channels * self.field.values_per_sample()
    }
}

impl Source for Samples<'_> {
    fn field(&self) -> Field {
        self.field
    }

    fn channel_count(&self) -> usize {
        self.channels
    }

    fn sample_count(&self) -> u64 {
        (self.values.len() / self.stride()) as u64
    }

    fn read(&self, channel: usize, start: u64, values: &mut [f64]) -> Result<(), ReadError> {
        let parts = self.field.values_per_sample();
        let later = &self.values[start as usize * self.stride()..];
        if self.channels == 1 {
            values.copy_from_slice(&later[..values.len()]);
            return Ok(());
        }
        for (sample, all) in values.chunks_exact_mut(parts).zip(later.chunks_exact(self.stride())) {
            sample.iter_mut().zip(&all[channel * parts..]).for_each(|(to, from)| *to = *from);
        }
        Ok(())
    }
}
