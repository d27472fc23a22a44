//! sigdet's defaults against the peers, on real data.

use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use crate::programs::{Programs, arguments, line_with, number};

/// The entries of a folder, in order.
pub(crate) fn entries(folder: &Path) -> Result<Vec<PathBuf>> {
    let entries =
        std::fs::read_dir(folder).with_context(|| format!("cannot list {}", folder.display()))?;
    let mut paths: Vec<PathBuf> = entries.map(|entry| Ok(entry?.path())).collect::<Result<_>>()?;
    paths.sort();
    Ok(paths)
}

pub(crate) fn subfolders_with(folder: &Path, file: &str) -> Result<Vec<PathBuf>> {
    Ok(entries(folder)?.into_iter().filter(|entry| entry.join(file).exists()).collect())
}

pub(crate) fn run(folder: &Path, rate: Option<f64>, programs: &Programs) -> Result<()> {
    let sets = subfolders_with(folder, "train.csv")?;
    ensure!(
        !sets.is_empty(),
        "no subfolder of {} holds a train.csv or a task.json",
        folder.display()
    );

    let model = tempfile::tempdir()?;
    let model = model.path().join("model.json");
    let mut shortfalls = Vec::new();
    for set in sets {
        println!("\n{}", set.file_name().unwrap_or_default().display());
        match ["wav", "npy"]
            .into_iter()
            .find(|ending| set.join("train").with_extension(ending).exists())
        {
            Some(ending) => recordings(&set, ending, rate, &model, programs)?,
            None => shortfalls.push(windows(&set, &model, programs)?),
        }
    }
    if !shortfalls.is_empty() {
        let [ours, theirs] = [0, 1].map(|side| {
            shortfalls.iter().map(|both| both[side]).sum::<f64>() / shortfalls.len() as f64
        });
        println!(
            "\nmean 1 - AUC: sigdet {ours:.4}, MiniRocket {theirs:.4}, ratio {:.2}",
            ours / theirs
        );
    }
    Ok(())
}

/// One detector's results on one split of a table, on one thread.
pub(crate) struct Measured {
    pub(crate) auc: f64,
    pub(crate) error: f64,
    pub(crate) fit_seconds: f64,
    pub(crate) score_seconds: f64,
}

impl Measured {
    pub(crate) fn of_peer(line: &Value) -> Result<Self> {
        Ok(Self {
            auc: number(line, "auc")?,
            error: number(line, "error")?,
            fit_seconds: number(line, "fit_s")?,
            score_seconds: number(line, "score_s")?,
        })
    }
}

/// Our results, and the method that was chosen.
pub(crate) fn measure(set: &Path, model: &Path, programs: &Programs) -> Result<(Measured, String)> {
    let (train, test) = (set.join("train.csv"), set.join("test.csv"));
    let trained = programs.sigdet(arguments!["train", train, "-o", model, "--threads", "1"])?;
    let tested = programs.sigdet(arguments!["evaluate", model, test, "--threads", "1"])?;
    let measured = Measured {
        auc: number(&tested, "auc")?,
        error: number(&tested, "error")?,
        fit_seconds: number(&trained, "fit_seconds")?,
        score_seconds: number(&tested, "score_seconds")?,
    };
    Ok((measured, trained["method"].as_str().unwrap_or_default().into()))
}

/// Prints each detector's results, and returns our and MiniRocket's `1 - AUC`.
fn windows(set: &Path, model: &Path, programs: &Programs) -> Result<[f64; 2]> {
    let (ours, method) = measure(set, model, programs)?;
    let peers = programs.script("peers/detector_peer.py", arguments![set])?;

    println!("  {:22} {:>7} {:>7} {:>9} {:>9}", "detector", "AUC", "error", "fit (s)", "score (s)");
    let row = |name: &str, &Measured { auc, error, fit_seconds, score_seconds }: &Measured| {
        println!("  {name:22} {auc:7.4} {error:7.4} {fit_seconds:9.4} {score_seconds:9.4}")
    };
    for peer in &peers {
        row(peer["peer"].as_str().unwrap_or_default(), &Measured::of_peer(peer)?);
    }
    row(&format!("sigdet ({method})"), &ours);
    let rival = Measured::of_peer(line_with(&peers, "peer", "minirocket_ridge")?)?;
    println!(
        "  against MiniRocket: fits {:.1}x and scores {:.1}x as fast",
        rival.fit_seconds / ours.fit_seconds,
        rival.score_seconds / ours.score_seconds
    );
    Ok([1.0 - ours.auc, 1.0 - rival.auc])
}

/// Prints the F1 on each test recording: ours at our own threshold, and the peers' at their best.
fn recordings(
    set: &Path,
    ending: &str,
    rate: Option<f64>,
    model: &Path,
    programs: &Programs,
) -> Result<()> {
    let train = set.join("train").with_extension(ending);
    let own_rate =
        sigdet_io::Recording::open(&train, &Default::default())?.description().channels[0].rate;
    let rate = own_rate.or(rate).context("NPY recordings need --rate")?.to_string();
    programs.sigdet(arguments![
        "train",
        train,
        "--events",
        set.join("train.csv"),
        "--rate",
        rate,
        "-o",
        model
    ])?;

    let mut tests = entries(set)?;
    tests.retain(|test| test.extension().is_some_and(|own| own == ending) && *test != train);
    for test in tests {
        let start = Instant::now();
        let tested = programs.sigdet(arguments![
            "evaluate",
            model,
            test,
            "--events",
            test.with_extension("csv"),
            "--rate",
            rate
        ])?;
        let seconds = start.elapsed().as_secs_f64();
        println!(
            "  {}: sigdet F1 {:.3} in {seconds:.3} s, whole process",
            test.file_name().unwrap_or_default().display(),
            number(&tested, "f1")?
        );
        for peer in
            programs.script("peers/recording_peer.py", arguments![train, test, "--rate", rate])?
        {
            let (name, taken) =
                (peer["peer"].as_str().unwrap_or_default(), number(&peer, "scan_seconds")?);
            println!(
                "    {name} F1 {:.3} in {taken:.3} s ({:.1}x ours)",
                number(&peer, "f1")?,
                taken / seconds
            );
        }
    }
    Ok(())
}
