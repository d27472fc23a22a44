//! What counts as evidence for a promise, and what is not worth saving.

use sigdet_core::{Field, Mark, Samples, Span};
use sigdet_pipeline::Promise;
use sigdet_scan::Stream;
use sigdet_train::{
    Annotated, Calibrated, Error, Flaw, Rule, Shortfall, calibrate, calibrate_on_recordings,
    train_on_recordings,
};

use super::scene::{Scene, changed, using};
use super::*;

const SHAPE: Shape = Shape { length: 8, field: Field::Real };
const RATE: f64 = 100.0;

fn recalibrated(
    model: &Model,
    values: Vec<f64>,
    groups: Option<&[usize]>,
    rate: f64,
) -> Result<Calibrated, Error> {
    let noise = Windows::new(values, SHAPE).unwrap();
    calibrate(model, &noise, groups, probability(rate), Probability::USUAL_CONFIDENCE)
}

fn supported_rate(error: &Error) -> f64 {
    let message = error.to_string();
    let (_, rest) = message.split_once("support a rate of ").expect(&message);
    rest.split(' ').next().unwrap().parse().unwrap()
}

#[test]
fn windows_that_were_trained_on_are_left_out_in_any_precision_and_number() {
    for count in [200, 6000] {
        let examples = easy_examples(count, SHAPE, 1.0, 1);
        let saved = model(&examples, &using(Method::Eigen)).to_json();
        let model = Model::from_json(saved.as_bytes()).unwrap();
        let seen: Vec<f64> =
            examples.class(false).values().iter().map(|&value| (value as f32).into()).collect();
        let refusal = recalibrated(&model, seen.clone(), None, 0.05).unwrap_err();
        assert!(refusal.to_string().contains("training saw"), "{refusal}");

        let fresh = Random::new(2, 0).normals(600 * SHAPE.length);
        let evidence =
            |values| match recalibrated(&model, values, None, 0.05).unwrap().model.promise {
                Promise::PerWindow { noise_windows, .. } => noise_windows,
                _ => 0,
            };
        // The fingerprint of a large table can clear only about a third of them.
        let expected = if count == 200 { 600..=600 } else { 150..=260 };
        assert!(expected.contains(&evidence([seen, fresh.clone()].concat())));
        assert_eq!(evidence(fresh), 600);
    }
}

#[test]
fn a_window_that_is_common_does_not_pass_for_being_a_copy() {
    let model = model(&easy_examples(100, SHAPE, 1.0, 1), &using(Method::Energy));
    let values =
        [Random::new(2, 0).normals(500 * SHAPE.length), vec![2.0; 100 * SHAPE.length]].concat();
    let model = recalibrated(&model, values.clone(), None, 0.05).unwrap().model;
    assert!(share_detected(&model, &Windows::new(values, SHAPE).unwrap()) <= 0.05);
}

#[test]
fn near_copies_are_refused_with_a_rate_that_is_then_accepted() {
    let model = model(&easy_examples(100, SHAPE, 1.0, 1), &using(Method::Eigen));
    let mut random = Random::new(2, 0);
    let mut values: Vec<f64> =
        (0..100).flat_map(|_| random.normals(SHAPE.length).repeat(10)).collect();
    values.iter_mut().for_each(|value| *value += 0.01 * random.normal());
    let refusal = recalibrated(&model, values.clone(), None, 0.01).unwrap_err();
    assert!(
        matches!(refusal.unsupported(), Some(Shortfall::Bouts { size: 7.0..14.0 })),
        "{refusal}"
    );
    assert!(recalibrated(&model, values, None, supported_rate(&refusal)).is_ok());
}

#[test]
fn two_groups_cannot_both_teach_and_vouch_for_a_third() {
    let options = Options { rule: Rule::PerWindow(probability(0.05)), ..using(Method::Eigen) };
    let with_groups = |count: usize| {
        let groups: Vec<usize> = (0..600).map(|window| window / 2 % count).collect();
        train(&easy_examples(600, SHAPE, 1.0, 1), Some(&groups), &options, &Unmonitored)
    };
    assert_eq!(
        with_groups(2).unwrap_err().unsupported(),
        Some(Shortfall::TooFewGroups { groups: 2 })
    );
    assert!(matches!(
        with_groups(3).unwrap().model.promise,
        Promise::PerWindow { groups: Some(2), .. }
    ));
}

