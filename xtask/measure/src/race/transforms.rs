//! The short-time Fourier transform, reassignment and ridges, against the field's libraries.

use std::f64::consts::TAU;

use anyhow::{Result, ensure};
use serde_json::Value;
use sigdet_core::{Field, Random};
use sigdet_tfr::{Grid, HalfBand, Kernel, Plan, Ridges, Stft, Window};

use super::heat::{DOUBLE, Heat, Race, Times, check_values, fastest};
use crate::programs::{arguments, number};

/// Values that lie near the edge of a cell may land on either side, by rounding. librosa's window
/// also has a slightly different slope at its ends.
const REASSIGNED_TOLERANCE: f64 = 0.02;

pub(super) fn run(race: &Race<'_>) -> Result<()> {
    let mut draw = race.size_drawer(1);
    // Frames, and the samples in a hop. A window is four hops.
    let framed = vec![(draw(500..=5000), draw(25..=400)), (250, 64), (4000, 256), (1300, 512)];
    for (frames, hop) in race.sizes(1, framed) {
        short_time(race, frames, hop)?;
    }
    for length in race.sizes(1, vec![draw(300..=1500), 256, 2048]) {
        wigner(race, length)?;
    }
    Ok(())
}

/// A tone whose pitch wanders, in noise.
fn warble(length: usize) -> Vec<f64> {
    let turns = |time: f64| 0.2 * time + 0.01 * length as f64 * (TAU * time / length as f64).sin();
    let noise = Random::new(0, 0).normals(length).into_iter().enumerate();
    noise.map(|(time, noise)| 0.5 * noise + (TAU * turns(time as f64)).cos()).collect()
}

/// The times of the other sides, for each piece of work by name.
struct Rivals<'a> {
    heat: &'a Heat<'a>,
    peers: Vec<Value>,
    python: Value,
}

impl Rivals<'_> {
    fn print(&self, name: &str, size: &str, rust: f64) -> Result<()> {
        let python = Some(number(&self.python, name)?);
        let times = Times { peer: fastest(&self.peers, name)?, rust, python };
        self.heat.print(&format!("{name}, {size}"), 2.0, times);
        Ok(())
    }
}

fn short_time(race: &Race<'_>, frames: usize, hop: usize) -> Result<()> {
    // At this length, every library has the same frames.
    let (length, window, heat) = ((frames - 1) * hop + 1, 4 * hop, race.heat(6, DOUBLE));
    let (signal, size) = (warble(length), format!("{frames} frames of {window}"));
    let input = race.save("signal.npy", &signal, &[length])?;
    let (window_text, hop_text) = (window.to_string(), hop.to_string());
    let given = arguments!["short_time", input, window_text, hop_text];
    let rivals = Rivals {
        heat: &heat,
        peers: heat.peer("transform_peer.py", given)?,
        python: heat.through_python(given)?,
    };
    let expected = |name: &str| race.folder.join(format!("{name}.npy"));

    let stft = Stft::new(Field::Real, &Window::Hann.weights(window), hop, window)?;
    let (seconds, spectra) = heat.time(|| stft.forward(&signal));
    let spectra = spectra?;
    check_values("the STFT", bytemuck::cast_slice(&spectra), &expected("stft"), 1e-13)?;
    rivals.print("STFT", &size, seconds)?;

    let (seconds, restored) = heat.time(|| stft.inverse(&spectra, length));
    check_values("the inverse", &restored?, &input, 1e-13)?;
    rivals.print("inverse STFT", &size, seconds)?;

    let (seconds, image) = heat.time(|| stft.reassigned(&signal));
    check_values("reassignment", &image?, &expected("reassigned"), REASSIGNED_TOLERANCE)?;
    rivals.print("reassigned spectrogram", &size, seconds)?;

    let powers = stft.spectrogram(&signal)?;
    let (seconds, ridges) = heat.time(|| Ridges::default().find(&powers, stft.shape(length).1));
    let theirs = sigdet_io::read_matrix(&expected("ridge"), &Default::default())?.values;
    let shared =
        ridges?[0].iter().zip(theirs).filter(|&(&ours, theirs)| ours as f64 == theirs).count();
    // ssqueezepy traces back by a test of equality, which rounding makes miss now and then.
    ensure!(shared * 10 >= 8 * frames, "the ridges share only {shared} of {frames} bins");
    rivals.print("ridge", &size, seconds)
}

fn wigner(race: &Race<'_>, length: usize) -> Result<()> {
    let (heat, size) = (race.heat(4, DOUBLE), format!("{length} samples"));
    let signal = HalfBand::real(length)?.apply(&warble(length))?;
    let input = race.folder.join("signal.npy");
    sigdet_io::write_complex_npy(
        std::fs::File::create(&input)?,
        bytemuck::cast_slice(&signal),
        &[length],
    )?;
    let given = arguments!["wigner", input];
    let rivals = Rivals {
        heat: &heat,
        peers: heat.peer("transform_peer.py", given)?,
        python: heat.through_python(given)?,
    };

    let plan = |kind| Plan::new(Kernel::named(kind, length)?, length, Grid::full(length));
    let (pseudo, smoothed) = (plan("pwvd")?, plan("spwvd")?);
    let (seconds, image) = heat.time(|| pseudo.compute(&signal));
    check_values("pwvd", &image?, &race.folder.join("pwvd.npy"), 1e-12)?;
    rivals.print("pwvd", &size, seconds)?;

    let (seconds, image) = heat.time(|| smoothed.reassigned(&signal));
    check_values("reassignment", &image?, &race.folder.join("reassigned.npy"), 1e-6)?;
    rivals.print("reassigned spwvd", &size, seconds)
}
