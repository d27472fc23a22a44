//! A filter that keeps a band, and follows the background so as to make it white or of unit power.
//!
//! Each block of samples has a filter of its own. The background's spectrum is a quantile over the
//! segments of a block, and then over the blocks around it, so that events barely move it.

use std::f64::consts::PI;
use std::ops::Range;

use num_complex::Complex64;
use rayon::prelude::*;
use sigdet_core::{Field, ReadError, Source, whole_cells};
use sigdet_fft::Transform;
use sigdet_numeric::{SortedColumns, median, quantile, smallest_step, sum};
use sigdet_vector::with_simd;

use crate::{Colour, FrontEnd};

/// The bounds on the samples in a segment.
const SHORTEST_SEGMENT: usize = 64;
const LONGEST_SEGMENT: usize = 4096;
/// The most windows that a segment may span.
const MOST_WINDOWS: usize = 16;
/// This many bins across the band give it edges that are sharp by comparison.
const FEWEST_BINS: f64 = 16.0;
/// The segments in a block, if its values stay below the bound.
const BLOCK_SEGMENTS: usize = 32;
const BLOCK_VALUES: usize = 1 << 17;
/// The quantile of a block's segments that stands for the background. Events may be in most others.
const QUIET_SEGMENTS: f64 = 0.25;
/// The blocks around a block that set its filter, and the fewest of them that come after it.
const NEIGHBOURS: usize = 14;
const LEAST_AHEAD: usize = 2;
/// Just above the median, so that the block at the edge of a silence takes the louder side's level.
const LEVEL_OF_BLOCKS: f64 = 0.55;
/// No frequency is raised as if it had less than this share of the median frequency's power.
const LEAST_SHARE: f64 = 1e-3;
/// The nearest blocks lower the level at most to this share, as they may be a pause or a repair.
const LEAST_LEVEL: f64 = 0.01;
/// A spectrum is steep when its mean is this many times its median.
const STEEP: f64 = 1000.0;
/// The fewest equal samples that count as a dropout.
const SHORTEST_DROPOUT: usize = 32;
/// The transforms that filter are this many segments long.
const FILTER_SEGMENTS: usize = 3;

/// What an equaliser follows in the background.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Adaptation {
    /// Nothing: it only keeps its band.
    None,
    /// The level, so that a waveform keeps its shape.
    Level,
    /// The level at each frequency.
    Colour,
    /// The level in broad bands, which it brings to this colour.
    Toward(Colour),
}

/// The settings of an equaliser.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Equalising {
    /// What it follows.
    pub adaptation: Adaptation,
    /// The lowest and the highest frequency that pass, in cycles per sample.
    pub band: [f64; 2],
    /// The windows that a segment spans. More resolve finer lines, but fewer segments are then
    /// clear of events.
    pub windows: usize,
    /// Whether it looks as far ahead as back. It then does not lag behind a drift, but a stream has
    /// to wait for it.
    pub is_centred: bool,
}

impl Equalising {
    /// Settings that change nothing.
    pub const NEUTRAL: Self =
        Self { adaptation: Adaptation::None, band: [-0.5, 0.5], windows: 1, is_centred: false };

    /// The blocks before a block and after it that set its filter.
    fn neighbours(self) -> [usize; 2] {
        let ahead = if self.is_centred { NEIGHBOURS / 2 } else { LEAST_AHEAD };
        [NEIGHBOURS - ahead, ahead]
    }

    pub(crate) fn is_usable(self) -> bool {
        let [low, high] = self.band;
        let has_aim = !matches!(self.adaptation, Adaptation::Toward(aim) if !aim.is_whole());
        -0.5 <= low
            && low < high
            && high <= 0.5
            && (1..=MOST_WINDOWS).contains(&self.windows)
            && has_aim
    }

    /// The samples in a segment, and in a block.
    fn lengths(self, front_end: &FrontEnd) -> [usize; 2] {
        let least = (self.windows * front_end.window)
            .max((FEWEST_BINS / (self.band[1] - self.band[0])) as usize);
        let segment = least.clamp(SHORTEST_SEGMENT, LONGEST_SEGMENT).next_power_of_two();
        let values = segment * front_end.channels * front_end.output_field().values_per_sample();
        [segment, segment * (BLOCK_VALUES / values).clamp(2, BLOCK_SEGMENTS) / 2 * 2]
    }

    /// The samples before a block and after it that it depends on.
    pub(crate) fn reach(self, front_end: &FrontEnd) -> [usize; 2] {
        let [segment, block] = self.lengths(front_end);
        self.neighbours().map(|count| {
            segment + if self.adaptation == Adaptation::None { 0 } else { count * block }
        })
    }
}

