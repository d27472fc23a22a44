//! Learns to detect a burst of random phase, and prints the error against the number of cells.

use std::f64::consts::{PI, TAU};

use sigdet_srm::wigner::{self, Selection, Settings};
use sigdet_srm::{Error, Examples, Folds, Random, Unmonitored, Windows};

fn main() -> Result<(), Error> {
    let mut random = Random::new(0, 0);
    let labels: Vec<bool> = (0..800).map(|window| window % 2 == 1).collect();
    let mut values = random.normals(labels.len() * 16);
    for window in values.chunks_mut(16).skip(1).step_by(2) {
        let phase = TAU * random.uniform();
        for (k, value) in (0..).map(f64::from).zip(window) {
            *value += (0.44 * PI * k + phase).sin() * (1.0 - (TAU * k / 15.0).cos());
        }
    }
    let examples = Examples::new(Windows::real(values, 16)?, labels)?;

    let folds = Folds::stratified(examples.labels(), 5, 0)?;
    let fit =
        wigner::fit(&examples, &Settings::default(), Selection::Validation(&folds), &Unmonitored)?;
    println!("cells  training error  held-out error");
    for risk in &fit.risks {
        println!("{:5}  {:14.3}  {:14.3}", risk.cells, risk.training_error, risk.estimate);
    }
    Ok(())
}
