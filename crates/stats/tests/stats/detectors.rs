use sigdet_stats::Field::{Complex, Real};
use sigdet_stats::Integration::{Coherent, Noncoherent};
use sigdet_stats::Statistic::{Energy, Matched, Quadrature};
use sigdet_stats::Target::*;
use sigdet_stats::*;

use crate::{assert_close, assert_rate, p};

const TARGETS: [Target; 5] = [Steady, Swerling1, Swerling2, Swerling3, Swerling4];

/// Every combination that exists.
fn combinations(samples: usize) -> Vec<(TextbookDetector, Statistic, Field, Integration, Target)> {
    let mut all = Vec::new();
    for statistic in [Matched, Quadrature, Energy] {
        for (field, integration) in
            [(Real, Coherent), (Real, Noncoherent), (Complex, Coherent), (Complex, Noncoherent)]
        {
            all.extend(TARGETS.into_iter().filter_map(|target| {
                let detector =
                    TextbookDetector::new(statistic, field, samples, integration, target);
                Some((detector.ok()?, statistic, field, integration, target))
            }));
        }
    }
    all
}

fn energy(field: Field, samples: usize, target: Target) -> TextbookDetector {
    TextbookDetector::new(Energy, field, samples, Noncoherent, target).unwrap()
}

#[test]
fn published_values_are_reproduced() -> Result<(), Error> {
    assert_close(energy(Complex, 1, Steady).required_snr_db(p(0.9), p(1e-6))?, 13.18349, 1e-6);
    let matched = TextbookDetector::new(Matched, Complex, 1, Coherent, Steady)?;
    assert_close(matched.detection_rate(p(0.01), 8.0)?, 0.8899, 1e-4);
    let three = energy(Real, 3, Steady);
    assert_close(three.threshold(p(0.01)), 11.344866730144368, 1e-10);
    let snr_db = 10.0 * (25.0_f64 / 27.0).log10();
    assert_close(three.detection_rate(p(0.01), snr_db)?, 0.10070072415018436, 1e-10);
    Ok(())
}

#[test]
fn swerling_targets_match_closed_forms_and_scipy() -> Result<(), Error> {
    let one_pulse = energy(Complex, 1, Swerling1).detection_rate(p(1e-6), 10.0)?;
    assert_close(one_pulse, 1e-6_f64.powf(1.0 / 11.0), 1e-10);
    // Negative-binomial sums of central tails.
    for (target, expected) in [
        (Steady, 1.008117183876948e-15),
        (Swerling2, 1.0081171839147045e-15),
        (Swerling3, 1.0081334440870746e-15),
    ] {
        let detector = energy(Complex, 1_000_000, target);
        assert_close(detector.detection_rate(p(1e-15), -60.0)?, expected, 1e-9);
    }
    Ok(())
}

#[test]
fn each_calculator_inverts_the_others() -> Result<(), Error> {
    for (detector, ..) in [1, 7, 1_000_000].into_iter().flat_map(combinations) {
        for (detection, false_alarm) in [(0.999, 1e-15), (0.2, 0.1)] {
            let snr_db = detector.required_snr_db(p(detection), p(false_alarm))?;
            assert_close(detector.detection_rate(p(false_alarm), snr_db)?, detection, 1e-9);
            assert_close(detector.false_alarm_rate(p(detection), snr_db)?, false_alarm, 1e-7);
        }
        assert_close(detector.detection_rate(p(0.1), f64::NEG_INFINITY)?, 0.1, 1e-9);
        assert_close(detector.detection_rate(p(0.1), 300.0)?, 1.0, 1e-9);
    }
    Ok(())
}

