//! The record of finished files that lets an interrupted scan go on.

use std::collections::HashMap;
use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use serde::{Deserialize, Serialize};
use sigdet_core::{Event, Span};
use sigdet_pipeline::Model;

use crate::error::About;
use crate::{ChannelScan, Error, Reading};

/// One line. Its key changes with the model, the options, and the file's name, size and age, so a
/// stale line is never used. One that an interruption cut short does not parse.
#[derive(Debug, Serialize, Deserialize)]
struct Line {
    key: u64,
    channels: Vec<SavedScan>,
}

#[derive(Debug, Serialize, Deserialize)]
struct SavedScan {
    channel: String,
    seconds: [f64; 3],
    nyquist: f64,
    events: Vec<(usize, [f64; 3])>,
}

#[derive(Debug)]
pub(crate) struct Journal {
    path: PathBuf,
    file: Mutex<File>,
    job: DefaultHasher,
    earlier: HashMap<u64, Vec<SavedScan>>,
}

impl Journal {
    pub(crate) fn open(output: &Path, model: &Model, reading: &Reading) -> Result<Self, Error> {
        let path = output.with_added_extension("sigdet-resume");
        let mut file = File::options().create(true).append(true).open(&path).about(&path)?;
        let text = fs::read(&path).about(&path)?;
        let lines =
            text.split(|&byte| byte == b'\n').filter_map(|line| serde_json::from_slice(line).ok());
        let earlier = lines.map(|Line { key, channels }| (key, channels)).collect();
        file.write_all(b"\n").about(&path)?;

        let mut job = DefaultHasher::new();
        (env!("CARGO_PKG_VERSION"), model.to_json(), format!("{reading:?}")).hash(&mut job);
        Ok(Self { path, file: Mutex::new(file), job, earlier })
    }

    fn key(&self, recording: &Path) -> Option<u64> {
        let (metadata, mut hasher) =
            (fs::metadata(recording).ok().filter(fs::Metadata::is_file)?, self.job.clone());
        (recording.canonicalize().ok()?, metadata.len(), metadata.modified().ok()?)
            .hash(&mut hasher);
        Some(hasher.finish())
    }

    pub(crate) fn recall(&self, recording: &Path) -> Option<Vec<ChannelScan>> {
        let open = |&SavedScan {
                        ref channel,
                        seconds: [seconds, scored_seconds, skipped_seconds],
                        nyquist,
                        ref events,
                    }: &SavedScan| {
            let events = events
                .iter()
                .map(|&(class, [start, end, score])| Event {
                    class,
                    span: Span { start, end },
                    score,
                })
                .collect();
            ChannelScan {
                path: recording.into(),
                channel: channel.clone(),
                seconds,
                scored_seconds,
                skipped_seconds,
                nyquist,
                events,
            }
        };
        Some(self.earlier.get(&self.key(recording)?)?.iter().map(open).collect())
    }

    pub(crate) fn record(&self, recording: &Path, scans: &[ChannelScan]) -> Result<(), Error> {
        let Some(key) = self.key(recording) else { return Ok(()) };
        let save = |scan: &ChannelScan| SavedScan {
            channel: scan.channel.clone(),
            seconds: [scan.seconds, scan.scored_seconds, scan.skipped_seconds],
            nyquist: scan.nyquist,
            events: scan
                .events
                .iter()
                .map(|event| (event.class, [event.span.start, event.span.end, event.score]))
                .collect(),
        };
        let line = serde_json::to_string(&Line { key, channels: scans.iter().map(save).collect() })
            .about(&self.path)?
            + "\n";
        self.file
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .write_all(line.as_bytes())
            .about(&self.path)
    }

    pub(crate) fn remove(self) -> io::Result<()> {
        drop(self.file);
        fs::remove_file(self.path)
    }
}
