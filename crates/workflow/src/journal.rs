//! The record of finished files that lets an interrupted scan go on.

use std::collections::HashMap;
use std::fs::{self, File, TryLockError};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use serde::{Deserialize, Serialize};
use sigdet_core::{Event, Note, Span};
use sigdet_pipeline::Model;

use crate::error::About;
use crate::{ChannelScan, Error, Reading};

/// All that came of scanning one file.
#[derive(Clone, Debug)]
pub(crate) struct FileScan {
    pub(crate) channels: Vec<ChannelScan>,
    pub(crate) notes: Vec<Note>,
}

/// A file as it was at some time. It changes with its name, its size and any write to it.
#[derive(Clone, Copy, Debug, Hash, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Version(u64);

impl Version {
    /// `None` for what is missing, or is no plain file.
    pub(crate) fn of(path: &Path) -> Option<Self> {
        let metadata = fs::metadata(path).ok().filter(fs::Metadata::is_file)?;
        let mut hasher = DefaultHasher::new();
        (path.canonicalize().ok()?, metadata.len(), metadata.modified().ok()?).hash(&mut hasher);
        // Copying can keep the time of modification, but not this one.
        #[cfg(unix)]
        {
            use std::os::unix::fs::MetadataExt;
            (metadata.ctime(), metadata.ctime_nsec()).hash(&mut hasher);
        }
        Some(Self(hasher.finish()))
    }
}

/// One line. One that an interruption cut short does not parse.
#[derive(Debug, Serialize, Deserialize)]
struct Line {
    /// The hash of the model and the options.
    job: u64,
    version: Version,
    channels: Vec<SavedScan>,
    /// The kind and the text of each.
    notes: Vec<[String; 2]>,
}

#[derive(Debug, Serialize, Deserialize)]
struct SavedScan {
    channel: String,
    seconds: [f64; 3],
    nyquist: f64,
    is_unlike_promised: bool,
    events: Vec<(usize, [f64; 3])>,
}

/// A file beside a scan's output. While it is open, no other scan can take that output.
#[derive(Debug)]
pub struct Journal {
    path: PathBuf,
    file: Mutex<File>,
    job: u64,
    earlier: HashMap<Version, Line>,
}

impl Journal {
    /// Opens or starts the journal of an output, unless that is a device or a pipe.
    pub fn open(output: &Path, model: &Model, reading: &Reading) -> Result<Option<Self>, Error> {
        // The links to a file, /dev/stdout among them, share its journal.
        let target = match output.canonicalize() {
            Ok(target) if target.is_file() => target,
            _ if output.exists() => return Ok(None),
            _ => output.into(),
        };
        let path = target.with_added_extension("sigdet-resume");
        let mut file =
            File::options().create(true).read(true).append(true).open(&path).about(&path)?;
        // Some network drives cannot lock, which is no reason to refuse them.
        if let Err(TryLockError::WouldBlock) = file.try_lock() {
            return Err("another scan is writing this; wait for it, or choose another name")
                .about(output);
        }
        let mut text = Vec::new();
        file.read_to_end(&mut text).about(&path)?;
        if text.last().is_some_and(|&last| last != b'\n') {
            file.write_all(b"\n").about(&path)?;
        }

        let mut hasher = DefaultHasher::new();
        (env!("CARGO_PKG_VERSION"), model.to_json(), format!("{reading:?}")).hash(&mut hasher);
        let job = hasher.finish();
        let lines = text.split(|&byte| byte == b'\n').map(serde_json::from_slice::<Line>);
        let earlier =
            lines.flatten().filter(|line| line.job == job).map(|line| (line.version, line));
        Ok(Some(Self { path, file: Mutex::new(file), job, earlier: earlier.collect() }))
    }

    pub(crate) fn recall(&self, recording: &Path, version: Version) -> Option<FileScan> {
        let Line { channels, notes, .. } = self.earlier.get(&version)?;
        Some(FileScan {
            channels: channels.iter().map(|saved| saved.open(recording)).collect(),
            notes: notes.iter().cloned().map(|[kind, text]| Note { kind, text }).collect(),
        })
    }

    pub(crate) fn record(&self, version: Version, scan: &FileScan) -> Result<(), Error> {
        let channels = scan.channels.iter().map(Into::into).collect();
        let notes = scan.notes.iter().cloned().map(|Note { kind, text }| [kind, text]).collect();
        let line = Line { job: self.job, version, channels, notes };
        let line = serde_json::to_string(&line).about(&self.path)? + "\n";
        let mut file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
        file.write_all(line.as_bytes()).about(&self.path)
    }

    /// Forgets how to resume, once the events of every file that exists are safely written.
    pub fn finish(self) -> Result<(), Error> {
        let file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
        file.set_len(0).about(&self.path)
    }
}

impl Drop for Journal {
    fn drop(&mut self) {
        if fs::metadata(&self.path).is_ok_and(|metadata| metadata.len() == 0) {
            // An empty journal that stays behind does no harm.
            fs::remove_file(&self.path).ok();
        }
    }
}

impl From<&ChannelScan> for SavedScan {
    fn from(scan: &ChannelScan) -> Self {
        let event = |&Event { span, class, score }: &Event| (class, [span.start, span.end, score]);
        Self {
            channel: scan.channel.clone(),
            seconds: [scan.seconds, scan.scored_seconds, scan.skipped_seconds],
            nyquist: scan.nyquist,
            is_unlike_promised: scan.is_unlike_promised,
            events: scan.events.iter().map(event).collect(),
        }
    }
}

impl SavedScan {
    fn open(&self, recording: &Path) -> ChannelScan {
        let [seconds, scored_seconds, skipped_seconds] = self.seconds;
        let event = |&(class, [start, end, score]): &(usize, [f64; 3])| Event {
            class,
            span: Span { start, end },
            score,
        };
        ChannelScan {
            path: recording.into(),
            channel: self.channel.clone(),
            seconds,
            scored_seconds,
            skipped_seconds,
            nyquist: self.nyquist,
            is_unlike_promised: self.is_unlike_promised,
            events: self.events.iter().map(event).collect(),
        }
    }
}
