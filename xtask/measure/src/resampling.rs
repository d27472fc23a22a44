//! sigdet's defaults against MiniRocket on many splits of each table, since one split of a small
//! set is mostly noise.

use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use draws::Mean;
use serde_json::Value;
use sigdet_core::{Examples, Random, Windows};
use sigdet_io::{WindowOptions, read_windows, write_windows_csv};

use crate::accuracy::{Measured, measure, subfolders_with};
use crate::programs::{Programs, arguments};

/// Our results and MiniRocket's on one split.
type Both = [Measured; 2];

/// Prints the results on each set's own split, and their means over `resamples` others.
pub(crate) fn run(folder: &Path, resamples: u64, programs: &Programs) -> Result<()> {
    println!(
        "| set | windows | own split: `1 - AUC` | accuracy | resampled: `1 - AUC` | accuracy | \
         times as fast: fit | score |\n|{}",
        " --- |".repeat(8)
    );
    let (scratch, mut all) = (tempfile::tempdir()?, Vec::new());
    for set in subfolders_with(folder, "train.csv")? {
        let (size, mut splits) = write_splits(&set, resamples, scratch.path())?;
        splits.insert(0, set.clone());
        let results = compare(&splits, &scratch.path().join("model.json"), programs)?;
        let name = set.file_name().unwrap_or_default().display();
        println!("| {name} | {size} | {} |", cells(&[&results]));
        all.push(results);
    }
    let all: Vec<&[Both]> = all.iter().map(Vec::as_slice).collect();
    println!("| mean | | {} |", cells(&all));
    let ratio = |&split: &usize| {
        let total = |side: usize| all.iter().map(|set| 1.0 - set[split][side].auc).sum::<f64>();
        total(0) / total(1)
    };
    let resampled = Mean::of(&Vec::from_iter(1..=resamples as usize), ratio);
    println!("\n1 - AUC over MiniRocket's: own splits {:.2}, resampled {resampled:.2}", ratio(&0));
    Ok(())
}

/// Deals a set's windows anew, with as many of each class to train on. Gives the size of that table
/// in words, and a folder for each split.
fn write_splits(set: &Path, count: u64, scratch: &Path) -> Result<(String, Vec<PathBuf>)> {
    let read = |name: &str| {
        let options = WindowOptions { labels_required: true, ..WindowOptions::default() };
        let table = read_windows(&set.join(name), &options)?;
        let labels = table.labels().context("the table has no labels")?;
        anyhow::Ok(Examples::new(table.windows, labels)?)
    };
    let (train, test) = (read("train.csv")?, read("test.csv")?);
    let values = [train.windows().values(), test.windows().values()].concat();
    let all = Windows::new(values, train.shape())?;
    let all = Examples::new(all, [train.labels(), test.labels()].concat())?;
    let write = |seed: u64| {
        let (mut random, mut parts) = (Random::new(seed, 0), [Vec::new(), Vec::new()]);
        for label in [false, true] {
            let mut class = all.indices(label);
            random.shuffle(&mut class);
            parts[1].extend(class.split_off(train.count(label)));
            parts[0].extend(class);
        }
        let folder = scratch.join(seed.to_string());
        std::fs::create_dir_all(&folder)?;
        for (name, part) in ["train.csv", "test.csv"].into_iter().zip(parts) {
            let part = all.select(&part)?;
            write_windows_csv(File::create(folder.join(name))?, part.windows(), part.labels())?;
        }
        Ok(folder)
    };
    let size = format!("{} × {}", train.labels().len(), train.shape().length);
    Ok((size, (0..count).map(write).collect::<Result<_>>()?))
}

fn compare(splits: &[PathBuf], model: &Path, programs: &Programs) -> Result<Vec<Both>> {
    let folders = splits.iter().map(|split| split.as_os_str());
    let given: Vec<_> = folders.chain(*arguments!["--only", "minirocket_ridge"]).collect();
    let peers: Vec<Value> = programs.script("peers/detector_peer.py", &given)?;
    let both = |(split, peer): (&PathBuf, &Value)| {
        Ok([measure(split, model, programs)?.0, Measured::of_peer(peer)?])
    };
    splits.iter().zip(&peers).map(both).collect()
}

/// Each figure is ours, and then MiniRocket's. The speeds are ratios of the total times.
fn cells(sets: &[&[Both]]) -> String {
    let own: Vec<&Both> = sets.iter().map(|set| &set[0]).collect();
    let resampled: Vec<&Both> = sets.iter().flat_map(|set| &set[1..]).collect();
    let means = |splits: &[&Both], figure: fn(&Measured) -> f64| {
        let total = |side: usize| splits.iter().map(|both| figure(&both[side])).sum::<f64>();
        [0, 1].map(|side| total(side) / splits.len() as f64)
    };
    let mut cells = Vec::new();
    for splits in [&own, &resampled] {
        let figures = [means(splits, |it| 1.0 - it.auc), means(splits, |it| 1.0 - it.error)];
        cells.extend(figures.map(|[ours, theirs]| format!("{ours:.3}, {theirs:.3}")));
    }
    let times = [means(&resampled, |it| it.fit_seconds), means(&resampled, |it| it.score_seconds)];
    cells.extend(times.map(|[ours, theirs]| format!("{:.1}", theirs / ours)));
    cells.join(" | ")
}
