use std::f64::consts::FRAC_PI_2;

use rayon::prelude::*;
use sigdet_core::{Field, Scorer, Windows};
use sigdet_fft::Complex64;
use sigdet_numeric::{evenly, median};

use crate::Error;

const MOST_TILES: usize = 16;
/// A shorter window has no spectrum to speak of, so its tiles are its samples.
const SHORTEST_WITH_BANDS: usize = 8;

/// Where in time and frequency a detector finds its evidence, for any detector.
#[derive(Clone, Debug, PartialEq)]
pub struct Sensitivity {
    /// The number of stretches of time.
    pub times: usize,
    /// The median fall in score when a tile is taken out of a window, time after time, with the
    /// bands from the lowest frequency up.
    pub falls: Vec<f64>,
}

impl Sensitivity {
    /// Enough windows to show what a detector responds to.
    pub const WINDOWS: usize = 48;

    /// Takes each tile out of some windows that hold the signal.
    pub fn measure(scorer: &dyn Scorer, signal_windows: &Windows<'_>) -> Result<Self, Error> {
        let windows =
            signal_windows.select(&evenly(signal_windows.len(), Self::WINDOWS).collect::<Vec<_>>());
        let (shape, intact) = (windows.shape(), scorer.score(&windows)?);
        let parts = shape.field.values_per_sample();
        let (times, bands) = match shape.length {
            length @ ..SHORTEST_WITH_BANDS => (length, 1),
            length => (length.isqrt().min(MOST_TILES), (shape.width() / 2).min(MOST_TILES)),
        };
        let falls_in_band = |band: usize| {
            let within = band_pass(&windows, band, bands);
            let fall_at = |time: usize| {
                let share = |place: usize| {
                    let middle = (place % shape.width() / parts) as f64 + 0.5;
                    taper(middle / shape.length as f64, time, times)
                };
                let values: Vec<f64> = windows
                    .values()
                    .iter()
                    .zip(&within)
                    .enumerate()
                    .map(|(place, (value, part))| value - share(place) * part)
                    .collect();
                let mut scores = vec![0.0; intact.len()];
                scorer.score_into(&values, &mut scores);
                median(intact.iter().zip(scores).map(|(intact, score)| intact - score).collect())
                    .unwrap_or(0.0)
            };
            (0..times).map(fall_at).collect::<Vec<_>>()
        };
        let by_band: Vec<Vec<f64>> = (0..bands).into_par_iter().map(falls_in_band).collect();
        Ok(Self {
            times,
            falls: (0..times)
                .flat_map(|time| by_band.iter().map(move |falls| falls[time]))
                .collect(),
        })
    }
}

/// One of `count` overlapping raised cosines that add up to one over `0..=1`.
fn taper(place: f64, index: usize, count: usize) -> f64 {
    let distance = (place * count as f64 - 0.5).clamp(0.0, (count - 1) as f64) - index as f64;
    if distance.abs() < 1.0 { (FRAC_PI_2 * distance).cos().powi(2) } else { 0.0 }
}

fn band_pass(windows: &Windows<'_>, band: usize, bands: usize) -> Vec<f64> {
    let (length, field) = (windows.shape().length, windows.shape().field);
    let samples = windows.values().chunks(field.values_per_sample());
    let mut samples: Vec<Complex64> = samples
        .map(|parts| Complex64::new(parts[0], parts.get(1).copied().unwrap_or(0.0)))
        .collect();
    sigdet_fft::forward(length).process(&mut samples);
    for (bin, value) in (0..length).cycle().zip(&mut samples) {
        let frequency = bin as f64 / length as f64;
        let place = if field == Field::Real {
            2.0 * frequency.min(1.0 - frequency)
        } else {
            (frequency + 0.5).fract()
        };
        *value *= taper(place, band, bands) / length as f64;
    }
    sigdet_fft::inverse(length).process(&mut samples);
    samples
        .iter()
        .flat_map(|sample| [sample.re, sample.im].into_iter().take(field.values_per_sample()))
        .collect()
}
