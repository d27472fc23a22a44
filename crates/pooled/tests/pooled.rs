//! The detector on what quadratic forms cannot see, and its sliding form against its plain one.

use sigdet_core::{Examples, Kinds, Random, Scorer, Shape, Unmonitored, Windows};
use sigdet_pooled::{Fit, Lesson, Pooled, Settings, hop_for};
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

fn fit_channels(examples: &Examples<'_>, channels: usize, most_centres: usize) -> Fit {
    let folds = &Folds::stratified(examples.labels(), 3, 0).unwrap();
    let kinds = &Kinds::of_flags(examples.labels()).of_window;
    let groups = &Vec::from_iter(0..kinds.len());
    let lesson = Lesson { windows: examples.windows(), channels, kinds, groups, folds };
    let settings = Settings { most_centres, ..Settings::default() };
    sigdet_pooled::fit(lesson, settings, &Unmonitored).unwrap()
}

fn fit(examples: &Examples<'_>) -> Pooled {
    fit_channels(examples, 1, 150).detectors.remove(0)
}

#[test]
fn held_out_scores_tell_how_new_windows_fare() {
    let test = skewed(6000, Shape::real(12), 1.0, 0);
    // Each window is left out, with all as centres or with some. With more windows, folds are.
    for (count, most_centres) in [(600, 600), (840, 320), (1400, 320)] {
        let flattery = |seed| {
            let examples = skewed(count, Shape::real(12), 1.0, seed);
            let Fit { detectors, held_out, .. } = fit_channels(&examples, 1, most_centres);
            let found = auc(&detectors[0].score(test.windows()).unwrap(), test.labels()).unwrap();
            assert!(found > 0.87, "{count}: {found}");
            auc(&held_out, examples.labels()).unwrap() - found
        };
        // Its standard error is under 0.01, and three folds learn from less than the detector does.
        let mean = (1..=4).map(flattery).sum::<f64>() / 4.0;
        assert!((-0.04..0.02).contains(&mean), "{count}: {mean}");
    }
}

#[test]
fn it_sees_skew_across_decades_of_level_in_any_unit() {
    let scores = |scale| {
        let test = skewed(600, Shape::real(100), scale, 2);
        let scores = fit(&skewed(300, Shape::real(100), scale, 1)).score(test.windows()).unwrap();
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
        let forms =
            [(Shape::real(length), 1), (Shape::complex(length), 1), (Shape::real(3 * length), 3)];
        for (shape, channels) in forms {
            let examples = skewed(90, shape, 1.0, 3);
            let detector = fit_channels(&examples, channels, 150).detectors.remove(0);
            let hop = hop_for(length) * channels;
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
    let detector = fit(&skewed(60, Shape::real(32), 1.0, 4));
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
