//! The partition search, the eigen fit, and scanning with its filter bank.
#![allow(missing_docs)]

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use sigdet_srm::wigner::{Evaluator, Partition};
use sigdet_srm::{Examples, Folds, Random, Scorer, Unmonitored, Windows, eigen};

fn random_examples(count: usize, length: usize) -> Examples<'static> {
    let windows = Windows::real(Random::new(0, 0).normals(count * length), length).unwrap();
    Examples::new(windows, (0..count).map(|window| window % 2 == 1).collect::<Vec<_>>()).unwrap()
}

fn search(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("partitions");
    group.throughput(Throughput::Elements(32));
    for (side, cells) in [(16, 14), (64, 24)] {
        let evaluator = Evaluator::new(&random_examples(540, side * side)).unwrap();
        let mut random = Random::new(0, 1);
        let mut site = || [(); 2].map(|()| random.uniform() * side as f64);
        let brood: Vec<_> =
            (0..32).map(|_| Partition { sites: (0..cells).map(|_| site()).collect() }).collect();
        group.bench_function(format!("{side} samples, {cells} cells"), |bencher| {
            bencher.iter(|| evaluator.evaluate(&brood))
        });
    }
}

fn rank(criterion: &mut Criterion) {
    let examples = random_examples(600, 256);
    let folds = Folds::stratified(examples.labels(), 5, 0).unwrap();
    let fit = || eigen::fit(&examples, &eigen::Settings::default(), &folds, &Unmonitored).unwrap();
    criterion.bench_function("eigen fit 600x256", |bencher| bencher.iter(fit));

    let (bank, recording) = (fit().bank, examples.windows().values());
    let mut scores = vec![0.0; recording.len() - 255];
    criterion.bench_function("slide 153,600 samples", |bencher| {
        bencher.iter(|| bank.slide(recording, 1, &mut scores))
    });
}

criterion_group!(benches, search, rank);
criterion_main!(benches);
