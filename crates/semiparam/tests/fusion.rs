//! Both tests against closed forms and simulation.

use sigdet_kernel_svm::{Kernel, Settings, Svm};
use sigdet_semiparam::{
    Error, HardTest, Performance, Probability, Random, Rate, Scorer, SoftTest, Subspace,
    Unmonitored, Windows,
};
use sigdet_simulate::{Problem, Signal};
use sigdet_stats::{Roc, q};

fn probability(value: f64) -> Probability {
    Probability::new(value).unwrap()
}

fn row(values: &[f64]) -> Windows<'_> {
    Windows::real(values, values.len()).unwrap()
}

fn subspace_of(problem: &Problem) -> Subspace {
    Subspace::new(&row(&problem.modelled_signal().unwrap()), None, problem.deviation).unwrap()
}

fn share_above(scorer: &dyn Scorer, windows: &Windows<'_>, threshold: f64) -> f64 {
    Rate::of_scores(scorer.score(windows).unwrap().iter().map(|score| score - threshold)).get()
}

/// Four standard errors of the count, and the 2% that simulation may be off by.
#[track_caller]
fn assert_rate(found: f64, expected: f64, trials: usize) {
    let allowed = 4.0 * (expected * (1.0 - expected) / trials as f64).sqrt() + 0.02 * expected;
    assert!((found - expected).abs() < allowed, "{found} is not {expected}");
}

fn published_test(
    problem: &Problem,
    gamma: f64,
    c: f64,
    unseen: usize,
    random: &mut Random,
) -> HardTest<Svm> {
    let subspace = subspace_of(problem);
    let examples = subspace.unmodelled_examples(&problem.examples(100, random)).unwrap();
    let svm = Settings::new(Kernel::Gaussian { gamma }, c)
        .unwrap()
        .fit(&examples, &Unmonitored)
        .unwrap()
        .svm;
    let beta = Rate::of_scores(
        svm.score(&subspace.unmodelled(&problem.windows(unseen, true, random)).unwrap()).unwrap(),
    );
    HardTest::new(subspace, svm, beta, random.seed(), &Unmonitored).unwrap()
}

#[test]
fn equations_13_and_14_give_the_check_values() {
    let performance =
        Performance::new(5.0 / 3.0, Rate { hits: 3, trials: 10 }, Rate { hits: 6, trials: 10 })
            .unwrap();
    let threshold = performance.threshold(probability(0.01));
    assert!((threshold - 2.705301085997059).abs() < 1e-9);
    assert!((performance.detection_rate(threshold) - 0.2920340208192896).abs() < 1e-9);
}

#[test]
fn rates_of_zero_and_one_and_no_modelled_signal_stay_sensible() {
    let (never, always) = (Rate { hits: 0, trials: 100 }, Rate { hits: 100, trials: 100 });
    for (rho, alpha, beta, least_detected) in [
        (1.0, never, always, 0.999),
        (0.0, Rate { hits: 5, trials: 100 }, always, 0.199),
        (0.0, never, never, 0.0099),
    ] {
        let performance = Performance::new(rho, alpha, beta).unwrap();
        let threshold = performance.threshold(probability(0.01));
        assert!((performance.false_alarm_rate(threshold) - 0.01).abs() < 1e-12);
        assert!(performance.detection_rate(threshold) > least_detected);
    }
    let vague = Performance::new(1.0, never, always).unwrap();
    assert!(matches!(vague.exact_threshold(probability(0.01)), Err(Error::RateTooLow(_))));
}

#[test]
fn an_overfitted_inner_detector_keeps_the_predicted_rates() {
    let (problem, trials) = (Problem::named("semiparam").unwrap(), 300_000);
    let [noise, signal] = [false, true]
        .map(|label| problem.windows(trials, label, &mut Random::new(1, label.into())));
    for draw in 0..6 {
        let test = published_test(&problem, 0.5, 10.0, trials, &mut Random::new(2, draw));
        let threshold = test.performance().exact_threshold(probability(0.01)).unwrap();
        assert_rate(share_above(&test, &noise, threshold), 0.01, trials);
        assert_rate(
            share_above(&test, &signal, threshold),
            test.performance().detection_rate(threshold),
            trials,
        );
    }
}

#[test]
fn the_band_covers_the_true_roc_as_often_as_it_claims() {
    let (rho, alpha, beta, confidence) = (5.0 / 3.0, 0.3, 0.6, probability(0.8));
    let mut random = Random::new(3, 0);
    let covers = |_: &usize| {
        let [seen_alpha, seen_beta] =
            [alpha, beta].map(|rate| Rate::of_scores((0..100).map(|_| rate - random.uniform())));
        let performance = Performance::new(rho, seen_alpha, seen_beta).unwrap();
        let tail = |level: f64, fires: f64| {
            q(level) * (1.0 - fires) + q(level - performance.shift()) * fires
        };
        [0.0, 1.0, 2.0, 3.0, 4.0].into_iter().all(|threshold| {
            let band = performance.detection_band(probability(tail(threshold, alpha)), confidence);
            band.high - band.low < 0.25
                && (band.low..=band.high).contains(&tail(threshold - rho, beta))
        })
    };
    assert!((0..300).filter(covers).count() >= 240);
}

