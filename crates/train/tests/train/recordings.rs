use rayon::prelude::*;
use sigdet_core::{Field, Mark, Samples, Span};
use sigdet_scan::Stream;
use sigdet_train::{Annotated, Rule, calibrate_on_recordings, train_on_recordings};

use super::*;
use crate::scene::*;

#[test]
fn a_one_second_call_at_48_khz_is_shifted_down_and_found_at_other_rates_too() {
    let scene = Scene::new(12, 1.0, 4.0, 9000.0, 0.25);
    let model = scene.train(48_000.0, Field::Real, &using(Method::Eigen));
    let [low, high] = model.frequencies();
    let shape = model.front_end.shape();
    assert!(shape.field == Field::Complex && shape.length < 2000, "{shape}");
    assert!((low..high).contains(&9000.0), "{low} to {high}");
    for rate in [48_000.0, 44_100.0] {
        assert_eq!(scene.test(&model, rate), (0, 0));
    }
}

#[test]
fn every_method_finds_its_events_at_any_gain_and_offset_and_when_they_are_louder() {
    let scene = Scene::new(40, 0.02, 0.3, 200.0, 8.0);
    let needs_phase = [Method::Semiparam, Method::SemiparamHard, Method::Matched];
    for method in methods().filter(|method| !needs_phase.contains(method)) {
        let model = scene.train(1000.0, Field::Real, &using(method));
        let test = scene.real(1000.0, 2);
        let events = scan(&model, &test, 1000.0);
        let (missed, false_alarms) = scene.errors(&events);
        assert!(missed + false_alarms <= 4, "{method}: {missed} missed, {false_alarms} false");

        for (gain, offset) in [(1e-19, 0.0), (32_768.0, 0.0), (1.0, 1e3)] {
            let others = scan(&model, &changed(&test, |_, value| gain * value + offset), 1000.0);
            let is_same =
                others.iter().zip(&events).all(|(a, b)| (a.span.start - b.span.start).abs() < 1e-4);
            assert!(others.len() == events.len() && is_same, "{method} at {gain} and {offset}");
        }
        let louder = Scene { amplitude: 80.0, ..scene.clone() }.test(&model, 1000.0);
        assert!(louder.0 <= missed.max(1) && louder.1 <= 4, "{method}: {louder:?}");
    }
}

#[test]
fn a_known_signal_is_found_at_any_gain_unless_its_noise_level_is_stated() {
    let scene = Scene::new(40, 0.02, 0.3, 0.0, 0.0);
    let signal = waveform(Shape::real(20), 1.5);
    let record = |seed| {
        let mut samples = scene.real(1000.0, seed);
        for mark in &scene.marks {
            let during =
                &mut samples.values.to_mut()[(mark.span.start * 1000.0).round() as usize..];
            during.iter_mut().zip(signal.values()).for_each(|(value, part)| *value += part);
        }
        samples
    };
    let quiet = changed(&record(2), |_, value| 0.01 * value);
    for method in [Method::Matched, Method::Semiparam] {
        let errors = |sigma| {
            let options = Options { signal: Some(signal.clone()), sigma, ..using(method) };
            scene.errors(&scan(
                &scene.train_on(&record(1), 1000.0, &[], &options).model,
                &quiet,
                1000.0,
            ))
        };
        assert_eq!((errors(None), errors(Some(1.0))), ((0, 0), (40, 0)), "{method}");
    }
}

#[test]
fn on_faint_calls_in_gaussian_noise_the_default_is_as_good_as_eigen() {
    let scene = Scene { sweeps: vec![[100.0, 400.0]], ..Scene::new(150, 0.2, 1.5, 0.0, 0.75) };
    let errors = |method| {
        let (missed, false_alarms) =
            scene.test(&scene.train(1000.0, Field::Real, &using(method)), 1000.0);
        missed + false_alarms
    };
    let (auto, eigen) = (errors(Method::Auto), errors(Method::Eigen));
    assert!(auto <= eigen && (3..60).contains(&eigen), "{auto} against {eigen}");
}

