//! Running levels, which make the features independent of gain and of the background's colour.
//!
//! Each level is measured in blocks of frames, and then over the neighbouring blocks. A quantile
//! does both, so that events barely move it, and it follows a step in the background at once.

use std::ops::Range;

use rayon::prelude::*;
use sigdet_numeric::{SortedColumns, quantile};

use super::measure::Measures;
use super::{COARSE_BANDS, Columns, Framing, OUTLINE, PLANES};

/// The frames in a block. Blocks are counted from the start of the recording.
pub(super) const BLOCK: usize = 64;
/// The values that the blocks on one side may span, which bounds the memory of a stream.
const MOST_CONTEXT: usize = 1 << 21;
/// The bounds on the number of those blocks.
const FEWEST_NEIGHBOURS: usize = 2;
const MOST_NEIGHBOURS: usize = 15;
/// The quantiles within a block that stand for the floor and for what is loud.
const FLOOR: f64 = 0.3;
const LOUD: f64 = 0.95;
/// The quantiles of how far an outline strays from its baseline.
const USUAL_SIZE: f64 = 0.5;
const LOUD_SIZE: f64 = 0.98;
/// Just above the median, so that the block at the edge of a silence takes the louder side's floor.
const FLOOR_OF_BLOCKS: f64 = 0.55;
const LOUD_OF_BLOCKS: f64 = 0.75;
/// The loud level has at least this many times the floor's power.
const LEAST_CONTRAST: f64 = 30.0;
/// What a loud outline comes to, which puts it where its compression is logarithmic.
const LOUD_OUTLINE: f64 = 5.0;
/// The frames on each side whose median is the outline's baseline.
const BASELINE_REACH: usize = 16;
/// A background that usually spans this many of its steps never stays at one value, so a constant
/// stretch in it is a dropout, if it has this many samples.
const NOISY: f64 = 3.0;
const SHORTEST_DROPOUT: usize = 32;
/// No band's floor is below this share of the median band's.
const LEAST_SHARE: f64 = 1e-3;
/// Ratios stay below this, so that they fit single precision.
const LARGEST_RATIO: f64 = 1e12;

/// The blocks on each side that a block's levels depend on.
pub(super) fn neighbours(framing: &Framing) -> usize {
    let values = BLOCK * framing.hop * framing.channels * framing.field.values_per_sample();
    (MOST_CONTEXT / values).clamp(FEWEST_NEIGHBOURS, MOST_NEIGHBOURS)
}

/// The levels of one block, or of those around one.
struct Level {
    /// For each band of the short and of the long spectrum, and then for the outline's size.
    floors: Vec<f64>,
    louds: Vec<f64>,
    /// The smallest step between samples.
    step: f64,
}

pub(super) struct Levels<'a> {
    measures: &'a Measures,
    columns: Columns,
    baselines: Vec<f64>,
    /// The frames on each side that a dropout covers too.
    dropout_reach: usize,
    first_block: usize,
    /// The factors that bring the measures of each block from the first to its levels.
    gains: Vec<Level>,
}

impl<'a> Levels<'a> {
    /// The levels of the `wanted` frames among those that were measured.
    pub(super) fn new(measures: &'a Measures, framing: &Framing, wanted: Range<usize>) -> Self {
        let blocks = (0..measures.count().div_ceil(BLOCK)).into_par_iter();
        let frames_of = |block: usize| block * BLOCK..measures.count().min((block + 1) * BLOCK);
        let own: Vec<Level> = blocks.map(|block| Level::of(measures, frames_of(block))).collect();
        // A few last frames say too little, unless they are all that there is.
        let whole = ((measures.count() + BLOCK / 2) / BLOCK).max(1);
        let reach = neighbours(framing);
        let around = |block: usize| {
            Level::around(&own[block.saturating_sub(reach)..whole.min(block + reach + 1)]).gains()
        };
        let wanted = wanted.start / BLOCK..wanted.end.div_ceil(BLOCK);
        Self {
            measures,
            columns: framing.columns(),
            baselines: baselines(measures, 0..measures.count()),
            dropout_reach: SHORTEST_DROPOUT.div_ceil(2 * framing.hop),
            first_block: wanted.start,
            gains: wanted.into_par_iter().map(around).collect(),
        }
    }

    /// Writes a channel's own columns of a frame's row, and adds its powers to the image.
    pub(super) fn add_to_row(&self, frame: usize, channel: usize, row: &mut [f32]) {
        let (measured, bands) = (self.measures.row(frame), self.columns.bands);
        let Level { floors, louds, step } = &self.gains[frame / BLOCK - self.first_block];
        let is_noisy = NOISY * step * floors[2 * bands] < 1.0;
        let is_missing =
            measured[2 * bands].is_nan() || (is_noisy && self.is_constant_around(frame));
        let ratio = |value: f64| {
            if is_missing { f32::NAN } else { value.clamp(-LARGEST_RATIO, LARGEST_RATIO) as f32 }
        };
        let both = |value: f64, level: usize| [floors, louds].map(|of| ratio(value * of[level]));

        let spectra = self.columns.spectra().start + channel * 2 * COARSE_BANDS;
        let share = COARSE_BANDS as f32 / bands as f32;
        for band in 0..bands {
            let [short, long] = [band, bands + band].map(|column| both(measured[column], column));
            let coarse = &mut row[spectra + band * COARSE_BANDS / bands * 2..];
            coarse.iter_mut().zip(short).for_each(|(mean, power)| *mean += share * power);
            if !is_missing {
                let planes = [short[0], long[0], short[1], long[1]];
                row[band * PLANES..].iter_mut().zip(planes).for_each(|(sum, own)| *sum += own);
            }
        }
        let outline = &mut row[self.columns.outlines().start + channel * 2 * OUTLINE..];
        for (pair, point) in outline.chunks_mut(2).zip(&measured[2 * bands..][..OUTLINE]) {
            pair.copy_from_slice(&both(point - self.baselines[frame], 2 * bands));
        }
    }

