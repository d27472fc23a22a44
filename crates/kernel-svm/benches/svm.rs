//! Fitting and scoring, with linfa-svm beside the sizes that it can hold.
#![allow(missing_docs)]

#[path = "../tests/svm/peer.rs"]
mod peer;

use criterion::{Criterion, criterion_group, criterion_main};
use sigdet_kernel_svm::{Kernel, Scorer, Settings, Unmonitored};

fn fit_and_score(criterion: &mut Criterion) {
    for (rows, width) in [(200, 2), (2000, 16), (20_000, 16), (10_000, 256)] {
        let (examples, test) = (peer::blobs(rows, width, 0), peer::blobs(10_000, width, 1));
        let kernel = Kernel::Gaussian { gamma: 1.0 / width as f64 };
        let fit =
            || Settings::new(kernel.clone(), 1.0).unwrap().fit(&examples, &Unmonitored).unwrap();
        let mut group = criterion.benchmark_group(format!("{rows}x{width}"));
        group.sample_size(10).bench_function("fit", |bencher| bencher.iter(fit));
        let svm = fit().svm;
        group.bench_function("score 10,000", |bencher| bencher.iter(|| svm.score(test.windows())));
        if rows <= 2000 {
            group.bench_function("linfa-svm fit", |bencher| {
                bencher.iter(|| peer::linfa_fit(&examples, &kernel, [1.0; 2], 1e-3))
            });
        }
    }
}

criterion_group!(benches, fit_and_score);
criterion_main!(benches);
