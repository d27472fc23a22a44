use std::path::PathBuf;

use clap::Args;
use sigdet_workflow::{Error, Lacking, Outputs, RecordingEvaluation, WindowEvaluation, reports};

use crate::arguments::{Annotated, ModelOptions, table_among};
use crate::printing::{self, Printing};
use crate::terminal::Terminal;

#[derive(Args)]
pub(crate) struct Evaluate {
    #[command(flatten)]
    model: ModelOptions,
    /// A table of labelled windows, or annotated recordings and folders of them
    #[arg(value_name = "INPUT", required_unless_present = "events")]
    inputs: Vec<PathBuf>,
    /// Also write a self-contained page about the results
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,
    #[command(flatten)]
    printing: Printing,
    #[command(flatten)]
    annotated: Annotated,
}

impl Evaluate {
    pub(crate) fn run(self, terminal: &Terminal) -> Result<(), Error> {
        let (inputs, reading) = self.annotated.pair(&self.inputs, Lacking::LeftOut, terminal)?;
        let report = self.report.as_deref();
        let mut outputs = Outputs::check(
            report.as_slice(),
            &[inputs.paths(), vec![self.model.path.clone()]].concat(),
        )?;
        let model = self.model.load(terminal)?;
        let notes = || terminal.notes.grouped();
        let (summary, text, page) = if let Some(table) = table_among(&inputs) {
            let results = WindowEvaluation::run(&model, table, &reading, terminal)?;
            let name = table.to_string_lossy();
            let page =
                report.map(|_| reports::window_evaluation(&model, &name, &results, &notes()));
            (results.summary(), printing::facts(results.facts()), page)
        } else {
            let results = RecordingEvaluation::run(&model, &inputs, &reading, terminal)?;
            let tables = results.tables().into_iter().map(|rows| printing::table(&rows) + "\n");
            let text = tables.collect::<String>() + &printing::facts(results.facts());
            let page =
                report.map(|_| reports::recording_evaluation(&model, &results, &reading, &notes()));
            (results.summary(), text, page)
        };
        if let Some((report, page)) = report.zip(page) {
            outputs.write_bytes(report, page?)?;
        }
        outputs.commit()?;
        self.printing.print(terminal, summary, &text)
    }
}
