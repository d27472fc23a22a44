//! The record of finished files that lets an interrupted scan go on.

use std::collections::HashMap;
use std::fs::{self, File, TryLockError};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use serde::{Deserialize, Serialize};
use sigdet_core::{Event, Note, Span};
use sigdet_io::{Clock, Timeline};
use sigdet_pipeline::Model;

use super::{ChannelScan, Member, Stretch};
use crate::error::About;
use crate::{Error, FileNote, Reading};

/// All that came of scanning one stretch.
#[derive(Clone, Debug)]
pub(super) struct Finished {
    /// Each with the place of its recording.
    pub(super) scans: Vec<(usize, ChannelScan)>,
    pub(super) notes: Vec<FileNote>,
}

/// A stretch as it was at some time. It changes with its files' names, sizes and any write to one.
#[derive(Clone, Copy, Debug, Hash, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Version(u64);

impl Version {
    /// `None` if a file is missing, or is no plain file.
    pub(super) fn of(stretch: &Stretch) -> Option<Self> {
        let mut hasher = DefaultHasher::new();
        stretch.own.hash(&mut hasher);
        for Member { files, span, .. } in &stretch.members {
            [span.start, span.end].map(f64::to_bits).hash(&mut hasher);
            files.iter().try_for_each(|file| hash_file(file, &mut hasher))?;
            sigdet_io::files_behind(&files[0])
                .iter()
                .for_each(|file| _ = hash_file(file, &mut hasher));
        }
        Some(Self(hasher.finish()))
    }
}

fn hash_file(path: &Path, hasher: &mut DefaultHasher) -> Option<()> {
    let metadata = fs::metadata(path).ok().filter(fs::Metadata::is_file)?;
    (path.canonicalize().ok()?, metadata.len(), metadata.modified().ok()?).hash(hasher);
    // Copying can keep the time of modification, but not this one.
    #[cfg(unix)]
    {
        use std::os::unix::fs::MetadataExt;
        (metadata.ctime(), metadata.ctime_nsec()).hash(hasher);
    }
    Some(())
}

/// The record of one stretch. A line that an interruption cut short does not parse, and is ignored.
#[derive(Debug, Serialize, Deserialize)]
struct Line {
    /// The hash of the model and the options.
    job: u64,
    version: Version,
    scans: Vec<SavedScan>,
    /// The place of each one's file among the stretch's, its kind and its text.
    notes: Vec<(Option<usize>, String, String)>,
}

#[derive(Debug, Serialize, Deserialize)]
struct SavedScan {
    member: usize,
    channel: String,
    seconds: [f64; 3],
    rate: f64,
    clock: Vec<(f64, String)>,
    expansion: f64,
    is_unlike_promised: bool,
    is_damaged: bool,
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

    pub(super) fn recall(&self, stretch: &Stretch, version: Version) -> Option<Finished> {
        let Line { scans, notes, .. } = self.earlier.get(&version)?;
        let files = files_of(stretch);
        let note = |(file, kind, text): (Option<usize>, _, _)| {
            (file.and_then(|file| files.get(file)).map(|&file| file.clone()), Note { kind, text })
        };
        Some(Finished {
            scans: scans.iter().map(|saved| saved.open(stretch)).collect::<Option<_>>()?,
            notes: notes.iter().cloned().map(note).collect(),
        })
    }

    pub(super) fn record(
        &self,
        stretch: &Stretch,
        version: Version,
        finished: &Finished,
    ) -> Result<(), Error> {
        let members: HashMap<usize, usize> =
            stretch.members.iter().map(|own| own.place).zip(0..).collect();
        let files: HashMap<&PathBuf, usize> = files_of(stretch).into_iter().zip(0..).collect();
        let scans = finished
            .scans
            .iter()
            .map(|(place, scan)| SavedScan::new(members[place], scan))
            .collect();
        let note = |(file, Note { kind, text }): FileNote| {
            (file.and_then(|own| files.get(&own).copied()), kind, text)
        };
        let line = Line {
            job: self.job,
            version,
            scans,
            notes: finished.notes.iter().cloned().map(note).collect(),
        };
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

fn files_of(stretch: &Stretch) -> Vec<&PathBuf> {
    stretch.members.iter().flat_map(|member| &member.files).collect()
}

impl SavedScan {
    fn new(member: usize, scan: &ChannelScan) -> Self {
        let event = |&Event { span, class, score }: &Event| (class, [span.start, span.end, score]);
        let readings = scan.timeline.iter().flat_map(Timeline::readings);
        Self {
            member,
            channel: scan.channel.clone(),
            seconds: [scan.seconds, scan.scored_seconds, scan.skipped_seconds],
            rate: scan.rate,
            clock: readings.map(|(seconds, clock)| (*seconds, format!("{clock:.9}"))).collect(),
            expansion: scan.expansion,
            is_unlike_promised: scan.is_unlike_promised,
            is_damaged: scan.is_damaged,
            events: scan.events.iter().map(event).collect(),
        }
    }

    fn open(&self, stretch: &Stretch) -> Option<(usize, ChannelScan)> {
        let Member { place, files, .. } = stretch.members.get(self.member)?;
        let [seconds, scored_seconds, skipped_seconds] = self.seconds;
        let event = |&(class, [start, end, score]): &(usize, [f64; 3])| Event {
            class,
            span: Span { start, end },
            score,
        };
        let readings =
            self.clock.iter().filter_map(|(seconds, text)| Some((*seconds, Clock::parse(text)?)));
        let scan = ChannelScan {
            files: files.clone(),
            channel: self.channel.clone(),
            seconds,
            scored_seconds,
            skipped_seconds,
            rate: self.rate,
            timeline: Timeline::new(readings, 0.0),
            expansion: self.expansion,
            is_unlike_promised: self.is_unlike_promised,
            is_damaged: self.is_damaged,
            events: self.events.iter().map(event).collect(),
        };
        Some((*place, scan))
    }
}
