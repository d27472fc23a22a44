//! Brings what is louder than the training events back down to their level.
//!
//! A kernel machine scores by likeness, so to it an event that is far louder is unlike any other.
//! Turning that down would turn the background down with it, so the loss is made up with noise.
//! The samples must have been whitened, which says what that noise is like.

use std::ops::Range;

use sigdet_core::{Random, ReadError, Source, whole_cells};
use sigdet_numeric::dot;

/// The cells in a window. Cells are counted from the start of the recording.
const CELLS: usize = 4;
/// A cell is turned down for any window within this many cells, so a whole event has one gain.
const REACH: usize = CELLS + 1;

pub(crate) struct Limiter {
    cell: usize,
    /// The most power that a sample has, on average over a window.
    ceiling: f64,
}

impl Limiter {
    pub(crate) fn new(window: usize, ceiling: f64) -> Self {
        Self { cell: window.div_ceil(CELLS), ceiling }
    }

    /// The samples that some outputs depend on.
    pub(crate) fn context(&self, wanted: &Range<u64>) -> Range<u64> {
        whole_cells(wanted, self.cell, [REACH * self.cell; 2])
    }

    /// Fills `output` with a channel's limited samples from number `start` on.
    pub(crate) fn read(
        &self,
        source: &dyn Source,
        channel: usize,
        start: u64,
        output: &mut [f64],
    ) -> Result<(), ReadError> {
        let parts = source.field().values_per_sample();
        let around = self.context(&(start..start + (output.len() / parts) as u64));
        let mut values =
            vec![0.0; (around.end.min(source.sample_count()) - around.start) as usize * parts];
        source.read(channel, around.start, &mut values)?;

        let energies: Vec<f64> =
            values.chunks(self.cell * parts).map(|cell| dot(cell, cell)).collect();
        for (index, cell) in values.chunks_mut(self.cell * parts).enumerate() {
            let near =
                &energies[index.saturating_sub(REACH)..energies.len().min(index + REACH + 1)];
            let loudest = near.windows(CELLS).map(|window| window.iter().sum()).fold(0.0, f64::max);
            let kept = self.ceiling * (CELLS * self.cell) as f64 / loudest;
            if kept < 1.0 {
                let mut random =
                    Random::new(channel as u64, around.start / self.cell as u64 + index as u64);
                let refill = ((1.0 - kept) / parts as f64).sqrt();
                cell.iter_mut()
                    .for_each(|value| *value = kept.sqrt() * *value + refill * random.normal());
            }
        }
        output.copy_from_slice(&values[(start - around.start) as usize * parts..][..output.len()]);
        Ok(())
    }
}
