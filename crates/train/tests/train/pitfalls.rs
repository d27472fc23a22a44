//! Recordings that differ from those of training, or that are awkward to train on.

use std::f64::consts::TAU;
use std::sync::LazyLock;

use sigdet_core::{Field, Mark, Span};
use sigdet_train::{Annotated, Merit, train_on_recordings};

use super::*;
use crate::scene::*;

const RATE: f64 = 8000.0;

fn calls() -> Scene {
    Scene { sweeps: vec![[900.0, 1900.0]], ..Scene::new(40, 0.12, 0.8, 0.0, 3.0) }
}

/// The default, and the filters that it may choose instead.
static MODELS: LazyLock<[Model; 2]> = LazyLock::new(|| {
    [Method::Auto, Method::Eigen].map(|method| calls().train(RATE, Field::Real, &using(method)))
});

#[track_caller]
fn assert_all_found(scene: &Scene, samples: &sigdet_core::Samples<'_>, rate: f64) {
    for model in &*MODELS {
        let events = scan(model, samples, rate);
        assert_eq!(scene.errors(&events), (0, 0), "{}: {events:.2?}", model.method);
    }
}

#[test]
fn events_far_louder_than_any_in_training_are_found() {
    for amplitude in [30.0, 300.0] {
        let loud = Scene { amplitude, ..calls() };
        assert_all_found(&loud, &loud.real(RATE, 2), RATE);
    }
}

#[test]
fn a_drift_in_level_changes_no_event_and_a_step_only_those_beside_it() {
    let stepped = |sample: usize, value: f64| if sample < 130_000 { value } else { 10.0 * value };
    let drifting = |sample: usize, value: f64| value * (sample as f64 / 200_000.0).exp();
    assert_all_found(&calls(), &changed(&calls().real(RATE, 2), drifting), RATE);
    for model in &*MODELS {
        let (missed, false_alarms) =
            calls().errors(&scan(model, &changed(&calls().real(RATE, 2), stepped), RATE));
        assert!(missed <= 10 && false_alarms <= 1, "{}: {missed} and {false_alarms}", model.method);
    }
}

#[test]
fn calls_placed_end_to_end_are_all_found() {
    let next =
        |mark: Mark, place: f64| Span::around(mark.span.midpoint() + 0.12 * place, 0.12).into();
    let runs = Scene { sweeps: calls().sweeps, ..Scene::new(12, 0.12, 2.0, 0.0, 3.0) };
    let runs = runs.with_marks(|_, mark| [0.0, 1.0, 2.0, 3.0].map(|place| next(mark, place)));
    assert_all_found(&runs, &runs.real(RATE, 2), RATE);
}

#[test]
fn quiet_audio_of_few_bits_is_scanned_throughout() {
    let scene = Scene { amplitude: 25.0, ..calls() };
    let coarse = changed(&scene.real(RATE, 2), |_, value| (value / 6.0).round() / 128.0);
    assert_all_found(&scene, &coarse, RATE);
    for model in &*MODELS {
        let coverage = model
            .scanner(Field::Real, RATE)
            .unwrap()
            .scan(&coarse, 0..u64::MAX, &Unmonitored)
            .unwrap()
            .1;
        assert_eq!(coverage.skipped, [], "{}", model.method);
    }
}

#[test]
fn a_lower_rate_serves_until_the_band_of_the_events_is_gone() {
    assert_all_found(&calls(), &calls().real(6000.0, 2), 6000.0);
    for model in &*MODELS {
        let refusal = model.scanner(Field::Real, 1500.0).err().unwrap().to_string();
        assert!(refusal.contains("nothing above 750 Hz"), "{refusal}");
    }
}

#[test]
fn brief_beats_are_not_spikes_at_a_lower_rate() {
    let scene = Scene::new(60, 0.3, 0.9, 0.0, 0.0);
    let record = |rate: f64, seed| {
        let beat = |time: f64| -> f64 {
            scene
                .marks
                .iter()
                .map(|mark| (-((time - mark.span.midpoint()) / 0.012).powi(2)).exp())
                .sum()
        };
        changed(&scene.real(rate, seed), |sample, noise| noise + 60.0 * beat(sample as f64 / rate))
    };
    let model = scene.train_on(&record(360.0, 1), 360.0, &[], &Options::default()).model;
    assert_eq!(scene.errors(&scan(&model, &record(128.0, 2), 128.0)), (0, 0));
}