#[test]
fn a_promise_for_declared_noise_is_refused_if_the_examples_are_worse() {
    let options = Options {
        rule: Rule::PerWindow(probability(0.01)),
        sigma: Some(1.0),
        ..using(Method::Eigen)
    };
    let examples = easy_examples(800, SHAPE, 1.0, 1);
    let white = examples.windows().values();
    let red: Vec<f64> = (0..white.len())
        .map(|place| {
            0.8 * white[place]
                + 0.6 * white[place - usize::from(place % 8 > 0)] * f64::from(place % 8 > 0)
        })
        .collect();
    let cases: [(Vec<f64>, &str); 3] = [
        (white.iter().map(|value| 1.2 * value).collect(), "times its deviation"),
        (red.iter().map(|value| 1.02 * value).collect(), "correlation"),
        (white.iter().map(|value| value * value.abs() / 3_f64.sqrt()).collect(), "heavier tails"),
    ];
    for (values, cause) in cases {
        let examples =
            Examples::new(Windows::new(values, SHAPE).unwrap(), examples.labels()).unwrap();
        let message = train(&examples, None, &options, &Unmonitored).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}

/// Noise, with a faint waveform in one window of every `period`.
fn faint_examples(count: usize, period: usize, strength: f64, seed: u64) -> Examples<'static> {
    let labels: Vec<bool> = (0..count).map(|window| window % period == 0).collect();
    let mut values = Random::new(seed, 0).normals(count * SHAPE.length);
    let signal = waveform(SHAPE, strength);
    for window in values.chunks_mut(SHAPE.length).step_by(period) {
        window.iter_mut().zip(signal.values()).for_each(|(value, signal)| *value += signal);
    }
    Examples::new(Windows::new(values, SHAPE).unwrap(), labels).unwrap()
}

#[test]
fn chance_is_a_flaw_but_weakness_and_few_examples_are_not() {
    let flawed = |count, strength| {
        let flaw = |seed| {
            train(
                &faint_examples(count, 2, strength, seed),
                None,
                &Options::default(),
                &Unmonitored,
            )
            .unwrap()
            .flaw
        };
        (0..10).filter_map(flaw).count()
    };
    // The weak waveform allows an AUC of 0.71.
    assert!(flawed(400, 0.0) >= 9 && flawed(400, 0.2) == 0 && flawed(12, 0.5) == 0);

    let rare = faint_examples(3000, 30, 0.2, 1);
    let training = train(&rare, None, &using(Method::Eigen), &Unmonitored).unwrap();
    let detected = share_detected(&training.model, &rare.class(true));
    assert!(training.flaw.is_none() && training.model.promise == Promise::Midway && detected > 0.5);

    let constant =
        Examples::new(Windows::new(vec![1.0; 96], SHAPE).unwrap(), [true, false].repeat(6))
            .unwrap();
    let training = train(&constant, None, &using(Method::Energy), &Unmonitored).unwrap();
    assert_eq!(training.flaw, Some(Flaw::OneAnswer { fires: false }));
}

#[test]
fn marks_at_random_or_on_a_few_of_the_events_are_refused() {
    let scene = Scene::new(150, 0.3, 3.0, 20.0, 4.0);
    let mut random = Random::new(1, 0);
    let source = scene.real(RATE, 1);
    let flaw = |marks: &[Mark], method| {
        let recording = Annotated::complete(&source, RATE, marks);
        match train_on_recordings(&[recording], &[], &using(method), &Unmonitored) {
            Err(Error::Useless { flaw, .. }) => flaw,
            other => panic!("{:?}", other.map(|training| training.standings)),
        }
    };
    let anywhere: Vec<Mark> = (0..40)
        .map(|index| Span::around(11.0 * (f64::from(index) + random.uniform()) + 1.0, 0.3).into())
        .collect();
    assert!(matches!(flaw(&anywhere, Method::Eigen), Flaw::ChanceOnRecordings { tried: 40, .. }));
    let scattered: Vec<Mark> = scene.marks.iter().step_by(19).copied().collect();
    assert!(matches!(flaw(&scattered, Method::Eigen), Flaw::Incomplete { marks: 8, .. }));
    assert!(matches!(
        flaw(&scene.marks[..8], Method::Auto),
        Flaw::Incomplete { marks: 8, lookalikes: 100..160 }
    ));
}

