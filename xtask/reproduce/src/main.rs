//! The papers' experiments over many training sets, beside what each paper claims.

mod report;
mod semiparam;
mod srm;

use std::path::Path;

use anyhow::{Context, Result};
use clap::{Parser, ValueEnum};
use report::Report;

/// Repeat both papers' experiments, and write target/reproduce/index.html
#[derive(Parser)]
#[command(bin_name = "cargo xtask reproduce")]
struct Reproduce {
    /// One paper alone
    paper: Option<Paper>,
    /// Training sets to average over
    #[arg(long, default_value_t = 60, value_parser = clap::value_parser!(u64).range(2..))]
    draws: u64,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Paper {
    /// Amehraye and Fillatre
    Semiparam,
    /// Richard and Lengellé
    Srm,
}

fn main() -> Result<()> {
    let Reproduce { paper, draws } = Reproduce::parse();
    let repository = Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2);
    let folder = repository.context("xtask is inside the repository")?.join("target/reproduce");
    let method = format!(
        "Every figure is a mean over {draws} training sets, each tested on fresh data, with its \
         95% interval."
    );
    let mut report = Report::start(folder, &method)?;
    if paper != Some(Paper::Srm) {
        report = semiparam::run(report, draws)?;
    }
    if paper != Some(Paper::Semiparam) {
        report = srm::run(report, draws)?;
    }
    report.finish()
}
