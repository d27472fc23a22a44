use std::io::{BufWriter, Write, stdin, stdout};
use std::path::{Path, PathBuf};

use clap::Args;
use sigdet_io::{EventFormat, EventWriter, RawFormat, RawStream};
use sigdet_pipeline::Model;
use sigdet_report::number;
use sigdet_workflow::{
    ChannelScan, Error, Journal, Outputs, ScanOutcome, reports, scan_files, scan_stream,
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
    /// WAV, FLAC, NPY, EDF, MAT or text files, or - for raw samples on standard input
    #[arg(value_name = "RECORDING", required = true)]
    recordings: Vec<PathBuf>,
    /// The file of events to write [default: standard output]
    #[arg(short, long, value_name = "FILE", required_if_eq("json", "true"))]
    output: Option<PathBuf>,
    /// The form of that file
    #[arg(long, default_value = "csv")]
    #[arg(value_parser = one_of::<EventFormat>(&["csv", "raven", "audacity"]))]
    format: EventFormat,
    /// Also write a self-contained page with a timeline and spectrograms
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,
    #[command(flatten)]
    printing: Printing,
    #[command(flatten)]
    recording: RecordingOptions,
    #[command(flatten)]
    variable: VariableOption,
    /// The samples on standard input: u8, s8, u16, s16, s24, s32, f32 or f64, after c for I/Q
    #[arg(long, value_name = "TYPE")]
    raw: Option<RawFormat>,
    /// The interleaved channels on standard input
    #[arg(long, value_name = "N", default_value_t = 1, requires = "raw")]
    raw_channels: usize,
}

impl Scan {
    pub(crate) fn run(self, terminal: &Terminal) -> Result<(), Error> {
        let reading = self.recording.reading(self.variable.reading());
        let output = self.output.as_deref().filter(|&output| output != Path::new("-"));
        let read: Vec<&Path> =
            self.recordings.iter().chain([&self.model.path]).map(PathBuf::as_path).collect();
        let mut outputs = Outputs::check(
            &output.into_iter().chain(self.report.as_deref()).collect::<Vec<_>>(),
            &read,
        )?;
        let is_stream = self.recordings.iter().any(|path| path == Path::new("-"));
        if self.recordings.len() > 1 && (is_stream || self.format == EventFormat::Audacity) {
            wrong_call(
                "standard input, and Audacity labels, which name no file, are for one recording \
                 at a time",
            );
        } else if is_stream != self.raw.is_some() {
            wrong_call("standard input (-) and --raw TYPE go together");
        } else if is_stream && (reading.rate.is_none() || reading.iq) {
            wrong_call("standard input needs --rate, and a complex --raw type in place of --iq");
        }
        let model = self.model.load(terminal)?;

        let journal = output.map_or(Ok(None), |output| Journal::open(output, &model, &reading))?;

        let outcome = if let Some(raw) = self.raw {
            let live: Box<dyn Write> =
                if self.printing.json { Box::new(std::io::sink()) } else { Box::new(stdout()) };
            let (input, live) = (
                RawStream::new(stdin(), raw, self.raw_channels)?,
                EventWriter::new(live, self.format)?,
            );
            let keep = output.or(self.report.as_deref()).is_some();
            scan_stream(&model, input, &reading, live, keep, terminal)?.into()
        } else {
            scan_files(&model, &self.recordings, &reading, journal.as_ref(), terminal)?
        };
        terminal.clear();
        if outcome.scans.is_empty() {
            return failures(outcome, self.recordings.len(), terminal);
        }
        let write = |file: &mut dyn Write| write_all(&model, &outcome.scans, file, self.format);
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
            summarise(&outcome, &self.printing, terminal)
        } else {
            Ok(())
        };
        failures(outcome, self.recordings.len(), terminal).and(printed)
    }
}

fn write_all(
    model: &Model,
    scans: &[ChannelScan],
    file: &mut dyn Write,
    format: EventFormat,
) -> std::io::Result<()> {
    let mut writer = EventWriter::new(file, format)?;
    write_events(model, scans, &mut writer)?;
    writer.flush()
}

fn summarise(outcome: &ScanOutcome, printing: &Printing, terminal: &Terminal) -> Result<(), Error> {
    let [scored, _] = outcome.seconds();
    let unlike = match outcome.unlike_promised().len() {
        0 => String::new(),
        count => format!("; in {count} of the files, the background is unlike the promise's"),
    };
    let text = format!("{} events in {} s{unlike}\n", outcome.events(), number(scored));
    printing.print(terminal, outcome.summary(), &text)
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
