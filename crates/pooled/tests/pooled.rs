//! The detector on what quadratic forms cannot see, and its sliding form against its plain one.

use sigdet_core::{Examples, Random, Scorer, Shape, Unmonitored, Windows};
use sigdet_pooled::{Fit, Settings, hop_for};
use sigdet_stats::{Folds, auc};

/// White noise at levels that span four decades. Only the signal's samples are skewed.
fn skewed(count: usize, shape: Shape, scale: f64, seed: u64) -> Examples<'static> {
    let mut random = Random::new(seed, 0);
    let labels: Vec<bool> = (0..count).map(|window| window % 3 == 0).collect();
    let mut values = Vec::new();
    for &label in &labels {
        let level = scale * 1e4_f64.powf(random.uniform());
        values.extend(
            (0..shape.width())
                .map(|_| level * if label { random.exponential() - 1.0 } else { random.normal() }),
        );
    }
    Examples::new(Windows::new(values, shape).unwrap(), labels).unwrap()
}

fn fit(examples: &Examples<'_>) -> Fit {
    let folds = Folds::stratified(examples.labels(), 3, 0).unwrap();
    let settings = Settings { most_centres: 150 };
    sigdet_pooled::fit(examples, settings, &folds, &Unmonitored).unwrap()
}

#[test]
fn it_sees_skew_across_decades_of_level_in_any_unit() {
    let scores = |scale| {
        let test = skewed(600, Shape::real(100), scale, 2);
        let scores =
            fit(&skewed(300, Shape::real(100), scale, 1)).detector.score(test.windows()).unwrap();
        assert!(auc(&scores, test.labels()).unwrap() > 0.99);
        scores
    };
    let plain = scores(1.0);
    for scale in [1e-21, 1e9] {
        assert!(scores(scale).iter().zip(&plain).all(|(a, b)| (a - b).abs() < 1e-3));
    }
}

#[test]
fn shared_frames_give_exactly_the_scores_of_separate_windows() {
    for length in (1..=20).chain([31, 64, 100, 255, 700, 1500]) {
        for shape in [Shape::real(length), Shape::complex(length)] {
            let examples = skewed(90, shape, 1.0, 3);
            let (detector, hop) = (fit(&examples).detector, hop_for(length));
            let recording = examples.windows().values();
            let step = hop * shape.field.values_per_sample();
            let count = ((recording.len() - shape.width()) / step + 1).min(600);
            let recording = &recording[..(count - 1) * step + shape.width()];
            let (mut shared, mut separate) = (vec![0.0; count], vec![0.0; count]);
            detector.slide(recording, hop, &mut shared);
            detector.slide_window_by_window(recording, hop, &mut separate);
            assert_eq!(shared, separate, "{shape}");
        }
    }
}

#[test]
fn silence_and_huge_windows_get_finite_scores() {
    let detector = fit(&skewed(60, Shape::real(32), 1.0, 4)).detector;
    let odd: Vec<f64> = [0.0, 7.0, 9e99]
        .iter()
        .flat_map(|&size| (0..32).map(move |t| size * f64::from(t % 5 != 0)))
        .collect();
    assert!(
        detector
            .score(&Windows::real(odd, 32).unwrap())
            .unwrap()
            .iter()
            .all(|score| score.is_finite())
    );
}
