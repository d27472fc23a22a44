//! Options that several commands share.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::error::ErrorKind;
use clap::{Args, CommandFactory};
use sigdet_core::Probability;
use sigdet_train::Rule;
use sigdet_workflow::{Marks, Reading, Recordings, Signal};

/// The endings of files that cannot be annotations.
const RECORDING_ENDINGS: [&str; 8] = ["wav", "flac", "npy", "npz", "edf", "bdf", "mat", "rf64"];

/// Ends the program as clap does for a wrong call, with status 2.
pub(crate) fn wrong_call(message: impl Display) -> ! {
    crate::Sigdet::command().error(ErrorKind::ArgumentConflict, message).exit()
}

pub(crate) fn probability(text: &str) -> Result<Probability, String> {
    Probability::new(text.parse::<f64>().map_err(|error| error.to_string())?)
        .map_err(|error| error.to_string())
}

pub(crate) fn positive(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|&value: &f64| value > 0.0 && value.is_finite())
        .ok_or("expected a positive number")
}

/// Parses one of some names, which the help then lists.
pub(crate) fn one_of<T>(names: &'static [&'static str]) -> impl TypedValueParser<Value = T>
where
    T: std::str::FromStr<Err = String> + Clone + Send + Sync + 'static,
{
    PossibleValuesParser::new(names).try_map(|name| name.parse::<T>())
}

#[derive(Args)]
#[command(next_help_heading = "Reading tables")]
pub(crate) struct TableOptions {
    /// The label that means signal, where that is not evident
    #[arg(long, value_name = "LABEL", allow_hyphen_values = true)]
    positive: Option<String>,
    /// Where the labels are: a name, a number from 1, first or last
    #[arg(long, value_name = "COLUMN")]
    label_column: Option<String>,
    #[command(flatten)]
    variable: VariableOption,
}

impl TableOptions {
    pub(crate) fn reading(self) -> Reading {
        Reading {
            positive: self.positive,
            label_column: self.label_column,
            ..self.variable.reading()
        }
    }
}

#[derive(Args)]
pub(crate) struct VariableOption {
    /// The array to read, in a MAT or NPZ file that has several
    #[arg(long, value_name = "NAME")]
    variable: Option<String>,
}

impl VariableOption {
    pub(crate) fn reading(self) -> Reading {
        Reading { variable: self.variable, ..Reading::default() }
    }
}

#[derive(Args)]
#[command(next_help_heading = "Reading recordings")]
pub(crate) struct RecordingOptions {
    /// The sample rate, where the file has none
    #[arg(long, value_name = "HZ", value_parser = positive)]
    rate: Option<f64>,
    /// A channel's name, or its number from 1; repeat it for several
    #[arg(long = "channel", value_name = "N")]
    channels: Vec<String>,
    /// Read pairs of channels as I and Q
    #[arg(long)]
    iq: bool,
}

impl RecordingOptions {
    pub(crate) fn reading(self, rest: Reading) -> Reading {
        Reading { rate: self.rate, channels: self.channels, iq: self.iq, ..rest }
    }
}

/// The options of commands that take a table, or recordings with annotations.
#[derive(Args)]
pub(crate) struct Annotated {
    /// The annotations of each recording, in the same order: CSV, Raven or Audacity
    #[arg(long, value_name = "FILE", num_args = 1.., help_heading = "Reading recordings")]
    events: Vec<PathBuf>,
    /// Recordings of background alone
    #[arg(long, value_name = "FILE", num_args = 1.., help_heading = "Reading recordings")]
    noise: Vec<PathBuf>,
    /// A kind of mark to detect; repeat it for several; other kinds are background
    #[arg(long = "label", value_name = "TEXT", help_heading = "Reading recordings")]
    labels: Vec<String>,
    #[command(flatten)]
    recording: RecordingOptions,
    #[command(flatten)]
    table: TableOptions,
}

impl Annotated {
    /// Pairs the inputs with their annotations. Without any, no input has events.
    pub(crate) fn pair(self, mut inputs: Vec<PathBuf>) -> (Recordings<'static>, Reading) {
        // In `a.wav --events a.csv b.wav --events b.csv`, the first option swallows b.wav.
        let is_recording = |path: &PathBuf| {
            path.extension().is_some_and(|ending| {
                RECORDING_ENDINGS.iter().any(|known| ending.eq_ignore_ascii_case(known))
            })
        };
        let (recordings, events): (Vec<_>, Vec<_>) =
            self.events.into_iter().partition(is_recording);
        inputs.extend(recordings);
        if inputs.is_empty() || !(events.is_empty() || events.len() == inputs.len()) {
            wrong_call(format!(
                "there are {} inputs and {} files of --events; give one of those for each \
                 recording, and recordings without events after --noise",
                inputs.len(),
                events.len()
            ));
        }
        let events = events.into_iter().map(Marks::File).chain(std::iter::repeat(Marks::None));
        let files = inputs.into_iter().chain(self.noise).map(Signal::File).zip(events).collect();
        (
            Recordings(files),
            self.recording.reading(Reading { labels: self.labels, ..self.table.reading() }),
        )
    }
}

/// The one table of windows, unless the inputs are annotated recordings.
pub(crate) fn table_among<'a>(inputs: &'a Recordings<'_>) -> Option<&'a Path> {
    match inputs.unmarked_files()?[..] {
        [table] => Some(table),
        _ => wrong_call("give one table of windows, or recordings with --events"),
    }
}

#[derive(Args)]
#[command(next_help_heading = "The promise")]
pub(crate) struct PromiseOptions {
    /// Hold the false-alarm rate of each window to P
    #[arg(long, value_name = "P", value_parser = probability)]
    pfa: Option<Probability>,
    /// Hold a scan to N false alarms an hour
    #[arg(long, value_name = "N", value_parser = positive, conflicts_with = "pfa")]
    false_alarms_per_hour: Option<f64>,
    /// The confidence of that promise [default: 0.95]
    #[arg(long, value_name = "C", value_parser = probability)]
    pub(crate) confidence: Option<Probability>,
}

impl PromiseOptions {
    pub(crate) fn rule(&self) -> Rule {
        self.pfa
            .map(Rule::PerWindow)
            .or(self.false_alarms_per_hour.map(Rule::PerHour))
            .unwrap_or(Rule::LeastError)
    }
}
