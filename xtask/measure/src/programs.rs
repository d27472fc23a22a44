//! Runs the release build of the command line, and the peers.

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use clap::Args;
use serde_json::Value;
use tempfile::TempDir;

/// What holds each library of the peers to AVX2.
const PEERS_AT_AVX2: [(&str, &str); 7] = [
    (
        "NPY_DISABLE_CPU_FEATURES",
        "AVX512F AVX512CD AVX512_SKX AVX512_CLX AVX512_CNL AVX512_ICL AVX512_SPR",
    ),
    ("OPENBLAS_CORETYPE", "Haswell"),
    ("MKL_ENABLE_INSTRUCTIONS", "AVX2"),
    ("ONEDNN_MAX_CPU_ISA", "AVX2"),
    ("ATEN_CPU_CAPABILITY", "avx2"),
    ("NUMBA_CPU_NAME", "haswell"),
    ("NUMBA_CPU_FEATURES", "+avx2,+fma"),
];

#[derive(Args)]
pub(crate) struct Choice {
    /// An environment made by benches/peers/install [default: target/peers, made if need be]
    #[arg(long, value_name = "DIR")]
    peers: Option<PathBuf>,
    /// Use no AVX-512, in sigdet or in its peers
    #[arg(long)]
    avx2: bool,
}

pub(crate) struct Programs {
    python: PathBuf,
    sigdet: PathBuf,
    /// Holds the Python package of this build.
    packages: TempDir,
    caps_peers: bool,
}

fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).expect("xtask is in the repository")
}

/// Mixed arguments as a slice.
macro_rules! arguments {
    ($($argument:expr),* $(,)?) => { &[$(AsRef::<std::ffi::OsStr>::as_ref(&$argument)),*] };
}
pub(crate) use arguments;

impl Programs {
    pub(crate) fn prepare(choice: Choice) -> Result<Self> {
        if choice.avx2 {
            ensure!(sigdet_vector::cap_at_avx2(), "this processor has no AVX2");
        }
        let environment = choice.peers.unwrap_or_else(|| repository().join("target/peers"));
        let python = environment.join("bin/python");
        if !python.exists() {
            eprintln!("installing the peers in {}", environment.display());
            output_of(Command::new(repository().join("benches/peers/install")).arg(&environment))?;
        }
        let sigdet = std::env::current_exe()?.with_file_name("sigdet");
        let packages = tempfile::tempdir()?;
        assemble_package(&packages.path().join("sigdet"), &sigdet)?;
        Ok(Self { python, sigdet, packages, caps_peers: choice.avx2 })
    }

    /// Where the command line is.
    pub(crate) fn command(&self) -> &Path {
        &self.sigdet
    }

    /// The JSON lines of a script under `benches`.
    pub(crate) fn script(&self, name: &str, arguments: &[&OsStr]) -> Result<Vec<Value>> {
        self.timed_script(name, arguments, 1)
    }

    /// The same, where it times the best of so many runs.
    pub(crate) fn timed_script(
        &self,
        name: &str,
        arguments: &[&OsStr],
        runs: usize,
    ) -> Result<Vec<Value>> {
        let mut command = self.start(&self.python);
        command.arg(repository().join("benches").join(name)).args(arguments);
        command.env("RUNS", runs.to_string()).env("PYTHONPATH", self.packages.path());
        Ok(output_of(&mut command)?.lines().map(serde_json::from_str).collect::<Result<_, _>>()?)
    }

    /// The JSON result of a command.
    pub(crate) fn sigdet(&self, arguments: &[&OsStr]) -> Result<Value> {
        Ok(serde_json::from_str(&output_of(
            self.start(&self.sigdet).args(arguments).arg("--json"),
        )?)?)
    }

    fn start(&self, program: &Path) -> Command {
        let mut command = Command::new(program);
        // These settings would slow NumPy.
        command.env_remove("OPENBLAS_CORETYPE").env_remove("OPENBLAS_L2_SIZE");
        if self.caps_peers {
            command.envs(PEERS_AT_AVX2).env(sigdet_vector::CAP_VARIABLE, "avx2");
        }
        command
    }
}

/// Copies the Python sources, and the extension module that was built beside the command line.
fn assemble_package(package: &Path, command: &Path) -> Result<()> {
    fs::create_dir(package)?;
    for entry in fs::read_dir(repository().join("python/sigdet"))? {
        let entry = entry?;
        if entry.path().extension().is_some_and(|ending| ending == "py") {
            fs::copy(entry.path(), package.join(entry.file_name()))?;
        }
    }
    let library = format!("{DLL_PREFIX}sigdet_native{DLL_SUFFIX}");
    fs::copy(command.with_file_name(library), package.join("_native.abi3.so"))?;
    Ok(())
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
