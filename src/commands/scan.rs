use std::io::{BufWriter, Write, stdin, stdout};
use std::path::{Path, PathBuf};

use clap::Args;
use sigdet_io::{EventFormat, EventWriter, RawStream};
use sigdet_pipeline::Model;
use sigdet_report::number;
use sigdet_workflow::{
    Error, Journal, Outputs, Recordings, ScanOutcome, Signal, reports, scan_files, scan_stream,
    write_events,
};

use crate::arguments::{ModelOptions, RecordingOptions, VariableOption, one_of, wrong_call};
use crate::printing::Printing;
use crate::terminal::Terminal;

#[derive(Args)]
#[command(
    after_help = "The channels that the model was trained on are read, unless --channel picks \
                        others. With a model of one channel, --channel all scans each apart.\n\nAn \
                        interrupted scan of several files into -o FILE resumes when the same \
                        command is run again."
)]
pub(crate) struct Scan {
    #[command(flatten)]
    model: ModelOptions,
    /// Recordings and folders of them, or - for raw samples on standard input
    #[arg(value_name = "RECORDING", required = true)]
    recordings: Vec<PathBuf>,
    /// The file of events to write [default: standard output]
    #[arg(short, long, value_name = "FILE", required_if_eq("json", "true"))]
    output: Option<PathBuf>,
    /// The form of that file [default: csv, unless it is named .sigmf-meta or .TextGrid]
    #[arg(long, value_parser = one_of::<EventFormat>(EventFormat::NAMES))]
    format: Option<EventFormat>,
    /// Also write a self-contained page with a timeline, counts and spectrograms
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,
    #[command(flatten)]
    printing: Printing,
    #[command(flatten)]
    recording: RecordingOptions,
    #[command(flatten)]
    variable: VariableOption,
}

impl Scan {
    pub(crate) fn run(self, terminal: &Terminal) -> Result<(), Error> {
        let reading = self.recording.reading(self.variable.reading());
        let output = self.output.as_deref().filter(|&output| output != Path::new("-"));
        let format = self.format.unwrap_or(output.map_or(EventFormat::Csv, EventFormat::of_name));
        let signals = Signal::find(&self.recordings, &reading, terminal)?;
        let read = [
            Recordings::default().with_noise(signals.clone()).paths(),
            vec![self.model.path.clone()],
        ];
        let written: Vec<&Path> = output.into_iter().chain(self.report.as_deref()).collect();
        let mut outputs = Outputs::check(&written, &read.concat())?;
        let is_stream = self.recordings.iter().any(|path| path == Path::new("-"));
        let describes_stream = reading.raw.is_some() && reading.rate.is_some() && !reading.iq;
        if signals.len() > 1 && (is_stream || !format.names_files()) {
            wrong_call(
                "standard input, and Audacity, SigMF and TextGrid files, which name no recording, \
                 are for one recording at a time",
            );
        } else if is_stream && !describes_stream {
            wrong_call(
                "standard input needs --raw TYPE and --rate, and a complex type in place of --iq",
            );
        } else if is_stream && !format.has_lines() {
            wrong_call(
                "the events of a stream are written as they come: as csv, raven or audacity",
            );
        }
        let model = self.model.load(terminal)?;

        let journal = output.map_or(Ok(None), |output| Journal::open(output, &model, &reading))?;

        let outcome = if let Some((raw, channels)) = reading.raw.filter(|_| is_stream) {
            let live: Box<dyn Write> =
                if self.printing.json { Box::new(std::io::sink()) } else { Box::new(stdout()) };
            let input = RawStream::new(stdin(), raw, channels)?;
            let live = EventWriter::new(live, format)?;
            let keep = output.or(self.report.as_deref()).is_some();
            scan_stream(&model, input, &reading, live, keep, terminal)?.into()
        } else {
            scan_files(&model, &signals, &reading, journal.as_ref(), terminal)?
        };
        terminal.clear();
        if outcome.scans.is_empty() {
            return failures(outcome, signals.len(), terminal);
        }
        let write = |file: &mut dyn Write| write_events(&model, &outcome.scans, format, file);
        match output {
            Some(output) => outputs.write(output, |file| write(file))?,
            None if !is_stream => write(&mut BufWriter::new(stdout().lock()))?,
            None => {}
        }
        if let Some(report) = &self.report {
            outputs.write_bytes(
                report,
                reports::scan(&model, &outcome, &reading, &terminal.notes.grouped())?,
            )?;
        }
        outputs.commit()?;
        journal.filter(|_| !outcome.lacks_files).map_or(Ok(()), Journal::finish)?;

        let printed = if output.is_some() && (self.printing.json || !is_stream) {
            summarise(&model, &outcome, &self.printing, terminal)
        } else {
            Ok(())
        };
        failures(outcome, signals.len(), terminal).and(printed)
    }
}

fn summarise(
    model: &Model,
    outcome: &ScanOutcome,
    printing: &Printing,
    terminal: &Terminal,
) -> Result<(), Error> {
    let [scored, _] = outcome.seconds();
    let unlike = match outcome.unlike_promised().len() {
        0 => String::new(),
        count => format!("; in {count} of the files, the background is unlike the promise's"),
    };
    let damaged = match outcome.damaged().len() {
        0 => String::new(),
        count => format!("; {count} of the files lost samples to damage"),
    };
    let text = format!("{} events in {} s{damaged}{unlike}\n", outcome.events(), number(scored));
    printing.print(terminal, outcome.summary(model), &text)
}

/// Names each file that could not be scanned, and fails if there was any.
fn failures(mut outcome: ScanOutcome, files: usize, terminal: &Terminal) -> Result<(), Error> {
    if files == 1 || outcome.failures.is_empty() {
        return outcome.failures.pop().map_or(Ok(()), Err);
    }
    outcome.failures.iter().for_each(|failure| terminal.error(failure));
    Err(Error::Refused(format!(
        "{} of the {files} files could not be scanned",
        outcome.failures.len()
    )))
}
