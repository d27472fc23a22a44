use std::f64::consts::{PI, TAU};

use rayon::prelude::*;
use sigdet_core::{Field, Samples, Span};
use sigdet_pipeline::{Annotated, Rule, calibrate_on_recordings, train_on_recordings};
use sigdet_scan::{Event, match_events};

use super::*;

/// Unit white noise with tapered tones of random phase, as a function of time, at any rate.
#[derive(Clone)]
struct Scene {
    seconds: f64,
    events: Vec<Span>,
    frequency: f64,
    amplitude: f64,
}

impl Scene {
    fn new(count: usize, duration: f64, period: f64, frequency: f64, amplitude: f64) -> Self {
        let start = |event: usize| period * (event as f64 + 0.3 + 0.2 * (event as f64).sin());
        let events = (0..count)
            .map(|event| Span { start: start(event), end: start(event) + duration })
            .collect();
        Self { seconds: period * count as f64 + duration, events, frequency, amplitude }
    }

    fn record(&self, rate: f64, field: Field, seed: u64) -> Samples<'static> {
        let (mut random, parts) = (Random::new(seed, 0), field.values_per_sample());
        let mut values = random.normals((self.seconds * rate) as usize * parts);
        for event in &self.events {
            let phase = TAU * random.uniform();
            for sample in (event.start * rate).ceil() as usize..(event.end * rate) as usize {
                let time = sample as f64 / rate - event.start;
                let (sine, cosine) = (TAU * self.frequency * time + phase).sin_cos();
                let size = self.amplitude * (PI * time / event.duration()).sin();
                values[sample * parts..]
                    .iter_mut()
                    .zip(&[cosine, sine][..parts])
                    .for_each(|(value, part)| *value += size * part);
            }
        }
        Samples { values: values.into(), field }
    }

    fn train(&self, rate: f64, field: Field, options: &Options) -> Model {
        let source = self.record(rate, field, 1);
        train_on_recordings(
            &[Annotated { source: &source, rate, events: &self.events }],
            options,
            &Unmonitored,
        )
        .unwrap()
        .model
    }

    /// The events that are missed, and the false ones.
    fn errors(&self, events: &[Event]) -> (usize, usize) {
        let hits = match_events(events, &self.events, 0.0).iter().flatten().count();
        (self.events.len() - hits, events.len() - hits)
    }
}

fn scan(model: &Model, source: &Samples<'_>, rate: f64) -> Vec<Event> {
    model.scanner(source.field, rate).unwrap().scan(source, 0..u64::MAX, &Unmonitored).unwrap().0
}

#[test]
fn a_one_second_call_at_48_khz_is_shifted_down_and_found_at_other_rates_too() {
    let scene = Scene::new(12, 1.0, 4.0, 9000.0, 0.25);
    let model = scene.train(48_000.0, Field::Real, &Options::default());
    let [low, high] = model.frequencies();
    assert!(
        model.shape().field == Field::Complex
            && model.shape().length < 2000
            && low < 9000.0
            && high > 9000.0,
        "{model:?}"
    );
    for rate in [48_000.0, 44_100.0] {
        assert_eq!(scene.errors(&scan(&model, &scene.record(rate, Field::Real, 2), rate)), (0, 0));
    }
}

#[test]
fn a_shift_an_offset_or_another_unit_gives_the_same_events() {
    let scene = Scene::new(30, 0.1, 0.7, 130.0, 4.0);
    for method in [Method::Eigen, Method::Pooled] {
        let options = Options { method, ..Options::default() };
        let (model, test) =
            (scene.train(1000.0, Field::Real, &options), scene.record(1000.0, Field::Real, 2));
        let events = scan(&model, &test, 1000.0);
        assert_eq!(scene.errors(&events), (0, 0));
        let mapped = |source: &Samples<'_>, skip: usize, map: fn(f64) -> f64| Samples {
            values: source.values[skip..].iter().copied().map(map).collect(),
            field: Field::Real,
        };
        let same = |others: Vec<Event>| {
            others.len() == events.len()
                && others.iter().zip(&events).all(|(a, b)| a.window.abs_diff(b.window) <= 1)
        };
        assert!(same(scan(&model, &mapped(&test, 1, |value| value), 1000.0)), "{method}");
        assert!(same(scan(&model, &mapped(&test, 0, |value| value + 1e5), 1000.0)), "{method}");

        let microvolts = mapped(&scene.record(1000.0, Field::Real, 1), 0, |value| value * 1e6);
        let retrained = train_on_recordings(
            &[Annotated { source: &microvolts, rate: 1000.0, events: &scene.events }],
            &options,
            &Unmonitored,
        )
        .unwrap()
        .model;
        assert!(same(scan(&retrained, &mapped(&test, 0, |value| value * 1e6), 1000.0)), "{method}");
        assert!(
            retrained.note_on_level(model.level).is_some()
                && model.note_on_level(model.level * 3.0).is_none()
        );
    }
}

