use std::path::PathBuf;

use clap::Args;
use serde_json::Map;
use sigdet_workflow::{ClipsJob, Error, Reading};

use crate::arguments::{LabelOptions, RecordingOptions, TimeOptions, seconds};
use crate::printing::Printing;
use crate::terminal::Terminal;

#[derive(Args)]
#[command(
    after_help = "Each kind gets a folder, and rows whose verdict is no go to `background`. \
                        `sigdet train DIR` learns from such folders."
)]
pub(crate) struct Clips {
    /// A table of events or marks
    #[arg(value_name = "EVENTS")]
    table: PathBuf,
    /// Their recordings, or folders of them [default: those that the table names]
    #[arg(value_name = "RECORDING")]
    recordings: Vec<PathBuf>,
    /// The folder to write to
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    /// The time to add on each side [default: none, or 0.5 for a point]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    margin: Option<f64>,
    /// Only this kind; repeat it for several
    #[arg(long = "label", value_name = "TEXT")]
    labels: Vec<String>,
    #[command(flatten)]
    printing: Printing,
    #[command(flatten)]
    recording: RecordingOptions,
    #[command(flatten)]
    times: TimeOptions,
    #[command(flatten)]
    columns: LabelOptions,
}

impl Clips {
    pub(crate) fn run(self, terminal: &Terminal) -> Result<(), Error> {
        let Self { table, recordings, output: folder, margin, labels, .. } = self;
        let reading = Reading { labels, ..self.columns.reading() };
        let reading = self.recording.reading(self.times.reading(reading));
        let job = ClipsJob { table, recordings, folder, margin, reading };
        let written = job.run(terminal)?;
        let files = written.iter().map(|path| sigdet_io::path_text(path)).collect();
        let summary =
            Map::from_iter([("clips".into(), written.len().into()), ("files".into(), files)]);
        let text = format!("{} clips in {}\n", written.len(), job.folder.display());
        self.printing.print(terminal, summary, &text)
    }
}
