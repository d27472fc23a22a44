//! The commands as users run them.

mod archives;
mod channels;
mod checking;
mod distributions;
mod docs;
mod kinds;
mod promises;
mod refusals;
mod review;
mod scanning;
mod windows;

use std::fs;
use std::path::PathBuf;
use std::process::{Command, Output};

use serde_json::Value;
use tempfile::TempDir;

const SIGDET: &str = env!("CARGO_BIN_EXE_sigdet");

/// A folder to run commands in.
struct Desk(TempDir);

impl Desk {
    fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    /// With the second paper's problem, and a model of it in `model.json`.
    fn with_windows() -> Self {
        let desk = Self::new();
        desk.text("simulate srm -o . --per-class 150");
        desk.text("train train.csv -o model.json --method eigen");
        desk
    }

    /// With a minute of annotated song, and a model of it in `model.json`.
    fn with_song() -> Self {
        let desk = Self::new();
        desk.text("simulate recording -o . --seconds 60");
        desk.text("train train.wav --events train.csv -o model.json --method pooled");
        desk
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::write(self.path(name), contents).unwrap();
    }

    fn names(&self) -> Vec<PathBuf> {
        let mut names: Vec<PathBuf> =
            fs::read_dir(self.0.path()).unwrap().map(|entry| entry.unwrap().path()).collect();
        names.sort();
        names
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(SIGDET);
        command.args(arguments.split_whitespace()).current_dir(self.0.path());
        command
    }

    fn run(&self, arguments: &str) -> Output {
        self.command(arguments).output().unwrap()
    }

    /// Runs a shell script, which stops at the first failure and finds `sigdet` on its path.
    #[cfg(unix)]
    fn shell(&self, script: &str) -> Output {
        let folder = std::path::Path::new(SIGDET).parent().unwrap();
        let path = format!("{}:{}", folder.display(), std::env::var("PATH").unwrap());
        Command::new("sh")
            .args(["-ec", script])
            .env("PATH", path)
            .current_dir(self.0.path())
            .output()
            .unwrap()
    }

    #[track_caller]
    fn text(&self, arguments: &str) -> String {
        succeeded(self.run(arguments))
    }

    #[track_caller]
    fn json(&self, arguments: &str) -> Value {
        serde_json::from_str(&self.text(&format!("{arguments} --json"))).unwrap()
    }

    /// Checks the status, that the message has each of the words, and that no file appeared.
    #[track_caller]
    fn refuses(&self, arguments: &str, status: i32, words: &[&str]) {
        let before = self.names();
        let output = self.run(arguments);
        assert_eq!(output.status.code(), Some(status), "{arguments}: {}", messages(&output));
        assert!(
            words.iter().all(|word| messages(&output).contains(word)),
            "{arguments}: {}",
            messages(&output)
        );
        assert_eq!(self.names(), before, "{arguments}");
    }
}

fn messages(output: &Output) -> String {
    String::from_utf8_lossy(&output.stderr).into()
}

#[track_caller]
fn succeeded(output: Output) -> String {
    assert!(output.status.success(), "{:?}: {}", output.status, messages(&output));
    String::from_utf8(output.stdout).unwrap()
}

#[track_caller]
fn number(summary: &Value, key: &str) -> f64 {
    summary[key].as_f64().unwrap_or_else(|| panic!("no {key} in {summary}"))
}
