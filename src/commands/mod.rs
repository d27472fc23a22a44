mod calibrate;
mod clips;
mod completions;
mod evaluate;
mod power;
mod review;
mod scan;
mod score;
mod show;
mod simulate;
mod tfr;
mod train;

use clap::Subcommand;
use sigdet_workflow::Error;

use crate::terminal::Terminal;

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Write example data, to try the other commands on
    Simulate(simulate::Simulate),
    /// Mark events, train, and check the detections, on a page in the browser
    Review(review::Review),
    /// Learn a detector from labelled windows, recordings with annotations, or folders of clips
    Train(Box<train::Train>),
    /// Measure a model on labelled windows, or on recordings with annotations
    Evaluate(evaluate::Evaluate),
    /// Print the score of each window as CSV
    Score(score::Score),
    /// Find the events in recordings
    Scan(scan::Scan),
    /// Write each event of a table as a file
    Clips(clips::Clips),
    /// Set a new threshold from new noise, without training again
    Calibrate(calibrate::Calibrate),
    /// Say what a model is, and what its threshold promises
    Show(show::Show),
    /// Compute a time-frequency distribution
    Tfr(tfr::Tfr),
    /// Find one of Pd, Pfa and SNR from the other two, for the textbook detectors
    Power(power::Power),
    /// Print a shell's completion script
    Completions(completions::Completions),
}

impl Command {
    pub(crate) fn run(self, terminal: &Terminal) -> Result<(), Error> {
        match self {
            Self::Simulate(command) => command.run(terminal),
            Self::Review(command) => command.run(terminal),
            Self::Clips(command) => command.run(terminal),
            Self::Train(command) => command.run(terminal),
            Self::Evaluate(command) => command.run(terminal),
            Self::Score(command) => command.run(terminal),
            Self::Scan(command) => command.run(terminal),
            Self::Calibrate(command) => command.run(terminal),
            Self::Show(command) => command.run(terminal),
            Self::Tfr(command) => command.run(terminal),
            Self::Power(command) => command.run(terminal),
            Self::Completions(command) => command.run(),
        }
    }
}