#[test]
fn complex_recordings_keep_the_sign_of_frequency() {
    let scene = Scene::new(20, 0.5, 2.0, -310.0, 1.0);
    for method in [Method::Network, Method::Eigen] {
        let model = scene.train(2000.0, Field::Complex, &using(method));
        let found = |scene: &Scene| scan(&model, &scene.record(2000.0, Field::Complex, 2), 2000.0);
        assert_eq!(scene.errors(&found(&scene)), (0, 0), "{method}");
        assert_eq!(found(&Scene { sweeps: vec![[310.0; 2]], ..scene.clone() }), [], "{method}");
    }
}

#[test]
fn several_kinds_are_told_apart_even_at_once_and_further_kinds_are_not_events() {
    let plain = Scene {
        sweeps: vec![[80.0, 180.0], [400.0, 300.0], [180.0, 80.0]],
        ..Scene::new(80, 0.15, 0.6, 0.0, 4.0)
    };
    let scene = plain.with_marks(|index, mark| {
        let classes: &[usize] = [&[0][..], &[1], &[2], &[0, 1]][index % 4];
        classes.iter().map(move |&class| Mark { class, ..mark })
    });
    let wanted = scene.with_marks(|_, mark| (mark.class < 2).then_some(mark));
    for method in [Method::Network, Method::Eigen] {
        let model =
            scene.train_on(&scene.real(1000.0, 1), 1000.0, &["up", "down"], &using(method)).model;
        assert_eq!(
            wanted.errors(&scan(&model, &scene.real(1000.0, 2), 1000.0)),
            (0, 0),
            "{method}"
        );
        assert_eq!(model.labels(), ["up", "down"]);
    }
}

#[test]
fn a_pattern_across_channels_tells_events_from_others_of_the_same_power() {
    let both = Scene::new(120, 0.04, 0.3, 130.0, 3.0);
    let [events, others] =
        [0, 1].map(|wanted| both.with_marks(|index, mark| (index % 2 == wanted).then_some(mark)));
    let record = |seed: u64| {
        // The same seed gives the same noise and phases, so a difference of two is the tones alone.
        let tones = |scene: &Scene| {
            let noise = Scene { amplitude: 0.0, ..scene.clone() }.real(1000.0, seed);
            changed(&scene.real(1000.0, seed), |sample, value| value - noise.values[sample])
        };
        let events = tones(&events);
        let others = tones(&others);
        let quiet = Scene { marks: vec![], ..both.clone() };
        let channel = |(index, sign): (u64, f64)| {
            changed(&quiet.real(1000.0, 10 * seed + index), |at, noise| {
                noise + events.values[at] + sign * others.values[at]
            })
        };
        together(&[(0, 1.0), (1, -1.0), (2, 1.0), (3, -1.0)].map(channel))
    };
    let model = events.train_on(&record(1), 1000.0, &[], &Options::default()).model;
    assert_eq!(events.errors(&scan(&model, &record(2), 1000.0)), (0, 0));
}

#[test]
fn the_marks_frequency_limits_narrow_the_band() {
    let scene = Scene::new(20, 0.3, 1.0, 300.0, 1.5)
        .with_marks(|_, mark| [Mark { band: Some([250.0, 350.0]), ..mark }]);
    let model = scene.train(16_000.0, Field::Real, &using(Method::Network));
    assert!(model.rate().unwrap() < 1200.0 && model.classes[0].band == Some([250.0, 350.0]));
    assert_eq!(scene.test(&model, 16_000.0), (0, 0));
}

