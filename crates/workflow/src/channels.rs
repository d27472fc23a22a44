//! An open recording, and sets of its channels.

use std::path::Path;
use std::sync::Arc;

use rayon::prelude::*;
use sigdet_core::{Field, ReadError, Samples, Source};
use sigdet_io::{Description, Losses, Recording, Target};

use crate::notes::report_losses;
use crate::{Error, Listener};

/// Channels of an open recording that are read together.
pub struct Channels<'a> {
    /// Their names or numbers joined by `+`, or `all`. Among several stations, theirs comes first.
    pub label: String,
    /// What a model that is trained on them remembers.
    pub(crate) names: Vec<String>,
    /// Samples a second.
    pub rate: f64,
    /// The samples.
    pub source: Box<dyn Source + 'a>,
    /// That of the whole recording.
    pub description: Arc<Description>,
    /// Their places in it.
    pub indices: Vec<usize>,
    pub(crate) losses: Losses,
}

impl Channels<'_> {
    /// The recording's length.
    pub fn seconds(&self) -> f64 {
        self.source.sample_count() as f64 / self.rate
    }

    /// What marks are put on.
    pub(crate) fn target<'a>(&'a self, file: Option<&'a Path>) -> Target<'a> {
        let (description, channels) = (&*self.description, &*self.indices);
        Target { file, description, channels, rate: self.rate, seconds: self.seconds() }
    }

    /// Fills `values` with all of each channel in turn, on all threads.
    pub fn read_into(&self, values: &mut [f64], listener: &dyn Listener) -> Result<(), Error> {
        /// As long as the blocks of compressed sound, so that no two threads want the same one.
        const SAMPLES: usize = 1 << 18;
        let count = self.source.sample_count();
        let parts = self.source.field().values_per_sample();
        let mut stretches: Vec<Vec<&mut [f64]>> =
            (0..count).step_by(SAMPLES).map(|_| Vec::new()).collect();
        for channel in values.chunks_mut(count as usize * parts) {
            stretches
                .iter_mut()
                .zip(channel.chunks_mut(SAMPLES * parts))
                .for_each(|(own, part)| own.push(part));
        }
        stretches.into_par_iter().enumerate().try_for_each(|(index, channels)| {
            let start = (index * SAMPLES) as u64;
            listener.report("reading", start, count)?;
            let mut channels = channels.into_iter().enumerate();
            channels
                .try_for_each(|(channel, values)| self.source.read(channel, start, values))
                .map_err(Error::from)
        })?;
        self.report_losses(listener);
        Ok(())
    }

    /// Tells of any damage that reading has met, and says whether there was some.
    pub(crate) fn report_losses(&self, listener: &dyn Listener) -> bool {
        report_losses(&self.losses, listener)
    }

    pub(crate) fn station(&self) -> Option<&str> {
        self.description.channels[self.indices[0]].station.as_deref()
    }
}

/// A recording, with all its channels.
pub(crate) enum Opened<'a> {
    File(Recording),
    Samples(&'a Samples<'a>, &'a Arc<Description>),
}

impl<'a> Opened<'a> {
    pub(crate) fn description(&self) -> &Arc<Description> {
        match self {
            Self::File(recording) => recording.description(),
            Self::Samples(_, description) => description,
        }
    }

    pub(crate) fn source(&self, indices: &[usize]) -> Result<Box<dyn Source + 'a>, Error> {
        Ok(match self {
            Self::File(recording) => recording.source(indices)?,
            Self::Samples(samples, _) => Box::new(Picked { samples, indices: indices.to_vec() }),
        })
    }

    pub(crate) fn losses(&self) -> Losses {
        match self {
            Self::File(recording) => recording.losses().clone(),
            Self::Samples(..) => Losses::default(),
        }
    }

    /// The channels among `indices` that can be read together with the first of them.
    pub(crate) fn alike(&self, indices: &[usize]) -> Vec<usize> {
        let is_alike = |&&index: &&usize| match self {
            Self::File(recording) => recording.are_alike(indices[0], index),
            Self::Samples(..) => true,
        };
        indices.iter().filter(is_alike).copied().collect()
    }
}

/// Some of the channels of samples in memory.
struct Picked<'a> {
    samples: &'a Samples<'a>,
    indices: Vec<usize>,
}

impl Source for Picked<'_> {
    fn field(&self) -> Field {
        self.samples.field
    }

    fn channel_count(&self) -> usize {
        self.indices.len()
    }

    fn sample_count(&self) -> u64 {
        self.samples.sample_count()
    }

    fn read(&self, channel: usize, start: u64, values: &mut [f64]) -> Result<(), ReadError> {
        self.samples.read(self.indices[channel], start, values)
    }
}
