use anyhow::{Result, ensure};
use sigdet_core::Random;
use sigdet_tfr::{Complex64, Grid, Kernel, Plan};

use super::{Heat, Race, best_time, fastest};
use crate::programs::{arguments, number};

/// Signals and their length. 61 and 1021 are prime.
const SIZES: [(usize, usize); 7] =
    [(10_000, 16), (2000, 61), (1000, 128), (1, 1000), (1, 1021), (1, 1024), (1, 4096)];

pub(super) fn run(race: &Race<'_>) -> Result<()> {
    for (kind, (count, length)) in ["wvd", "pwvd", "spwvd", "choi-williams"]
        .into_iter()
        .flat_map(|kind| SIZES.map(|size| (kind, size)))
    {
        let values = Random::new(0, 0).normals(2 * count * length);
        let signals: &[Complex64] = bytemuck::cast_slice(&values);
        let (input, output) = (race.folder.join("signals.npy"), race.folder.join("expected.npy"));
        sigdet_io::write_complex_npy(std::fs::File::create(&input)?, &values, &[count, length])?;
        let peers = race
            .programs
            .script("peers/tfr_peer.py", arguments![kind, input, "--no-tftb", "--out", output])?;
        let python = race.through_python(arguments!["distribution", kind, input])?;

        let plan = Plan::new(Kernel::named(kind, length)?, length, Grid::full(length))?;
        let (fresh, result) = best_time(|| plan.compute(signals));
        let mut result = result?;
        let reused = best_time(|| plan.compute_into(signals, &mut result)).0;

        let file = std::fs::read(&output)?;
        let expected = file[file.len() - size_of_val(&*result)..]
            .as_chunks()
            .0
            .iter()
            .map(|&bytes| f64::from_le_bytes(bytes));
        let (largest, error) =
            expected.zip(&*result).fold((0.0, 0.0), |(largest, error): (f64, f64), (a, b)| {
                (largest.max(a.abs()), error.max((a - b).abs()))
            });
        ensure!(
            error <= 1e-12 * largest,
            "{kind} of {length} samples differs from the peer's by {error}"
        );

        for (memory, rust) in [("fresh", fresh), ("reused", reused)] {
            let competes = |name: &str| {
                !name.starts_with("floor") && name.ends_with("-reuse") == (memory == "reused")
            };
            let peer = fastest(
                peers.iter().filter(|line| line["peer"].as_str().is_some_and(competes)),
                "seconds",
            )?;
            let work = &format!("{kind} {count} x {length}, {memory}");
            Heat { work, target: 2.0, peer, rust, python: Some(number(&python, memory)?) }.print();
        }
    }
    Ok(())
}
