//! `cargo xtask`: builds and starts a task.
//!
//! It has no dependencies, so that repeating the papers does not wait for the readers and the peers
//! to compile.

use std::env;
use std::io;
use std::process::{Command, ExitCode};

const HELP: &str = "\
Usage: cargo xtask TASK [--help]

  reproduce  Repeat both papers' experiments, and write target/reproduce/index.html
  race       Time sigdet and its peers on the same inputs, and print the ratios
  commands   Time each command and its Python call, at a usual size and at ten times that
  accuracy   Compare accuracy and speed with the peers, on each set in a folder
  promises   Count how often false-alarm promises are broken
  optimum    Measure the default method against the optimum, on every simulated problem";

fn main() -> io::Result<ExitCode> {
    let arguments: Vec<_> = env::args_os().skip(1).collect();
    let cargo = |words: &str| {
        let mut command = Command::new(env!("CARGO"));
        command.args(words.split(' '));
        command
    };
    let status = match arguments.first().and_then(|task| task.to_str()) {
        None | Some("help" | "-h" | "--help") => {
            println!("{HELP}");
            return Ok(ExitCode::SUCCESS);
        }
        Some("reproduce") => cargo("run --profile papers --package sigdet-reproduce --")
            .args(&arguments[1..])
            .status()?,
        // One build gives the command, the Python module and the measurements. Apart, their
        // dependencies would have other features, and compile three times.
        Some(_) => match cargo("build --release --workspace").status()? {
            built if built.success() => {
                let measure = env::current_exe()?.with_file_name("../release/sigdet-measure");
                Command::new(measure).args(&arguments).status()?
            }
            failed => failed,
        },
    };
    Ok(status.code().map_or(ExitCode::FAILURE, |code| ExitCode::from(code as u8)))
}
