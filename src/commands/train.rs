use std::path::{Path, PathBuf};

use clap::Args;
use sigdet_core::Probability;
use sigdet_pipeline::Method;
use sigdet_tfr::Kernel;
use sigdet_train::{Options, Training, WignerSelection};
use sigdet_workflow::{
    ClipFolders, Error, Outputs, TrainingJob, held_out_facts, reports, standings_table,
    training_summary,
};

use crate::arguments::{Annotated, Preparing, PromiseOptions, one_of, positive, table_among};
use crate::printing::{self, Printing};
use crate::terminal::Terminal;

#[derive(Args)]
pub(crate) struct Train {
    /// A table with a row for each window and a column named label, annotated recordings and folders
    /// of them, or folders of clips
    #[arg(value_name = "INPUT", required_unless_present = "events")]
    inputs: Vec<PathBuf>,
    /// The model file to write
    #[arg(short, long, value_name = "MODEL")]
    output: PathBuf,
    /// The kind of detector; auto takes the best on held-out data
    #[arg(long, value_name = "M", default_value = "auto")]
    #[arg(value_parser = one_of::<Method>(Method::NAMES))]
    method: Method,
    /// The seed of every random choice
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Also write a self-contained page about the training
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,
    #[command(flatten)]
    printing: Printing,
    #[command(flatten)]
    promise: PromiseOptions,
    #[command(flatten)]
    known: Known,
    #[command(flatten)]
    settings: MethodSettings,
    #[command(flatten)]
    preparing: Preparing,
    #[command(flatten)]
    annotated: Annotated,
}

#[derive(Args)]
#[command(next_help_heading = "What is known")]
struct Known {
    /// The modelled part of the signal, as one row of numbers
    #[arg(long, value_name = "FILE")]
    signal: Option<PathBuf>,
    /// Columns that span the modelled part [default: the signal's direction]
    #[arg(long, value_name = "FILE", requires = "signal")]
    subspace: Option<PathBuf>,
    /// The noise is white and Gaussian, with this deviation
    #[arg(long, value_name = "S", value_parser = positive)]
    sigma: Option<f64>,
}

#[derive(Args)]
#[command(next_help_heading = "Settings of methods")]
struct MethodSettings {
    /// The SVM's kernel is exp(-G |a-b|^2) [default: cross-validated]
    #[arg(long, value_name = "G", value_parser = positive)]
    gamma: Option<f64>,
    /// The SVM's cost of a margin error [default: cross-validated]
    #[arg(long, value_name = "C", value_parser = positive)]
    c: Option<f64>,
    /// The Wigner methods' distribution
    #[arg(long, default_value = "wvd", value_parser = Kernel::NAMES)]
    kind: String,
    /// How the Wigner methods choose their complexity
    #[arg(long, value_name = "HOW", default_value = "validation")]
    #[arg(value_parser = one_of::<WignerSelection>(WignerSelection::NAMES))]
    selection: WignerSelection,
}

impl Train {
    pub(crate) fn run(self, terminal: &Terminal) -> Result<(), Error> {
        let Self { method, seed, known: Known { signal, subspace, sigma }, .. } = self;
        let MethodSettings { gamma, c, kind, selection } = self.settings;
        let rule = self.promise.rule();
        let confidence = self.promise.confidence.unwrap_or(Probability::USUAL_CONFIDENCE);
        let options = Options {
            method,
            rule,
            confidence,
            sigma,
            gamma,
            c,
            kind,
            selection,
            seed,
            ..Options::default()
        };
        let ((inputs, reading), clips) = self.annotated.pair_or_clips(&self.inputs, terminal)?;
        let job =
            TrainingJob { reading, signal, subspace, options: self.preparing.options(options) };

        let read: Vec<PathBuf> = clips
            .as_ref()
            .map_or_else(|| inputs.paths(), ClipFolders::paths)
            .into_iter()
            .chain(job.signal.clone())
            .chain(job.subspace.clone())
            .collect();
        let written: Vec<&Path> =
            [&*self.output].into_iter().chain(self.report.as_deref()).collect();
        let mut outputs = Outputs::check(&written, &read)?;
        let trained = if let Some(clips) = &clips {
            job.on_clips(clips, terminal)?
        } else if let Some(table) = table_among(&inputs) {
            job.on_table(table, terminal)?
        } else {
            job.on_recordings(&inputs, terminal)?
        };
        let training = &trained.training;
        outputs.write_bytes(&self.output, training.model.to_json())?;
        if let Some(report) = &self.report {
            outputs.write_bytes(report, reports::training(&trained, &terminal.notes.grouped())?)?;
        }
        outputs.commit()?;

        let mut summary = training_summary(training);
        summary.insert("fit_seconds".into(), trained.seconds.into());
        self.printing.print(terminal, summary, &text(training))
    }
}

fn text(training: &Training) -> String {
    let (header, mut rows) = standings_table(training);
    let mut parts =
        vec![printing::facts(held_out_facts(training)), printing::model(&training.model)];
    if !rows.is_empty() {
        rows.insert(0, header.map(String::from));
        parts.insert(0, printing::table(&rows));
    }
    parts.retain(|part| !part.is_empty());
    parts.join("\n")
}
