//! Which frequencies to keep, and how slowly they can be sampled.

use std::f64::consts::PI;

use sigdet_core::Field;
use sigdet_fft::Complex64;

use crate::Error;

/// The share of a rate's band in which the resampler is flat.
pub(crate) const FLAT: f64 = 0.85;
const MAX_DECIMATION: usize = 2048;
/// The bounds on the samples in the spectra that a band is measured from.
const SHORTEST_FRAME: usize = 16;
const LONGEST_FRAME: usize = 4096;
/// The sum of squared `t` statistics that a band needs before it is believed.
const EVIDENCE: f64 = 30.0;
/// What a bin must add to that: twice what chance gives, and a share of what the strongest does.
const PRICE: f64 = 2.0;
const PRICE_OF_STRONGEST: f64 = 0.002;
/// The share of a measured band that is added on each side.
const MARGIN: f64 = 0.15;
/// The share of the largest difference in log power that a band's edges have.
const LEAST_DIFFERENCE: f64 = 0.25;

/// The `rate` hertz around `centre`, as complex samples; or, for real samples with a centre of
/// zero, everything up to half of `rate`.
///
/// The centre is a whole multiple of the rate, so decimation itself shifts the band to zero.
/// Unlike mixing, that treats every moment alike, and a waveform keeps its phase.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Band {
    /// Samples a second.
    pub rate: f64,
    /// In hertz.
    pub centre: f64,
}

impl Band {
    /// The band with the fewest values a second that holds `low..high` hertz of a recording, with
    /// at least `least_rate` samples a second.
    pub fn holding(
        [low, high]: [f64; 2],
        field: Field,
        rate: f64,
        least_rate: f64,
    ) -> Result<Self, Error> {
        let lowest = if field == Field::Real { 0.0 } else { -rate / 2.0 };
        let highest = rate / 2.0;
        if !(low < high && low >= lowest && high <= highest) {
            return Err(Error::Band { low, high, lowest, highest });
        }
        let holds = |band: &Self| {
            band.centre - FLAT * band.rate / 2.0 <= low
                && high <= band.centre + FLAT * band.rate / 2.0
        };
        let slower = (2..=MAX_DECIMATION)
            .map(|decimation| rate / decimation as f64)
            .take_while(|&rate| rate >= least_rate);
        let bands = slower
            .map(|rate| Self { rate, centre: (low.midpoint(high) / rate).round() * rate })
            .filter(holds);
        Ok(Self { rate, centre: 0.0 }.or_cheaper(bands, field))
    }

    /// As [`Self::holding`], but at any rate, which fits the edges more closely and resamples more
    /// slowly.
    pub fn fitting(
        [low, high]: [f64; 2],
        field: Field,
        rate: f64,
        least_rate: f64,
    ) -> Result<Self, Error> {
        let middle = low.midpoint(high);
        let width = ((high - low) / FLAT).max(least_rate);
        let about_zero = Self { rate: (2.0 * high.max(-low) / FLAT).max(least_rate), centre: 0.0 };
        let shifted = Self { rate: middle.abs() / (middle.abs() / width).floor(), centre: middle };
        let others = [about_zero, shifted]
            .into_iter()
            .filter(|band| band.rate * MAX_DECIMATION as f64 >= rate);
        Ok(Self::holding([low, high], field, rate, least_rate)?.or_cheaper(others, field))
    }

    /// Whichever has the fewest values a second.
    fn or_cheaper(self, others: impl Iterator<Item = Self>, field: Field) -> Self {
        let cost = |band: Self| {
            band.rate * if band.centre == 0.0 { field.values_per_sample() as f64 } else { 2.0 }
        };
        others.fold(self, |best, band| if cost(band) < cost(best) { band } else { best })
    }

    /// The lowest and the highest frequency that it holds, for recordings of this kind.
    pub fn edges(self, field: Field) -> [f64; 2] {
        let low = if field == Field::Real && self.centre == 0.0 {
            0.0
        } else {
            self.centre - self.rate / 2.0
        };
        [low, self.centre + self.rate / 2.0]
    }
}

