//! Times sigdet and its peers on the same inputs and threads, and checks that they agree.

mod detectors;
mod distributions;
mod heat;
mod numbers;
pub(crate) mod readers;
mod scan;
mod svm;
mod transforms;

use std::time::{SystemTime, UNIX_EPOCH};

use anyhow::Result;
use clap::{Args, ValueEnum};
use heat::{HEADER, Race};

use crate::programs::Programs;

#[derive(Args)]
pub(crate) struct Settings {
    /// These contests alone
    contests: Vec<Contest>,
    /// Fewer sizes and runs, for a few minutes in all
    #[arg(long)]
    quick: bool,
    /// What the random sizes are drawn from [default: the clock]
    #[arg(long)]
    seed: Option<u64>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Contest {
    Distributions,
    Transforms,
    Svm,
    Search,
    Scan,
    Train,
    Network,
    Numbers,
    Readers,
}

pub(crate) fn run(settings: &Settings, programs: &Programs) -> Result<()> {
    let seed =
        settings.seed.unwrap_or(SystemTime::now().duration_since(UNIX_EPOCH)?.as_secs() % 10_000);
    let folder = tempfile::tempdir()?;
    let race = Race { programs, folder: folder.path(), is_quick: settings.quick, seed };
    let (instructions, threads) = (sigdet_vector::instructions(), rayon::current_num_threads());
    println!("{instructions}, {threads} threads, `--seed {seed}`");
    let chosen = &settings.contests[..];
    for contest in if chosen.is_empty() { Contest::value_variants() } else { chosen } {
        let name = contest.to_possible_value().map(|name| name.get_name().to_owned());
        println!("\n### {}\n\n{HEADER}", name.unwrap_or_default());
        match contest {
            Contest::Distributions => distributions::run(&race),
            Contest::Transforms => transforms::run(&race),
            Contest::Svm => svm::run(&race),
            Contest::Search => numbers::search(&race),
            Contest::Scan => scan::run(&race),
            Contest::Train => detectors::on_tables(&race),
            Contest::Network => detectors::on_recordings(&race),
            Contest::Numbers => numbers::tails_and_tables(&race),
            Contest::Readers => readers::run(&race),
        }?;
    }
    Ok(())
}
