//! The partition search, tails, the ROC and reading tables.

use std::fs::File;

use anyhow::Result;
use sigdet_core::{Examples, Random, Windows};
use sigdet_srm::wigner::{Evaluator, Partition};
use sigdet_stats::{Roc, auc, inverse_q_into, q_into};

use super::heat::{DOUBLE, Race, Times, check_agreement};
use crate::programs::{arguments, line_with, number};

fn alternating(count: usize) -> Vec<bool> {
    (0..count).map(|example| example % 2 == 1).collect()
}

/// The peer draws its own random images, so the crate's tests check the answers instead.
pub(super) fn search(race: &Race<'_>) -> Result<()> {
    const BROOD: usize = 32;
    let heat = race.heat(20, DOUBLE);
    for (side, cells) in [(16, 14), (64, 24)] {
        let peer = heat.peer(
            "srm_peer.py",
            arguments!["--length", side.to_string(), "--cells", cells.to_string()],
        )?;
        let mut random = Random::new(0, 0);
        let evaluator = Evaluator::new(&Examples::new(
            Windows::real(random.normals(540 * side * side), side * side)?,
            alternating(540),
        )?)?;
        let mut site = || [(); 2].map(|()| random.uniform() * side as f64);
        let rust = heat
            .time(|| {
                evaluator.evaluate(
                    &(0..BROOD)
                        .map(|_| Partition { sites: (0..cells).map(|_| site()).collect() })
                        .collect::<Vec<_>>(),
                )
            })
            .0;
        let peer = ("numpy", number(&peer[0], "seconds")?);
        heat.print(
            &format!("{BROOD} partitions, {side} samples, {cells} cells"),
            10.0,
            Times { peer, rust, python: None },
        );
    }
    Ok(())
}

pub(super) fn tails_and_tables(race: &Race<'_>) -> Result<()> {
    const COUNT: usize = 1_000_000;
    let (mut random, labels) = (Random::new(0, 0), alternating(COUNT));
    let scores: Vec<f64> = labels.iter().map(|&label| random.normal() + f64::from(label)).collect();
    let probabilities: Vec<f64> = (0..COUNT).map(|_| random.uniform().powi(2)).collect();
    race.save("scores.npy", &scores, &[COUNT])?;
    race.save(
        "labels.npy",
        &labels.iter().map(|&label| f64::from(label)).collect::<Vec<_>>(),
        &[COUNT],
    )?;
    race.save("probabilities.npy", &probabilities, &[COUNT])?;
    // Five decimals, as instruments write them. More digits would slow the peer most.
    let samples: Vec<f64> =
        random.normals(20_000 * 256).iter().map(|value| (value * 1e5).round() / 1e5).collect();
    let table = race.folder.join("table.csv");
    sigdet_io::write_windows_csv(
        File::create(&table)?,
        &Windows::real(samples, 256)?,
        &labels[..20_000],
    )?;

    let heat = race.heat(6, DOUBLE);
    let peers = heat.peer("numeric_peer.py", arguments![race.folder])?;
    let python = heat.through_python(arguments!["numbers", race.folder])?;
    let summed = |function: fn(&[f64], &mut [f64]), input: &[f64]| {
        let (seconds, results) = heat.time(|| {
            let mut results = vec![0.0; input.len()];
            function(input, &mut results);
            results
        });
        (seconds, results.iter().sum())
    };
    let (roc_seconds, roc) = heat.time(|| Roc::new(&scores, &labels));
    let (auc_seconds, area) = heat.time(|| auc(&scores, &labels));
    let (table_seconds, read) = heat.time(|| sigdet_io::read_windows(&table, &Default::default()));
    for (work, peer, (rust, sum)) in [
        ("Q", "scipy", summed(q_into, &scores)),
        ("inverse Q", "scipy", summed(inverse_q_into, &probabilities)),
        (
            "ROC",
            "sklearn",
            (roc_seconds, roc?.points().iter().map(|point| point.detection_rate).sum()),
        ),
        ("AUC", "sklearn", (auc_seconds, area?)),
        ("table", "numpy", (table_seconds, read?.windows.values().iter().sum::<f64>() + 10_000.0)),
    ] {
        let line = line_with(&peers, "work", work)?;
        check_agreement(work, sum, line, "sum", 1e-9)?;
        let name = &if work == "table" {
            "reading 20,000 x 256 CSV".into()
        } else {
            format!("{work}, a million values")
        };
        heat.print(
            name,
            2.0,
            Times { peer: (peer, number(line, "seconds")?), rust, python: python[work].as_f64() },
        );
    }
    Ok(())
}