#[test]
fn repairs_and_faults_give_no_events() {
    let scene = Scene { marks: vec![], seconds: 120.0, ..calls() };
    let mut samples = scene.real(RATE, 2);
    let values = samples.values.to_mut();
    for (start, length) in [(20_000, 100), (50_000, 4000), (100_000, 30_000), (300_000, 300_000)] {
        let (from, to) = (values[start], values[start + length]);
        (0..length).for_each(|step| {
            values[start + step] = from + (to - from) * step as f64 / length as f64
        });
    }
    values[700_000..710_000].fill(0.0);
    values[750_000..751_000].fill(f64::NAN);
    values[800_000] = 500.0;
    values[850_000..].iter_mut().for_each(|value| *value += 100.0);
    assert_all_found(&scene, &samples, RATE);
}

#[test]
fn an_event_many_times_the_usual_length_is_one_event_with_its_own_ends() {
    let scene = Scene::new(60, 0.1, 3.0, 130.0, 8.0).with_marks(|index, Mark { span, .. }| {
        let length = [0.1, 0.1, 0.3, 0.08, 0.12, 1.6][index % 6];
        [Span { end: span.start + length, ..span }.into()]
    });
    assert_eq!(scene.test(&scene.train(1000.0, Field::Real, &Options::default()), 1000.0), (0, 0));
}

#[test]
fn a_file_of_nearly_nothing_but_events_and_clips_shorter_than_one_train() {
    let dense = Scene::new(40, 0.1, 0.1, 130.0, 6.0)
        .with_marks(|index, _| [Span::around(0.05 + 0.102 * index as f64, 0.1).into()]);
    let clip = Scene {
        seconds: 0.07,
        marks: vec![Span { start: 0.0, end: 0.07 }.into()],
        ..dense.clone()
    };
    let scenes = [&dense, &clip, &Scene { seconds: 0.01, marks: vec![], ..dense.clone() }];
    let sources = scenes.map(|scene| scene.real(1000.0, 1));
    let recordings: Vec<_> = sources
        .iter()
        .zip(scenes)
        .map(|(source, scene)| Annotated::complete(source, 1000.0, &scene.marks))
        .collect();
    let training =
        train_on_recordings(&recordings, &[], &Options::default(), &Unmonitored).unwrap();
    assert!(training.standings.iter().all(|standing| standing.errors.signal_count() == 41));
    assert_eq!(dense.test(&training.model, 1000.0), (0, 0));
}

#[test]
fn a_window_far_longer_than_the_marks_gives_the_same_events() {
    let scene = Scene::new(40, 0.05, 0.4, 130.0, 5.0);
    for method in [Method::Auto, Method::Eigen] {
        let errors = |window| {
            scene.test(
                &scene.train(1000.0, Field::Real, &Options { window, ..using(method) }),
                1000.0,
            )
        };
        let (usual, long) = (errors(None), errors(Some(1.0)));
        assert!(
            long == usual && long.0 == 0 && long.1 <= 1,
            "{method}: {long:?} against {usual:?}"
        );
    }
}

#[test]
fn nothing_outside_a_given_band_counts() {
    let scene = Scene::new(30, 0.1, 0.7, 1000.0, 2.0);
    let beside = Scene { amplitude: 40.0, sweeps: vec![[350.0; 2], [1750.0; 2]], ..scene.clone() };
    let beside = beside.with_marks(|index, mark| [Mark { class: index % 2, ..mark }]);
    for method in [Method::Network, Method::Eigen, Method::Energy] {
        let model = scene.train(
            4000.0,
            Field::Real,
            &Options { band: Some([500.0, 1600.0]), ..using(method) },
        );
        assert_eq!(model.frequencies().map(f64::round), [500.0, 1600.0], "{method}");
        assert_eq!(scene.test(&model, 4000.0), (0, 0), "{method}");
        assert_eq!(scan(&model, &beside.real(4000.0, 2), 4000.0), [], "{method}");
    }
}

#[test]
fn events_under_a_rumble_a_thousand_times_larger_are_found() {
    let scene = Scene { sweeps: vec![[60.0, 200.0]], ..Scene::new(12, 0.2, 4.0, 0.0, 2.0) };
    let record = |seed: u64| {
        let mut random = Random::new(seed, 1);
        let tones: Vec<[f64; 2]> =
            (0..30).map(|_| [4.0 + 8.0 * random.uniform(), random.uniform()]).collect();
        let rumble = |time: f64| -> f64 {
            tones.iter().map(|[hertz, phase]| (TAU * (hertz * time + phase)).sin()).sum()
        };
        changed(&scene.real(2048.0, seed), |sample, value| {
            1e-21 * (value + 1000.0 * rumble(sample as f64 / 2048.0))
        })
    };
    let training = scene.train_on(&record(1), 2048.0, &[], &Options::default());
    assert_eq!(scene.errors(&scan(&training.model, &record(2), 2048.0)), (0, 0));
    // Every candidate is judged on the same marks.
    assert!(training.standings.len() == 3);
    for standing in &training.standings {
        assert!(matches!(standing.merit, Merit::Events { .. }));
        assert_eq!(standing.errors.signal_count(), 12);
    }
}
