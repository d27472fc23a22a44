use std::path::PathBuf;

use clap::Args;
use sigdet_workflow::{CalibrationJob, Error, Lacking, Outputs, model_summary};

use crate::arguments::{Annotated, ModelOptions, PromiseOptions, wrong_call};
use crate::printing::{self, Printing};
use crate::terminal::Terminal;

#[derive(Args)]
#[command(
    after_help = "Without --pfa or --false-alarms-per-hour, the model's own promise is renewed. \
                  With --threshold, that is saved, and no noise is needed."
)]
pub(crate) struct Calibrate {
    #[command(flatten)]
    model: ModelOptions,
    /// Tables of noise windows, or recordings less any --events; what training saw is left out
    #[arg(value_name = "NOISE", required_unless_present = "thresholds")]
    #[arg(conflicts_with = "thresholds")]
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
        if !self.model.thresholds.is_empty() && self.promise.is_given() {
            wrong_call("--threshold sets the threshold itself, so it can promise no rate");
        }
        let (noise, reading) = self.annotated.pair(&self.inputs, Lacking::Background, terminal)?;
        let mut outputs = Outputs::check(
            &[&self.output],
            &[noise.paths(), vec![self.model.path.clone()]].concat(),
        )?;
        let job = CalibrationJob {
            reading,
            rule: self.promise.rule(),
            confidence: self.promise.confidence,
        };
        let mut model = self.model.load(terminal)?;
        if self.model.thresholds.is_empty() {
            model = job.on_files(&model, &noise, terminal)?;
        }
        outputs.write_bytes(&self.output, model.to_json())?;
        outputs.commit()?;
        self.printing.print(terminal, model_summary(&model), &printing::model(&model))
    }
}
