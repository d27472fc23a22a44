use std::path::PathBuf;

use clap::Args;
use sigdet_tfr::Kernel;
use sigdet_workflow::{DistributionJob, DistributionOutcome, Error};

use crate::arguments::{RecordingOptions, VariableOption};
use crate::printing::Printing;
use crate::terminal::Terminal;

#[derive(Args)]
pub(crate) struct Tfr {
    /// A recording, or an NPY file with a signal in each row. Real input is made analytic
    signal: PathBuf,
    /// The file to write: .png, or .npy or .csv with a row for each time
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// The distribution
    #[arg(long, default_value = "wvd", value_parser = Kernel::NAMES)]
    kind: String,
    /// Frequencies from zero to half the sample rate [default: the signal's length]
    #[arg(long, value_name = "N")]
    bins: Option<usize>,
    /// Samples from one time to the next [default: 1, or what suits a picture]
    #[arg(long, value_name = "N")]
    time_step: Option<usize>,
    /// Show a complex signal from minus to plus half the sample rate
    #[arg(long)]
    full_band: bool,
    #[command(flatten)]
    printing: Printing,
    #[command(flatten)]
    recording: RecordingOptions,
    #[command(flatten)]
    variable: VariableOption,
}

impl Tfr {
    pub(crate) fn run(self, terminal: &Terminal) -> Result<(), Error> {
        let Self {
            signal,
            output,
            kind,
            bins,
            time_step,
            full_band,
            printing,
            recording,
            variable,
        } = self;
        let job = DistributionJob {
            kind,
            bins,
            time_step,
            full_band,
            reading: recording.reading(variable.reading()),
        };
        let DistributionOutcome { shape, compute_seconds } = job.run(&signal, &output, terminal)?;
        let text = format!(
            "{}: {}\n",
            output.display(),
            shape.iter().map(usize::to_string).collect::<Vec<_>>().join(" x ")
        );
        printing.print(
            terminal,
            [("shape".into(), shape.into()), ("compute_seconds".into(), compute_seconds.into())]
                .into_iter()
                .collect(),
            &text,
        )
    }
}
