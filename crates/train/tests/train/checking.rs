//! The order in which detections are checked, and what the answers say of a list.

use sigdet_core::{Event, Field, Samples};
use sigdet_train::{Annotated, Answer, Checklist, Detection};

use super::scene::*;
use super::*;

const RATE: f64 = 200.0;

/// Sounds of three looks, each detected with the score that a function of its number gives.
struct Case {
    source: Samples<'static>,
    model: Model,
    detections: Vec<Detection>,
}

impl Case {
    fn new(count: usize, score: impl Fn(usize) -> f64) -> Self {
        let plain = Scene::new(count, 0.4, 1.0, 30.0, 8.0);
        let scene = Scene { sweeps: vec![[20.0; 2], [50.0; 2], [80.0; 2]], ..plain }
            .with_marks(|index, mark| [sigdet_core::Mark { class: index % 3, ..mark }]);
        let model =
            Scene::new(20, 0.4, 2.0, 30.0, 8.0).train(RATE, Field::Real, &using(Method::Eigen));
        let detection = |(index, mark): (usize, &sigdet_core::Mark)| Detection {
            recording: 0,
            event: Event { span: mark.span, class: 0, score: score(index) },
        };
        let detections = scene.marks.iter().enumerate().map(detection).collect();
        Self { source: scene.real(RATE, 1), model: with_threshold(model, 0.0), detections }
    }

    fn checklist(&self, seed: u64) -> (Checklist, Vec<Answer>) {
        let recording = Annotated::complete(&self.source, RATE, &[]);
        let answers = vec![Answer::Open; self.detections.len()];
        (
            Checklist::new(&self.model, &[], &[recording], self.detections.clone(), &answers, seed)
                .unwrap(),
            answers,
        )
    }
}

#[test]
fn doubtful_detections_of_each_look_come_first_and_none_comes_twice() {
    let (list, mut answers) =
        Case::new(60, |index| if index < 12 { 0.1 } else { 4.0 }).checklist(0);
    let ask =
        || list.most_informative(&answers).inspect(|&place| answers[place] = Answer::Fresh(true));
    let order: Vec<usize> = std::iter::from_fn(ask).take(100).collect();
    let mut looks: Vec<usize> = order[..3].iter().map(|place| place % 3).collect();
    looks.sort_unstable();
    assert_eq!((looks, order.len()), (vec![0, 1, 2], 60));
    assert!(order[..3].iter().all(|&place| place < 12), "{order:?}");
}

#[test]
fn the_sample_is_fair_though_the_wrong_were_checked_first_and_the_threshold_moved() {
    const DRAWS: u64 = 100;
    // Of the 80 above the lower threshold, the 20 with the lowest scores are wrong.
    let case = Case::new(90, |index| index as f64 - 9.5);
    let (mut covered, mut mean) = (0, 0.0);
    for seed in 0..DRAWS {
        let (list, mut answers) = case.checklist(seed);
        answers[..30].fill(Answer::Taught(false));
        for (threshold, wanted) in [(40.0, 10), (0.0, 30)] {
            while let Some(place) = Some(list.sample(&[threshold], &answers))
                .filter(|own| own.checked < wanted)
                .and_then(|own| own.next)
            {
                answers[place] = Answer::Fresh(true);
            }
        }
        let (precision, interval) = list.sample(&[0.0], &answers).precision().unwrap();
        covered += u64::from((interval.low..=interval.high).contains(&0.75));
        mean += precision / DRAWS as f64;
    }
    assert!(covered >= 92 && (mean - 0.75).abs() < 0.025, "{covered} {mean}");
}

#[test]
fn the_curve_is_exact_once_all_is_answered() {
    let (list, mut answers) = Case::new(20, |index| index as f64 - 9.5).checklist(0);
    (0..20).for_each(|place| answers[place] = Answer::Fresh(place >= 8 && place != 15));
    let point =
        list.curve(0, 0.0, &answers, 1).into_iter().find(|own| own.threshold == 0.0).unwrap();
    assert_eq!((point.count, point.precision, point.recall), (10, 0.9, 0.75));
    let whole = list.sample(&[0.0], &answers).precision().unwrap().1;
    assert_eq!([whole.low, whole.high], [0.9; 2]);
}
