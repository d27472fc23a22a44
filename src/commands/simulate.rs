use std::path::PathBuf;

use clap::Args;
use clap::builder::PossibleValuesParser;
use sigdet_workflow::{Error, Simulation};

use crate::printing::Printing;
use crate::terminal::Terminal;

#[derive(Args)]
pub(crate) struct Simulate {
    /// Annotated recordings, or a problem on windows; srm and semiparam are the two papers' own
    #[arg(value_parser = PossibleValuesParser::new(Simulation::names()))]
    name: String,
    /// The folder to write to
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    /// Training windows of each class
    #[arg(long, value_name = "N", default_value_t = 420)]
    per_class: usize,
    /// The length of each recording
    #[arg(long, default_value_t = 180.0)]
    seconds: f64,
    /// The seed of the draws
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    printing: Printing,
}

impl Simulate {
    pub(crate) fn run(self, terminal: &Terminal) -> Result<(), Error> {
        let Self { name, output, per_class, seconds, seed, printing } = self;
        let paths = Simulation { name, per_class, seconds, seed }.write(&output)?;
        let paths: Vec<String> = paths.iter().map(|path| path.display().to_string()).collect();
        printing.print(
            terminal,
            [("files".into(), paths.clone().into())].into_iter().collect(),
            &(paths.join("\n") + "\n"),
        )
    }
}
