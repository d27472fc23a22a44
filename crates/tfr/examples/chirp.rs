//! Follows a chirp's frequency along the ridge of its smoothed pseudo Wigner-Ville distribution.

use std::f64::consts::TAU;

use sigdet_tfr::{Error, Grid, Kernel, Plan};

fn main() -> Result<(), Error> {
    let (rate, length) = (8000.0, 800);
    let seconds = (0..length).map(|sample| sample as f64 / rate);
    let chirp: Vec<f64> = seconds.map(|t| (TAU * (500.0 * t + 12_500.0 * t * t)).cos()).collect();

    let grid = Grid { bins: 400, time_step: 100 };
    let plan = Plan::new(Kernel::named("spwvd", length)?, length, grid)?;
    let frequencies = plan.frequencies(rate);
    for (time, row) in plan.times(rate).iter().zip(plan.compute_real(&chirp)?.chunks(grid.bins)) {
        let ridge = (0..grid.bins).max_by(|&a, &b| row[a].total_cmp(&row[b])).unwrap_or(0);
        println!("{time:.4} s: {} Hz (true: {} Hz)", frequencies[ridge], 500.0 + 25_000.0 * time);
    }
    Ok(())
}
