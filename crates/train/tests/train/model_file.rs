use std::path::Path;

use proptest::prelude::*;
use proptest::test_runner::{RngAlgorithm, TestRng, TestRunner};
use sigdet_core::{Field, Samples};

use super::*;

fn kept(name: &str) -> Vec<u8> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/models");
    std::fs::read(folder.join(name).with_extension("json")).unwrap()
}

fn version_1_names() -> impl Iterator<Item = String> {
    methods().skip(1).map(|method| method.to_string()).chain(["baseband".into()])
}

const VERSION_2_NAMES: [&str; 2] = ["network", "eigen"];

fn irregular(count: usize) -> Vec<f64> {
    (0..count as u64).map(|n| (n * n * 7919 % 10_007) as f64 / 2500.0 - 2.0).collect()
}

/// The start and the score of the first three peaks in a fixed, irregular signal.
fn first_peaks(model: &Model) -> Vec<f64> {
    let channels = model.front_end.channels;
    let source = Samples { channels, ..Samples::real(irregular(6000 * channels)) };
    let events =
        crate::scene::scan(&with_threshold(model.clone(), f64::NEG_INFINITY), &source, 1000.0);
    events[..3].iter().flat_map(|event| [event.span.start, event.score]).collect()
}

#[track_caller]
fn assert_as_kept(found: &[f64], version: u64, name: &str) {
    let all: serde_json::Value =
        serde_json::from_slice(&kept(&format!("v{version}/responses"))).unwrap();
    let expected: Vec<f64> = serde_json::from_value(all[name].clone()).unwrap_or_default();
    let is_close = |(a, b): (&f64, &f64)| (a - b).abs() < 1e-4 * b.abs().max(1.0);
    assert!(
        found.len() == expected.len() && found.iter().zip(&expected).all(is_close),
        "{name}: {found:?}"
    );
}

/// These files are what released versions wrote. They must never be regenerated.
#[test]
fn models_of_format_version_1_open_whole() {
    for name in version_1_names() {
        let text = kept(&format!("v1/{name}"));
        let saved_again = Model::from_json(&text).unwrap().to_json();
        let [old, new]: [serde_json::Value; 2] =
            [&text[..], saved_again.as_bytes()].map(|text| serde_json::from_slice(text).unwrap());
        // The pooled detector migrates to another form, and its scores show that nothing is lost.
        let is_kept = new["engine"]["windows"]["detectors"][0] == old["detector"];
        assert_eq!(is_kept, old["detector"].get("pooled").is_none(), "{name}");
        assert!(
            new["classes"][0]["threshold"] == old["threshold"] && new["promise"] == old["promise"],
            "{name}"
        );

        let model = Model::from_json(saved_again.as_bytes()).unwrap();
        let shape = model.front_end.shape();
        let scores =
            model.score(&Windows::new(irregular(3 * shape.width()), shape).unwrap()).unwrap();
        assert_as_kept(&[scores, first_peaks(&model)].concat(), 1, &name);
    }
}

/// Nor must these.
#[test]
fn models_of_format_version_2_open_whole() {
    for name in VERSION_2_NAMES {
        let text = kept(&format!("v2/{name}"));
        let model = Model::from_json(&text).unwrap();
        assert!(model.to_json().as_bytes() == text, "{name}");
        assert_as_kept(&first_peaks(&model), 2, name);
    }
}

#[test]
fn a_saved_model_scores_exactly_as_before() {
    for (seed, method) in (0..).zip(methods()) {
        let shape = if seed % 2 == 0 { Shape::real(9) } else { Shape::complex(8) };
        let scale = 1e-3_f64.powi(seed as i32 - 4);
        let examples = easy_examples(60, shape, scale, seed);
        for threshold in [1.0 / 3.0, f64::INFINITY, f64::NEG_INFINITY] {
            let before =
                with_threshold(model(&examples, &options(method, shape, scale)), threshold);
            let after = Model::from_json(before.to_json().as_bytes()).unwrap();
            assert_eq!(
                (after.threshold(), after.promise, after.front_end),
                (threshold, before.promise, before.front_end)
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
    let whole = kept("v1/eigen");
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
    let version_1 = version_1_names().map(|name| format!("v1/{name}"));
    for name in version_1.chain(VERSION_2_NAMES.map(|name| format!("v2/{name}"))) {
        let text = String::from_utf8(kept(&name)).unwrap();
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
            let shape = model.front_end.shape();
            let channels = model.front_end.channels;
            if let Ok(scorer) = model.scorer() {
                let scores =
                    model.score(&Windows::new(irregular(shape.width()), scorer.shape()).unwrap());
                prop_assert!(scores.is_err() || scores.unwrap()[0].is_finite());
            }
            let source = Samples { channels, ..Samples::real(irregular(3000 * channels)) };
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