#[test]
fn soft_fusion_comes_near_the_limit_at_its_exact_rate() {
    for (name, allowed) in [("semiparam", 0.012), ("two-modes", 0.03), ("four-modes", 0.03)] {
        let (problem, trials, draws) = (Problem::named(name).unwrap(), 100_000, 8);
        let test_set = problem.examples(trials, &mut Random::new(4, 0));
        let detected = |scorer: &dyn Scorer| {
            Roc::new(&scorer.score(test_set.windows()).unwrap(), test_set.labels())
                .unwrap()
                .detection_rate_at(0.01)
        };
        let mut total = 0.0;
        for draw in 0..draws {
            let test = SoftTest::fit(
                subspace_of(&problem),
                &problem.windows(100, true, &mut Random::new(5, draw)),
                draw,
            )
            .unwrap();
            let threshold = test.threshold(probability(0.01), draw, &Unmonitored).unwrap();
            assert_rate(share_above(&test, &test_set.class(false), threshold), 0.01, trials);
            total += detected(&test);
        }
        let shortfall = detected(&problem) - total / draws as f64;
        assert!(shortfall < allowed, "{name}: {shortfall}");
    }
}

#[test]
fn soft_fusion_learns_a_wide_part_with_zero_mean_and_needs_no_modelled_signal() {
    let length = 60;
    let wave = |rate: f64| {
        (0..length)
            .map(|time| if time == 0 { 0.0 } else { 0.5 * (rate * time as f64).sin() })
            .collect()
    };
    let problem = Problem {
        length,
        deviation: 1.0,
        correlation: 0.0,
        signal: Signal::Fading(vec![wave(0.4), wave(1.9)]),
    };
    let first_axis: Vec<f64> = (0..length).map(|time| f64::from(time == 0)).collect();
    let subspace = Subspace::new(&row(&vec![0.0; length]), Some(&row(&first_axis)), 1.0).unwrap();
    let mut random = Random::new(6, 0);
    let test = SoftTest::fit(subspace, &problem.windows(300, true, &mut random), 0).unwrap();
    let threshold = test.threshold(probability(0.01), 0, &Unmonitored).unwrap();
    assert_rate(
        share_above(&test, &problem.windows(100_000, false, &mut random), threshold),
        0.01,
        100_000,
    );
    let test_set = problem.examples(30_000, &mut random);
    let limit = Roc::new(&problem.score(test_set.windows()).unwrap(), test_set.labels())
        .unwrap()
        .detection_rate_at(0.01);
    assert!(share_above(&test, &test_set.class(true), threshold) > limit - 0.06);
}

#[test]
fn a_skewed_subspace_is_completed_and_a_bad_one_is_refused() {
    let directions = Windows::real(vec![1.0, 1.0, 0.0, 0.0, 3.0, 1.0, 1.0, 0.0], 4).unwrap();
    let subspace = Subspace::new(&row(&[2.0, 0.0, 1.0, 0.0]), Some(&directions), 0.5).unwrap();
    assert!((subspace.rho() - 20_f64.sqrt()).abs() < 1e-12);
    assert!(
        subspace.unmodelled(&directions).unwrap().values().iter().all(|value| value.abs() < 1e-12)
    );
    let outside = subspace.unmodelled(&row(&[1.0, -1.0, -2.0, 3.0])).unwrap().into_values();
    assert!((outside[0].hypot(outside[1]) - 15_f64.sqrt()).abs() < 1e-12);

    let with = |signal: &[f64], directions: Option<&Windows<'_>>| {
        Subspace::new(&row(signal), directions, 1.0).unwrap_err()
    };
    assert!(matches!(
        with(&[0.0, 0.0, 0.0, 1.0], Some(&directions)),
        Error::SignalOutsideSubspace(_)
    ));
    assert_eq!(
        with(&[1.0, 1.0, 0.0, 0.0], Some(&directions.select(&[0, 0]))),
        Error::DependentDirection(2)
    );
    assert_eq!(with(&[0.0; 4], None), Error::NoDirection);
}

#[cfg(feature = "linfa")]
#[test]
fn a_linfa_machine_can_be_the_inner_detector() {
    use linfa::prelude::*;

    let problem = Problem::named("semiparam").unwrap();
    let ours = published_test(&problem, 0.05, 1.0, 100, &mut Random::new(7, 0));
    let examples = ours
        .subspace()
        .unmodelled_examples(&problem.examples(100, &mut Random::new(7, 0)))
        .unwrap();
    let records =
        ndarray::Array2::from_shape_vec((200, 2), examples.windows().values().to_vec()).unwrap();
    let data = Dataset::new(records, ndarray::Array1::from(examples.labels().to_vec()));
    let svm = linfa_svm::Svm::<f64, bool>::params().gaussian_kernel(20.0).fit(&data).unwrap();
    let beta = ours.performance().inner_rates()[1];
    let theirs = HardTest::new(
        subspace_of(&problem),
        sigdet_semiparam::LinfaSvm { svm, length: 2 },
        beta,
        0,
        &Unmonitored,
    )
    .unwrap();
    assert!((theirs.performance().shift() - ours.performance().shift()).abs() < 0.02);
}