#[test]
fn every_method_trains_on_a_recording_and_finds_its_events() {
    let scene = Scene::new(40, 0.02, 0.3, 200.0, 8.0);
    for method in methods().filter(|method| {
        ![Method::Semiparam, Method::SemiparamHard, Method::Matched].contains(method)
    }) {
        let model = scene.train(1000.0, Field::Real, &Options { method, ..Options::default() });
        let (missed, false_alarms) =
            scene.errors(&scan(&model, &scene.record(1000.0, Field::Real, 2), 1000.0));
        assert!(missed + false_alarms <= 4, "{method}: {missed} missed, {false_alarms} false");
    }
}

#[test]
fn complex_recordings_keep_the_sign_of_frequency() {
    let scene = Scene::new(20, 0.5, 2.0, -310.0, 1.0);
    let model = scene.train(2000.0, Field::Complex, &Options::default());
    assert_eq!(
        scene.errors(&scan(&model, &scene.record(2000.0, Field::Complex, 2), 2000.0)),
        (0, 0)
    );
    assert!(
        scan(
            &model,
            &Scene { frequency: 310.0, ..scene }.record(2000.0, Field::Complex, 3),
            2000.0
        )
        .is_empty()
    );
}

#[test]
fn marks_that_follow_closely_or_overlap_stay_separate_events() {
    let mut scene = Scene::new(40, 0.1, 0.9, 130.0, 6.0);
    let echo = |(event, span): (usize, &Span)| {
        let delay = if event % 2 == 0 { 0.09 } else { 0.11 };
        [*span, Span { start: span.start + delay, end: span.end + delay }]
    };
    scene.events = scene.events.iter().enumerate().flat_map(echo).collect();
    let model = scene.train(1000.0, Field::Real, &Options::default());
    assert_eq!(scene.errors(&scan(&model, &scene.record(1000.0, Field::Real, 2), 1000.0)), (0, 0));
}

#[test]
fn points_and_several_files_are_enough() {
    let scene = Scene::new(10, 0.1, 1.5, 130.0, 4.0);
    let points: Vec<Span> = scene
        .events
        .iter()
        .map(|event| Span { start: event.midpoint(), end: event.midpoint() })
        .collect();
    let mut sources: Vec<_> = (1..4).map(|seed| scene.record(1000.0, Field::Real, seed)).collect();
    sources.push(Scene { events: vec![], ..scene.clone() }.record(1000.0, Field::Real, 4));
    let recordings: Vec<_> = sources
        .iter()
        .zip([&points[..], &points, &points, &[]])
        .map(|(source, events)| Annotated { source, rate: 1000.0, events })
        .collect();
    let model = train_on_recordings(&recordings, &Options::default(), &Unmonitored).unwrap().model;
    assert!((50..200).contains(&model.shape().length), "{}", model.shape());
    assert_eq!(scene.errors(&scan(&model, &scene.record(1000.0, Field::Real, 5), 1000.0)), (0, 0));
}

#[test]
fn promised_false_alarms_an_hour_hold_over_training_draws() {
    let (scene, rate, per_hour, hours) = (Scene::new(30, 0.16, 16.0, 23.0, 2.5), 100.0, 100.0, 6.0);
    let noise = Scene { seconds: 3600.0 * hours, events: vec![], ..scene.clone() }.record(
        rate,
        Field::Real,
        0,
    );
    let options =
        Options { method: Method::Eigen, rule: Rule::PerHour(per_hour), ..Options::default() };
    let realised = |draw: u64| {
        let source = scene.record(rate, Field::Real, 1 + draw);
        let model = train_on_recordings(
            &[Annotated { source: &source, rate, events: &scene.events }],
            &options,
            &Unmonitored,
        )
        .unwrap()
        .model;
        scan(&model, &noise, rate).len() as f64 / hours
    };
    let rates: Vec<f64> = (0..100).into_par_iter().map(realised).collect();
    // At 95% confidence, more than 11 of 100 has a chance of 0.4%. A rate of zero would prove
    // nothing.
    assert!(
        rates.iter().filter(|&&rate| rate > per_hour).count() <= 11
            && rates.iter().sum::<f64>() / 100.0 > 0.2 * per_hour,
        "{rates:?}"
    );

    let model = scene.train(rate, Field::Real, &options);
    let calibrate = |per_hour| {
        calibrate_on_recordings(
            &model,
            &[Annotated { source: &noise, rate, events: &[] }],
            per_hour,
            Probability::USUAL_CONFIDENCE,
            &Unmonitored,
        )
    };
    // The Poisson upper bound of 5 alarms is 10.5, and that of 6 is 11.8.
    assert_eq!(scan(&calibrate(11.0 / hours).unwrap(), &noise, rate).len(), 5);
    assert!(calibrate(0.1).unwrap_err().to_string().contains("needs 29.957 hours"));
}
