use std::io::{Write, stdout};
use std::path::PathBuf;

use clap::Args;
use sigdet_review::Server;
use sigdet_train::Options;
use sigdet_workflow::review::Review as Session;
use sigdet_workflow::{Error, Lacking, TrainingJob, load_model};

use crate::arguments::{Annotations, LabelOptions, Preparing};
use crate::terminal::Terminal;

#[derive(Args)]
#[command(
    after_help = "Marks, verdicts, the model and the list of events are saved in DIR as they \
                        change. Run the same command again to go on. Ctrl-C ends it."
)]
pub(crate) struct Review {
    /// The recordings to mark and to check, or folders of them
    #[arg(value_name = "RECORDING", required = true)]
    recordings: Vec<PathBuf>,
    /// The folder that keeps the work
    #[arg(short, long, value_name = "DIR", default_value = "sigdet-review")]
    output: PathBuf,
    /// A model whose detections are to be checked [default: the last one trained in DIR]
    #[arg(long, value_name = "MODEL")]
    model: Option<PathBuf>,
    /// The port on 127.0.0.1 [default: any that is free]
    #[arg(long, value_name = "N")]
    port: Option<u16>,
    /// Only print the page's address
    #[arg(long)]
    no_browser: bool,
    /// The seed of every random choice
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    preparing: Preparing,
    #[command(flatten)]
    annotations: Annotations,
    #[command(flatten)]
    columns: LabelOptions,
}

impl Review {
    pub(crate) fn run(self, terminal: &Terminal) -> Result<(), Error> {
        let marked = self.annotations.marked;
        let (recordings, reading) = self.annotations.pair(
            &self.recordings,
            Lacking::Kept,
            self.columns.reading(),
            terminal,
        )?;
        let model = match &self.model {
            Some(path) => Some(load_model(path)?),
            None => Session::saved_model(&self.output)?,
        };
        let port = self.port.unwrap_or(0);
        let server = Server::bind(port)
            .map_err(|error| Error::Refused(format!("cannot listen on port {port}: {error}")))?;
        let options = self.preparing.options(Options { seed: self.seed, ..Options::default() });
        let job = TrainingJob { reading, options, ..TrainingJob::default() };
        let session =
            Session::open(&self.output, &recordings, job, (marked, model.as_ref()), terminal)?;

        let address = server.address()?;
        terminal.settle();
        writeln!(stdout(), "{address}")?;
        let is_open = !self.no_browser && open::that_detached(&address).is_ok();
        let advice = if is_open { "if no browser opens, go to" } else { "in a browser, go to" };
        terminal.say(
            "note",
            &format!("{advice} that address; Ctrl-C ends the review, which is always saved"),
        );
        Ok(server.run(session, model)?)
    }
}
