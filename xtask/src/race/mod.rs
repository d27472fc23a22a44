//! Times sigdet and its peers on the same inputs and threads, and checks that they agree.

mod distributions;
mod numbers;
mod programs;
pub(crate) mod readers;
mod svm;

use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;
use serde_json::Value;
use sigdet_report::number as rounded;

use crate::programs::{Programs, number};

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub(crate) enum Contest {
    Distributions,
    Svm,
    Search,
    Scan,
    Train,
    Numbers,
    Readers,
}

struct Race<'a> {
    programs: &'a Programs,
    folder: &'a Path,
}

/// One piece of work, in seconds.
struct Heat<'a> {
    work: &'a str,
    target: f64,
    peer: (&'a str, f64),
    rust: f64,
    python: Option<f64>,
}

pub(crate) fn run(contests: &[Contest], programs: &Programs) -> Result<()> {
    programs.install_python_package()?;
    let folder = tempfile::tempdir()?;
    let race = Race { programs, folder: folder.path() };
    println!(
        "| work | fastest peer | its ms | our ms | ratio | through Python | target |\n| --- | --- \
         | --- | --- | --- | --- | --- |"
    );
    for contest in if contests.is_empty() { Contest::value_variants() } else { contests } {
        match contest {
            Contest::Distributions => distributions::run(&race),
            Contest::Svm => svm::run(&race),
            Contest::Search => numbers::search(&race),
            Contest::Scan => programs::scan(&race),
            Contest::Train => programs::train(&race),
            Contest::Numbers => numbers::tails_and_tables(&race),
            Contest::Readers => readers::run(&race),
        }?;
    }
    Ok(())
}

impl Race<'_> {
    fn save(&self, name: &str, values: &[f64], shape: &[usize]) -> Result<PathBuf> {
        let path = self.folder.join(name);
        sigdet_io::write_npy(File::create(&path)?, values, shape)?;
        Ok(path)
    }

    /// The one line that `benches/through_python.py` prints.
    fn through_python(&self, arguments: &[&std::ffi::OsStr]) -> Result<Value> {
        self.programs
            .script("through_python.py", arguments)?
            .pop()
            .context("the script printed nothing")
    }
}

impl Heat<'_> {
    fn print(self) {
        let Self { work, target, peer: (peer, theirs), rust, python } = self;
        let ratio = |ours: f64| {
            format!("{:.1}x{}", theirs / ours, if theirs / ours < target { " (short)" } else { "" })
        };
        let python = python.map(ratio).unwrap_or_default();
        println!(
            "| {work} | {peer} | {} | {} | {} | {python} | {target}x |",
            rounded(1e3 * theirs),
            rounded(1e3 * rust),
            ratio(rust)
        );
    }
}

/// The fastest of at least three runs that last half a second together, as the peers time
/// themselves, and the last result. Freeing it is off the clock.
fn best_time<T>(mut work: impl FnMut() -> T) -> (f64, T) {
    let (mut best, mut total) = (f64::INFINITY, 0.0);
    for run in 1.. {
        let start = Instant::now();
        let result = work();
        let seconds = start.elapsed().as_secs_f64();
        (best, total) = (best.min(seconds), total + seconds);
        if run >= 3 && total >= 0.5 {
            return (best, result);
        }
    }
    unreachable!("the runs add up")
}

/// The name and the time of the fastest among the peers' lines that have one under `key`.
fn fastest<'a>(lines: impl IntoIterator<Item = &'a Value>, key: &str) -> Result<(&'a str, f64)> {
    let timed =
        lines.into_iter().filter_map(|line| Some((line["peer"].as_str()?, line[key].as_f64()?)));
    timed.min_by(|a, b| a.1.total_cmp(&b.1)).context("no peer ran")
}

fn check_agreement(work: &str, ours: f64, line: &Value, key: &str, tolerance: f64) -> Result<()> {
    let theirs = number(line, key)?;
    ensure!(
        (ours - theirs).abs() <= tolerance * theirs.abs(),
        "{work}: we have {ours}, against {line}"
    );
    Ok(())
}