/// The frequencies, in cycles per sample, at which stretches with an event differ from those
/// without, if some clearly do. All the stretches have one length.
pub fn informative_band(
    events: &[&[f64]],
    background: &[&[f64]],
    field: Field,
) -> Option<[f64; 2]> {
    let samples = events.first()?.len() / field.values_per_sample();
    let frame = (1 << (samples / 4).max(1).ilog2()).min(LONGEST_FRAME);
    if frame < SHORTEST_FRAME || events.len().min(background.len()) < 2 {
        return None;
    }
    let [events, background] =
        [events, background].map(|class| mean_log_spectrum(class, field, frame));
    let squared_t = |(a, b): (&(f64, f64), &(f64, f64))| (a.0 - b.0).powi(2) / (a.1 + b.1 + 1e-12);
    let evidence: Vec<f64> = events.iter().zip(&background).map(squared_t).collect();

    // The run of bins with the most evidence, less a price for each bin.
    let price = PRICE + PRICE_OF_STRONGEST * evidence.iter().copied().fold(0.0, f64::max);
    let (mut best, mut total, mut start) = ((EVIDENCE, None), 0.0, 0);
    for (bin, evidence) in evidence.iter().enumerate() {
        total += evidence - price;
        if total < 0.0 {
            (total, start) = (0.0, bin + 1);
        } else if total > best.0 {
            best = (total, Some([start, bin]));
        }
    }
    // A loud event differs a little at every frequency, through its onset and the window's leakage.
    let [first, last] = best.1?;
    let difference = |bin: usize| (events[bin].0 - background[bin].0).abs();
    let least = LEAST_DIFFERENCE * (first..=last).map(difference).fold(0.0, f64::max);
    let mut telling = (first..=last).filter(|&bin| difference(bin) >= least);
    let low = telling.next()?;
    let [low, high] =
        [low, telling.next_back().unwrap_or(low)].map(|bin| bin as f64 / frame as f64);
    let margin = MARGIN * (high - low) + 2.0 / frame as f64;
    let lowest = if field == Field::Real { 0.0 } else { -0.5 };
    Some([(lowest + low - margin).max(lowest), (lowest + high + margin).min(0.5)])
}

/// Whether, in spectra of `frame` samples, the background's loud frequencies leak so far that they
/// hide quiet ones. The stretches have one length, of several frames.
pub fn leaks(background: &[&[f64]], field: Field, frame: usize) -> bool {
    /// A bin is hidden if it has this many times the power that is really there.
    const HIDDEN: f64 = 10.0;
    /// The bins on each side that any spectrum blurs together.
    const MAIN_LOBE: usize = 2;
    let Some(first) = background.first() else { return false };
    let finer = first.len() / field.values_per_sample() / frame;
    let [coarse, fine] = [1, finer].map(|factor| {
        // The same samples and the same number of frames, on both sides.
        let single: Vec<&[f64]> = background
            .iter()
            .map(|own| &own[..factor * frame * field.values_per_sample()])
            .collect();
        let logs = mean_log_spectrum(&single, field, factor * frame);
        logs.iter().map(|(mean, _)| mean.exp() / factor as f64).collect::<Vec<f64>>()
    });
    let is_hidden = |&bin: &usize| {
        let near =
            &fine[bin.saturating_sub(MAIN_LOBE) * finer..fine.len().min((bin + MAIN_LOBE) * finer)];
        coarse[bin] > HIDDEN * near.iter().sum::<f64>() / near.len() as f64
    };
    (0..coarse.len()).filter(is_hidden).count() > MAIN_LOBE.max(coarse.len() / 32)
}

/// For each bin from the lowest frequency up, the mean log power and the variance of that mean.
fn mean_log_spectrum(stretches: &[&[f64]], field: Field, frame: usize) -> Vec<(f64, f64)> {
    let fft = sigdet_fft::forward(frame);
    let parts = field.values_per_sample();
    let window: Vec<f64> =
        (0..frame).map(|n| (PI * (n as f64 + 0.5) / frame as f64).sin().powi(2)).collect();
    let mut sums = vec![(0.0, 0.0); frame];
    for stretch in stretches {
        let mut power = vec![f64::MIN_POSITIVE; frame];
        for values in stretch.windows(frame * parts).step_by(frame * parts / 2) {
            let samples = values
                .chunks(parts)
                .map(|sample| Complex64::new(sample[0], sample.get(1).copied().unwrap_or(0.0)));
            let mut spectrum: Vec<Complex64> =
                samples.zip(&window).map(|(sample, weight)| sample * weight).collect();
            fft.process(&mut spectrum);
            power.iter_mut().zip(spectrum).for_each(|(power, value)| *power += value.norm_sqr());
        }
        for ((sum, squares), power) in sums.iter_mut().zip(power) {
            (*sum, *squares) = (*sum + power.ln(), *squares + power.ln().powi(2));
        }
    }
    match field {
        Field::Real => sums.truncate(frame / 2 + 1),
        Field::Complex => sums.rotate_left(frame / 2),
    }
    let count = stretches.len() as f64;
    sums.iter()
        .map(|(sum, squares)| {
            (sum / count, (squares - sum * sum / count).max(0.0) / (count * (count - 1.0)))
        })
        .collect()
}
