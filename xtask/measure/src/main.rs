//! The measurements of `cargo xtask`: accuracy, promises and speed, beside the peers.

mod accuracy;
mod commands;
mod few_marks;
mod optimum;
mod programs;
mod promises;
mod race;
mod resampling;
mod tasks;

use std::path::PathBuf;

use clap::Parser;
use programs::Programs;

#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Time sigdet and its peers on the same inputs, and print the ratios
    Race {
        #[command(flatten)]
        settings: race::Settings,
        #[command(flatten)]
        programs: programs::Choice,
    },
    /// Time each command and its Python call, at a usual size and at ten times that
    Commands {
        #[command(flatten)]
        programs: programs::Choice,
    },
    /// Compare accuracy and speed with the peers, on each set in a folder
    Accuracy {
        /// Its subfolders hold train.csv and test.csv, beside their recordings if they are
        /// annotations; or task.json, with folders train and test of annotated recordings
        folder: PathBuf,
        /// The sample rate of NPY recordings
        #[arg(long, value_name = "HZ")]
        rate: Option<f64>,
        /// Also deal the windows of each table anew this often, and compare with MiniRocket alone
        #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(2..))]
        resamples: Option<u64>,
        #[command(flatten)]
        tasks: tasks::Settings,
        #[command(flatten)]
        programs: programs::Choice,
    },
    /// Count how often false-alarm promises are broken, in simulated noise or on real tasks
    Promises {
        /// A folder of tasks, as for accuracy
        folder: Option<PathBuf>,
        /// Training sets of each simulated case
        #[arg(long, default_value_t = 100, value_parser = clap::value_parser!(u64).range(2..))]
        draws: u64,
        /// The simulated cases whose names hold this; repeat it for several
        #[arg(long, value_name = "TEXT")]
        only: Vec<String>,
    },
    /// Measure the default method against the optimum, on every simulated problem
    Optimum,
    /// Read a recording through, and print the megabytes that this process held at most
    #[command(hide = true)]
    Stream { recording: PathBuf },
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Race { settings, programs } => race::run(&settings, &Programs::prepare(programs)?),
        Task::Commands { programs } => commands::run(&Programs::prepare(programs)?),
        Task::Accuracy { folder, resamples: Some(count), programs, .. } => {
            resampling::run(&folder, count, &Programs::prepare(programs)?)
        }
        Task::Accuracy { folder, rate, tasks, programs, .. } => {
            let programs = Programs::prepare(programs)?;
            match accuracy::subfolders_with(&folder, "task.json")? {
                found if found.is_empty() => accuracy::run(&folder, rate, &programs),
                found => tasks::run(&found, &tasks, &programs),
            }
        }
        Task::Promises { folder: Some(folder), .. } => {
            promises::on_tasks(&accuracy::subfolders_with(&folder, "task.json")?)
        }
        Task::Promises { draws, only, .. } => promises::run(draws, &only),
        Task::Optimum => optimum::run(),
        Task::Stream { recording } => race::readers::stream(&recording),
    }
}
