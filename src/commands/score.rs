use std::io::{BufWriter, Write, stdout};
use std::path::PathBuf;

use clap::Args;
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
        let mut output = BufWriter::with_capacity(1 << 16, stdout().lock());
        writeln!(output, "score,detected")?;
        for score in scored.scores {
            writeln!(output, "{score:?},{}", u8::from(score > model.threshold()))?;
        }
        Ok(output.flush()?)
    }
}
