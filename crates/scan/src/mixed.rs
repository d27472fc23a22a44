use std::ops::Deref;

use sigdet_core::{Field, ReadError, Source};

/// The mean of a source's channels, as one channel.
pub struct Mixed<S>(pub S);

impl<S: Deref<Target: Source> + Send + Sync> Source for Mixed<S> {
    fn field(&self) -> Field {
        self.0.field()
    }

    fn channel_count(&self) -> usize {
        1
    }

    fn sample_count(&self) -> u64 {
        self.0.sample_count()
    }

    fn read(&self, _channel: usize, start: u64, values: &mut [f64]) -> Result<(), ReadError> {
        let count = self.0.channel_count();
        let mut own = vec![0.0; values.len()];
        values.fill(0.0);
        for channel in 0..count {
            self.0.read(channel, start, &mut own)?;
            values.iter_mut().zip(&own).for_each(|(mean, own)| *mean += own / count as f64);
        }
        Ok(())
    }
}