    fn is_constant_around(&self, frame: usize) -> bool {
        let extremes = |frame: usize| &self.measures.row(frame)[2 * self.columns.bands..][..2];
        let value = extremes(frame)[0];
        let mut near = frame.saturating_sub(self.dropout_reach)
            ..self.measures.count().min(frame + self.dropout_reach + 1);
        near.all(|frame| extremes(frame) == [value; 2])
    }
}

/// For each of some frames, the median level of the waveform in those of them that are near.
fn baselines(measures: &Measures, frames: Range<usize>) -> Vec<f64> {
    let quarters = |frame: usize| &measures.row(frame)[2 * measures.bands..][2..OUTLINE];
    let means: Vec<f64> = frames.map(|frame| quarters(frame).iter().sum::<f64>() / 4.0).collect();
    // The near means stay in order, as one enters and one leaves at each frame.
    let mut near: Vec<f64> = Vec::new();
    let mut medians = Vec::with_capacity(means.len());
    for entering in 0..means.len() + BASELINE_REACH {
        let present = |frame: usize| means.get(frame).copied().filter(|mean| !mean.is_nan());
        if let Some(mean) = present(entering) {
            near.insert(near.partition_point(|&other| other < mean), mean);
        }
        if let Some(mean) = entering.checked_sub(2 * BASELINE_REACH + 1).and_then(present) {
            near.remove(near.partition_point(|&other| other < mean));
        }
        if entering >= BASELINE_REACH {
            medians.push(near.get(near.len() / 2).copied().unwrap_or(f64::NAN));
        }
    }
    medians
}

impl Level {
    fn of(measures: &Measures, frames: Range<usize>) -> Self {
        let powers = 2 * measures.bands;
        let baselines = baselines(measures, frames.clone());
        let rows: Vec<&[f64]> = frames.map(|frame| measures.row(frame)).collect();
        let sorted = SortedColumns::new(rows.iter().copied(), powers);
        let [mut floors, mut louds] = [FLOOR, LOUD].map(|share| sorted.quantiles(share));
        let sizes = rows.iter().zip(&baselines).flat_map(|(row, baseline)| {
            [row[powers], row[powers + 1]].map(|extreme| (extreme - baseline).abs())
        });
        let mut sizes: Vec<f64> = sizes.filter(|size| size.is_finite()).collect();
        floors.push(quantile(&mut sizes, USUAL_SIZE));
        louds.push(quantile(&mut sizes, LOUD_SIZE));
        let step = rows.iter().map(|row| row[powers + OUTLINE]).fold(f64::INFINITY, f64::min);
        Self { floors, louds, step }
    }

    fn around(blocks: &[Self]) -> Self {
        let across = |levels: fn(&Self) -> &[f64], share: f64| {
            SortedColumns::new(blocks.iter().map(levels), blocks[0].floors.len()).quantiles(share)
        };
        Self {
            floors: across(|block| &block.floors, FLOOR_OF_BLOCKS),
            louds: across(|block| &block.louds, LOUD_OF_BLOCKS),
            step: blocks.iter().map(|block| block.step).fold(f64::INFINITY, f64::min),
        }
    }

    /// The reciprocals of the levels, once silence and empty bands are kept from setting them.
    fn gains(mut self) -> Self {
        let powers = self.floors.len() - 1;
        let step = if self.step.is_finite() { self.step } else { 1.0 };
        // Rounding to whole steps adds about this much, even where the samples stay at zero.
        let rounding = 0.01 * step * step;
        let mut floors: Vec<f64> = self.floors[..powers].to_vec();
        floors.retain(|floor| floor.is_finite());
        let least = rounding + LEAST_SHARE * quantile(&mut floors, 0.5);
        self.floors[..powers].iter_mut().for_each(|floor| *floor += least);
        self.floors[powers] += step / 2.0;

        // Where nothing is loud, the background's own peaks must not pass for it.
        for (loud, floor) in self.louds[..powers].iter_mut().zip(&self.floors) {
            *loud += LEAST_CONTRAST * floor;
        }
        self.louds[powers] =
            self.louds[powers].hypot(LEAST_CONTRAST.sqrt() * self.floors[powers]) / LOUD_OUTLINE;
        // The short spectrum has one loud level for all bands, so that its ratios keep its shape.
        let short = &mut self.louds[..powers / 2];
        let logs: Vec<f64> =
            short.iter().filter(|loud| loud.is_finite()).map(|loud| loud.ln()).collect();
        short.fill((logs.iter().sum::<f64>() / logs.len() as f64).exp());
        self.floors.iter_mut().chain(&mut self.louds).for_each(|level| *level = 1.0 / *level);
        self
    }
}