#[test]
fn points_and_several_files_are_enough() {
    let scene = Scene::new(10, 0.1, 1.5, 130.0, 4.0);
    let points = scene.with_marks(|_, mark| [Span::around(mark.span.midpoint(), 0.0).into()]).marks;
    let mut sources: Vec<_> = (3..6).map(|seed| scene.real(1000.0, seed)).collect();
    sources.push(Scene { marks: vec![], ..scene.clone() }.real(1000.0, 6));
    let annotated = |(source, marks)| Annotated::complete(source, 1000.0, marks);
    let marks = [&points[..], &points, &points, &[]];
    let recordings: Vec<_> =
        sources.iter().map(|source| source as _).zip(marks).map(annotated).collect();
    let model =
        train_on_recordings(&recordings, &[], &Options::default(), &Unmonitored).unwrap().model;
    assert_eq!(scene.test(&model, 1000.0), (0, 0));
}

#[test]
fn a_network_is_the_same_on_any_threads_and_its_events_for_any_cutting() {
    let scene = Scene::new(20, 0.04, 0.5, 130.0, 4.0);
    let on_threads = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| scene.train(1000.0, Field::Real, &using(Method::Network)))
    };
    let model = on_threads(3);
    assert!(model.to_json() == on_threads(1).to_json());

    let model = with_threshold(Model::from_json(model.to_json().as_bytes()).unwrap(), -7.0);
    let mut long = Scene::new(200, 0.04, 0.5, 130.0, 4.0).real(1000.0, 2);
    long.values.to_mut()[40_000..40_100].fill(f64::NAN);
    let whole = scan(&model, &long, 1000.0);
    let scanner = || model.scanner(Field::Real, 1000.0).unwrap();
    assert!(whole.len() >= 199);

    let (mut stream, mut streamed) = (Stream::new(scanner()), Vec::new());
    for piece in long.values.chunks(3001) {
        stream.push(piece);
        streamed.extend(stream.settle().unwrap());
    }
    assert_eq!([streamed, stream.finish().unwrap().0].concat(), whole);
    let part = |start: u32| {
        let steps = scanner().steps_in(Span { start: start.into(), end: (start + 7).into() });
        scanner().scan(&long, steps, &Unmonitored).unwrap().0
    };
    assert_eq!((0..105).step_by(7).flat_map(part).collect::<Vec<_>>(), whole);
}

#[test]
fn an_hourly_promise_of_a_network_covers_all_its_kinds() {
    let plain = Scene { sweeps: vec![[10.0; 2], [30.0; 2]], ..Scene::new(60, 0.4, 20.0, 0.0, 1.6) };
    let scene = plain.with_marks(|index, mark| [Mark { class: index % 2, ..mark }]);
    let options = Options { rule: Rule::PerHour(100.0), ..using(Method::Network) };
    let model = scene.train_on(&scene.real(100.0, 1), 100.0, &["low", "high"], &options).model;
    let noise = Samples::real(Random::new(2, 0).normals(2 * 360_000));
    let alarms = scan(&model, &noise, 100.0).len();
    assert!((20..=200).contains(&alarms), "{alarms} in two hours");
}

#[test]
fn promised_false_alarms_an_hour_hold_over_training_draws() {
    let scene = Scene::new(30, 0.16, 16.0, 23.0, 2.5);
    let rate = 100.0;
    let per_hour = 100.0;
    let hours = 6.0;
    let noise = Scene { seconds: 3600.0 * hours, marks: vec![], ..scene.clone() }.record(
        rate,
        Field::Real,
        0,
    );
    let options =
        Options { method: Method::Eigen, rule: Rule::PerHour(per_hour), ..Options::default() };
    let realised = |draw: u64| {
        let source = scene.record(rate, Field::Real, 1 + draw);
        let model = scene.train_on(&source, rate, &[], &options).model;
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
            &[Annotated::complete(&noise, rate, &[])],
            per_hour,
            Probability::USUAL_CONFIDENCE,
            &Unmonitored,
        )
    };
    // The Poisson upper bound of 5 alarms is 10.5, and that of 6 is 11.8.
    assert_eq!(scan(&calibrate(11.0 / hours).unwrap().model, &noise, rate).len(), 5);
    assert!(calibrate(0.1).unwrap_err().to_string().contains("needs 29.957 hours"));
}
