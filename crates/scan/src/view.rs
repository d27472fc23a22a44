//! A stretch of any length as a given number of columns, in time that does not grow with it.
//!
//! Where a column stands for very many samples, it shows only those at its middle.

use std::ops::Range;

use sigdet_core::{Field, ReadError, Source};
use sigdet_tfr::{FrameScratch, Window};

use crate::meter::Meter;

/// The samples of a column that are looked at, unless one spectrum needs more.
const LOOKED_AT: usize = 2048;
/// The samples in a spectrum's window.
const WINDOWS: [usize; 2] = [16, 8192];
/// A spectrogram is the mean of at most so many channels, from the first.
const MOST_CHANNELS: usize = 8;
/// Columns that are read at once, where they adjoin.
const BATCH: usize = 128;

/// Some columns that share a stretch of a recording evenly.
#[derive(Clone, Copy)]
pub struct View<'a> {
    /// The recording.
    pub source: &'a dyn Source,
    /// Where the stretch starts and ends, in samples. It may reach beyond the recording.
    pub stretch: [f64; 2],
    /// The number of columns.
    pub columns: usize,
}

impl View<'_> {
    /// The lowest and highest sample of each column, or magnitude if they are complex. It is NaN
    /// where there are none.
    pub fn outline(&self, channel: usize) -> Result<Vec<[f64; 2]>, ReadError> {
        let (mut extremes, field) = (vec![[f64::NAN; 2]; self.columns], self.source.field());
        let size = |sample: &[f64]| match field {
            Field::Real => sample[0],
            Field::Complex => sample[0].hypot(sample[1]),
        };
        self.visit(channel, 1, |column, values| {
            let sizes = values.chunks(field.values_per_sample()).map(size);
            let widened = |[low, high]: [f64; 2], size: f64| [low.min(size), high.max(size)];
            extremes[column] = sizes.filter(|size| size.is_finite()).fold([f64::NAN; 2], widened);
        })?;
        Ok(extremes)
    }

    /// The window that blurs about as many columns as rows, for a band in cycles a sample.
    pub fn fitting_window(&self, [low, high]: [f64; 2], rows: usize) -> usize {
        let finest = rows as f64 / (high - low);
        let even = 2.0 * (self.step() * finest).sqrt();
        let window = even.min(2.0 * finest) as usize;
        window.next_power_of_two().clamp(WINDOWS[0], WINDOWS[1])
    }

    /// For each column, the greatest power of each row's share of a band, from the lowest up. It is
    /// zero where there are no samples.
    pub fn spectrogram(
        &self,
        band: [f64; 2],
        rows: usize,
        window: usize,
    ) -> Result<Vec<f64>, ReadError> {
        // Twice the window makes a spectrum smooth where it has fewer bins than there are rows.
        let weights = Window::Hann.at_midpoints(window);
        let meter = Meter::new(self.source.field(), &weights, 2 * window, band, rows);
        let mut scratch = FrameScratch::default();
        let (channels, parts) =
            (self.source.channel_count(), self.source.field().values_per_sample());
        let (mut powers, mut own) = (vec![0.0; self.columns * rows], vec![0.0; rows]);
        for channel in 0..channels.min(MOST_CHANNELS) {
            self.visit(channel, window, |column, values| {
                own.fill(0.0);
                let frames = values.windows(window * parts).step_by(window / 2 * parts);
                frames.for_each(|frame| meter.raise(frame, &mut own, &mut scratch));
                powers[column * rows..].iter_mut().zip(&own).for_each(|(sum, own)| *sum += own);
            })?;
        }
        Ok(powers)
    }

    /// The samples that a column stands for.
    pub fn step(&self) -> f64 {
        (self.stretch[1] - self.stretch[0]) / self.columns as f64
    }

    /// Gives each column within the recording its samples, and at least so many.
    fn visit(
        &self,
        channel: usize,
        least: usize,
        mut visit: impl FnMut(usize, &[f64]),
    ) -> Result<(), ReadError> {
        let length = (self.step().ceil() as usize).min(LOOKED_AT).max(least) as i64;
        let middle = |column: usize| self.stretch[0] + (column as f64 + 0.5) * self.step();
        let samples = |column: usize| -> Range<i64> {
            let first = (middle(column) - (length - 1) as f64 / 2.0).floor() as i64;
            first..first + length
        };
        let recording = 0.0..self.source.sample_count() as f64;
        let shown: Vec<usize> =
            (0..self.columns).filter(|&column| recording.contains(&middle(column))).collect();
        let (parts, mut values) = (self.source.field().values_per_sample(), Vec::new());
        let are_near = self.step() <= 2.0 * length as f64;
        for batch in shown.chunks(if are_near { BATCH } else { 1 }) {
            let read = samples(batch[0]).start..samples(batch[batch.len() - 1]).end;
            self.source.read_mirrored(channel, read.clone(), &mut values)?;
            for &column in batch {
                let first = (samples(column).start - read.start) as usize;
                visit(column, &values[first * parts..][..length as usize * parts]);
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use std::f64::consts::TAU;

    use sigdet_core::Samples;

    use super::*;

    fn loudest(powers: &[f64]) -> usize {
        (0..powers.len()).max_by(|&a, &b| powers[a].total_cmp(&powers[b])).unwrap()
    }

    #[test]
    fn a_tone_is_in_its_own_row_and_columns_at_any_zoom() {
        for count in [2_000, 2_000_000] {
            let tone = |time: usize| f64::from(time >= count / 2) * (-TAU * 0.11 * time as f64);
            let values = (0..count).flat_map(|time| [tone(time).cos(), tone(time).sin()]).collect();
            let source = Samples { values, field: Field::Complex, channels: 1 };
            let view = View { source: &source, stretch: [0.0, 1.25 * count as f64], columns: 10 };
            let powers = view.spectrogram([-0.5, 0.5], 25, 128).unwrap();
            let columns: Vec<&[f64]> = powers.chunks(25).collect();
            assert_eq!([loudest(columns[2]), loudest(columns[5])], [12, 9]);
            assert_eq!(columns[9], [0.0; 25]);
        }
    }

    #[test]
    fn an_outline_has_the_extremes_and_passes_over_gaps() {
        let source = Samples::real(vec![1.0, -2.0, 3.0, f64::NAN, f64::NAN, f64::NAN]);
        let outline = View { source: &source, stretch: [0.0, 6.0], columns: 3 }.outline(0).unwrap();
        assert_eq!(outline[..2], [[-2.0, 1.0], [3.0, 3.0]]);
        assert!(outline[2][0].is_nan());
    }
}