#[test]
fn every_detector_matches_a_simulation_of_its_statistic() -> Result<(), Error> {
    const SAMPLES: usize = 4;
    let mut random = Random::new(3, 0);
    for (detector, statistic, field, integration, target) in combinations(SAMPLES) {
        let deviation = (field.values_per_sample() as f64).sqrt().recip();
        let has_quadrature = field == Complex || statistic == Quadrature;
        let mut detect = |snr: f64| {
            let (mut power, mut sum, mut squares) = (snr, [0.0; 2], 0.0);
            for pulse in 0..SAMPLES {
                power = match (target, pulse) {
                    (Swerling1, 0) | (Swerling2, _) => snr * random.exponential(),
                    (Swerling3, 0) | (Swerling4, _) => {
                        snr * random.exponential().midpoint(random.exponential())
                    }
                    _ => power,
                };
                let i = power.sqrt() + deviation * random.normal();
                let q = f64::from(has_quadrature) * deviation * random.normal();
                (sum, squares) = ([sum[0] + i, sum[1] + q], squares + i * i + q * q);
            }
            match (statistic, integration) {
                (Matched, _) => sum[0],
                (_, Coherent) => sum[0].powi(2) + sum[1].powi(2),
                (_, Noncoherent) => squares,
            }
        };
        let threshold = detector.threshold(p(0.1));
        assert_rate(0.1, 20_000, || detect(0.0) > threshold);
        assert_rate(detector.detection_rate(p(0.1), 5.0)?, 20_000, || {
            detect(10_f64.sqrt()) > threshold
        });
    }
    Ok(())
}

#[test]
fn impossible_requests_are_refused() {
    assert_eq!(combinations(2).len(), 2 * (1 + 3 + 5 + 5));
    assert!(combinations(0).is_empty());
    let detector = energy(Real, 2, Steady);
    assert!(matches!(detector.required_snr_db(p(0.1), p(0.1)), Err(Error::BelowChance { .. })));
    assert!(detector.detection_rate(p(0.1), f64::NAN).is_err());
}

#[test]
fn the_likelihood_ratio_test_holds_its_rates_in_coloured_noise() -> Result<(), Error> {
    // First-order autoregressive noise of unit variance.
    let (signal, pole) = ([1.0, -0.5, 0.3, 0.8], 0.6_f64);
    let covariance: Vec<f64> = (0..16_i32).map(|k| pole.powi((k / 4 - k % 4).abs())).collect();
    let test = GaussianTest::coloured(&signal, Real, &covariance)?;
    let mut random = Random::new(4, 0);
    for (amplitude, rate) in [(0.0, 0.05), (1.0, test.detection_rate(p(0.05)))] {
        assert_rate(rate, 50_000, || {
            let mut noise = random.normal();
            let window = signal.map(|value| {
                noise = pole * noise + 0.8 * random.normal();
                amplitude * value + noise
            });
            test.score(&Windows::real(&window[..], 4).unwrap()).unwrap()[0]
                > test.threshold(p(0.05))
        });
    }
    Ok(())
}

#[test]
fn the_score_is_the_log_likelihood_ratio() -> Result<(), Error> {
    let test = GaussianTest::white(&[3.0, 4.0], Complex, 2.0)?;
    // For a complex sample it is (|x|^2 - |x - s|^2) / deviation^2.
    let scores = test.score(&Windows::new(vec![1.0, 1.0], Shape::complex(1))?)?;
    assert_close(scores[0], (2.0 - 13.0) / 4.0, 1e-14);
    Ok(())
}

#[test]
fn the_likelihood_ratio_test_refuses_bad_models() {
    for covariance in [[1.0, 1.0, 1.0, 1.0], [1.0, 0.5, 0.0, 1.0], [1.0, 0.0, 0.0, -1.0]] {
        let test = GaussianTest::coloured(&[1.0, 0.0], Real, &covariance);
        assert_eq!(test, Err(Error::BadCovariance { row: 2 }));
    }
    for (signal, deviation) in [(&[][..], 1.0), (&[1.0], 1.0), (&[0.0; 2], 1.0), (&[1.0; 2], 0.0)] {
        assert!(GaussianTest::white(signal, Complex, deviation).is_err());
    }
}
