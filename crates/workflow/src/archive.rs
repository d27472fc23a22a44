//! Scans many files, past those that fail and past interruptions.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};

use rayon::prelude::*;
use serde_json::{Map, Value, json};
use sigdet_core::{Monitor, note};
use sigdet_pipeline::Model;

use crate::describe::object;
use crate::journal::{FileScan, Version};
use crate::notes::pass_on;
use crate::{ChannelScan, Error, Journal, Listener, Notes, Reading, Signal, scan_signal};

/// Files that are open at once, for each thread.
const FILES_PER_THREAD: usize = 4;

/// The results of scanning several files.
#[derive(Debug, Default)]
pub struct ScanOutcome {
    /// Each channel that was scanned, in the order of the files.
    pub scans: Vec<ChannelScan>,
    /// Why each of the other files could not be.
    pub failures: Vec<Error>,
    /// Whether any of those was not there, as when its drive is absent. It may be back later.
    pub lacks_files: bool,
}

impl ScanOutcome {
    /// The number of events.
    pub fn events(&self) -> usize {
        self.scans.iter().map(|scan| scan.events.len()).sum()
    }

    /// The seconds that were scored, and those that were skipped.
    pub fn seconds(&self) -> [f64; 2] {
        let add = |[scored, skipped]: [f64; 2], scan: &ChannelScan| {
            [scored + scan.scored_seconds, skipped + scan.skipped_seconds]
        };
        self.scans.iter().fold([0.0; 2], add)
    }

    /// The files whose background is unlike that which set the model's promise.
    pub fn unlike_promised(&self) -> Vec<&Path> {
        let unlike = self.scans.iter().filter(|scan| scan.is_unlike_promised);
        let mut files: Vec<&Path> = unlike.map(|scan| scan.path.as_path()).collect();
        files.dedup();
        files
    }

    /// The totals as JSON.
    pub fn summary(&self) -> Map<String, Value> {
        let [scored, skipped] = self.seconds();
        let unlike: Vec<_> =
            self.unlike_promised().into_iter().map(Path::to_string_lossy).collect();
        object(json!({
            "events": self.events(),
            "scanned": scored,
            "skipped": skipped,
            "failed_files": self.failures.len(),
            "unlike_background": unlike,
        }))
    }
}

impl From<ChannelScan> for ScanOutcome {
    fn from(scan: ChannelScan) -> Self {
        Self { scans: vec![scan], ..Self::default() }
    }
}

/// Scans files on all threads. One that fails does not stop the rest.
///
/// With a journal, the same call after an interruption scans only the files that were not finished,
/// or that have changed since.
pub fn scan_files(
    model: &Model,
    paths: &[PathBuf],
    reading: &Reading,
    journal: Option<&Journal>,
    listener: &dyn Listener,
) -> Result<ScanOutcome, Error> {
    let (files_done, files_recalled) = (AtomicU64::new(0), AtomicU64::new(0));
    let by_file = |stage: &str, _, _| {
        listener.report(stage, files_done.load(Ordering::Relaxed), paths.len() as u64)
    };
    let monitor: &dyn Monitor = if paths.len() > 1 { &by_file } else { listener };
    // Failing to keep the journal stops everything. Failing to scan a file does not.
    let scan = |path: &PathBuf| -> Result<Result<FileScan, Error>, Error> {
        let version = Version::of(path);
        let kept = journal.zip(version);
        if let Some(scan) = kept.and_then(|(journal, version)| journal.recall(path, version)) {
            files_recalled.fetch_add(1, Ordering::Relaxed);
            return Ok(Ok(scan));
        }
        let mut scanned = scan_file(model, path, reading, monitor);
        match (&mut scanned, kept) {
            (Ok(scan), _) if Version::of(path) != version => {
                scan.notes
                    .push(note!("it changed while it was scanned; scan it again for the rest"));
            }
            (Ok(scan), Some((journal, version))) if paths.len() > 1 => {
                journal.record(version, scan)?
            }
            _ => {}
        }
        Ok(scanned)
    };
    let count_done = |_: &_| _ = files_done.fetch_add(1, Ordering::Relaxed);

    let mut outcome = ScanOutcome::default();
    for batch in paths.chunks(FILES_PER_THREAD * rayon::current_num_threads()) {
        let results = batch.par_iter().map(scan).inspect(count_done);
        for (path, result) in batch.iter().zip(results.collect::<Result<Vec<_>, _>>()?) {
            match result {
                Ok(FileScan { channels, notes }) => {
                    pass_on(&notes, path, listener);
                    outcome.scans.extend(channels);
                }
                Err(failure) => {
                    outcome.lacks_files |= !path.exists();
                    outcome.failures.push(failure);
                }
            }
        }
        by_file("scanning", 0, 0)?;
    }
    if let finished @ 1.. = files_recalled.into_inner() {
        let total = paths.len();
        listener.note(
            None,
            note!("resuming: an earlier run finished {finished} of these {total} files"),
        );
    }
    Ok(outcome)
}

fn scan_file(
    model: &Model,
    path: &Path,
    reading: &Reading,
    monitor: &dyn Monitor,
) -> Result<FileScan, Error> {
    let notes = Notes::default();
    let channels = scan_signal(model, &Signal::File(path.into()), reading, None, monitor, &notes)?;
    Ok(FileScan { channels, notes: notes.take().into_iter().map(|(_, note)| note).collect() })
}

#[cfg(test)]
mod tests {
    use std::fs::File;
    use std::io::Write;

    use sigdet_core::{Cancelled, Note, Random, Unmonitored};
    use sigdet_simulate::Problem;

    use super::*;

    /// Adds to a file whenever a scan reports its progress.
    struct Recorder(PathBuf);

    impl Monitor for Recorder {
        fn report(&self, _stage: &str, _done: u64, _total: u64) -> Result<(), Cancelled> {
            static ONCE: std::sync::Once = std::sync::Once::new();
            let mut file = File::options().append(true).open(&self.0).unwrap();
            ONCE.call_once(|| file.write_all("0.5\n-0.5\n".repeat(500).as_bytes()).unwrap());
            Ok(())
        }
    }

    impl Listener for Recorder {
        fn note(&self, _file: Option<&Path>, _note: Note) {}
    }

    #[test]
    fn a_file_that_grows_while_it_is_scanned_is_scanned_again_on_resuming() {
        let (folder, mut random) = (tempfile::tempdir().unwrap(), Random::new(0, 0));
        let examples = Problem::named("srm").unwrap().examples(50, &mut random);
        let model =
            sigdet_train::train(&examples, None, &Default::default(), &Unmonitored).unwrap().model;
        let paths = ["growing.txt", "absent.txt"].map(|name| folder.path().join(name));
        std::fs::write(&paths[0], "0.25\n-0.25\n".repeat(500)).unwrap();
        let reading = Reading { rate: Some(1000.0), ..Reading::default() };
        let seconds = |listener: &dyn Listener| {
            let journal =
                Journal::open(&folder.path().join("events.csv"), &model, &reading).unwrap();
            scan_files(&model, &paths, &reading, journal.as_ref(), listener).unwrap().scans[0]
                .seconds
        };
        assert_eq!(seconds(&Recorder(paths[0].clone())), 1.0);
        assert_eq!(seconds(&Unmonitored), 2.0);
    }
}
