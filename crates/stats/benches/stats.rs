//! Times the main calls.

use std::hint::black_box;

use criterion::Criterion;
use sigdet_stats::*;

const MILLION: usize = 1_000_000;

fn labelled(count: usize) -> (Vec<f64>, Vec<bool>) {
    let mut random = Random::new(1, 0);
    let mut draw = || {
        let label = random.uniform() < 0.5;
        (random.normal() + 2.0 * f64::from(label), label)
    };
    (0..count).map(|_| draw()).unzip()
}

fn time<T>(criterion: &mut Criterion, name: &str, mut call: impl FnMut() -> T) {
    criterion.bench_function(name, |bencher| bencher.iter(&mut call));
}

fn main() -> Result<(), Error> {
    let criterion = &mut Criterion::default().sample_size(20).configure_from_args();

    let (scores, labels) = labelled(MILLION);
    let rates: Vec<f64> = scores.iter().map(|&score| q(score)).collect();
    let mut output = vec![0.0; MILLION];
    time(criterion, "q/1e6", || q_into(&scores, black_box(&mut output)));
    time(criterion, "log_q/1e6", || log_q_into(&scores, black_box(&mut output)));
    time(criterion, "inverse_q/1e6", || inverse_q_into(&rates, black_box(&mut output)));
    time(criterion, "roc/1e6", || Roc::new(&scores, &labels));
    time(criterion, "auc/1e6", || auc(&scores, &labels));
    time(criterion, "folds/1e6", || Folds::stratified(&labels, 5, 1));
    for count in [600, 100_000] {
        let name = format!("calibration/{count}");
        time(criterion, &name, || Calibration::fit(&scores[..count], &labels[..count]));
    }

    let (rare, likely) = (Probability::new(1e-15)?, Probability::new(0.9)?);
    let law = GaussianQuadratic::new(scores[..1000].to_vec(), rates[..1000].to_vec(), 0.0)?;
    time(criterion, "quadratic_threshold/1000", || law.threshold(rare));
    let detector = TextbookDetector::new(
        Statistic::Energy,
        Field::Complex,
        MILLION,
        Integration::Noncoherent,
        Target::Swerling1,
    )?;
    time(criterion, "required_snr/1e6", || detector.required_snr_db(likely, rare));
    criterion.final_summary();
    Ok(())
}
