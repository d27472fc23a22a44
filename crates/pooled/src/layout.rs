//! Which features a window of a given shape has.
//!
//! Every feature pools values that depend only on the samples under them, and that lie on a grid
//! which repeats with each hop. That is what lets overlapping windows share them.

use std::ops::Range;

use sigdet_core::{Field, Shape};

/// Longer frames keep only their lowest bins, where the extra resolution counts.
const LONGEST_FULL_FRAME: usize = 256;
const LOW_BINS: usize = 32;
/// The parts of a window whose energies are taken separately.
pub(crate) const PARTS: usize = 4;
/// The statistics of each series of the waveform.
pub(crate) const STATISTICS: usize = 8;

/// The samples between windows at which they share their frames: the power of two nearest to a
/// sixth of the window.
pub fn hop_for(length: usize) -> usize {
    1 << (length * 15 / 64).max(1).ilog2()
}

/// The features of one shape of window, and the level that single precision works about.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Layout {
    /// The shape.
    pub shape: Shape,
    /// What is subtracted from each real sample.
    pub offset: f64,
    /// What each sample is then divided by.
    pub level: f64,
}

/// Values `step` samples apart, of which each window has `count`.
#[derive(Clone, Copy)]
pub(crate) struct Series {
    pub(crate) step: usize,
    pub(crate) count: usize,
    per_hop: usize,
}

impl Series {
    /// The values that belong to one of several windows.
    #[inline(always)]
    pub(crate) fn of_window(self, window: usize) -> Range<usize> {
        window * self.per_hop..window * self.per_hop + self.count
    }
}

/// One spectrogram.
#[derive(Clone)]
pub(crate) struct Resolution {
    pub(crate) frame: usize,
    pub(crate) frames: Series,
    pub(crate) bins: Vec<usize>,
}

impl Resolution {
    /// The stretches of a window's frames whose energies are features, if there are enough.
    pub(crate) fn parts(&self) -> usize {
        if self.frames.count > 2 { self.frames.count.min(PARTS) } else { 0 }
    }
}

impl Layout {
    pub(crate) fn hop(&self) -> usize {
        hop_for(self.shape.length)
    }

    /// Values that each span `support` samples, at most `step` apart.
    pub(crate) fn series(&self, support: usize, step: usize) -> Series {
        let step = step.clamp(1, self.hop());
        Series { step, count: (self.shape.length - support) / step + 1, per_hop: self.hop() / step }
    }

    pub(crate) fn resolutions(&self) -> Vec<Resolution> {
        let resolution = |frame: usize| {
            let bins = match (self.shape.field, frame <= LONGEST_FULL_FRAME) {
                (Field::Real, true) => (1..=frame / 2).collect(),
                (Field::Real, false) => (1..=LOW_BINS).collect(),
                (Field::Complex, true) => (0..frame).collect(),
                (Field::Complex, false) => (0..LOW_BINS).chain(frame - LOW_BINS..frame).collect(),
            };
            Resolution { frame, frames: self.series(frame, frame / 2), bins }
        };
        (2..=self.shape.length.ilog2()).map(|power| resolution(1 << power)).collect()
    }

    /// Each width over which the waveform is averaged, with how many times it is then differenced.
    pub(crate) fn scales(&self) -> impl Iterator<Item = (usize, usize)> {
        let widths = (0..=self.shape.length.ilog2()).map(|power| 1 << power);
        widths
            .map(|width| (width, (self.shape.length / width).saturating_sub(2).min(3)))
            .filter(|scale| scale.1 > 0)
    }

    /// The means of adjacent stretches, which outline the waveform.
    pub(crate) fn outline(&self) -> Series {
        let stretch = self.hop().div_ceil(2);
        self.series(stretch, stretch)
    }

    /// Where the features of the spectra and of the waveform's shape lie. They overlap in the
    /// waveform's statistics, and the second ends where all the features do.
    pub(crate) fn views(&self) -> [Range<usize>; 2] {
        let per_bin = |resolution: &Resolution| 1 + resolution.parts() + resolution.parts().min(1);
        let spectral: usize = self.resolutions().iter().map(|r| r.bins.len() * per_bin(r)).sum();
        let series = 1 + self.scales().map(|(_, differences)| differences).sum::<usize>();
        // The first two features are the window's level and its mean.
        let outline = 2 + spectral + STATISTICS * series;
        [0..outline, 2 + spectral..outline + self.outline().count]
    }

    pub(crate) fn feature_count(&self) -> usize {
        self.views()[1].end
    }
}
