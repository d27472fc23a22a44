use std::path::Path;

use proptest::prelude::*;
use proptest::test_runner::{RngAlgorithm, TestRng, TestRunner};
use sigdet_core::{Field, Samples};

use super::*;

fn kept(name: &str) -> Vec<u8> {
    std::fs::read(
        Path::new(env!("CARGO_MANIFEST_DIR"))
            .join("tests/models/v1")
            .join(name)
            .with_extension("json"),
    )
    .unwrap()
}

fn kept_names() -> impl Iterator<Item = &'static str> {
    Method::NAMES[1..].iter().copied().chain(["baseband"])
}

/// What a model makes of a fixed, irregular signal: three windows' scores, and a scan's peaks.
fn responses(model: &Model) -> Vec<f64> {
    let values: Vec<f64> =
        (0..6000_u64).map(|n| (n * n * 7919 % 10_007) as f64 / 2500.0 - 2.0).collect();
    let scores = model
        .score(&Windows::new(&values[..3 * model.shape().width()], model.shape()).unwrap())
        .unwrap();
    let model = Model { threshold: f64::NEG_INFINITY, ..model.clone() };
    let source = Samples { values: values.into(), field: Field::Real };
    let events = model
        .scanner(Field::Real, 1000.0)
        .unwrap()
        .scan(&source, 0..u64::MAX, &Unmonitored)
        .unwrap()
        .0;
    scores
        .into_iter()
        .chain(events[..3].iter().flat_map(|event| [event.span.start, event.score]))
        .collect()
}

/// These files are what released versions wrote. They must never be regenerated.
#[test]
fn models_of_format_version_1_open_whole() {
    let expected: serde_json::Value = serde_json::from_slice(&kept("responses")).unwrap();
    for name in kept_names() {
        let model = Model::from_json(&kept(name)).unwrap();
        assert!(model.to_json().as_bytes() == kept(name), "{name}");
        let (found, expected): (_, Vec<f64>) =
            (responses(&model), serde_json::from_value(expected[name].clone()).unwrap_or_default());
        assert!(
            found.len() == expected.len()
                && found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-4 * b.abs().max(1.0)),
            "{name}: {found:?}"
        );
    }
}

#[test]
fn a_saved_model_scores_exactly_as_before() {
    for (seed, method) in (0..).zip(methods()) {
        let (shape, scale) = (
            if seed % 2 == 0 { Shape::real(9) } else { Shape::complex(8) },
            1e-3_f64.powi(seed as i32 - 4),
        );
        let examples = easy_examples(60, shape, scale, seed);
        for threshold in [1.0 / 3.0, f64::INFINITY, f64::NEG_INFINITY] {
            let before = Model { threshold, ..model(&examples, &options(method, shape, scale)) };
            let after = Model::from_json(before.to_json().as_bytes()).unwrap();
            assert_eq!(
                (after.threshold, after.promise, after.scanning),
                (threshold, before.promise, before.scanning)
            );
            assert_eq!(
                after.score(examples.windows()).unwrap(),
                before.score(examples.windows()).unwrap(),
                "{method}"
            );
        }
    }
}

#[test]
fn a_newer_or_damaged_file_is_named_as_such() {
    let message = |text: &[u8]| Model::from_json(text).unwrap_err().to_string();
    assert!(
        message(br#"{"format": "sigdet-model", "version": 99, "new": 1}"#)
            .contains("upgrade sigdet")
    );
    let whole = kept("eigen");
    for text in [&b""[..], b"{}", b"label,s0\n", &whole[..whole.len() / 2]] {
        assert!(message(text).contains("not a whole sigdet model"));
    }
}

#[test]
fn a_model_with_any_number_changed_is_refused_or_usable() {
    let replacements = [
        "0",
        "-1",
        "1",
        "2",
        "1e308",
        "-1e308",
        "1e-320",
        "4294967296",
        "18446744073709551615",
        "null",
        "0.5",
        "70000",
    ];
    for name in kept_names() {
        let text = String::from_utf8(kept(name)).unwrap();
        let starts: Vec<usize> = text
            .match_indices([':', '['])
            .map(|(place, _)| place + 1)
            .filter(|&place| {
                text[place..].starts_with(|next: char| next.is_ascii_digit() || next == '-')
            })
            .collect();
        let mut runner = TestRunner::new_with_rng(
            ProptestConfig { cases: 150, failure_persistence: None, ..Default::default() },
            TestRng::deterministic_rng(RngAlgorithm::ChaCha),
        );
        let check = |(start, replacement): (usize, &str)| {
            let end = start + text[start..].find([',', ']', '}']).unwrap();
            let Ok(model) =
                Model::from_json([&text[..start], replacement, &text[end..]].concat().as_bytes())
            else {
                return Ok(());
            };
            let values = Random::new(0, 0).normals(3000.max(model.shape().width()));
            let scores = model
                .score(&Windows::new(&values[..model.shape().width()], model.shape()).unwrap());
            prop_assert!(scores.is_err() || scores.unwrap()[0].is_finite());
            let source = Samples { values: values.into(), field: Field::Real };
            let events = model
                .scanner(Field::Real, 1000.0)
                .ok()
                .and_then(|scanner| scanner.scan(&source, 0..u64::MAX, &Unmonitored).ok());
            prop_assert!(
                events.is_none_or(|(events, _)| events.iter().all(|event| event.score.is_finite()))
            );
            Ok(())
        };
        runner
            .run(
                &(prop::sample::select(starts), prop::sample::select(replacements.to_vec())),
                check,
            )
            .unwrap_or_else(|error| panic!("{name}: {error}"));
    }
}
