use std::path::PathBuf;

use clap::Args;
use sigdet_workflow::{CalibrationJob, Error, Outputs, load_model, model_summary};

use crate::arguments::{Annotated, PromiseOptions};
use crate::printing::{self, Printing};
use crate::terminal::Terminal;

#[derive(Args)]
#[command(
    after_help = "Without --pfa or --false-alarms-per-hour, the model's own promise is renewed."
)]
pub(crate) struct Calibrate {
    /// The model file
    model: PathBuf,
    /// Tables of noise windows, or recordings less any --events; what training saw is left out
    #[arg(value_name = "NOISE", required = true)]
    inputs: Vec<PathBuf>,
    /// The model file to write
    #[arg(short, long, value_name = "NEW")]
    output: PathBuf,
    #[command(flatten)]
    printing: Printing,
    #[command(flatten)]
    promise: PromiseOptions,
    #[command(flatten)]
    annotated: Annotated,
}

impl Calibrate {
    pub(crate) fn run(self, terminal: &Terminal) -> Result<(), Error> {
        let (noise, reading) = self.annotated.pair(self.inputs);
        let mut outputs =
            Outputs::check(&[&self.output], &[noise.paths(), vec![&self.model]].concat())?;
        let job = CalibrationJob {
            reading,
            rule: self.promise.rule(),
            confidence: self.promise.confidence,
        };
        let model = job.on_files(&load_model(&self.model)?, &noise, terminal)?;
        outputs.write_bytes(&self.output, model.to_json())?;
        outputs.commit()?;
        self.printing.print(terminal, model_summary(&model), &printing::model(&model))
    }
}
