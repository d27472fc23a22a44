//! From samples to rows of features that do not depend on gain.

pub(crate) mod ceilings;
mod levels;
mod measure;
mod spectrum;

use std::ops::Range;

use rayon::prelude::*;
use sigdet_core::{Field, ReadError, Source, whole_cells};

use crate::Malformed;
use levels::{BLOCK, Levels};
use measure::Meter;

/// A band of the image holds its power in a short and in a long window against the floor, and then
/// the same two against the loud level: one for all bands, and one for this band.
pub(crate) const PLANES: usize = 4;
/// Each channel also has a short spectrum of its own, with this many bands.
pub(crate) const COARSE_BANDS: usize = 8;
/// A frame's highest and lowest sample, and the mean of each of its quarters.
pub(crate) const OUTLINE: usize = 6;

/// The values in the smallest image, which has 16 bands.
const MIN_IMAGE: usize = 16 * PLANES;

/// How recordings are cut into frames.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Framing {
    /// The samples in a frame.
    pub hop: usize,
    /// The number of channels.
    pub channels: usize,
    /// Whether the samples are real or complex.
    pub field: Field,
    /// The lowest and the highest frequency of the spectra, in cycles per sample.
    pub band: [f64; 2],
}

/// Where each part lies in a frame's row.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Columns {
    pub(crate) bands: usize,
    pub(crate) channels: usize,
}

impl Columns {
    /// The mean power of the channels, in [`PLANES`] values for each band.
    pub(crate) fn image(self) -> Range<usize> {
        0..self.bands * PLANES
    }

    /// For each channel and coarse band, the power against the floor and against the loud level.
    pub(crate) fn spectra(self) -> Range<usize> {
        self.image().end..self.image().end + self.channels * COARSE_BANDS * 2
    }

    /// For each channel and point of the outline, the same two.
    pub(crate) fn outlines(self) -> Range<usize> {
        self.spectra().end..self.spectra().end + self.channels * OUTLINE * 2
    }

    /// The columns that are powers come first.
    pub(crate) fn powers(self) -> usize {
        self.spectra().end
    }

    /// Whether a column is measured against the loud level.
    pub(crate) fn is_against_loud(self, column: usize) -> bool {
        if column < self.image().end { column % PLANES >= PLANES / 2 } else { column % 2 == 1 }
    }

    /// The length of a row, which fills whole vectors.
    pub(crate) fn width(self) -> usize {
        self.outlines().end.next_multiple_of(16)
    }
}

/// A row of features for each of some frames. What could not be measured is NaN.
#[derive(Clone, Debug)]
pub struct Frames {
    values: Vec<f32>,
    width: usize,
}

impl Frames {
    /// The number of frames.
    pub fn count(&self) -> usize {
        self.values.len() / self.width
    }

    /// Forgets some frames, as if their samples were missing.
    pub fn blank(&mut self, frames: Range<usize>) {
        let [start, end] =
            [frames.start, frames.end].map(|frame| frame.min(self.count()) * self.width);
        self.values[start..end].fill(f32::NAN);
    }

    /// Whether a frame is one of these, and had its samples in some channel.
    pub(crate) fn is_measured(&self, frame: isize) -> bool {
        self.row(frame).is_some_and(|row| row[..MIN_IMAGE].iter().any(|power| !power.is_nan()))
    }

    /// The row of a frame, if that is one of these.
    pub(crate) fn row(&self, frame: isize) -> Option<&[f32]> {
        self.values.get(usize::try_from(frame).ok()? * self.width..)?.get(..self.width)
    }
}

impl Framing {
    /// An event of the usual length spans this many frames.
    pub const FRAMES_PER_EVENT: f64 = 8.0;
    /// The most samples in a frame.
    pub const LONGEST_HOP: usize = 1 << 20;
    /// The most channels.
    pub const MOST_CHANNELS: usize = 256;

    pub(crate) fn check(&self) -> Result<(), Malformed> {
        let [low, high] = self.band;
        let lowest = if self.field == Field::Real { 0.0 } else { -0.5 };
        let is_usable = (1..=Self::LONGEST_HOP).contains(&self.hop)
            && (1..=Self::MOST_CHANNELS).contains(&self.channels)
            && (lowest <= low && low < high && high <= 0.5);
        is_usable.then_some(()).ok_or(Malformed)
    }

    pub(crate) fn columns(&self) -> Columns {
        Columns { bands: spectrum::band_count(self), channels: self.channels }
    }

    /// The values that store a frame.
    pub fn width(&self) -> usize {
        self.columns().width()
    }

    /// The frames in a recording, of which the last may be partial.
    pub fn frame_count(&self, sample_count: u64) -> u64 {
        sample_count.div_ceil(self.hop as u64)
    }

    /// The frames whose measures set the levels of some others.
    fn surroundings(&self, frames: &Range<u64>) -> Range<u64> {
        whole_cells(frames, BLOCK, [levels::neighbours(self) * BLOCK; 2])
    }

    /// The samples that some frames depend on.
    pub(crate) fn context(&self, frames: &Range<u64>) -> Range<i64> {
        measure::samples_under(self, &self.surroundings(frames))
    }

    /// Computes a range of frames, all of which exist.
    ///
    /// The source holds nothing beyond the frequency `highest`, in cycles per sample.
    pub fn frames(
        &self,
        source: &dyn Source,
        highest: f64,
        wanted: Range<u64>,
    ) -> Result<Frames, ReadError> {
        let around = self.surroundings(&wanted);
        let around = around.start..around.end.min(self.frame_count(source.sample_count()));
        let (meter, columns) = (Meter::new(self, highest), self.columns());
        let width = columns.width();
        let mut values = vec![0.0; (wanted.end - wanted.start) as usize * width];
        let first = (wanted.start - around.start) as usize;
        for channel in 0..self.channels {
            let measures = meter.measure(source, channel, &around)?;
            let levels = Levels::new(&measures, self, first..first + values.len() / width);
            values.par_chunks_mut(width).enumerate().with_min_len(BLOCK).for_each(
                |(frame, row)| {
                    levels.add_to_row(first + frame, channel, row);
                },
            );
        }
        values
            .par_chunks_mut(width)
            .with_min_len(BLOCK)
            .for_each(|row| average_image(columns, row));
        Ok(Frames { values, width })
    }
}

/// Turns the image's sum over the channels that have samples into their mean.
fn average_image(columns: Columns, row: &mut [f32]) {
    let outlines = row[columns.outlines()].chunks(2 * OUTLINE);
    let present = outlines.filter(|outline| !outline[0].is_nan()).count();
    row[columns.image()].iter_mut().for_each(|power| *power /= present as f32);
}
