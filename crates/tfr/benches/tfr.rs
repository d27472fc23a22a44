//! Many short signals and one long one, into fresh and reused memory.
#![allow(missing_docs)]

use criterion::{Criterion, criterion_group, criterion_main};
use sigdet_tfr::{Complex64, Grid, Kernel, Plan};

fn distributions(criterion: &mut Criterion) {
    for name in ["wvd", "pwvd", "spwvd", "choi-williams", "spectrogram"] {
        for (count, length) in [(10_000, 16), (2000, 61), (1000, 128), (1, 1000), (1, 4096)] {
            let signals: Vec<_> =
                (0..count * length).map(|t| Complex64::cis((t * t) as f64)).collect();
            let kernel = Kernel::named(name, length).unwrap();
            let plan = Plan::new(kernel, length, Grid::full(length)).unwrap();
            let mut group = criterion.benchmark_group(format!("{name} {count}x{length}"));
            group.sample_size(10);
            group.bench_function("fresh", |bencher| bencher.iter(|| plan.compute(&signals)));
            let mut values = plan.compute(&signals).unwrap();
            group.bench_function("reused", |bencher| {
                bencher.iter(|| plan.compute_into(&signals, &mut values))
            });
        }
    }
}

criterion_group!(benches, distributions);
criterion_main!(benches);
