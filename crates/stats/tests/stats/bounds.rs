use sigdet_stats::*;

use crate::{CONFIDENCE, assert_close, assert_rate, p};

#[test]
fn binomial_intervals_match_scipy() -> Result<(), Error> {
    let Interval { low, high } = clopper_pearson(3, 100, CONFIDENCE)?;
    assert_close(low, 0.00622997, 1e-6);
    assert_close(high, 0.08517605, 1e-7);
    assert_close(clopper_pearson(1, 10_000_000, CONFIDENCE)?.high, 5.571642116990813e-7, 1e-9);
    assert_close(clopper_pearson(10, 10, CONFIDENCE)?.low, 0.025_f64.powf(0.1), 1e-12);
    assert_eq!(clopper_pearson(0, 0, CONFIDENCE)?, Interval { low: 0.0, high: 1.0 });
    assert!(clopper_pearson(2, 1, CONFIDENCE).is_err());
    Ok(())
}

#[test]
fn poisson_bounds_match_tables() {
    assert_close(poisson_upper_bound(0, CONFIDENCE), 20_f64.ln(), 1e-11);
    let Interval { low, high } = poisson_interval(10, CONFIDENCE);
    assert_close(low, 4.795389, 1e-6);
    assert_close(high, 18.390356, 1e-6);
    assert_eq!(poisson_interval(0, CONFIDENCE).low, 0.0);
}

#[test]
fn the_mean_has_students_interval() -> Result<(), Error> {
    let (mean, interval) = mean_interval(&[1.0, 2.0, 3.0, 4.0, 5.0], CONFIDENCE)?;
    assert_close(mean, 3.0, 1e-15);
    assert_close(interval.high - mean, 2.7764451051977987 * 0.5_f64.sqrt(), 1e-11);
    assert!(mean_interval(&[1.0], CONFIDENCE).is_err());
    assert!(mean_interval(&[1.0, f64::INFINITY], CONFIDENCE).is_err());
    Ok(())
}

#[test]
fn margins_and_sample_sizes_agree() -> Result<(), Error> {
    assert_close(dkw_margin(200, CONFIDENCE), 40_f64.ln().sqrt() / 20.0, 1e-14);
    assert_eq!(hoeffding_sample_size(0.01, CONFIDENCE)?, 18_445);
    assert_close(
        vc_margin(10, 500, CONFIDENCE).powi(2) * 500.0,
        10.0 * 100_f64.ln() + 10.0 + 80_f64.ln(),
        1e-14,
    );
    assert!(vc_margin(1000, 10, CONFIDENCE) > 1.0);
    let n = vc_sample_size(10, 0.1, CONFIDENCE)?;
    assert!(vc_margin(10, n, CONFIDENCE) <= 0.1 && vc_margin(10, n - 1, CONFIDENCE) > 0.1);
    let n = clopper_pearson_sample_size(0.05, CONFIDENCE)? as u64;
    let reach = |half| clopper_pearson(half, 2 * half, CONFIDENCE).map(|interval| interval.high);
    assert!(reach(n.div_ceil(2))? <= 0.55 && reach((n - 1) / 2)? > 0.55);
    for margin in [0.0, -1.0, f64::NAN] {
        assert!(dkw_sample_size(margin, CONFIDENCE).is_err());
    }
    Ok(())
}

#[test]
fn ranks_and_window_counts_match_scipy() {
    assert_eq!(
        [0.05, 0.01, 0.001].map(|rate| noise_windows_needed(p(rate), CONFIDENCE)),
        [59, 299, 2995]
    );
    let rank = |count, rate| order_statistic_rank(count, p(rate), CONFIDENCE);
    assert_eq!([rank(1000, 0.01), rank(1000, 0.05)], [Some(996), Some(962)]);
    assert_eq!([rank(0, 0.01), rank(298, 0.01), rank(299, 0.01)], [None, None, Some(299)]);
    for count in 1..2000 {
        assert_eq!(rank(count, supported_false_alarm_rate(count, CONFIDENCE)), Some(count));
    }
}

#[test]
fn a_noise_threshold_fails_as_seldom_as_it_claims() {
    // The threshold is the second highest of 38 uniform scores.
    let failure = 0.9_f64.powi(38) + 3.8 * 0.9_f64.powi(37);
    let mut random = Random::new(5, 0);
    assert_rate(failure, 10_000, || {
        let scores: Vec<f64> = (0..38).map(|_| random.uniform()).collect();
        order_statistic_threshold(&scores, p(0.1), p(0.9)).unwrap() < 0.9
    });
}

#[test]
fn too_few_windows_are_explained() {
    let error = order_statistic_threshold(&[0.0; 100], p(0.01), CONFIDENCE).unwrap_err();
    let message = error.to_string();
    assert!(message.contains("needs 299") && message.contains("0.0296 or more"), "{message}");
    assert!(order_statistic_threshold(&[f64::NAN; 300], p(0.01), CONFIDENCE).is_err());
}

#[test]
fn the_allowed_alarms_are_the_most_that_prove_the_rate() {
    for expected in [3.0, 4.8, 100.0, 1e6, 1e12] {
        let count = alarms_allowed(expected, CONFIDENCE).unwrap();
        assert!(poisson_upper_bound(count, CONFIDENCE) <= expected);
        assert!(poisson_upper_bound(count + 1, CONFIDENCE) > expected);
    }
    assert_eq!([2.99, -1.0, f64::NAN].map(|mean| alarms_allowed(mean, CONFIDENCE)), [None; 3]);
    assert!(
        [1e300, f64::INFINITY].iter().all(|&mean| alarms_allowed(mean, CONFIDENCE) > Some(1 << 63))
    );
}