pub(crate) struct Equaliser {
    adaptation: Adaptation,
    field: Field,
    segment: usize,
    block: usize,
    neighbours: [usize; 2],
    reach: [usize; 2],
    /// For each bin of a segment, whether it passes.
    passes: Vec<bool>,
    /// For each bin, its band of a [`Colour`].
    bands: Vec<usize>,
    /// Whether frequency zero is the recording's own, and so holds its offset.
    holds_offset: bool,
    /// The window, with a weight for each value.
    hann: Vec<f64>,
    short: Transform<f64>,
    long: Transform<f64>,
}

/// The background of one block.
struct Background {
    /// The power in each bin, which is NaN if every segment has a gap.
    powers: Vec<f64>,
    /// The smallest step between samples.
    step: f64,
}

/// The filter of one block.
struct Gains {
    by_bin: Vec<f64>,
    /// Whether the background never stays at one value, so that a constant stretch is a dropout.
    is_noisy: bool,
    /// Whether some frequencies are so loud that the filter would ring at the recording's ends.
    is_steep: bool,
}

/// What rounding to whole steps adds, even where the samples stay at zero.
fn rounding_power(step: f64) -> f64 {
    if step.is_finite() { step * step / 12.0 } else { 1.0 }
}

impl Equaliser {
    /// The recording holds nothing beyond the frequency `highest`.
    pub(crate) fn new(settings: Equalising, front_end: &FrontEnd, highest: f64) -> Self {
        let [segment, block] = settings.lengths(front_end);
        let field = front_end.output_field();
        let short = Transform::new(field, segment);
        let parts = field.values_per_sample();
        let hann = |sample: usize| (PI * sample as f64 / segment as f64).sin().powi(2);
        let frequency = |bin: usize| bin as f64 / segment as f64 - f64::from(2 * bin > segment);
        let [low, high] = settings.band;
        let passes =
            |bin: usize| (low..=high).contains(&frequency(bin)) && frequency(bin).abs() <= highest;
        let lowest = if field == Field::Real { low.max(0.0) } else { low };
        let band = |bin: usize| Colour::band_at((frequency(bin) - lowest) / (high - lowest));
        Self {
            adaptation: settings.adaptation,
            field,
            segment,
            block,
            neighbours: settings.neighbours(),
            reach: settings.reach(front_end),
            passes: (0..short.bins()).map(passes).collect(),
            bands: (0..short.bins()).map(band).collect(),
            holds_offset: front_end.band.is_none_or(|band| band.centre == 0.0),
            hann: (0..segment * parts).map(|value| hann(value / parts)).collect(),
            short,
            long: Transform::new(field, FILTER_SEGMENTS * segment),
        }
    }

    /// The samples that some outputs depend on.
    pub(crate) fn context(&self, wanted: &Range<u64>) -> Range<u64> {
        whole_cells(wanted, self.block, self.reach)
    }

    /// The samples in a block.
    pub(crate) fn block(&self) -> u64 {
        self.block as u64
    }

    /// The colour of a channel's background in the block from `start` on, unless that is silent.
    pub(crate) fn colour(
        &self,
        source: &dyn Source,
        channel: usize,
        start: u64,
    ) -> Result<Option<Colour>, ReadError> {
        let Background { powers, step } = self.measure(source, channel, start)?;
        let is_known = step.is_finite() && !powers.iter().any(|power| power.is_nan());
        Ok(is_known.then(|| self.colour_of(&powers, rounding_power(step))))
    }

    fn colour_of(&self, powers: &[f64], least: f64) -> Colour {
        let passing = (0..powers.len()).filter(|&bin| self.passes[bin]);
        Colour::of_bins(passing.map(|bin| (self.bands[bin], powers[bin].max(least))))
    }

