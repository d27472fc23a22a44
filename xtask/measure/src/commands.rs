//! How the time of each command and Python call grows with its input.

use anyhow::Result;
use sigdet_report::number;

use crate::programs::{Programs, arguments};

const RUNS: usize = 2;

pub(crate) fn run(programs: &Programs) -> Result<()> {
    println!("| job | command (s) | ten times the size | Python (s) | ten times the size |");
    println!("{}|", "| --- ".repeat(5));
    for line in programs.timed_script("commands.py", arguments![programs.command()], RUNS)? {
        let seconds: Vec<Option<f64>> = serde_json::from_value(line["seconds"].clone())?;
        let cells: Vec<String> =
            seconds.iter().map(|own| own.map(number).unwrap_or_default()).collect();
        println!("| {} | {} |", line["job"].as_str().unwrap_or_default(), cells.join(" | "));
    }
    Ok(())
}
