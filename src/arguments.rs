//! Options that several commands share.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::error::ErrorKind;
use clap::{Args, CommandFactory};
use sigdet_core::Probability;
use sigdet_io::{MarkTable, Marked, is_named_as_recording};
use sigdet_pipeline::Model;
use sigdet_train::{Options, Rule};
use sigdet_workflow::{
    ClipFolders, Error, Reading, Recordings, Signal, Threshold, load_model, with_thresholds,
};

use crate::terminal::Terminal;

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

/// A model file, and any thresholds in place of its own.
#[derive(Args)]
pub(crate) struct ModelOptions {
    /// The model file
    #[arg(value_name = "MODEL")]
    pub(crate) path: PathBuf,
    /// Detect above T, in place of the model's threshold; LABEL=T is for one kind
    #[arg(long = "threshold", value_name = "T", allow_hyphen_values = true)]
    pub(crate) thresholds: Vec<Threshold>,
}

impl ModelOptions {
    pub(crate) fn load(&self, terminal: &Terminal) -> Result<Model, Error> {
        with_thresholds(load_model(&self.path)?, &self.thresholds, terminal)
    }
}

#[derive(Args)]
#[command(next_help_heading = "Preparing recordings")]
pub(crate) struct Preparing {
    /// The length of a window, and of a point's event [default: from the annotations]
    #[arg(long, value_name = "SECONDS", value_parser = positive)]
    window: Option<f64>,
    /// The band to keep, in hertz [default: from the annotations]
    #[arg(long, num_args = 2, value_names = ["LOW", "HIGH"])]
    #[arg(allow_negative_numbers = true, action = clap::ArgAction::Set)]
    band: Option<Vec<f64>>,
    /// Divide by the noise level over this long, for one that changes within a few dozen events
    #[arg(long, value_name = "SECONDS", value_parser = positive)]
    cfar: Option<f64>,
}

impl Preparing {
    pub(crate) fn options(self, rest: Options) -> Options {
        let band = self.band.and_then(|edges| edges.try_into().ok());
        Options { window: self.window, band, cfar: self.cfar, ..rest }
    }
}

/// What is known of the events in some recordings, and how those are read.
#[derive(Args)]
#[command(next_help_heading = "Reading recordings")]
pub(crate) struct Annotations {
    /// Marks or verdicts (CSV, Raven, Audacity): a table for each recording, in the same order, or
    /// tables that name their recordings
    #[arg(long, value_name = "FILE", num_args = 1..)]
    events: Vec<PathBuf>,
    /// Recordings of background alone
    #[arg(long, value_name = "FILE", num_args = 1..)]
    noise: Vec<PathBuf>,
    /// A kind of mark to detect; repeat it for several; other kinds are background
    #[arg(long = "label", value_name = "TEXT")]
    labels: Vec<String>,
    /// Which events are marked: all (the default), all up to each file's last mark (start), or some
    #[arg(long, value_name = "WHICH", value_parser = one_of::<Marked>(Marked::NAMES))]
    pub(crate) marked: Option<Marked>,
    #[command(flatten)]
    recording: RecordingOptions,
}

type Paired = (Recordings<'static>, Reading);

impl Annotations {
    /// Pairs the inputs with their annotations. Without any, no input has events.
    fn pair(self, inputs: Vec<PathBuf>, rest: Reading) -> Result<Paired, Error> {
        if self.events.is_empty() {
            let noise = inputs.into_iter().chain(self.noise.clone()).map(Signal::File);
            return Ok((Recordings::default().with_noise(noise), self.reading(rest)));
        }
        let marked = self.marked.unwrap_or_default();
        self.with_tables(inputs, marked, rest)
    }

    /// The same for inputs that need have no annotations yet.
    pub(crate) fn pair_some(self, inputs: Vec<PathBuf>, rest: Reading) -> Result<Paired, Error> {
        self.with_tables(inputs, Marked::Some, rest)
    }

    fn with_tables(
        self,
        inputs: Vec<PathBuf>,
        marked: Marked,
        rest: Reading,
    ) -> Result<Paired, Error> {
        // In `a.wav --events a.csv b.wav --events b.csv`, the first option swallows b.wav.
        let (swallowed, tables): (Vec<_>, Vec<_>) =
            self.events.iter().cloned().partition(|path| is_named_as_recording(path));
        let signals = inputs.into_iter().chain(swallowed).map(Signal::File).collect();
        let tables = tables.iter().map(|path| MarkTable::read(path)).collect::<Result<_, _>>()?;
        let recordings =
            Recordings::paired(signals, tables, marked).unwrap_or_else(|error| wrong_call(error));
        Ok((
            recordings.with_noise(self.noise.iter().cloned().map(Signal::File)),
            self.reading(rest),
        ))
    }

    fn reading(self, rest: Reading) -> Reading {
        self.recording.reading(Reading {
            labels: self.labels,
            marked: self.marked.unwrap_or_default(),
            ..rest
        })
    }
}

/// The options of commands that take a table, or recordings with annotations.
#[derive(Args)]
pub(crate) struct Annotated {
    #[command(flatten)]
    annotations: Annotations,
    #[command(flatten)]
    table: TableOptions,
}

impl Annotated {
    pub(crate) fn pair(self, inputs: Vec<PathBuf>) -> Result<Paired, Error> {
        self.annotations.pair(inputs, self.table.reading())
    }

    /// The clips, if the inputs are folders without annotations.
    pub(crate) fn clips(
        &self,
        inputs: &[PathBuf],
        terminal: &Terminal,
    ) -> Result<Option<ClipFolders>, Error> {
        let Annotations { events, noise, labels, .. } = &self.annotations;
        let are_clips = events.is_empty() && inputs.iter().all(|input| input.is_dir());
        are_clips.then(|| ClipFolders::find(inputs, noise, labels, terminal)).transpose()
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
    pub(crate) fn is_given(&self) -> bool {
        self.rule() != Rule::LeastError || self.confidence.is_some()
    }

    pub(crate) fn rule(&self) -> Rule {
        self.pfa
            .map(Rule::PerWindow)
            .or(self.false_alarms_per_hour.map(Rule::PerHour))
            .unwrap_or(Rule::LeastError)
    }
}
