use std::path::PathBuf;

use clap::Args;
use sigdet_workflow::{Error, load_model, model_summary};

use crate::printing::{self, Printing};
use crate::terminal::Terminal;

#[derive(Args)]
pub(crate) struct Show {
    /// The model file
    model: PathBuf,
    #[command(flatten)]
    printing: Printing,
}

impl Show {
    pub(crate) fn run(self, terminal: &Terminal) -> Result<(), Error> {
        let model = load_model(&self.model)?;
        self.printing.print(terminal, model_summary(&model), &printing::model(&model))
    }
}
