use sigdet_core::{Cancelled, Samples};
use sigdet_train::{Error, Merit};

use super::*;

#[test]
fn every_method_learns_real_and_complex_windows_in_any_unit() {
    for (method, shape) in methods()
        .flat_map(|method| [Shape::real(10), Shape::complex(5)].map(|shape| (method, shape)))
    {
        let in_unit = |scale: f64| {
            let model = model(&easy_examples(300, shape, scale, 1), &options(method, shape, scale));
            let test = easy_examples(500, shape, scale, 2);
            assert!(error_rate(&model, &test) < 0.14, "{method} on {shape}");
            detections(&model, test.windows())
        };
        let plain = in_unit(1.0);
        assert!(in_unit(1e-21) == plain && in_unit(1e9) == plain, "{method} on {shape}");
    }
}

#[test]
fn a_seed_gives_one_model_on_any_number_of_threads() {
    let examples = easy_examples(200, Shape::real(12), 1.0, 3);
    for method in methods() {
        let on_threads = |threads| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| model(&examples, &options(method, examples.shape(), 1.0)).to_json())
        };
        assert!(on_threads(1) == on_threads(3), "{method}");
    }
}

#[test]
fn a_scanned_score_is_that_of_the_window_cut_out() {
    for (method, shape) in methods()
        .flat_map(|method| [Shape::real(20), Shape::complex(10)].map(|shape| (method, shape)))
    {
        let model = with_threshold(
            model(&easy_examples(120, shape, 1.0, 4), &options(method, shape, 1.0)),
            f64::NEG_INFINITY,
        );
        let recording = easy_examples(300, shape, 1.0, 5);
        let source = Samples {
            values: recording.windows().values().into(),
            field: shape.field,
            channels: 1,
        };
        let events = model
            .scanner(shape.field, 1.0)
            .unwrap()
            .scan(&source, 0..u64::MAX, &Unmonitored)
            .unwrap()
            .0;
        let cut = events.iter().map(|event| {
            &source.values[event.span.start as usize * shape.field.values_per_sample()..]
                [..shape.width()]
        });
        let expected =
            model.score(&Windows::new(cut.collect::<Vec<_>>().concat(), shape).unwrap()).unwrap();
        assert!(events.len() > 50, "{method}");
        assert!(
            events
                .iter()
                .zip(expected)
                .all(|(event, score)| (event.score - score).abs() < 1e-5 * score.abs().max(1.0)),
            "{method}"
        );
    }
}

#[test]
fn the_shortest_windows_and_the_fewest_examples_train() {
    for (method, length) in methods().flat_map(|method| [2, 3, 9].map(|length| (method, length))) {
        let examples = easy_examples(10, Shape::real(length), 1.0, 6);
        assert!(!model(&examples, &options(method, examples.shape(), 1.0)).threshold().is_nan());
    }
    let too_few =
        train(&easy_examples(8, Shape::real(4), 1.0, 6), None, &Options::default(), &Unmonitored);
    assert!(matches!(too_few, Err(Error::TooFewExamples { noise: 4, signal: 4 })));
}

#[test]
fn awkward_tables_train_a_sensible_default() {
    let shape = Shape::real(24);
    let plain = easy_examples(8000, shape, 1.0, 7);
    let test = easy_examples(2000, shape, 1.0, 8);
    let edited = |examples: &Examples<'_>, edit: &dyn Fn(usize, f64) -> f64| {
        let values: Vec<f64> = examples
            .windows()
            .values()
            .iter()
            .enumerate()
            .map(|(place, &value)| edit(place, value))
            .collect();
        Examples::new(Windows::new(values, shape).unwrap(), examples.labels().to_vec()).unwrap()
    };
    let rows =
        |rows: &mut dyn Iterator<Item = usize>| plain.select(&rows.collect::<Vec<_>>()).unwrap();
    let constant_columns = |place: usize, value: f64| if place % 24 < 3 { 7.0 } else { value };
    let loud = |window: usize| {
        edited(&rows(&mut (0..200)), &|place, value| {
            if place / 24 == window { 2500.0 * value } else { value }
        })
    };
    for (name, examples, test) in [
        (
            "constant columns",
            edited(&rows(&mut (0..200)), &constant_columns),
            &edited(&test, &constant_columns),
        ),
        ("duplicate rows", rows(&mut (0..300).map(|row| row % 60)), &test),
        ("1 to 1,000", rows(&mut (0..8000).filter(|row| row % 2 == 0 || *row < 8)), &test),
        ("loud noise", loud(10), &test),
        ("loud signal", loud(11), &test),
    ] {
        let error = error_rate(&model(&examples, &Options::default()), test);
        assert!(error < 0.2, "{name}: {error}");
    }
}

#[test]
fn groups_keep_validation_honest() {
    // Each group has a waveform and a label of its own, so nothing carries over to a new group.
    let mut random = Random::new(9, 0);
    let (waveforms, groups): (_, Vec<usize>) =
        (random.normals(40 * 8), (0..400).map(|window| window % 40).collect());
    let values: Vec<f64> =
        (0..400 * 8).map(|place| waveforms[place % (40 * 8)] + 0.05 * random.normal()).collect();
    let examples = Examples::new(
        Windows::real(values, 8).unwrap(),
        groups.iter().map(|group| group % 2 == 1).collect::<Vec<_>>(),
    )
    .unwrap();
    let best_auc = |groups| {
        train(&examples, groups, &Options::default(), &Unmonitored)
            .unwrap()
            .standings
            .iter()
            .map(|standing| if let Merit::Windows { auc, .. } = standing.merit { auc } else { 0.0 })
            .fold(0.0, f64::max)
    };
    assert!(best_auc(None) > 0.99 && best_auc(Some(&groups)) < 0.85);
}

#[test]
fn long_work_can_be_cancelled() {
    let examples = easy_examples(100, Shape::real(8), 1.0, 10);
    for method in methods().filter(|&method| method != Method::Energy) {
        let result =
            train(&examples, None, &options(method, examples.shape(), 1.0), &|_: &str, _, _| {
                Err(Cancelled)
            });
        assert_eq!(result.unwrap_err().to_string(), "interrupted", "{method}");
    }
}
