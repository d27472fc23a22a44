#[path = "../../../../crates/kernel-svm/tests/svm/peer.rs"]
mod peer;

use anyhow::Result;
use serde_json::json;
use sigdet_kernel_svm::{Kernel, Scorer, Settings, Unmonitored};

use super::heat::{MIXED, Race, Times, check_agreement, fastest};
use crate::programs::{arguments, line_with, number};

const SIZES: [(usize, usize); 8] = [
    (2000, 256),
    (200, 2),
    (200, 256),
    (2000, 2),
    (5000, 16),
    (20_000, 16),
    (10_000, 256),
    (50_000, 2),
];
const TEST_ROWS: usize = 10_000;
/// linfa-svm stores the whole kernel.
const MOST_LINFA_ROWS: usize = 5000;

pub(super) fn run(race: &Race<'_>) -> Result<()> {
    let mut draw = race.size_drawer(2);
    let drawn = (draw(500..=4000), draw(3..=200));
    for (rows, width) in race.sizes(2, [&[drawn][..], &SIZES].concat()) {
        // LIBSVM takes most of a minute for each run of the largest.
        let heat = race.heat(
            if rows <= 200 {
                10
            } else if rows <= MOST_LINFA_ROWS {
                4
            } else {
                2
            },
            MIXED,
        );
        let (examples, test, gamma) =
            (peer::blobs(rows, width, 0), peer::blobs(TEST_ROWS, width, 1), 1.0 / width as f64);
        let labels: Vec<f64> = examples.labels().iter().map(|&label| f64::from(label)).collect();
        let train = race.save("train.npy", examples.windows().values(), &[rows, width])?;
        let (labels, queries) = (
            race.save("labels.npy", &labels, &[rows])?,
            race.save("test.npy", test.windows().values(), &[TEST_ROWS, width])?,
        );
        let mut peers = heat.peer(
            "svm_peer.py",
            arguments![train, labels, queries, "--gamma", gamma.to_string(), "--c", "1"],
        )?;
        let python =
            heat.through_python(arguments!["svm", train, labels, queries, gamma.to_string()])?;

        let kernel = Kernel::Gaussian { gamma };
        let settings = Settings::new(kernel.clone(), 1.0)?;
        let (fit_seconds, fit) = heat.time(|| settings.fit(&examples, &Unmonitored));
        let (fit, work) = (fit?, format!("SVM {rows} x {width}"));
        let score_seconds = heat.time(|| fit.svm.score(test.windows())).0;
        check_agreement(
            &work,
            fit.dual_objective,
            line_with(&peers, "peer", "libsvm")?,
            "dual_objective",
            1e-5,
        )?;
        if rows <= MOST_LINFA_ROWS {
            let seconds = heat.time(|| peer::linfa_fit(&examples, &kernel, [1.0; 2], 1e-3)).0;
            peers.push(json!({"peer": "linfa-svm", "fit_seconds": seconds}));
        }

        let target = if rows > 200 { 2.0 } else { 1.0 };
        let peer = fastest(&peers, "fit_seconds")?;
        heat.print(
            &format!("{work}, fit"),
            target,
            Times { peer, rust: fit_seconds, python: Some(number(&python, "fit")?) },
        );
        for (is_numpy, target) in [(false, 2.0), (true, 1.2)] {
            let peer = fastest(
                peers.iter().filter(|line| (line["peer"] == "numpy") == is_numpy),
                "score_seconds",
            )?;
            heat.print(
                &format!("{work}, score"),
                target,
                Times { peer, rust: score_seconds, python: Some(number(&python, "score")?) },
            );
        }
    }
    Ok(())
}
