//! Options that several commands share.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::error::ErrorKind;
use clap::{Args, CommandFactory};
use sigdet_core::Probability;
use sigdet_io::{
    Marked, RawFormat, TimeUnit, Zone, expand_wildcards, holds_marks, may_hold_windows,
};
use sigdet_pipeline::Model;
use sigdet_train::{Options, Rule};
use sigdet_workflow::{
    ClipFolders, Error, Events, Lacking, Reading, Recordings, Signal, Threshold, load_model,
    with_thresholds,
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

pub(crate) fn seconds(text: &str) -> Result<f64, &'static str> {
    const MOST_SECONDS: f64 = 1e9;
    text.parse()
        .ok()
        .filter(|seconds| (0.0..MOST_SECONDS).contains(seconds))
        .ok_or("expected zero or more seconds")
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
    /// The label that means signal, where that is not evident; repeat it for several kinds. A model
    /// remembers it
    #[arg(long, value_name = "LABEL", allow_hyphen_values = true)]
    positive: Vec<String>,
    #[command(flatten)]
    labels: LabelOptions,
}

#[derive(Args)]
pub(crate) struct LabelOptions {
    /// Where the labels are: a name, a number from 1, first or last; or a TextGrid's tier
    #[arg(long, value_name = "COLUMN")]
    label_column: Option<String>,
    #[command(flatten)]
    variable: VariableOption,
}

impl LabelOptions {
    pub(crate) fn reading(self) -> Reading {
        Reading { label_column: self.label_column, ..self.variable.reading() }
    }
}

impl TableOptions {
    pub(crate) fn reading(self) -> Reading {
        Reading { positive: self.positive, ..self.labels.reading() }
    }
}

#[derive(Args)]
pub(crate) struct VariableOption {
    /// The array to read, in a MAT, NPZ or HDF5 file that has several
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
    /// The samples of a file without a header: u8, s8, u16, s16, s24, s32, f32 or f64, after c for I/Q
    #[arg(long, value_name = "TYPE")]
    raw: Option<RawFormat>,
    /// Its interleaved channels
    #[arg(long, value_name = "N", default_value_t = 1, requires = "raw")]
    raw_channels: usize,
    /// How many times slower than life the sound plays [default: from GUANO, or 1]
    #[arg(long, value_name = "N", value_parser = positive)]
    time_expansion: Option<f64>,
    /// The zone of the clocks and dates that state none, as 0, +2 or -05:30
    #[arg(long, value_name = "HOURS", allow_hyphen_values = true)]
    utc_offset: Option<Zone>,
}

impl RecordingOptions {
    pub(crate) fn reading(self, rest: Reading) -> Reading {
        let Self { rate, channels, iq, time_expansion, utc_offset, .. } = self;
        let raw = self.raw.map(|raw| (raw, self.raw_channels));
        Reading { rate, channels, iq, raw, time_expansion, utc_offset, ..rest }
    }
}

#[derive(Args)]
pub(crate) struct TimeOptions {
    /// The column of the marks' starts; repeat it for that of their ends
    #[arg(long = "time-column", value_name = "COLUMN")]
    time_columns: Vec<String>,
    /// The unit of the marks' times, where their heading states none
    #[arg(long, value_name = "UNIT", value_parser = one_of::<TimeUnit>(TimeUnit::NAMES))]
    time_unit: Option<TimeUnit>,
}

impl TimeOptions {
    pub(crate) fn reading(self, rest: Reading) -> Reading {
        Reading { time_columns: self.time_columns, time_unit: self.time_unit, ..rest }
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
    /// Marks or verdicts: a table for each recording, tables that name their recordings or hold
    /// dates, or a folder of tables [default: those beside the recordings]
    #[arg(long, value_name = "FILE", num_args = 1..)]
    events: Vec<PathBuf>,
    /// A channel or column beside the samples that is 0 for background and 1 for an event
    #[arg(long = "event-column", value_name = "NAME")]
    event_columns: Vec<String>,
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
    times: TimeOptions,
    #[command(flatten)]
    recording: RecordingOptions,
}

type Paired = (Recordings<'static>, Reading);

impl Annotations {
    /// Pairs the inputs with their annotations, or else with none.
    pub(crate) fn pair(
        self,
        inputs: &[PathBuf],
        lacking: Lacking,
        rest: Reading,
        terminal: &Terminal,
    ) -> Result<Paired, Error> {
        let Self { events, event_columns, noise, labels, marked, times, recording } = self;
        let rest = Reading { labels, event_columns, marked: marked.unwrap_or_default(), ..rest };
        let (reading, inputs) = (recording.reading(times.reading(rest)), expand_wildcards(inputs)?);
        // In `a.wav --events a.csv b.wav --events b.csv`, the first option swallows b.wav.
        let (tables, swallowed): (Vec<_>, Vec<_>) =
            expand_wildcards(&events)?.into_iter().partition(|path| holds_marks(path, &inputs));
        let is_told = !(tables.is_empty() && reading.event_columns.is_empty());
        let looks_beside = match (lacking, &inputs[..]) {
            (Lacking::LeftOut, [only]) => !(may_hold_windows(only) && reading.raw.is_none()),
            (Lacking::LeftOut, _) => true,
            // A file that is named is taken as it is: as noise, or as yet to be marked.
            _ => inputs.iter().any(|input| input.is_dir()),
        };
        let signals = Signal::find(&[inputs, swallowed].concat(), &reading, terminal)?;
        let recordings = if is_told || looks_beside {
            Recordings::annotated(
                signals,
                Events::read(&tables, &reading)?,
                lacking,
                &reading,
                terminal,
            )?
        } else {
            Recordings::unmarked(signals, lacking)
        };
        Ok((recordings.with_noise(Signal::find(&noise, &reading, terminal)?), reading))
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
    pub(crate) fn pair(
        self,
        inputs: &[PathBuf],
        lacking: Lacking,
        terminal: &Terminal,
    ) -> Result<Paired, Error> {
        self.annotations.pair(inputs, lacking, self.table.reading(), terminal)
    }

    /// The same, and the clips if the inputs are folders without annotations.
    pub(crate) fn pair_or_clips(
        self,
        inputs: &[PathBuf],
        terminal: &Terminal,
    ) -> Result<(Paired, Option<ClipFolders>), Error> {
        let (noise, inputs) = (self.annotations.noise.clone(), expand_wildcards(inputs)?);
        let are_folders =
            self.annotations.events.is_empty() && inputs.iter().all(|input| input.is_dir());
        let (recordings, reading) = self.pair(&inputs, Lacking::LeftOut, terminal)?;
        let are_clips = are_folders && recordings.unmarked_files().is_some();
        let clips = are_clips
            .then(|| ClipFolders::find(&inputs, &noise, &reading, terminal))
            .transpose()?;
        Ok(((recordings, reading), clips))
    }
}

/// The one table of windows, unless the inputs are annotated recordings.
pub(crate) fn table_among<'a>(inputs: &'a Recordings<'_>) -> Option<&'a Path> {
    match inputs.unmarked_files()?[..] {
        [table] => Some(table),
        _ => wrong_call(
            "give one table of windows, or recordings with annotations beside them or after --events",
        ),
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
