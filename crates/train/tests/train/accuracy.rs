use sigdet_core::Scorer;
use sigdet_simulate::Problem;
use sigdet_train::Rule;

use super::*;

/// The mean error above the optimum, in points, with 420 examples a class.
fn excess(name: &str, method: Method, draws: u64) -> f64 {
    let problem = Problem::named(name).unwrap();
    let of_draw = |draw| {
        let mut random = Random::new(1, draw);
        let model =
            model(&problem.examples(420, &mut random), &Options { method, ..Options::default() });
        let test = problem.examples(8000, &mut random);
        error_rate(&model, &test)
            - sigdet_stats::Confusion::at(
                &problem.score(test.windows()).unwrap(),
                test.labels(),
                0.0,
            )
            .error_rate()
    };
    100.0 * (0..draws).map(of_draw).sum::<f64>() / draws as f64
}

#[test]
fn the_default_is_close_to_optimal_on_problems_with_a_known_optimum() {
    assert!(excess("srm", Method::Auto, 30) < 0.15);
    for name in ["coloured", "fading", "components", "known-phase", "chirp"] {
        let excess = excess(name, Method::Auto, 8);
        assert!(excess < 0.5, "{name}: {excess}");
    }
}

#[test]
fn voronoi_cells_beat_full_resolution_on_the_published_problem() {
    let cells = excess("srm", Method::Wigner, 16);
    let full = excess("srm", Method::WignerFull, 16);
    assert!(cells < 2.0 && cells < full, "{cells} {full}");
}

#[test]
fn the_semiparametric_methods_reach_their_detection_rates() {
    let problem = Problem::named("semiparam").unwrap();
    let signal = Some(Windows::real(problem.modelled_signal().unwrap(), 3).unwrap());
    for (method, least) in
        [(Method::SemiparamHard, 0.275), (Method::Semiparam, 0.307), (Method::Auto, 0.307)]
    {
        let options = Options {
            method,
            signal: signal.clone(),
            sigma: Some(3.0),
            rule: Rule::PerWindow(probability(0.01)),
            ..Options::default()
        };
        let of_draw = |draw| {
            let mut random = Random::new(2, draw);
            share_detected(
                &model(&problem.examples(100, &mut random), &options),
                &problem.windows(40_000, true, &mut random),
            )
        };
        let mean = (0..30).map(of_draw).sum::<f64>() / 30.0;
        assert!(mean > least, "{method}: {mean}");
    }
}
