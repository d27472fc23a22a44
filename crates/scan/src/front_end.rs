//! From a recording's samples to those that the detector sees, in training and in scanning alike.

use std::ops::Range;

use sigdet_core::{Field, Source};
use sigdet_numeric::with_simd;

use crate::gaps::{CELL, GapRules};
use crate::levelling::Levelling;
use crate::resample::Resampler;
use crate::{Band, Error};

/// Rates that differ by less than this share are one rate, stored with rounding.
const SAME_RATE: f64 = 1e-5;
/// The most that resampling may lower or raise a rate.
const RATIOS: Range<f64> = 1.0 / 64.0..4096.0;
/// The input samples that are read at once.
const READ: usize = 1 << 16;
/// A shorter baseline cell would take a share of slow signals with it.
const SHORTEST_CELL: usize = 256;

/// What is done to a recording before its windows are scored.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FrontEnd {
    /// Whether the recordings are real or complex.
    pub field: Field,
    /// The band that is kept. Without one, the samples are taken at whatever rate they have.
    pub band: Option<Band>,
    /// The samples in a window, at the band's rate.
    pub window: usize,
    /// What is skipped.
    pub gaps: GapRules,
    /// Whether the running median level is subtracted.
    pub removes_baseline: bool,
    /// If set, samples are divided by the noise level over about this many samples (CFAR).
    pub cfar_span: Option<usize>,
}

impl FrontEnd {
    /// The longest window, in samples.
    pub const MAX_WINDOW: usize = 1 << 16;
    /// The longest span of the noise level, in samples.
    pub const MAX_CFAR_SPAN: usize = 1 << 21;

    /// Whether the detector sees real or complex samples.
    pub fn output_field(&self) -> Field {
        if self.band.is_some_and(|band| band.centre != 0.0) { Field::Complex } else { self.field }
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        let usable = (1..=Self::MAX_WINDOW).contains(&self.window)
            && self.band.is_none_or(|band| {
                band.rate > 0.0 && band.rate.is_finite() && band.centre.is_finite()
            })
            && self.gaps.dropout.is_none_or(|share| (0.0..=1.0).contains(&share))
            && self.cfar_span.is_none_or(|span| (1..=Self::MAX_CFAR_SPAN).contains(&span));
        usable.then_some(()).ok_or(Error::BadSettings)
    }

    /// Prepares for recordings of this kind, at `rate` samples a second.
    pub fn prepare(&self, field: Field, rate: f64) -> Result<Prepared, Error> {
        self.check()?;
        if !(rate > 0.0 && rate.is_finite()) {
            return Err(Error::Rate(rate));
        } else if field != self.field {
            return Err(Error::WrongField { expected: self.field, found: field });
        }
        let band = self.band.unwrap_or(Band { rate, centre: 0.0 });
        let ratio = rate / band.rate;
        if !RATIOS.contains(&ratio) || band.centre.abs() > rate / 2.0 {
            return Err(Error::RateTooFar { found: rate, model: band.rate });
        }
        let ratio =
            if (ratio - ratio.round()).abs() < SAME_RATE * ratio { ratio.round() } else { ratio };
        let resampler = (ratio != 1.0 || band.centre != 0.0)
            .then(|| Resampler::new(ratio, band.centre / rate, field, self.output_field()));
        let baseline = self
            .removes_baseline
            .then_some(Levelling::Baseline { cell: self.window.max(SHORTEST_CELL) });
        let levellings =
            baseline.into_iter().chain(self.cfar_span.map(Levelling::noise_level)).collect();
        Ok(Prepared { settings: *self, ratio, rate: rate / ratio, resampler, levellings })
    }
}

/// A front end for one sample rate. Its samples are numbered at the detector's rate.
pub struct Prepared {
    settings: FrontEnd,
    ratio: f64,
    rate: f64,
    resampler: Option<Resampler>,
    levellings: Vec<Levelling>,
}

/// Samples as the detector sees them. Reusing one saves allocating.
#[derive(Default)]
pub struct Stretch {
    values: Vec<f64>,
    wanted: Range<usize>,
    gaps: Vec<Range<u64>>,
    input: Vec<f64>,
}

impl Stretch {
    /// The values, which are zero in gaps.
    pub fn values(&self) -> &[f64] {
        &self.values[self.wanted.clone()]
    }

    /// The numbers of the samples in gaps.
    pub fn gaps(&self) -> &[Range<u64>] {
        &self.gaps
    }
}

impl Prepared {
    /// The detector's samples in a second of the recording.
    pub fn rate(&self) -> f64 {
        self.rate
    }

    /// The detector's samples in a recording of `input_count`.
    pub fn sample_count(&self, input_count: u64) -> u64 {
        input_count.checked_sub(1).map_or(0, |last| (last as f64 / self.ratio) as u64 + 1)
    }

    /// The samples that each levelling needs, last step first, to give those that are `wanted`.
    fn ranges(&self, wanted: &Range<u64>) -> Vec<Range<u64>> {
        let mut ranges = vec![wanted.clone()];
        for levelling in self.levellings.iter().rev() {
            let (cell, context, inner) =
                (levelling.cell() as u64, levelling.context() as u64, &ranges[ranges.len() - 1]);
            ranges.push(
                (inner.start / cell * cell).saturating_sub(context)
                    ..inner.end.next_multiple_of(cell) + context,
            );
        }
        ranges
    }

