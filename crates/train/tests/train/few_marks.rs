//! Learning from a few marks, from verdicts and from clips.

use sigdet_core::{Samples, Span};
use sigdet_train::{Annotated, Clip, Error, Rule, train_on_clips, train_on_recordings};

use super::scene::*;
use super::*;

const RATE: f64 = 200.0;

/// Sixty sweeps, of which every third falls and is of another kind, and the scene of the rising
/// ones.
fn scenes() -> (Scene, Scene) {
    let both =
        Scene { sweeps: vec![[20.0, 60.0], [80.0, 65.0]], ..Scene::new(60, 0.4, 2.0, 0.0, 5.0) }
            .with_marks(|index, mark| {
                [sigdet_core::Mark { class: usize::from(index % 3 == 1), ..mark }]
            });
    let rising = both.with_marks(|_, mark| (mark.class == 0).then_some(mark));
    (both, rising)
}

#[test]
fn three_marks_are_enough_and_only_they_are_counted() {
    let (both, rising) = scenes();
    let source = both.real(RATE, 1);
    let scattered = [3, 17, 30].map(|place| rising.marks[place]);
    for (marks, start) in [(&rising.marks[..3], rising.marks[2].span.end), (&scattered, 0.0)] {
        let unexamined = &[Span { start, end: both.seconds }];
        let recording = Annotated { unexamined, ..Annotated::complete(&source, RATE, marks) };
        let training =
            train_on_recordings(&[recording], &[], &Options::default(), &Unmonitored).unwrap();
        let (misses, false_alarms) =
            rising.errors(&scan(&training.model, &both.real(RATE, 2), RATE));
        assert!(misses + false_alarms <= 2, "{start}: {misses} {false_alarms}");
        assert!((33..=39).contains(&training.inferred.unwrap()), "{:?}", training.inferred);
        assert_eq!(training.standing().unwrap().errors.signal_count(), 3);
    }
}

#[test]
fn a_few_unchecked_detections_are_neither_background_nor_false_alarms() {
    let scene = Scene::new(40, 0.4, 2.0, 30.0, 5.0);
    let source = scene.real(RATE, 1);
    let (open, marks) = scene.marks.split_at(4);
    let unchecked: Vec<Span> = open.iter().map(|mark| mark.span).collect();
    let false_alarms = |unchecked: &[Span]| {
        let recording = Annotated { unchecked, ..Annotated::complete(&source, RATE, marks) };
        let training = train_on_recordings(&[recording], &[], &using(Method::Eigen), &Unmonitored);
        training.unwrap().standings[0].errors.false_alarms
    };
    assert_eq!([false_alarms(&[]), false_alarms(&unchecked)], [4, 0]);
}

#[test]
fn unknown_time_promises_nothing() {
    let scene = Scene::new(40, 0.4, 30.0, 30.0, 5.0);
    let source = scene.real(RATE, 1);
    let unexamined = &[Span { start: 0.0, end: scene.seconds }];
    let recording = Annotated { unexamined, ..Annotated::complete(&source, RATE, &scene.marks) };
    let options = Options { rule: Rule::PerHour(100.0), ..using(Method::Eigen) };
    let error = train_on_recordings(&[recording], &[], &options, &Unmonitored).unwrap_err();
    assert!(error.unsupported().is_some() && error.to_string().contains("--noise"), "{error}");
}

#[test]
fn an_event_is_found_within_its_clip_whatever_the_rate() {
    let background = Scene::new(0, 20.0, 0.0, 0.0, 0.0).real(RATE, 0);
    let with_event = |seed: u64| {
        let span = Span::around(0.5 + 0.1 * seed as f64, 0.4);
        let scene = Scene::new(1, 0.4, 2.6, 30.0, 6.0);
        let rate = RATE * (1 + seed % 2) as f64;
        (scene.with_marks(|_, _| [span.into()]).real(rate, seed), rate, span)
    };
    let events: Vec<(Samples<'_>, f64, Span)> = (1..=16).map(with_event).collect();
    let mut clips: Vec<_> = events
        .iter()
        .map(|(source, rate, _)| Clip { source, rate: *rate, class: Some(0) })
        .collect();
    let train = |clips: &[Clip<'_>]| {
        train_on_clips(clips, &["a".into()], &using(Method::Eigen), &Unmonitored)
    };
    assert!(matches!(train(&clips), Err(Error::NoBackground)));

    clips.push(Clip { source: &background, rate: RATE, class: None });
    let training = train(&clips).unwrap();
    let marks: Vec<_> = training.examples.iter().filter(|own| own.is_marked).collect();
    assert_eq!(marks.len(), 16);
    assert!(
        marks
            .iter()
            .all(|own| own.span.shared(events[own.recording].2) > own.span.duration() / 2.0)
    );
    assert_eq!(Scene::new(30, 0.4, 2.0, 30.0, 6.0).test(&training.model, RATE), (0, 0));
}
