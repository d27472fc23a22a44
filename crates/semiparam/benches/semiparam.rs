//! Soft fusion on the published problem.
#![allow(missing_docs)]

use criterion::{Criterion, criterion_group, criterion_main};
use sigdet_semiparam::{Probability, Random, Scorer, SoftTest, Subspace, Unmonitored, Windows};
use sigdet_simulate::Problem;

fn soft_fusion(criterion: &mut Criterion) {
    let windows =
        Problem::named("semiparam").unwrap().windows(100_000, true, &mut Random::new(0, 0));
    let subspace =
        Subspace::new(&Windows::real(vec![0.0, 0.0, 5.0], 3).unwrap(), None, 3.0).unwrap();
    let fit = || SoftTest::fit(subspace.clone(), &windows.slice(0..100), 0).unwrap();
    let (test, rate) = (fit(), Probability::new(0.01).unwrap());
    criterion.bench_function("soft fit", |bencher| bencher.iter(fit));
    criterion.bench_function("soft threshold", |bencher| {
        bencher.iter(|| test.threshold(rate, 0, &Unmonitored))
    });
    criterion.bench_function("soft score 100,000", |bencher| bencher.iter(|| test.score(&windows)));
}

criterion_group!(benches, soft_fusion);
criterion_main!(benches);
