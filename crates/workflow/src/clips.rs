//! Writes each event of a table as a file.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use sigdet_core::{Field, Span, note};
use sigdet_io::{
    MarkRow, MarkTable, OutputFile, Verdict, is_same_label, limits, listed, write_complex_npy,
    write_npy, write_wav_channels,
};
use sigdet_scan::read_windows;

use crate::clip_folders::BACKGROUND;
use crate::error::About;
use crate::{Channels, Error, Events, Lacking, Listener, Reading, Recordings, Signal};

/// The label of events that have none.
pub(crate) const UNLABELLED: &str = "event";
/// The seconds on each side of a point, unless a margin is given.
const AROUND_POINTS: f64 = 0.5;
/// The letters of a label or a name that go into a file's name. Systems allow 255 bytes.
const LONGEST_NAME: usize = 50;
/// In hertz. A WAV header holds the bytes a second in 32 bits.
const WAV_RATE_LIMIT: f64 = 1e8;

/// The cutting of clips, as the command line asks for it.
#[derive(Clone, Debug)]
pub struct ClipsJob {
    /// The table of events.
    pub table: PathBuf,
    /// Their recordings. Without any, those that the table names.
    pub recordings: Vec<PathBuf>,
    /// The folder that gets a folder for each kind.
    pub folder: PathBuf,
    /// The seconds that are added on each side of an event.
    pub margin: Option<f64>,
    /// How the recordings are read, and which kinds are wanted.
    pub reading: Reading,
}

impl ClipsJob {
    /// Returns the files that it wrote. It replaces none.
    pub fn run(&self, listener: &dyn Listener) -> Result<Vec<PathBuf>, Error> {
        let mut table = MarkTable::read(&self.table, &self.reading.mark_options())?;
        let labels = &self.reading.labels;
        let is_wanted = |row: &MarkRow| {
            labels.is_empty() || labels.iter().any(|own| is_same_label(own, &row.label))
        };
        if !table.rows.is_empty() && !table.rows.iter().any(is_wanted) {
            let present: BTreeSet<&str> = table.rows.iter().map(|row| row.label.as_str()).collect();
            return Err(format!(
                "no mark is labelled {}; the labels are {}",
                listed(labels),
                listed(present)
            ))
            .about(&self.table);
        }
        table.rows.retain(is_wanted);
        let (total, mut written, mut names) = (table.rows.len(), Vec::new(), HashSet::new());
        let signals = Signal::find(&self.recordings(&table)?, &self.reading, listener)?;
        if total == 0 {
            return Ok(written);
        }
        let events = Events { tables: vec![table], ..Events::default() };
        let recordings =
            Recordings::annotated(signals, events, Lacking::Kept, &self.reading, listener);
        for (signal, marks) in &recordings.about(&self.table)?.0 {
            if marks.tables().iter().all(|table| table.rows.is_empty()) {
                continue;
            }
            for channels in signal.open_stations(&self.reading, None, listener)? {
                let tables = marks.on(signal, &channels, labels, listener)?;
                for row in tables.iter().flat_map(|table| &table.rows) {
                    listener.report("writing clips", written.len() as u64, total as u64)?;
                    let path = self.name(signal.path(), row, &channels, &mut names);
                    match self.write(&channels, row.span, &path)? {
                        true => written.push(path),
                        false => listener
                            .note(Some(signal.path()), note!("left out events past its end")),
                    }
                }
                channels.report_losses(listener);
            }
        }
        Ok(written)
    }

    fn recordings(&self, table: &MarkTable) -> Result<Vec<PathBuf>, Error> {
        if !self.recordings.is_empty() {
            return Ok(self.recordings.clone());
        } else if !sigdet_io::holds_marks(&self.table, &[]) {
            return Ok(vec![self.table.clone()]);
        } else if !table.names_recordings {
            return Err("it has no column of files, so give its recording after it")
                .about(&self.table);
        }
        let names: BTreeSet<&str> = table.rows.iter().map(|row| row.file.as_str()).collect();
        let beside_table = |name: &str| self.table.with_file_name(name);
        let found =
            |name| Some(beside_table(name)).filter(|own| own.exists() && !Path::new(name).exists());
        Ok(names.into_iter().map(|name| found(name).unwrap_or_else(|| name.into())).collect())
    }

    /// `kind/recording_start`, with a number if that is taken, whatever the letter case.
    fn name(
        &self,
        recording: &Path,
        row: &MarkRow,
        channels: &Channels<'_>,
        taken: &mut HashSet<String>,
    ) -> PathBuf {
        let kind = match (row.verdict, harmless(&row.label)) {
            (Some(Verdict::No), _) => BACKGROUND.into(),
            (_, label) if label.is_empty() => UNLABELLED.into(),
            (_, label) => label,
        };
        let stem = harmless(&recording.file_stem().unwrap_or_default().to_string_lossy());
        let decimals = (channels.rate.log10().floor() as usize).saturating_sub(1).max(3);
        let plain = format!("{kind}/{stem}_{:.decimals$}", row.span.start.max(0.0));
        let numbered = (2..).map(|number| format!("{plain}_{number}"));
        let name = [plain.clone()]
            .into_iter()
            .chain(numbered)
            .find(|own| taken.insert(own.to_lowercase()));
        let ending = if fits_wav(channels.rate) { "wav" } else { "npy" };
        self.folder.join(format!("{}.{ending}", name.unwrap_or(plain)))
    }

    /// Writes a clip and returns true, unless none of the span is in the recording.
    fn write(&self, channels: &Channels<'_>, span: Span, path: &Path) -> Result<bool, Error> {
        let Channels { source, rate, .. } = channels;
        let usual_margin = if span.duration() > 0.0 { 0.0 } else { AROUND_POINTS };
        let span = span.widened(self.margin.unwrap_or(usual_margin));
        let first = (span.start * rate).round() as u64;
        let end = ((span.end * rate).round() as u64).max(first + 1).min(source.sample_count());
        let width = source.channel_count() * source.field().values_per_sample();
        if first >= end {
            return Ok(false);
        } else if path.exists() {
            return Err("it exists already; choose another folder").about(path);
        } else if (end - first) * (width * size_of::<f64>()) as u64 > limits::FILE_BYTES {
            return Err("the event is too long for a clip").about(path);
        }
        let values = read_windows(&**source, first as i64..end as i64)?;
        let folder = path.parent().unwrap_or(&self.folder);
        std::fs::create_dir_all(folder).about(folder)?;
        let mut file = OutputFile::create(path, &[])?;
        let shape = [(end - first) as usize, source.channel_count()];
        match source.field() {
            _ if fits_wav(*rate) => {
                let start =
                    channels.description.timeline.as_ref().map(|own| own.at(first as f64 / rate));
                write_wav_channels(&mut file, &values, width as u16, *rate as u32, start)?
            }
            Field::Real => write_npy(&mut file, &values, &shape)?,
            Field::Complex => write_complex_npy(&mut file, &values, &shape)?,
        }
        file.commit()?;
        Ok(true)
    }
}

fn fits_wav(rate: f64) -> bool {
    rate.fract() == 0.0 && rate < WAV_RATE_LIMIT
}

/// Text as part of a file's name, which cannot leave its folder or be hidden.
fn harmless(text: &str) -> String {
    let is_kept = |letter: char| match letter.is_ascii() {
        true => letter.is_alphanumeric() || " -_+()".contains(letter),
        false => !letter.is_control(),
    };
    let letters = text.trim().chars().take(LONGEST_NAME);
    letters.map(|letter| if is_kept(letter) { letter } else { '_' }).collect()
}
