//! Runs the release build of the command line, and the peers.

use std::ffi::OsStr;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use clap::Args;
use serde_json::Value;

use crate::repository;

#[derive(Args)]
pub(crate) struct Choice {
    /// An environment made by benches/peers/install [default: target/peers, made if need be]
    #[arg(long, value_name = "DIR")]
    peers: Option<PathBuf>,
}

pub(crate) struct Programs {
    python: PathBuf,
    sigdet: PathBuf,
}

/// Mixed arguments as a slice.
macro_rules! arguments {
    ($($argument:expr),* $(,)?) => { &[$(AsRef::<std::ffi::OsStr>::as_ref(&$argument)),*] };
}
pub(crate) use arguments;

impl Programs {
    pub(crate) fn prepare(choice: Choice) -> Result<Self> {
        let environment = choice.peers.unwrap_or_else(|| repository().join("target/peers"));
        let python = environment.join("bin/python");
        if !python.exists() {
            eprintln!("installing the peers in {}", environment.display());
            output_of(Command::new(repository().join("benches/peers/install")).arg(&environment))?;
        }
        output_of(
            Command::new(env!("CARGO"))
                .args(["build", "--release", "--package", "sigdet"])
                .current_dir(repository()),
        )?;
        Ok(Self { python, sigdet: std::env::current_exe()?.with_file_name("sigdet") })
    }

    /// Builds the Python package from this checkout into the peers' environment.
    pub(crate) fn install_python_package(&self) -> Result<()> {
        output_of(
            Command::new(&self.python)
                .args(["-m", "pip", "install", "--quiet", "--force-reinstall", "--no-deps"])
                .arg(repository()),
        )
        .map(drop)
    }

    /// The JSON lines of a script under `benches`.
    pub(crate) fn script(&self, name: &str, arguments: &[&OsStr]) -> Result<Vec<Value>> {
        let mut command = Command::new(&self.python);
        // These settings would slow NumPy.
        command.env_remove("OPENBLAS_CORETYPE").env_remove("OPENBLAS_L2_SIZE");
        let output =
            output_of(command.arg(repository().join("benches").join(name)).args(arguments))?;
        Ok(output.lines().map(serde_json::from_str).collect::<Result<_, _>>()?)
    }

    /// The JSON result of a command.
    pub(crate) fn sigdet(&self, arguments: &[&OsStr]) -> Result<Value> {
        Ok(serde_json::from_str(&output_of(
            Command::new(&self.sigdet).args(arguments).arg("--json"),
        )?)?)
    }
}

pub(crate) fn output_of(command: &mut Command) -> Result<String> {
    let output =
        command.stdin(Stdio::null()).output().with_context(|| format!("cannot run {command:?}"))?;
    ensure!(
        output.status.success(),
        "{command:?} failed:\n{}",
        String::from_utf8_lossy(&output.stderr)
    );
    Ok(String::from_utf8(output.stdout)?)
}

pub(crate) fn number(line: &Value, key: &str) -> Result<f64> {
    line[key].as_f64().with_context(|| format!("no number '{key}' in {line}"))
}

/// The line whose `key` has this text.
pub(crate) fn line_with<'a>(lines: &'a [Value], key: &str, text: &str) -> Result<&'a Value> {
    lines.iter().find(|line| line[key] == text).with_context(|| format!("no result for {text}"))
}