    /// Fills `output` with a channel's equalised samples from number `start` on.
    pub(crate) fn read(
        &self,
        source: &dyn Source,
        channel: usize,
        start: u64,
        output: &mut [f64],
    ) -> Result<(), ReadError> {
        let parts = self.field.values_per_sample();
        let block = self.block as u64;
        let wanted = start..start + (output.len() / parts) as u64;
        let blocks = wanted.start / block..wanted.end.div_ceil(block);
        let [before, after] = self.neighbours.map(|count| count as u64);
        // A few last samples say too little, unless they are all that there is.
        let whole = ((source.sample_count() + block / 2) / block).max(1);
        let near =
            |blocks: Range<u64>| blocks.start.saturating_sub(before)..whole.min(blocks.end + after);
        let measured =
            if self.adaptation == Adaptation::None { 0..0 } else { near(blocks.clone()) };
        let backgrounds: Vec<Background> = (measured.clone().into_par_iter())
            .map(|index| self.measure(source, channel, index * block))
            .collect::<Result<_, _>>()?;

        let filter_block = |index: u64| {
            let place =
                |index: u64| (index.clamp(measured.start, measured.end) - measured.start) as usize;
            let around = near(index..index + 1);
            let gains = self.gains(
                &backgrounds[place(around.start)..place(around.end)],
                &backgrounds[place(index.saturating_sub(1))..place(index + 2)],
            );
            let own = index * block..source.sample_count().min((index + 1) * block);
            self.filter(source, channel, own, &gains)
        };
        let filtered = blocks.into_par_iter().map(filter_block).collect::<Result<Vec<_>, _>>()?;
        let from_start = filtered.iter().flatten().skip((start % block) as usize * parts);
        output.iter_mut().zip(from_start).for_each(|(to, from)| *to = *from);
        Ok(())
    }

    fn measure(
        &self,
        source: &dyn Source,
        channel: usize,
        start: u64,
    ) -> Result<Background, ReadError> {
        let (parts, mut values) = (self.field.values_per_sample(), Vec::new());
        let end =
            source.sample_count().clamp(start + self.segment as u64, start + self.block as u64);
        source.read_mirrored(channel, start as i64..end as i64, &mut values)?;
        let mut tapered = vec![0.0; self.segment * parts];
        let mut bins = Vec::new();
        let mut spare = Vec::new();
        let mut powers = Vec::with_capacity(2 * BLOCK_SEGMENTS * self.short.bins());
        for segment in values.windows(self.segment * parts).step_by(self.segment / 2 * parts) {
            let offset = if parts == 1 { sum(segment) / self.segment as f64 } else { 0.0 };
            for ((tapered, value), weight) in tapered.iter_mut().zip(segment).zip(&self.hann) {
                *tapered = (value - offset) * weight;
            }
            self.short.forward(&mut tapered, &mut bins, &mut spare);
            powers.extend(bins.iter().map(|bin| bin.norm_sqr()));
        }
        // A Gaussian noise's power is exponential, and Hann's energy is 3/8.
        let scale = 1.0 / (-(1.0 - QUIET_SEGMENTS).ln() * 0.375 * self.segment as f64);
        let sorted = SortedColumns::new(powers.chunks(bins.len()), bins.len());
        Ok(Background {
            powers: sorted
                .quantiles(QUIET_SEGMENTS)
                .into_iter()
                .map(|power| scale * power)
                .collect(),
            step: with_simd!(|_simd| smallest_step(&values)),
        })
    }

    /// The filter among these backgrounds. The `nearest` suffice for the level, as all their bins
    /// tell it.
    fn gains(&self, backgrounds: &[Background], nearest: &[Background]) -> Gains {
        let each = backgrounds.iter().map(|background| &background.powers[..]);
        let mut powers = SortedColumns::new(each, self.passes.len()).quantiles(LEVEL_OF_BLOCKS);
        let level = |background: &Background| {
            let ratios = background.powers.iter().zip(&powers).map(|(own, usual)| own / usual);
            let passing =
                ratios.zip(&self.passes).filter(|(ratio, passes)| **passes && ratio.is_finite());
            median(passing.map(|(ratio, _)| ratio).collect())
        };
        let levels: Vec<f64> = nearest.iter().filter_map(level).collect();
        // The louder side serves a block in which the level steps.
        let level = levels.into_iter().reduce(f64::max).unwrap_or(1.0).max(LEAST_LEVEL);
        powers
            .iter_mut()
            .for_each(|power| *power = if power.is_nan() { 1.0 } else { level * *power });
        let passing = powers.iter().zip(&self.passes).filter(|(_, passes)| **passes);
        let mut passing: Vec<f64> = passing.map(|(power, _)| *power).collect();
        let mean = sum(&passing) / passing.len() as f64;
        let step =
            backgrounds.iter().map(|background| background.step).fold(f64::INFINITY, f64::min);
        let rounding = rounding_power(step);
        let usual = quantile(&mut passing, 0.5);
        let least = rounding.max(LEAST_SHARE * usual);
        let toward = match self.adaptation {
            Adaptation::Toward(aim) => self.colour_of(&powers, rounding).gains_to(aim),
            _ => Default::default(),
        };
        let gain = |bin: usize| match self.adaptation {
            _ if !self.passes[bin] => 0.0,
            Adaptation::None => 1.0,
            Adaptation::Level => mean.max(least).sqrt().recip(),
            Adaptation::Colour => powers[bin].max(least).sqrt().recip(),
            Adaptation::Toward(_) => toward[self.bands[bin]],
        };
        Gains {
            by_bin: (0..powers.len()).map(gain).collect(),
            is_noisy: !backgrounds.is_empty() && mean > step * step,
            is_steep: self.adaptation == Adaptation::Colour && mean > STEEP * usual.max(least),
        }
    }

