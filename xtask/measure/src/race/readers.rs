//! Reading long files in each field's formats.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;
use sigdet_core::Unmonitored;
use sigdet_workflow::{Reading, Signal};

use super::heat::{Race, Times, check_agreement};
use crate::programs::{arguments, number, output_of};

/// The samples of each channel that a thread reads at a time.
const STRETCH: u64 = 1 << 18;
const MOST_MEGABYTES: f64 = 200.0;

pub(super) fn run(race: &Race<'_>) -> Result<()> {
    let heat = race.heat(3, "f64, its own");
    let values = if race.is_quick { "3000000" } else { "30000000" };
    for line in heat.peer("reader_peer.py", arguments![race.folder, "--values", values])? {
        let path = Path::new(line["file"].as_str().context("the line names no file")?);
        let name = path.file_name().unwrap_or_default().display().to_string();
        let (rust, power) = heat.time(|| power_of(path));
        // The lossy decoders, and some peers, work in single precision.
        check_agreement(&name, power?, &line, "power", 1e-5)?;
        let megabytes = output_of(Command::new(std::env::current_exe()?).arg("stream").arg(path))?;
        let megabytes: f64 = megabytes.trim().parse()?;
        ensure!(megabytes < MOST_MEGABYTES, "{name}: streaming took {megabytes} MB");
        heat.print(
            &format!("read {name}, streamed in {megabytes:.0} MB"),
            1.0,
            Times {
                peer: (line["peer"].as_str().unwrap_or_default(), number(&line, "seconds")?),
                rust,
                python: Some(number(&line, "python")?),
            },
        );
    }
    Ok(())
}

/// Runs in a process of its own, whose peak Linux records.
pub(crate) fn stream(path: &Path) -> Result<()> {
    power_of(path)?;
    let status = std::fs::read_to_string("/proc/self/status")?;
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.strip_suffix("kB"));
    println!("{}", peak.context("the system gives no peak")?.trim().parse::<f64>()? * 1024e-6);
    Ok(())
}

/// The sum of the squares of a recording's samples, which are read on all threads as a scan reads
/// them.
fn power_of(path: &Path) -> Result<f64> {
    let signal = Signal::file(path);
    let source = signal.open_first(&Reading::default(), None, &Unmonitored)?.source;
    let (count, parts) = (source.sample_count(), source.field().values_per_sample());
    let power = |values: &mut Vec<f64>, stretch: u64| {
        values.resize((count - stretch * STRETCH).min(STRETCH) as usize * parts, 0.0);
        let channel = |channel| {
            source.read(channel, stretch * STRETCH, values).map_err(anyhow::Error::from_boxed)?;
            Ok(sigdet_numeric::dot(values, values))
        };
        (0..source.channel_count()).map(channel).sum::<Result<f64>>()
    };
    (0..count.div_ceil(STRETCH)).into_par_iter().map_init(Vec::new, power).sum()
}
