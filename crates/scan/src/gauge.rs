//! Measures the colour of a background here and there, as an equaliser would.

use std::ops::Range;

use sigdet_core::{ReadError, Source};
use sigdet_numeric::evenly;

use crate::equaliser::Equaliser;
use crate::{Colour, Equalising, Prepared};

/// A scan measures one block in this many, which adds a few percent to its time.
const STRIDE: u64 = 16;
/// Enough blocks to tell a recording's usual colour.
const SAMPLED_BLOCKS: usize = 16;

/// Measures samples at the rate and in the band of one front end.
pub struct Gauge(Equaliser);

impl Gauge {
    /// For what this front end gives.
    pub fn new(front_end: &Prepared) -> Self {
        let settings = front_end.settings();
        Self(Equaliser::new(
            settings.equalising.unwrap_or(Equalising::NEUTRAL),
            settings,
            front_end.highest(),
        ))
    }

    /// The colours of a few blocks, from all over a recording.
    pub fn sample(&self, samples: &dyn Source) -> Result<Vec<Colour>, ReadError> {
        let blocks = (samples.sample_count() / self.0.block()).max(1) as usize;
        self.measure(samples, evenly(blocks, SAMPLED_BLOCKS).map(|block| block as u64))
    }

    /// The colours of the blocks on a fixed grid whose last sample is in a range.
    pub(crate) fn ending_in(
        &self,
        samples: &dyn Source,
        range: Range<u64>,
    ) -> Result<Vec<Colour>, ReadError> {
        let (block, count) = (self.0.block(), samples.sample_count());
        // A few last samples say too little, unless they are all that there is.
        let ended = if range.end == count { (count / block).max(1) } else { range.end / block };
        self.measure(samples, (range.start / block..ended).filter(|index| index % STRIDE == 0))
    }

    /// The samples before a range that [`Self::ending_in`] reads.
    pub(crate) fn reach(&self) -> u64 {
        self.0.block()
    }

    /// A colour for each block and channel that has one.
    fn measure(
        &self,
        samples: &dyn Source,
        blocks: impl Iterator<Item = u64>,
    ) -> Result<Vec<Colour>, ReadError> {
        let mut colours = Vec::new();
        for block in blocks {
            for channel in 0..samples.channel_count() {
                colours.extend(self.0.colour(samples, channel, block * self.0.block())?);
            }
        }
        Ok(colours)
    }
}
