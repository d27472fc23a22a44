//! sigdet's defaults beside the network peer, on tasks of annotated recordings.
//!
//! A task is a folder with `train` and `test` recordings, a CSV of marks beside each, and a
//! `task.json` that gives the labels to find as `classes`. `benches/peers/tasks.py` scores both.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Result, ensure};
use clap::Args;
use serde_json::Value;

use crate::accuracy::entries;
use crate::programs::{Programs, arguments, number};
use draws::Mean;

#[derive(Args)]
#[command(next_help_heading = "Tasks")]
pub(crate) struct Settings {
    /// The seeds to average sigdet over
    #[arg(long, default_value_t = 3, value_parser = clap::value_parser!(u64).range(2..))]
    seeds: u64,
    /// The networks that the peer averages, from one seed; 0 leaves it out
    #[arg(long, default_value_t = 3)]
    networks: u64,
    /// Tasks whose mean is also given apart
    #[arg(long, value_name = "NAME", num_args = 1..)]
    apart: Vec<OsString>,
    /// Instead, train these tasks on a few marks, and on rounds of verdicts
    #[arg(long, value_name = "NAME", num_args = 1..)]
    few_marks: Vec<OsString>,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Outcome {
    /// By midpoint and by overlap.
    pub(crate) f1: [f64; 2],
    /// Of training and of scanning.
    seconds: [f64; 2],
}

impl Outcome {
    fn mean(all: &[Self]) -> Self {
        let mean =
            |value: &dyn Fn(&Self) -> f64| all.iter().map(value).sum::<f64>() / all.len() as f64;
        Self {
            f1: [0, 1].map(|by| mean(&|own| own.f1[by])),
            seconds: [0, 1].map(|job| mean(&|own| own.seconds[job])),
        }
    }
}

struct Row {
    is_apart: bool,
    /// For each seed.
    ours: Vec<Outcome>,
    peer: Option<Outcome>,
}

pub(crate) fn run(tasks: &[PathBuf], settings: &Settings, programs: &Programs) -> Result<()> {
    if !settings.few_marks.is_empty() {
        let is_named =
            |task: &&PathBuf| settings.few_marks.iter().any(|name| task.file_name() == Some(name));
        let named: Vec<&PathBuf> = tasks.iter().filter(is_named).collect();
        ensure!(
            named.len() == settings.few_marks.len(),
            "some of those tasks are not in the folder"
        );
        return crate::few_marks::run(&named, settings.seeds, programs);
    }
    println!(
        "| task | method | F1 | by overlap | lowest F1 | peer | by overlap | training | scanning |"
    );
    println!("{}|", "| --- ".repeat(9));
    let mut rows = Vec::new();
    for task in tasks {
        let name = task.file_name().unwrap_or_default();
        let runs = (0..settings.seeds).map(|seed| ours(task, seed, programs));
        let (mut methods, ours): (Vec<String>, Vec<Outcome>) = runs.collect::<Result<_>>()?;
        methods.sort();
        methods.dedup();
        let peer =
            (settings.networks > 0).then(|| peer(task, settings.networks, programs)).transpose()?;
        let (mean, lowest) =
            (Outcome::mean(&ours), ours.iter().map(|own| own.f1[0]).fold(1.0, f64::min));
        let [f1, overlap] = mean.f1;
        println!(
            "| {} | {} | {f1:.2} | {overlap:.2} | {lowest:.2} | {} |",
            name.display(),
            methods.join(", "),
            beside(mean, peer)
        );
        rows.push(Row { is_apart: settings.apart.iter().any(|apart| apart == name), ours, peer });
    }
    summarise("all", &rows.iter().collect::<Vec<_>>());
    let (apart, rest): (Vec<&Row>, Vec<&Row>) = rows.iter().partition(|row| row.is_apart);
    if !apart.is_empty() && !rest.is_empty() {
        summarise("apart", &apart);
        summarise("the rest", &rest);
    }
    Ok(())
}

/// The peer's F1s, and our seconds with how many times longer it took.
fn beside(ours: Outcome, peer: Option<Outcome>) -> String {
    let speed = |job: usize| {
        let ratio = peer.map(|peer| format!(", {:.1}x", peer.seconds[job] / ours.seconds[job]));
        format!("{:.2} s{}", ours.seconds[job], ratio.unwrap_or_default())
    };
    let [f1, overlap] =
        [0, 1].map(|by| peer.map_or(String::new(), |peer| format!("{:.3}", peer.f1[by])));
    format!("{f1} | {overlap} | {} | {}", speed(0), speed(1))
}

/// The mean over some tasks, with its 95% interval over the seeds.
fn summarise(name: &str, rows: &[&Row]) {
    let of_seed =
        |seed: usize| Outcome::mean(&rows.iter().map(|row| row.ours[seed]).collect::<Vec<_>>());
    let seeds: Vec<Outcome> = (0..rows[0].ours.len()).map(of_seed).collect();
    let [f1, overlap] = [0, 1].map(|by| Mean::of(&seeds, |seed| seed.f1[by]));
    let peer =
        rows.iter().map(|row| row.peer).collect::<Option<Vec<_>>>().map(|all| Outcome::mean(&all));
    println!(
        "| **{name}** ({}) | | {f1} | {overlap} | | {} |",
        rows.len(),
        beside(Outcome::mean(&seeds), peer)
    );
}

/// What a task's folder holds.
pub(crate) struct Task {
    pub(crate) labels: Vec<String>,
    pub(crate) iq: bool,
    pub(crate) train: Vec<PathBuf>,
    pub(crate) test: Vec<PathBuf>,
}

impl Task {
    pub(crate) fn open(folder: &Path) -> Result<Self> {
        let settings: Value = serde_json::from_slice(&std::fs::read(folder.join("task.json"))?)?;
        let labels: Option<Vec<String>> = serde_json::from_value(settings["classes"].clone())?;
        let is_recording = |path: &PathBuf| {
            path.extension().is_some_and(|ending| ending == "wav" || ending == "flac")
        };
        let recordings = |name: &str| -> Result<Vec<PathBuf>> {
            Ok(entries(&folder.join(name))?.into_iter().filter(is_recording).collect())
        };
        Ok(Self {
            labels: labels.unwrap_or_default(),
            iq: settings["iq"] == true,
            train: recordings("train")?,
            test: recordings("test")?,
        })
    }
}

/// The method that was chosen, and how it did. A refusal finds nothing.
pub(crate) fn ours(task: &Path, seed: u64, programs: &Programs) -> Result<(String, Outcome)> {
    let Task { labels, iq, train: marked, .. } = Task::open(task)?;
    let folder = tempfile::tempdir()?;
    let model = folder.path().join("model.json");

    let mut train: Vec<OsString> =
        vec!["train".into(), "-o".into(), model.clone().into(), format!("--seed={seed}").into()];
    train.extend(labels.iter().map(|label| format!("--label={label}").into()));
    train.extend(iq.then(|| "--iq".into()));
    train.extend(marked.iter().map(Into::into).chain(["--events".into()]));
    train.extend(marked.iter().map(|path| path.with_extension("csv").into()));
    let (trained, training) = match timed(&train, programs) {
        Ok(done) => done,
        Err(refusal) => {
            eprintln!("{refusal}");
            return Ok(("refused".into(), Outcome::default()));
        }
    };
    let (f1, scanning) = scores_of(&model, task, programs)?;
    let method = trained["method"].as_str().unwrap_or_default().into();
    Ok((method, Outcome { f1, seconds: [training, scanning] }))
}

/// A model's two F1s on a task's test recordings, and the seconds that its scan took.
pub(crate) fn scores_of(model: &Path, task: &Path, programs: &Programs) -> Result<([f64; 2], f64)> {
    let events = model.with_extension("csv");
    let mut scan = vec!["scan".into(), model.into(), "-o".into(), events.clone().into()];
    scan.extend(Task::open(task)?.test.into_iter().map(Into::into));
    let seconds = timed(&scan, programs)?.1;
    Ok((f1s(&programs.script("peers/tasks.py", arguments![task, events])?[0])?, seconds))
}

fn timed(command: &[OsString], programs: &Programs) -> Result<(Value, f64)> {
    let (command, start): (Vec<&OsStr>, _) =
        (command.iter().map(AsRef::as_ref).collect(), Instant::now());
    Ok((programs.sigdet(&command)?, start.elapsed().as_secs_f64()))
}

fn f1s(scores: &Value) -> Result<[f64; 2]> {
    Ok([number(scores, "f1")?, number(scores, "overlap_f1")?])
}

/// The peer trains and scans in one process. As a command, each job would bear the cost of
/// starting.
fn peer(task: &Path, networks: u64, programs: &Programs) -> Result<Outcome> {
    let start = Instant::now();
    let lines = programs
        .script("peers/network_peer.py", arguments![task, "--networks", networks.to_string()])?;
    let (whole, line) = (start.elapsed().as_secs_f64(), &lines[0]);
    let seconds = [whole - number(line, "scan_seconds")?, whole - number(line, "fit_seconds")?];
    Ok(Outcome { f1: f1s(line)?, seconds })
}
