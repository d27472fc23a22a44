//! The rules of one comparison, and its row in the table.

use std::ffi::OsStr;
use std::fs::File;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use sigdet_core::Random;
use sigdet_report::number as rounded;

use crate::programs::{Programs, number};

pub(super) const HEADER: &str = "\
| work | runs | precision: ours, its | fastest peer | its ms | our ms | ratio | through Python | target |
| --- | --- | --- | --- | --- | --- | --- | --- | --- |";

pub(super) const DOUBLE: &str = "f64, f64";
pub(super) const SINGLE: &str = "f32, f32";
/// Our kernels or features are in single precision, and our sums in double.
pub(super) const MIXED: &str = "f32, f64";

/// What all the contests share.
pub(super) struct Race<'a> {
    pub(super) programs: &'a Programs,
    pub(super) folder: &'a Path,
    pub(super) is_quick: bool,
    pub(super) seed: u64,
}

/// Some work that each side runs equally often. The fastest run counts.
pub(super) struct Heat<'a> {
    race: &'a Race<'a>,
    runs: usize,
    precisions: &'static str,
}

/// One piece of a heat's work, in seconds.
pub(super) struct Times<'a> {
    pub(super) peer: (&'a str, f64),
    pub(super) rust: f64,
    pub(super) python: Option<f64>,
}

impl Race<'_> {
    pub(super) fn heat(&self, runs: usize, precisions: &'static str) -> Heat<'_> {
        Heat {
            race: self,
            runs: if self.is_quick { runs.div_ceil(2).max(2) } else { runs },
            precisions,
        }
    }

    /// The sizes to race at. A quick race takes the first `few`.
    pub(super) fn sizes<T>(&self, few: usize, mut all: Vec<T>) -> Vec<T> {
        all.truncate(if self.is_quick { few } else { usize::MAX });
        all
    }

    /// Draws sizes that nothing was tuned to. Each contest has its own `stream`.
    pub(super) fn size_drawer(&self, stream: u64) -> impl FnMut(RangeInclusive<usize>) -> usize {
        let mut random = Random::new(self.seed, stream);
        move |sizes| sizes.start() + random.below(sizes.end() - sizes.start() + 1)
    }

    pub(super) fn save(&self, name: &str, values: &[f64], shape: &[usize]) -> Result<PathBuf> {
        let path = self.folder.join(name);
        sigdet_io::write_npy(File::create(&path)?, values, shape)?;
        Ok(path)
    }
}

impl Heat<'_> {
    /// The seconds of the fastest run, and the last result. Freeing one is off the clock.
    pub(super) fn time<T>(&self, mut work: impl FnMut() -> T) -> (f64, T) {
        let mut run = || {
            let start = Instant::now();
            let result = work();
            (start.elapsed().as_secs_f64(), result)
        };
        let best = (1..self.runs).map(|_| run().0).fold(f64::INFINITY, f64::min);
        let (last, result) = run();
        (best.min(last), result)
    }

    /// The lines of a peer's script, which runs as often.
    pub(super) fn peer(&self, script: &str, arguments: &[&OsStr]) -> Result<Vec<Value>> {
        self.race.programs.timed_script(&format!("peers/{script}"), arguments, self.runs)
    }

    /// The one line that `benches/through_python.py` prints.
    pub(super) fn through_python(&self, arguments: &[&OsStr]) -> Result<Value> {
        let mut lines =
            self.race.programs.timed_script("through_python.py", arguments, self.runs)?;
        lines.pop().context("the script printed nothing")
    }

    pub(super) fn print(&self, work: &str, target: f64, times: Times<'_>) {
        let Times { peer: (peer, theirs), rust, python } = times;
        let ratio = |ours: f64| {
            format!("{:.1}x{}", theirs / ours, if theirs / ours < target { " (short)" } else { "" })
        };
        let python = python.map(ratio).unwrap_or_default();
        let [its, ours] = [theirs, rust].map(|seconds| rounded(1e3 * seconds));
        let Self { runs, precisions, .. } = self;
        println!(
            "| {work} | {runs} | {precisions} | {peer} | {its} | {ours} | {} | {python} | {target}x |",
            ratio(rust)
        );
    }
}

/// The name and the time of the fastest among the peers' lines that have one under `key`.
pub(super) fn fastest<'a>(
    lines: impl IntoIterator<Item = &'a Value>,
    key: &str,
) -> Result<(&'a str, f64)> {
    let timed =
        lines.into_iter().filter_map(|line| Some((line["peer"].as_str()?, line[key].as_f64()?)));
    timed.min_by(|a, b| a.1.total_cmp(&b.1)).context("no peer ran")
}

pub(super) fn check_agreement(
    work: &str,
    ours: f64,
    line: &Value,
    key: &str,
    tolerance: f64,
) -> Result<()> {
    let theirs = number(line, key)?;
    ensure!(
        (ours - theirs).abs() <= tolerance * theirs.abs(),
        "{work}: we have {ours}, against {line}"
    );
    Ok(())
}

/// Checks our values against those of an NPY file of `f64` or `complex128`. The tolerance is on the
/// sum of the differences, as a share of the sum of the sizes.
pub(super) fn check_values(work: &str, ours: &[f64], theirs: &Path, tolerance: f64) -> Result<()> {
    let file = std::fs::read(theirs)?;
    let header = file.iter().position(|&byte| byte == b'\n').context("it has no header")? + 1;
    let expected = file[header..].as_chunks().0;
    ensure!(expected.len() == ours.len(), "{work}: {} values, not {}", ours.len(), expected.len());
    let (mut size, mut error) = (0.0, 0.0);
    for (&bytes, own) in expected.iter().zip(ours) {
        size += f64::from_le_bytes(bytes).abs();
        error += (f64::from_le_bytes(bytes) - own).abs();
    }
    ensure!(error <= tolerance * size, "{work} differs from the peer's by {:e}", error / size);
    Ok(())
}
