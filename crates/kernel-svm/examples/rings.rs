//! Chooses `C` and `gamma` by cross-validation for two noisy rings.

use sigdet_kernel_svm::{Error, Examples, Folds, Grid, Random, Unmonitored, Windows};

fn main() -> Result<(), Error> {
    let mut random = Random::new(0, 0);
    let labels: Vec<bool> = (0..1000).map(|row| row % 2 == 1).collect();
    let mut values = Vec::new();
    for &outer in &labels {
        let radius = if outer { 2.0 } else { 1.0 } + 0.3 * random.normal();
        let (sine, cosine) = (std::f64::consts::TAU * random.uniform()).sin_cos();
        values.extend([radius * cosine, radius * sine]);
    }
    let examples = Examples::new(Windows::real(values, 2)?, labels)?;

    let folds = Folds::stratified(examples.labels(), 5, 0)?;
    let tuned = Grid::for_windows(examples.windows()).tune(&examples, &folds, &Unmonitored)?;
    println!(
        "gamma {:.3}, C {}: held-out error {}",
        tuned.gamma,
        tuned.c,
        tuned.held_out.error_rate()
    );
    Ok(())
}
