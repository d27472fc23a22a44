//! The solver against linfa-svm, its own optimality conditions, and inputs that broke others.

mod peer;

use std::sync::Arc;

use ndarray::ArrayView1;
use peer::{blobs, linfa_fit};
use sigdet_kernel_svm::{
    Error, Examples, Fit, Folds, Grid, Kernel, Scorer, Settings, Svm, Unmonitored, Windows,
};

fn fit(examples: &Examples<'_>, kernel: Kernel, c: f64) -> Result<Fit, Error> {
    Settings::new(kernel, c)?.fit(examples, &Unmonitored)
}

fn plain_score(svm: &Svm, window: &[f64]) -> f64 {
    let terms = svm.support_vectors().rows().zip(svm.coefficients());
    svm.bias()
        + terms.map(|(vector, weight)| weight * svm.kernel().value(vector, window)).sum::<f64>()
}

fn mapped(examples: &Examples<'_>, map: impl Fn(f64) -> f64) -> Examples<'static> {
    let values: Vec<f64> = examples.windows().values().iter().map(|&value| map(value)).collect();
    Examples::new(Windows::new(values, examples.shape()).unwrap(), examples.labels().to_vec())
        .unwrap()
}

#[test]
fn objective_and_scores_agree_with_linfa() {
    for (rows, width, kernel, cs) in [
        (200, 2, Kernel::Gaussian { gamma: 0.5 }, [1.0, 1.0]),
        (1200, 5, Kernel::Gaussian { gamma: 0.2 }, [0.5, 4.0]),
        (900, 60, Kernel::Gaussian { gamma: 0.02 }, [300.0, 300.0]),
        (600, 4, Kernel::Linear, [1.0, 1.0]),
        (500, 3, Kernel::Polynomial { degree: 3, gamma: 1.0, offset: 1.0 }, [0.02, 0.02]),
    ] {
        let examples = blobs(rows, width, 1);
        let settings =
            Settings::new(kernel.clone(), 1.0).unwrap().class_weights(cs[0], cs[1]).unwrap();
        let (ours, theirs) = (
            settings.fit(&examples, &Unmonitored).unwrap(),
            linfa_fit(&examples, &kernel, cs, 1e-6),
        );
        let expansion = |row: &[f64]| theirs.weighted_sum(&ArrayView1::from(row));
        let objective: f64 = examples
            .windows()
            .rows()
            .zip(&theirs.alpha)
            .map(|(row, beta)| beta * expansion(row) / 2.0 - beta.abs())
            .sum();
        assert!(
            ours.converged && (ours.dual_objective / objective - 1.0).abs() < 1e-5,
            "{kernel:?}: {} {objective}",
            ours.dual_objective
        );

        let test = blobs(100, width, 2);
        for (score, row) in
            ours.svm.score(test.windows()).unwrap().iter().zip(test.windows().rows())
        {
            assert!(
                (score - (expansion(row) - theirs.rho)).abs() < 5e-3 * score.abs().max(1.0),
                "{kernel:?}"
            );
        }
    }
}

#[test]
fn the_optimality_conditions_hold_in_plain_arithmetic() {
    for (rows, width, c, cache) in
        [(4000, 2, 1.0, 200), (3000, 16, 10.0, 200), (1500, 64, 1.0, 1), (1500, 2, 1000.0, 0)]
    {
        let examples = blobs(rows, width, 3);
        let settings = Settings::new(Kernel::Gaussian { gamma: 1.0 / width as f64 }, c)
            .unwrap()
            .cache_megabytes(cache);
        let Fit { svm, support, converged, .. } = settings.fit(&examples, &Unmonitored).unwrap();
        assert!(converged && svm.coefficients().iter().sum::<f64>().abs() < 1e-9 * c);
        for (example, (row, &label)) in examples.windows().rows().zip(examples.labels()).enumerate()
        {
            let alpha = support
                .binary_search(&example)
                .map_or(0.0, |place| svm.coefficients()[place].abs());
            let slack = 1.0 - plain_score(&svm, row) * if label { 1.0 } else { -1.0 };
            assert!(
                alpha <= c && (alpha == c || slack < 1.1e-3) && (alpha == 0.0 || slack > -1.1e-3)
            );
        }
    }
}

#[test]
fn fast_scores_match_plain_ones_on_badly_scaled_data() {
    let plain = blobs(700, 7, 4);
    let outlying = |value: f64| if value > 3.5 { 1e6 } else { value };
    for (examples, gamma) in [
        (mapped(&plain, |value| value * 1e-21), 1e41),
        (mapped(&plain, |value| value * 1e9 + 1e15), 1e-19),
        (mapped(&plain, outlying), 0.1),
        (mapped(&plain, |value| value), 50.0),
    ] {
        let svm = fit(&examples, Kernel::Gaussian { gamma }, 1.0).unwrap().svm;
        let far = Windows::real([examples.windows().values(), &[9e99; 7]].concat(), 7).unwrap();
        for (score, row) in svm.score(&far).unwrap().iter().zip(far.rows()) {
            assert!((score - plain_score(&svm, row)).abs() < 2e-4, "gamma {gamma}");
        }
    }
}

#[test]
fn a_custom_kernel_gives_the_built_in_machine() {
    let (examples, gaussian) = (blobs(600, 3, 5), Kernel::Gaussian { gamma: 0.3 });
    let built_in = fit(&examples, gaussian.clone(), 2.0).unwrap();
    let custom =
        fit(&examples, Kernel::Custom(Arc::new(move |a, b| gaussian.value(a, b))), 2.0).unwrap();
    let [a, b] = [built_in, custom].map(|fit| fit.svm.score(examples.windows()).unwrap());
    assert!(a.iter().zip(b).all(|(a, b)| (a - b).abs() < 5e-3));
}

#[test]
fn a_hopelessly_scaled_problem_ends_and_says_so() {
    let examples = Examples::new(
        Windows::real(vec![1.0, 99999.0, 2.0, 99999.0], 2).unwrap(),
        vec![false, true],
    )
    .unwrap();
    let hopeless =
        fit(&examples, Kernel::Polynomial { degree: 2, gamma: 1.0, offset: 0.0 }, 1.0).unwrap();
    let scores = hopeless.svm.score(examples.windows()).unwrap();
    assert!(
        !hopeless.converged || ((scores[0] + 1.0).abs() < 1e-2 && (scores[1] - 1.0).abs() < 1e-2)
    );

    let examples = mapped(&blobs(40, 2, 6), |value| value + 1e9);
    assert!(!fit(&examples, Kernel::Linear, 1.0).unwrap().converged);
}

#[test]
fn an_overflowing_kernel_names_its_setting() {
    let examples = mapped(&blobs(20, 2, 7), |value| value * 1e40);
    let error =
        fit(&examples, Kernel::Polynomial { degree: 9, gamma: 1.0, offset: 0.0 }, 1.0).unwrap_err();
    assert!(error.to_string().contains("degree (9)"), "{error}");
    let not_a_number = Kernel::Custom(Arc::new(|a, b| if a == b { 1.0 } else { f64::NAN }));
    assert!(matches!(fit(&examples, not_a_number, 1.0), Err(Error::Overflow { .. })));
}

#[test]
fn positive_means_signal_whichever_class_comes_first() {
    let examples = blobs(60, 1, 8);
    for order in [(0..60).collect::<Vec<_>>(), (0..60).rev().collect()] {
        let svm = fit(&examples.select(&order).unwrap(), Kernel::Linear, 1.0).unwrap().svm;
        assert!(plain_score(&svm, &[4.0]) > 0.0 && plain_score(&svm, &[-2.0]) < 0.0);
    }
}

#[test]
fn one_class_and_bad_settings_are_refused() {
    assert!(blobs(6, 1, 9).select(&[0, 2]).unwrap_err().to_string().contains("only one class"));
    let weighted = Settings::new(Kernel::Linear, 1.0).unwrap().class_weights(1.0, 0.0);
    assert!(weighted.unwrap_err().to_string().contains("only one class"));
    assert!(Settings::new(Kernel::Linear, f64::NAN).is_err());
    assert!(Settings::new(Kernel::Gaussian { gamma: 0.0 }, 1.0).is_err());
}

#[test]
fn tuning_comes_close_to_the_optimum_on_any_number_of_threads() {
    let examples = blobs(1400, 3, 10);
    let folds = Folds::stratified(examples.labels(), 3, 0).unwrap();
    let [one, three] = [1, 3].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| {
            Grid::for_windows(examples.windows()).tune(&examples, &folds, &Unmonitored).unwrap()
        })
    });
    assert_eq!(one.fit.svm.coefficients(), three.fit.svm.coefficients());
    // The optimal error is Q(1), and its standard error here is 0.01.
    assert!(one.held_out.error_rate() < 0.159 + 0.03);
}