fn hourly(model: &Model, sources: &[&Samples<'_>], rate: f64) -> Result<Calibrated, Error> {
    let recordings: Vec<_> =
        sources.iter().map(|&source| Annotated::complete(source, RATE, &[])).collect();
    calibrate_on_recordings(model, &recordings, rate, Probability::USUAL_CONFIDENCE, &Unmonitored)
}

#[test]
fn seen_copied_and_silent_background_is_no_evidence() {
    let scene = Scene::new(40, 0.3, 30.0, 20.0, 3.0);
    let model = scene.train(RATE, Field::Real, &using(Method::Eigen));
    let trained = scene.real(RATE, 1);
    let hour = Samples::real(Random::new(5, 0).normals(360_000));
    let hours =
        |sources: &[&Samples<'_>]| match hourly(&model, sources, 100.0).unwrap().model.promise {
            Promise::PerHour { hours, .. } => hours,
            _ => 0.0,
        };
    let joined = |parts: &[&[f64]]| Samples::real(parts.concat());
    let excerpt =
        changed(&joined(&[&trained.values[777..]]), |_, value| (0.3 * value + 1.0) as f32 as f64);
    assert!(hourly(&model, &[&excerpt], 100.0).unwrap_err().to_string().contains("training saw"));
    assert!((hours(&[&hour]) - 1.0).abs() < 1e-3);
    for sources in [
        &[&hour, &excerpt, &hour][..],
        &[&joined(&[&hour.values, &hour.values, &hour.values])],
        &[&hour, &Samples::real(vec![0.0; 360_000])],
    ] {
        assert!((0.98..1.01).contains(&hours(sources)), "{}", hours(sources));
    }
}

#[test]
fn a_scan_tells_an_unlike_background_in_a_file_and_in_a_stream() {
    let scene = Scene::new(40, 0.3, 6.0, 20.0, 4.0);
    let noise = |seed| Samples::real(Random::new(seed, 0).normals(360_000));
    let model = hourly(&scene.train(RATE, Field::Real, &using(Method::Eigen)), &[&noise(5)], 10.0)
        .unwrap()
        .model;
    let model = Model::from_json(model.to_json().as_bytes()).unwrap();
    let contrast = |source: &Samples<'_>| {
        let scanner = || model.scanner(Field::Real, RATE).unwrap();
        let (events, coverage) = scanner().scan(source, 0..u64::MAX, &Unmonitored).unwrap();
        let mut stream = Stream::new(scanner());
        for values in source.values.chunks(50_000) {
            stream.push(values);
            stream.settle().unwrap();
        }
        let judge = |coverage| model.background.unwrap().contrast(coverage, events.len());
        let streamed = stream.finish().unwrap().1;
        assert_eq!(judge(&coverage), judge(&streamed));
        judge(&coverage).map_or(String::new(), |note| note.text)
    };
    let new = noise(6);
    for alike in [&new, &changed(&new, |_, value| 2.0 * value), &scene.real(RATE, 7)] {
        assert_eq!(contrast(alike), "");
    }
    assert!(contrast(&changed(&new, |_, value| 10.0 * value)).contains("20 dB louder"));
    assert!(
        contrast(&changed(&new, |place, value| value + new.values[place.max(1) - 1]))
            .contains("colour")
    );
    let gusts = changed(&new, |place, value| if place % 200 < 60 { 1.5 * value } else { value });
    assert!(contrast(&gusts).contains("peaks just under"), "{}", contrast(&gusts));
}

#[test]
fn a_promise_follows_a_colour_that_drifts_within_minutes() {
    let noise = |seed| Samples::real(Random::new(seed, 0).normals(720_000));
    let trained =
        Scene::new(40, 0.3, 6.0, 8.0, 4.0).train(RATE, Field::Real, &using(Method::Eigen));
    let model = hourly(&trained, &[&noise(5)], 10.0).unwrap().model;
    let new = noise(6);
    let tilt = |place: usize| 0.6 * ((place as f64 / 60_000.0 % 2.0) - 1.0).abs();
    let drifting = changed(&new, |place, value| value + tilt(place) * new.values[place.max(1) - 1]);
    let alarms = super::scene::scan(&model, &drifting, RATE).len();
    assert!((2..=20).contains(&alarms), "{alarms} in two hours");
}
