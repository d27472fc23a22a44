//! Applies a front end to recordings of one rate.

use std::ops::Range;

use sigdet_core::{Field, ReadError, Source, whole_cells};
use sigdet_vector::with_simd;

use crate::band::FLAT;
use crate::equaliser::Equaliser;
use crate::gaps::CELL;
use crate::levelling::Levelling;
use crate::limiter::Limiter;
use crate::resample::Resampler;
use crate::{Band, Error, FrontEnd};

/// Rates that differ by less than this share are one rate, stored with rounding.
const SAME_RATE: f64 = 1e-5;
/// The most that resampling may lower or raise a rate.
const RATIOS: Range<f64> = 1.0 / 64.0..4096.0;
/// The input samples that are read at once.
const READ: usize = 1 << 16;
/// A shorter baseline cell would take a share of slow signals with it.
const SHORTEST_CELL: usize = 256;

impl FrontEnd {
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
        let highest = FLAT * (0.5 - band.centre.abs() / rate) * ratio;
        let highest = if ratio < 1.0 && band.centre == 0.0 { highest } else { 0.5 };
        let equaliser = self.equalising.map(|equalising| Equaliser::new(equalising, self, highest));
        let mut settings = *self;
        settings.gaps.spikes &= ratio >= 1.0 || !self.gaps.is_cautious;
        Ok(Prepared {
            settings,
            ratio,
            rate: rate / ratio,
            highest,
            resampler,
            levellings,
            equaliser,
            limiter: self.ceiling.map(|ceiling| Limiter::new(self.window, ceiling)),
        })
    }
}

/// A front end for one sample rate. Its samples are numbered at the detector's rate.
pub struct Prepared {
    settings: FrontEnd,
    ratio: f64,
    rate: f64,
    highest: f64,
    resampler: Option<Resampler>,
    levellings: Vec<Levelling>,
    equaliser: Option<Equaliser>,
    limiter: Option<Limiter>,
}

/// A recording as the detector sees it. Samples in gaps are NaN.
pub struct Processed<'a> {
    prepared: &'a Prepared,
    source: &'a dyn Source,
    equaliser: Option<&'a Equaliser>,
    limiter: Option<&'a Limiter>,
}

impl Processed<'_> {
    /// The same recording, before its level and colour are changed to suit the detector.
    pub(crate) fn unequalised(&self) -> Self {
        Self { equaliser: None, limiter: None, ..*self }
    }
}

impl Source for Processed<'_> {
    fn field(&self) -> Field {
        self.prepared.settings.output_field()
    }

    fn channel_count(&self) -> usize {
        self.source.channel_count()
    }

    fn sample_count(&self) -> u64 {
        self.prepared.sample_count(self.source.sample_count())
    }

    fn read(&self, channel: usize, start: u64, values: &mut [f64]) -> Result<(), ReadError> {
        if let Some(limiter) = self.limiter {
            return limiter.read(&Self { limiter: None, ..*self }, channel, start, values);
        }
        match self.equaliser {
            Some(equaliser) => {
                equaliser.read(&Self { equaliser: None, ..*self }, channel, start, values)
            }
            None => self.prepared.read(self.source, channel, start, values),
        }
    }
}

impl Prepared {
    /// The detector's samples in a second of the recording.
    pub fn rate(&self) -> f64 {
        self.rate
    }

    /// The highest frequency that the recording holds, in cycles for each of those samples.
    pub fn highest(&self) -> f64 {
        self.highest
    }

    pub(crate) fn settings(&self) -> &FrontEnd {
        &self.settings
    }

    /// Passes a recording through the front end.
    pub fn process<'a>(&'a self, source: &'a dyn Source) -> Result<Processed<'a>, Error> {
        let expected = self.settings.channels;
        let found = source.channel_count();
        if found != expected {
            return Err(Error::WrongChannels { expected, found });
        }
        Ok(Processed {
            prepared: self,
            source,
            equaliser: self.equaliser.as_ref(),
            limiter: self.limiter.as_ref(),
        })
    }

    /// The detector's samples in a recording of `input_count`.
    pub fn sample_count(&self, input_count: u64) -> u64 {
        input_count.checked_sub(1).map_or(0, |last| (last as f64 / self.ratio) as u64 + 1)
    }

    /// The samples that each levelling needs, last step first, to give those that are `wanted`.
    fn ranges(&self, wanted: &Range<u64>) -> Vec<Range<u64>> {
        let mut ranges = vec![wanted.clone()];
        for levelling in self.levellings.iter().rev() {
            let inner = &ranges[ranges.len() - 1];
            ranges.push(whole_cells(inner, levelling.cell(), [levelling.context(); 2]));
        }
        ranges
    }

