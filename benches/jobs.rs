//! Whole jobs, which cover reading, training, the model file, scanning and reports.
#![allow(missing_docs)]

use criterion::{Criterion, criterion_group, criterion_main};
use sigdet_core::{Random, Samples, Unmonitored};
use sigdet_pipeline::{Method, Model};
use sigdet_train::Options;
use sigdet_workflow::{
    DistributionJob, Marks, Recordings, Signal, Simulation, TrainingJob, reports, scan_files,
};

fn simulated(name: &str) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    Simulation { name: name.into(), per_class: 300, seconds: 120.0, seed: 0 }
        .write(folder.path())
        .unwrap();
    folder
}

fn windows(criterion: &mut Criterion) {
    let folder = simulated("chirp");
    let train =
        || TrainingJob::default().on_table(&folder.path().join("train.csv"), &Unmonitored).unwrap();
    let (training, test) = (train(), folder.path().join("test.csv"));
    let mut group = criterion.benchmark_group("windows");
    group.sample_size(10).bench_function("train 600x64", |bencher| bencher.iter(train));
    group.bench_function("read 4000x64", |bencher| {
        bencher.iter(|| sigdet_io::read_windows(&test, &Default::default()))
    });
    group.bench_function("report", |bencher| bencher.iter(|| reports::training(&training, &[])));
}

fn recordings(criterion: &mut Criterion) {
    let folder = simulated("recording");
    let recordings = Recordings(vec![(
        Signal::file(folder.path().join("train.wav")),
        Marks::read(&folder.path().join("train.csv")).unwrap(),
    )]);
    let test = [Signal::file(folder.path().join("test.wav"))];
    let faster = Samples::real(Random::new(0, 0).normals(120 * 11_025));
    for method in [Method::Network, Method::Eigen, Method::Pooled] {
        let job = TrainingJob {
            options: Options { method, ..Options::default() },
            ..TrainingJob::default()
        };
        let train = || job.on_recordings(&recordings, &Unmonitored).unwrap().training.model;
        let (model, mut group) =
            (train(), criterion.benchmark_group(format!("two minutes, {method}")));
        let saved = model.to_json();
        group.sample_size(10).bench_function("train", |bencher| bencher.iter(train));
        group.bench_function("open the model", |bencher| {
            bencher.iter(|| Model::from_json(saved.as_bytes()))
        });
        group.bench_function("scan", |bencher| {
            bencher.iter(|| scan_files(&model, &test, &job.reading, None, &Unmonitored))
        });
        group.bench_function("resample and scan", |bencher| {
            let scanner = model.scanner(faster.field, 11_025.0).unwrap();
            bencher.iter(|| scanner.scan(&faster, 0..u64::MAX, &Unmonitored))
        });
    }
}

fn pictures(criterion: &mut Criterion) {
    let folder = simulated("recording");
    let [recording, picture] = ["test.wav", "test.png"].map(|name| folder.path().join(name));
    let mut group = criterion.benchmark_group("picture");
    for (kind, seconds) in [("spectrogram", 120.0), ("spwvd", 10.0), ("wvd", 0.5)] {
        let job =
            DistributionJob { kind: Some(kind.into()), end: Some(seconds), ..Default::default() };
        group.sample_size(10).bench_function(format!("{kind} of {seconds} s"), |bencher| {
            bencher.iter(|| job.run(&recording, &picture, &Unmonitored).unwrap())
        });
    }
}

criterion_group!(benches, windows, recordings, pictures);
criterion_main!(benches);
