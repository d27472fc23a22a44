//! Fitting, scoring separate windows, and sliding with shared frames.
#![allow(missing_docs)]

use criterion::{Criterion, criterion_group, criterion_main};
use sigdet_core::{Kinds, Random, Scorer, Unmonitored};
use sigdet_pooled::{Lesson, Settings, View};
use sigdet_simulate::Problem;
use sigdet_stats::Folds;

fn pooled(criterion: &mut Criterion) {
    let examples = Problem::named("chirp").unwrap().examples(300, &mut Random::new(0, 0));
    let folds = Folds::stratified(examples.labels(), 5, 0).unwrap();
    let (kinds, groups) = (&Kinds::of_flags(examples.labels()).of_window, &Vec::from_iter(0..600));
    let lesson = Lesson { windows: examples.windows(), channels: 1, kinds, groups, folds: &folds };
    let fit_with = |settings| sigdet_pooled::fit(lesson, settings, &Unmonitored).unwrap().detectors;
    let fit = || fit_with(Settings::default());
    let shared = Settings { views: &[View::Spectra, View::Shape], ..Settings::default() };
    let (detector, sliding) = (fit().remove(0), fit_with(shared).remove(0));
    let recording = examples.windows().values();
    let mut scores = vec![0.0; (recording.len() - 64) / 8 + 1];
    criterion.bench_function("pooled fit 600x64", |bencher| bencher.iter(fit));
    criterion.bench_function("pooled score 600", |bencher| {
        bencher.iter(|| detector.score(examples.windows()))
    });
    criterion.bench_function("pooled slide 4,793", |bencher| {
        bencher.iter(|| sliding.slide(recording, 8, &mut scores))
    });
}

criterion_group!(benches, pooled);
criterion_main!(benches);
