//! Thresholds for a false-alarm rate in white Gaussian noise.

use std::f64::consts::{FRAC_2_PI, PI, SQRT_2};

use rayon::prelude::*;
use sigdet_core::{Monitor, Note, Probability, Random, Scorer, Shape, Windows, note};
use sigdet_numeric::{dot, root_mean_square};
use sigdet_stats::inverse_chi_square_tail;

use sigdet_pipeline::Detector;

use crate::{Error, Options, Rule};

/// With this many simulated false alarms, three standard errors of the rate are 1.7% of it.
const SIMULATED_ALARMS: usize = 30_000;
/// The most values of noise that are simulated for one threshold.
const MOST_SIMULATED_VALUES: f64 = 2e9;
/// The values of noise in each random stream.
const STREAM_VALUES: usize = 1 << 17;

/// The standard errors by which noise examples may stray from what is declared of them.
const STRAYING: f64 = 5.0;

/// Refuses a promise for declared noise that the examples show to be worse. Any other contradiction
/// gets a note.
pub(crate) fn check_declared(
    noise: &Windows<'_>,
    options: &Options,
) -> Result<Option<Note>, Error> {
    let Some(declared) = options.value_deviation(noise.shape()) else { return Ok(None) };
    let count = noise.values().len() as f64;
    let deviation = root_mean_square(noise.values());
    let standard: Vec<f64> = noise.values().iter().map(|value| value / deviation).collect();
    let width = noise.width();
    let parts = noise.shape().field.values_per_sample();
    let neighbours = standard.chunks(width).map(|row| dot(&row[..width - parts], &row[parts..]));
    let correlation = neighbours.sum::<f64>() / count;
    // Unlike the kurtosis, this is near its normal law in small samples too.
    let mean_size = standard.iter().map(|value| value.abs()).sum::<f64>() / count;
    let tolerance = STRAYING / count.sqrt();
    let ratio = deviation / declared;

    let (contradiction, is_worse) = if (ratio - 1.0).abs() > tolerance / SQRT_2 {
        (format!("have {ratio:.3} times its deviation"), ratio > 1.0)
    } else if correlation.abs() > tolerance {
        (format!("have a correlation of {correlation:.2} between neighbours"), true)
    } else if FRAC_2_PI.sqrt() - mean_size > tolerance * (1.0 - 3.0 / PI).sqrt() {
        // Geary's test.
        ("have heavier tails".into(), true)
    } else {
        return Ok(None);
    };
    if is_worse && matches!(options.rule, Rule::PerWindow(_)) {
        return Err(Error::NotAsDeclared(contradiction));
    }
    Ok(Some(note!("--sigma declares white Gaussian noise, but the noise examples {contradiction}")))
}

fn values_to_simulate(rate: Probability, shape: Shape) -> f64 {
    SIMULATED_ALARMS as f64 / rate.get() * shape.width() as f64
}

/// Whether a detector without a known law in noise can still keep the promise asked for.
pub(crate) fn can_simulate(options: &Options, shape: Shape) -> bool {
    match (options.rule, options.sigma) {
        (Rule::PerWindow(rate), Some(_)) => {
            values_to_simulate(rate, shape) <= MOST_SIMULATED_VALUES
        }
        _ => true,
    }
}

/// The threshold with this false-alarm rate, in white Gaussian values of this deviation.
pub(crate) fn gaussian_threshold(
    detector: &Detector,
    deviation: f64,
    rate: Probability,
    seed: u64,
    monitor: &dyn Monitor,
) -> Result<f64, Error> {
    Ok(match detector {
        Detector::Energy(energy) => {
            deviation.powi(2) * inverse_chi_square_tail(energy.shape().width() as f64, rate.get())
        }
        Detector::Filters(bank) => bank.law_in_white_noise(deviation)?.threshold(rate),
        Detector::Form(form) => form.filter_bank().law_in_white_noise(deviation)?.threshold(rate),
        Detector::Hard(test) => test.performance().exact_threshold(rate)?,
        Detector::Soft(test) => test.threshold(rate, seed, monitor)?,
        Detector::Svm(_) | Detector::Pooled(_) => {
            simulated_threshold(detector.scorer(), deviation, rate, seed, monitor)?
        }
    })
}

fn simulated_threshold(
    scorer: &dyn Scorer,
    deviation: f64,
    rate: Probability,
    seed: u64,
    monitor: &dyn Monitor,
) -> Result<f64, Error> {
    const STREAMS_PER_ROUND: usize = 32;
    let width = scorer.shape().width();
    let values = values_to_simulate(rate, scorer.shape());
    if values > MOST_SIMULATED_VALUES {
        return Err(Error::TooCostlyToSimulate(rate));
    }
    let windows = STREAM_VALUES.div_ceil(width);
    let streams = (values as usize).div_ceil(windows * width);
    let alarms = (rate.get() * (streams * windows) as f64) as usize;
    let score_stream = |stream: usize| {
        let mut noise = Random::new(seed, stream as u64).normals(windows * width);
        noise.iter_mut().for_each(|value| *value *= deviation);
        let mut scores = vec![0.0; windows];
        scorer.score_into(&noise, &mut scores);
        scores
    };
    let (mut highest, mut threshold) = (Vec::new(), f64::NEG_INFINITY);
    for first in (0..streams).step_by(STREAMS_PER_ROUND) {
        monitor.report("simulating noise", first as u64, streams as u64)?;
        let round = (first..streams.min(first + STREAMS_PER_ROUND)).into_par_iter();
        highest.par_extend(round.flat_map_iter(score_stream).filter(|&score| score > threshold));
        if highest.len() > alarms {
            threshold = *highest.select_nth_unstable_by(alarms, |a, b| b.total_cmp(a)).1;
            highest.truncate(alarms + 1);
        }
    }
    Ok(threshold)
}
