use std::path::PathBuf;

use clap::Args;
use serde_json::Map;
use sigdet_tfr::{Kernel, Window};
use sigdet_workflow::{DistributionJob, Error, Reading};

use crate::arguments::{LabelOptions, RecordingOptions, TimeOptions, one_of, positive, seconds};
use crate::printing::Printing;
use crate::terminal::Terminal;

#[derive(Args)]
pub(crate) struct Tfr {
    /// A recording, or an NPY file with a signal in each row. Real input is made analytic
    signal: PathBuf,
    /// The file to write: .png, or .npy or .csv with a row for each time
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// The distribution [default: spectrogram for a picture, and otherwise wvd]
    #[arg(long, value_parser = Kernel::NAMES)]
    kind: Option<String>,
    /// Where to begin
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    start: Option<f64>,
    /// Where to stop
    #[arg(long, value_name = "SECONDS", value_parser = positive)]
    end: Option<f64>,
    /// The frequencies to keep, in hertz
    #[arg(long, num_args = 2, value_names = ["LOW", "HIGH"])]
    #[arg(allow_negative_numbers = true, action = clap::ArgAction::Set)]
    band: Option<Vec<f64>>,
    /// The length of the spectrogram's window, or of the window over lags
    #[arg(long, value_name = "SECONDS", value_parser = positive)]
    window: Option<f64>,
    /// Its shape [default: hann for a picture of a spectrogram, and otherwise hamming]
    #[arg(long, value_name = "SHAPE", value_parser = one_of::<Window>(Window::NAMES))]
    window_shape: Option<Window>,
    /// The number of frequencies [default: the signal's length, or what suits a picture]
    #[arg(long, value_name = "N")]
    bins: Option<usize>,
    /// Samples from one time to the next [default: 1, or what suits a picture]
    #[arg(long, value_name = "N")]
    time_step: Option<usize>,
    /// Give a complex signal from minus to plus half the sample rate, as a picture always does
    #[arg(long)]
    full_band: bool,
    /// The decibels below its peak that a picture shows [default: down to the noise]
    #[arg(long, value_name = "DB", value_parser = positive)]
    db_range: Option<f64>,
    /// Marks or events to draw on a picture; repeat it for several tables
    #[arg(long, value_name = "FILE")]
    events: Vec<PathBuf>,
    /// Only marks of this kind; repeat it for several
    #[arg(long = "label", value_name = "TEXT", requires = "events")]
    labels: Vec<String>,
    #[command(flatten)]
    printing: Printing,
    #[command(flatten)]
    recording: RecordingOptions,
    #[command(flatten)]
    times: TimeOptions,
    #[command(flatten)]
    columns: LabelOptions,
}

impl Tfr {
    pub(crate) fn run(self, terminal: &Terminal) -> Result<(), Error> {
        let of_marks = Reading { labels: self.labels, ..self.columns.reading() };
        let job = DistributionJob {
            kind: self.kind,
            start: self.start,
            end: self.end,
            band: self.band.and_then(|edges| edges.try_into().ok()),
            window: self.window,
            window_shape: self.window_shape,
            bins: self.bins,
            time_step: self.time_step,
            full_band: self.full_band,
            db_range: self.db_range,
            events: self.events,
            reading: self.recording.reading(self.times.reading(of_marks)),
        };
        let outcome = job.run(&self.signal, &self.output, terminal)?;
        let sizes: Vec<String> = outcome.shape.iter().map(usize::to_string).collect();
        let text = format!("{}: {}\n", self.output.display(), sizes.join(" x "));
        let summary = Map::from_iter([
            ("shape".into(), outcome.shape.into()),
            ("times".into(), outcome.times.into()),
            ("frequencies".into(), outcome.frequencies.into()),
            ("compute_seconds".into(), outcome.compute_seconds.into()),
        ]);
        self.printing.print(terminal, summary, &text)
    }
}