    /// The input that resampled samples depend on, in whole cells of the search for gaps.
    fn inputs(&self, outputs: &Range<u64>) -> Range<i64> {
        let plain = outputs.start as i64..outputs.end as i64;
        let inputs = self.resampler.as_ref().map_or(plain, |resampler| resampler.inputs(outputs));
        let (cell, context) =
            (CELL as i64, self.settings.gaps.context(self.window_inputs()) as i64);
        // A gap reaches a little further than the filter, by rounding.
        let context = context + (self.ratio as i64 / cell + 1) * cell;
        inputs.start.div_euclid(cell) * cell - context..(inputs.end / cell + 1) * cell + context + 1
    }

    fn window_inputs(&self) -> f64 {
        self.settings.window as f64 * self.ratio
    }

    /// The input samples that a range of the detector's samples depends on.
    pub(crate) fn context(&self, wanted: &Range<u64>) -> Range<i64> {
        self.inputs(&self.ranges(wanted)[self.levellings.len()])
    }

    /// Computes a range of samples, all of which exist.
    pub fn read(
        &self,
        source: &dyn Source,
        wanted: Range<u64>,
        stretch: &mut Stretch,
    ) -> Result<(), Error> {
        let (parts, count) = (
            self.settings.output_field().values_per_sample(),
            self.sample_count(source.sample_count()),
        );
        let ranges = self.ranges(&wanted);
        let first = ranges[ranges.len() - 1].start;
        let place = |range: &Range<u64>| {
            (range.start - first) as usize * parts..(range.end.min(count) - first) as usize * parts
        };
        let whole = first..ranges[ranges.len() - 1].end.min(count);
        stretch.values.resize(place(&whole).end, 0.0);
        stretch.gaps.clear();

        let piece = (READ.max(8 * self.settings.gaps.context(self.window_inputs())) as f64
            / self.ratio)
            .max(256.0) as usize;
        for start in whole.clone().step_by(piece) {
            let outputs = start..whole.end.min(start + piece as u64);
            let gaps = self.resample(
                source,
                &outputs,
                &mut stretch.input,
                &mut stretch.values[place(&outputs)],
            )?;
            for gap in gaps.into_iter().filter_map(|gap| overlap(&gap, &outputs)) {
                stretch.values[place(&gap)].fill(f64::NAN);
                stretch.gaps.extend(overlap(&gap, &wanted));
            }
        }
        for (levelling, range) in self.levellings.iter().zip(ranges.iter().rev()) {
            levelling.apply(&mut stretch.values[place(range)], parts);
        }
        stretch.wanted = place(&wanted);
        if !stretch.gaps.is_empty() || self.settings.cfar_span.is_some() {
            stretch
                .values
                .iter_mut()
                .filter(|value| !value.is_finite())
                .for_each(|value| *value = 0.0);
        }
        Ok(())
    }

    /// Fills `values` with the resampled `outputs`, and returns the gaps around them.
    fn resample(
        &self,
        source: &dyn Source,
        outputs: &Range<u64>,
        input: &mut Vec<f64>,
        values: &mut [f64],
    ) -> Result<Vec<Range<u64>>, Error> {
        let (needed, parts) = (self.inputs(outputs), self.settings.field.values_per_sample());
        let held = needed.start.max(0)..needed.end.min(source.sample_count() as i64);
        let place = |sample: i64| (sample - needed.start) as usize * parts;
        input.resize(place(needed.end), 0.0);
        source.read(held.start as u64, &mut input[place(held.start)..place(held.end)])?;

        let gaps = self.settings.gaps.find(
            &input[place(held.start)..place(held.end)],
            self.settings.field,
            self.window_inputs(),
        );
        let gaps = gaps
            .into_iter()
            .map(|gap| held.start as u64 + gap.start as u64..held.start as u64 + gap.end as u64);
        let Some(resampler) = &self.resampler else {
            values.copy_from_slice(&input[place(outputs.start as i64)..place(outputs.end as i64)]);
            return Ok(merged(gaps));
        };
        // Beyond each end, the recording is taken to hold its last value.
        (0..place(held.start)).rev().for_each(|value| input[value] = input[value + parts]);
        (place(held.end)..input.len()).for_each(|value| input[value] = input[value - parts]);
        with_simd!(|simd| resampler.apply(simd, input, needed.start, outputs.start, values));
        Ok(merged(gaps.map(|gap| resampler.outputs(gap))))
    }
}

fn overlap(a: &Range<u64>, b: &Range<u64>) -> Option<Range<u64>> {
    Some(a.start.max(b.start)..a.end.min(b.end)).filter(|shared| !shared.is_empty())
}

/// Joins ranges that touch the one before.
fn merged(ranges: impl Iterator<Item = Range<u64>>) -> Vec<Range<u64>> {
    let mut merged: Vec<Range<u64>> = Vec::new();
    for range in ranges {
        match merged.last_mut() {
            Some(last) if range.start <= last.end => {
                *last = last.start.min(range.start)..last.end.max(range.end)
            }
            _ => merged.push(range),
        }
    }
    merged
}