    /// The input that resampled samples depend on, in whole cells of the search for gaps.
    fn inputs(&self, outputs: &Range<u64>) -> Range<i64> {
        let plain = outputs.start as i64..outputs.end as i64;
        let inputs = self.resampler.as_ref().map_or(plain, |resampler| resampler.inputs(outputs));
        let cell = CELL as i64;
        let context = self.settings.gaps.context(self.window_inputs()) as i64;
        // A gap reaches a little further than the filter, by rounding.
        let context = context + (self.ratio as i64 / cell + 1) * cell;
        inputs.start.div_euclid(cell) * cell - context..(inputs.end / cell + 1) * cell + context + 1
    }

    fn window_inputs(&self) -> f64 {
        self.settings.window as f64 * self.ratio
    }

    /// The input samples that a range of the detector's samples depends on.
    pub(crate) fn context(&self, wanted: Range<i64>) -> Range<i64> {
        let wanted = wanted.start.max(0) as u64..wanted.end as u64;
        let wanted = self.limiter.as_ref().map_or(wanted.clone(), |step| step.context(&wanted));
        let wanted = self.equaliser.as_ref().map_or(wanted.clone(), |step| step.context(&wanted));
        self.inputs(&self.ranges(&wanted)[self.levellings.len()])
    }

    /// Computes samples, all of which exist, up to the equaliser.
    fn read(
        &self,
        source: &dyn Source,
        channel: usize,
        start: u64,
        output: &mut [f64],
    ) -> Result<(), ReadError> {
        let parts = self.settings.output_field().values_per_sample();
        let wanted = start..start + (output.len() / parts) as u64;
        if self.levellings.is_empty() {
            return self.convert(source, channel, wanted, output).map(drop);
        }
        let ranges = self.ranges(&wanted);
        let count = self.sample_count(source.sample_count());
        let whole = ranges[ranges.len() - 1].start..ranges[ranges.len() - 1].end.min(count);
        let place = |range: &Range<u64>| {
            (range.start - whole.start) as usize * parts
                ..(range.end.min(count) - whole.start) as usize * parts
        };
        let mut values = vec![0.0; place(&whole).end];
        let gaps = self.convert(source, channel, whole.clone(), &mut values)?;
        for (levelling, range) in self.levellings.iter().zip(ranges.iter().rev()) {
            levelling.apply(&mut values[place(range)], parts);
        }
        if self.settings.cfar_span.is_some() {
            // Silence has no level to divide by, and is no gap.
            values.iter_mut().filter(|value| !value.is_finite()).for_each(|value| *value = 0.0);
            gaps.iter().for_each(|gap| values[place(gap)].fill(f64::NAN));
        }
        output.copy_from_slice(&values[place(&wanted)]);
        Ok(())
    }

    /// Fills `values` with samples at the detector's rate, and returns the gaps among them.
    fn convert(
        &self,
        source: &dyn Source,
        channel: usize,
        wanted: Range<u64>,
        values: &mut [f64],
    ) -> Result<Vec<Range<u64>>, ReadError> {
        let parts = self.settings.output_field().values_per_sample();
        let place = |range: &Range<u64>| {
            (range.start - wanted.start) as usize * parts
                ..(range.end - wanted.start) as usize * parts
        };
        let read = READ.max(8 * self.settings.gaps.context(self.window_inputs()));
        let piece = (read as f64 / self.ratio).max(256.0) as usize;
        let (mut input, mut gaps) = (Vec::new(), Vec::new());
        for start in wanted.clone().step_by(piece) {
            let outputs = start..wanted.end.min(start + piece as u64);
            let around =
                self.resample(source, channel, &outputs, &mut input, &mut values[place(&outputs)])?;
            gaps.extend(around.into_iter().filter_map(|gap| overlap(&gap, &outputs)));
        }
        gaps.iter().for_each(|gap| values[place(gap)].fill(f64::NAN));
        Ok(gaps)
    }

    /// Fills `values` with the resampled `outputs`, and returns the gaps around them.
    fn resample(
        &self,
        source: &dyn Source,
        channel: usize,
        outputs: &Range<u64>,
        input: &mut Vec<f64>,
        values: &mut [f64],
    ) -> Result<Vec<Range<u64>>, ReadError> {
        let needed = self.inputs(outputs);
        let parts = self.settings.field.values_per_sample();
        let held = needed.start.max(0)..needed.end.min(source.sample_count() as i64);
        let place = |sample: i64| (sample - needed.start) as usize * parts;
        input.resize(place(needed.end), 0.0);
        source.read(channel, held.start as u64, &mut input[place(held.start)..place(held.end)])?;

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
