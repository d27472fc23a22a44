//! Which features a window of a given shape has.
//!
//! Those of the spectra and of the shape pool values that depend only on the samples under them, and
//! that lie on a grid which repeats with each hop. That is what lets overlapping windows share them.

use std::ops::Range;

use sigdet_core::{Field, Shape, named};

/// Longer frames keep only their lowest bins, where the extra resolution counts.
const LONGEST_FULL_FRAME: usize = 256;
const LOW_BINS: usize = 32;
/// The parts of a window whose energies are taken separately.
pub(crate) const PARTS: usize = 4;
/// The statistics of each series of the waveform.
pub(crate) const STATISTICS: usize = 8;
/// The filters that are drawn for a contest.
pub(crate) const PAIRS: usize = 4;
/// Each competes with its mirror image too.
pub(crate) const RIVALS: usize = 2 * PAIRS;
/// The length of a filter.
pub(crate) const TAPS: usize = 9;
/// The samples are averaged down to this many. On 24 UCR sets, 256 do no better.
const MOST_POINTS: usize = 64;
/// The most times that the waveform is differenced at one scale.
const MOST_DIFFERENCES: usize = 3;
/// The contests of one channel at one scale. On 24 UCR sets, eight do no better than six.
const MOST_CONTESTS: usize = 6;
const FEWEST_CONTESTS: usize = 2;
/// Within those bounds, the channels share this many.
const CONTESTS_OF_ALL_CHANNELS: usize = 18;

named! {
    /// A set of features of a window.
    View {
        /// Log energies in cells of time and frequency, and statistics of the waveform.
        Spectra = "spectra",
        /// Those statistics and the waveform's outline, which do not depend on its level.
        Shape = "shape",
        /// Which short patterns it holds at each scale, wherever they lie.
        Contests = "contests",
        /// Its samples, for windows that are aligned.
        Samples = "samples",
    }
}

impl View {
    /// The `gamma` of its kernel. Each lies in a broad optimum on 29 real sets.
    pub fn gamma(self) -> f64 {
        match self {
            Self::Spectra => 0.8,
            Self::Contests => 0.6,
            Self::Shape | Self::Samples => 0.5,
        }
    }
}

/// The samples between windows at which they share their frames: the power of two nearest to a
/// sixth of the window.
pub fn hop_for(length: usize) -> usize {
    1 << (length * 15 / 64).max(1).ilog2()
}

/// The form of a window, which decides its features.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layout {
    /// The shape of one channel.
    pub(crate) shape: Shape,
    pub(crate) channels: usize,
}

/// The level of a channel. It is taken out first, so that single precision is enough.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Level {
    /// What is subtracted from each real sample.
    pub offset: f64,
    /// What each sample is then divided by.
    pub size: f64,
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
    /// The layout of windows that interleave `channels` series. Only a single one may be complex.
    pub fn new(window: Shape, channels: usize) -> Self {
        Self { shape: Shape { length: window.length / channels.max(1), ..window }, channels }
    }

    /// The shape of a window with all its channels.
    pub fn window(&self) -> Shape {
        Shape { length: self.shape.length * self.channels, ..self.shape }
    }

    /// The values from one sample of a channel to the next.
    pub(crate) fn stride(&self) -> usize {
        self.channels * self.shape.field.values_per_sample()
    }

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
        let differences =
            |width: usize| (self.shape.length / width).saturating_sub(2).min(MOST_DIFFERENCES);
        widths
            .map(move |width| (width, differences(width)))
            .filter(|&(_, differences)| differences > 0)
    }

    /// The means of adjacent stretches, which outline the waveform.
    pub(crate) fn outline(&self) -> Series {
        let stretch = self.hop().div_ceil(2);
        self.series(stretch, stretch)
    }

    /// Many channels have fewer each, as together they see enough.
    pub(crate) fn contests_per_scale(&self) -> usize {
        (CONTESTS_OF_ALL_CHANNELS / self.channels).clamp(FEWEST_CONTESTS, MOST_CONTESTS)
    }

    /// The contests at all the scales whose filters fit in the window.
    fn contest_count(&self) -> usize {
        let widest = (self.shape.length - 1) / (TAPS - 1);
        (1 + widest.max(1).ilog2() as usize) * self.contests_per_scale()
    }

    /// The taps of all their filters.
    pub(crate) fn tap_count(&self) -> usize {
        self.contest_count() * PAIRS * TAPS
    }

    pub(crate) fn points(&self) -> usize {
        self.shape.length.min(MOST_POINTS)
    }

    /// Where each view lies among a channel's features, when only those of `wanted` are computed.
    /// The spectra and the shape overlap in the waveform's statistics, which always are.
    pub(crate) fn ranges(&self, wanted: &[View]) -> [Range<usize>; 4] {
        const LEVEL_AND_MEAN: usize = 2;
        let if_wanted = |view: View, count: usize| if wanted.contains(&view) { count } else { 0 };
        let per_bin = |resolution: &Resolution| 1 + resolution.parts() + resolution.parts().min(1);
        let spectral = self.resolutions().iter().map(|own| own.bins.len() * per_bin(own)).sum();
        let series = 1 + self.scales().map(|(_, differences)| differences).sum::<usize>();
        let points_and_steps = self.shape.field.values_per_sample() * (2 * self.points() - 1);

        let statistics = LEVEL_AND_MEAN + if_wanted(View::Spectra, spectral);
        let outline = statistics + STATISTICS * series;
        let contests = outline + self.outline().count;
        let samples = contests + if_wanted(View::Contests, 2 * RIVALS * self.contest_count());
        let end = samples + if_wanted(View::Samples, points_and_steps);
        [0..outline, statistics..contests, contests..samples, samples..end]
    }

    /// The number of features in a view of all the channels.
    pub fn feature_count(&self, view: View) -> usize {
        self.channels * self.ranges(&[view])[view as usize].len()
    }
}
