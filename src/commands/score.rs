use std::io::{BufWriter, Write, stdout};
use std::path::PathBuf;

use clap::Args;
use sigdet_core::Kinds;
use sigdet_pipeline::Model;
use sigdet_workflow::{Error, ScoredWindows, load_model};

use crate::arguments::TableOptions;
use crate::terminal::Terminal;

#[derive(Args)]
pub(crate) struct Score {
    /// The model file
    model: PathBuf,
    /// A table with a row for each window; labels are optional
    windows: PathBuf,
    #[command(flatten)]
    table: TableOptions,
}

impl Score {
    pub(crate) fn run(self, terminal: &Terminal) -> Result<(), Error> {
        let model = load_model(&self.model)?;
        let scored =
            ScoredWindows::read(&model, &self.windows, false, &self.table.reading(), terminal)?;
        if model.classes.len() > 1 {
            return print_kinds(&model, &scored);
        }
        let mut output = BufWriter::with_capacity(1 << 16, stdout().lock());
        writeln!(output, "score,detected")?;
        for score in scored.scores {
            writeln!(output, "{score:?},{}", u8::from(score > model.threshold()))?;
        }
        Ok(output.flush()?)
    }
}

/// Adds the label that each window is given, and the probability of that.
fn print_kinds(model: &Model, scored: &ScoredWindows) -> Result<(), Error> {
    let labels = &model.labels_of_tables;
    let probabilities = model.probabilities(&scored.by_kind)?;
    let row = |(window, kind): (usize, Option<usize>)| {
        let label = kind.map_or(labels.noise.as_ref(), |kind| labels.positive.get(kind));
        let column = Kinds::column(kind);
        [
            format!("{:?}", scored.scores[window]),
            u8::from(kind.is_some()).to_string(),
            label.cloned().unwrap_or_default(),
            format!("{:.6}", probabilities[window * (1 + labels.kind_count()) + column]),
        ]
    };
    let rows = model.decide(&scored.by_kind).into_iter().enumerate().map(row);
    let header = ["score", "detected", "label", "probability"];
    Ok(sigdet_io::write_table_csv(stdout().lock(), &header, rows)?)
}
