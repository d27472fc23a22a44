//! Tests against closed forms, simulation, and values from mpmath and SciPy.

mod bounds;
mod calibration;
mod detectors;
mod roc;
mod tails;
mod validation;

use sigdet_core::Random;
use sigdet_stats::Probability;

const CONFIDENCE: Probability = Probability::USUAL_CONFIDENCE;

fn p(value: f64) -> Probability {
    Probability::new(value).unwrap()
}

#[track_caller]
fn assert_close(found: f64, expected: f64, relative: f64) {
    assert!((found - expected).abs() <= relative * expected.abs(), "{found:e} is not {expected:e}");
}

/// Checks that `event` happens at this rate, to four standard errors.
#[track_caller]
fn assert_rate(expected: f64, trials: usize, mut event: impl FnMut() -> bool) {
    let found = (0..trials).filter(|_| event()).count() as f64 / trials as f64;
    let error = (expected * (1.0 - expected) / trials as f64).sqrt();
    assert!((found - expected).abs() <= 4.0 * error, "the rate is {found}, not {expected}");
}

/// Alternating noise and signal, with unit normal scores whose means are `shift` apart.
fn binormal(count: usize, shift: f64, seed: u64) -> (Vec<f64>, Vec<bool>) {
    let mut random = Random::new(seed, 0);
    let labels = (0..count).map(|index| index % 2 == 1);
    labels.map(|label| (random.normal() + shift * f64::from(label), label)).unzip()
}
