//! Cohen's class, against NumPy and SciPy as fast as they can be made.

use std::fs::File;

use anyhow::Result;
use sigdet_core::Random;
use sigdet_tfr::{Complex64, Grid, Kernel, Plan};

use super::heat::{DOUBLE, Race, Times, check_values, fastest};
use crate::programs::{arguments, number};

/// About the values in the result of a batch whose length is drawn.
const BATCH_VALUES: usize = 8_000_000;

pub(super) fn run(race: &Race<'_>) -> Result<()> {
    let mut draw = race.size_drawer(0);
    let short = draw(17..=200);
    let drawn =
        [(1, draw(500..=1500)), (BATCH_VALUES / short.pow(2), short), (1, draw(1501..=3500))];
    // Signals and their length. 61 and 1021 are prime.
    let batches = [(10_000, 16), (2000, 61), (1000, 128)];
    let single = [1000, 1021, 1024, 1500, 3000, 4096].map(|length| (1, length));
    for (count, length) in race.sizes(2, [&drawn[..], &batches, &single].concat()) {
        for kind in ["wvd", "pwvd", "spwvd", "choi-williams"] {
            let remark = if drawn.contains(&(count, length)) { " (drawn)" } else { "" };
            compare(race, kind, [count, length], &format!("{kind} {count} x {length}{remark}"))?;
        }
    }
    Ok(())
}

fn compare(
    race: &Race<'_>,
    kind: &str,
    shape @ [count, length]: [usize; 2],
    work: &str,
) -> Result<()> {
    let heat = race.heat(if count * length * length < BATCH_VALUES / 2 { 20 } else { 6 }, DOUBLE);
    let values = Random::new(0, 0).normals(2 * count * length);
    let signals: &[Complex64] = bytemuck::cast_slice(&values);
    let [input, expected] = ["signals.npy", "expected.npy"].map(|name| race.folder.join(name));
    sigdet_io::write_complex_npy(File::create(&input)?, &values, &shape)?;
    let peers = heat.peer("tfr_peer.py", arguments![kind, input, "--out", expected])?;

    let plan = Plan::new(Kernel::named(kind, length)?, length, Grid::full(length))?;
    let (fresh, result) = heat.time(|| plan.compute(signals));
    let mut result = result?;
    let reused = heat.time(|| plan.compute_into(signals, &mut result)).0;
    check_values(work, &result, &expected, 1e-13)?;
    let python = heat.through_python(arguments!["distribution", kind, input])?;

    for (memory, rust) in [("fresh", fresh), ("reused", reused)] {
        let times =
            Times { peer: fastest(&peers, memory)?, rust, python: Some(number(&python, memory)?) };
        heat.print(&format!("{work}, {memory}"), 2.0, times);
    }
    Ok(())
}