    /// The long transform of a filter that is one segment long, has these gains, and delays by
    /// half.
    fn response(&self, gains: &[f64]) -> Vec<Complex64> {
        let (parts, half) = (self.field.values_per_sample(), self.segment / 2);
        let scale = 1.0 / (self.segment * FILTER_SEGMENTS * self.segment) as f64;
        let mut bins: Vec<Complex64> = gains.iter().map(|gain| (gain * scale).into()).collect();
        let mut taps = vec![0.0; self.segment * parts];
        self.short.inverse(&mut bins, &mut taps, &mut Vec::new());
        taps.rotate_right(half * parts);
        taps.iter_mut().zip(&self.hann).for_each(|(tap, weight)| *tap *= weight);
        let blocks_offset = self.adaptation == Adaptation::Colour || !self.passes[0];
        for part in (0..parts).filter(|_| self.holds_offset && blocks_offset) {
            let leak = taps[part..].iter().step_by(parts).sum::<f64>() / half as f64;
            let own = taps[part..].iter_mut().step_by(parts);
            own.zip(self.hann.iter().step_by(parts))
                .for_each(|(tap, weight)| *tap -= leak * weight);
        }
        taps.resize(FILTER_SEGMENTS * self.segment * parts, 0.0);
        self.long.forward(&mut taps, &mut bins, &mut Vec::new());
        bins
    }

    /// Filters one block by overlap-save. What a gap reaches is NaN.
    fn filter(
        &self,
        source: &dyn Source,
        channel: usize,
        wanted: Range<u64>,
        gains: &Gains,
    ) -> Result<Vec<f64>, ReadError> {
        let parts = self.field.values_per_sample();
        let half = self.segment as i64 / 2;
        let advance = (FILTER_SEGMENTS - 1) * self.segment;
        let under =
            wanted.start as i64 - half..wanted.end.next_multiple_of(advance as u64) as i64 + half;
        let mut input = Vec::new();
        source.read_mirrored(channel, under.clone(), &mut input)?;
        if gains.is_noisy {
            let shortest_dropout = SHORTEST_DROPOUT.max(self.segment / 8);
            for cell in input.chunks_mut(shortest_dropout * parts) {
                let is_constant = cell[parts..] == cell[..cell.len() - parts];
                if is_constant {
                    cell.fill(f64::NAN);
                }
            }
        }
        if gains.is_steep {
            let place =
                |sample: i64| ((sample - under.start).max(0) as usize * parts).min(input.len());
            let (start, end) = (place(0), place(source.sample_count() as i64));
            input[..start].fill(f64::NAN);
            input[end..].fill(f64::NAN);
        }
        let response = self.response(&gains.by_bin);
        let missing: Vec<usize> =
            (0..input.len()).filter(|&place| !input[place].is_finite()).collect();
        missing.iter().for_each(|&place| input[place] = 0.0);

        let mut output = Vec::new();
        let mut piece = Vec::new();
        let mut bins = Vec::new();
        for values in input.windows((advance + self.segment) * parts).step_by(advance * parts) {
            values.clone_into(&mut piece);
            self.long.forward(&mut piece, &mut bins, &mut Vec::new());
            bins.iter_mut().zip(&response).for_each(|(bin, gain)| *bin *= gain);
            self.long.inverse(&mut bins, &mut piece, &mut Vec::new());
            output.extend_from_slice(&piece[self.segment * parts..]);
        }
        let mut spoiled = 0;
        for sample in missing.into_iter().map(|place| place / parts) {
            let reached =
                sample.saturating_sub(self.segment) * parts..output.len().min(sample * parts);
            output[reached.start.clamp(spoiled, reached.end)..reached.end].fill(f64::NAN);
            spoiled = reached.end;
        }
        output.truncate((wanted.end - wanted.start) as usize * parts);
        Ok(output)
    }
}
