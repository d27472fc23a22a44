//! Scans many files, past those that fail and past interruptions.

use std::sync::atomic::{AtomicU64, Ordering};

use rayon::prelude::*;
use serde_json::{Map, Value, json};
use sigdet_core::{Monitor, note};
use sigdet_pipeline::Model;

use super::journal::{Finished, Version};
use super::stretches::gather;
use super::tally::Tally;
use super::{ChannelScan, Journal, Stretch, files_where, plan_scan};
use crate::describe::object;
use crate::error::About;
use crate::{Error, Listener, Notes, Reading, Signal};

/// Stretches that are open at once, for each thread.
const STRETCHES_PER_THREAD: usize = 4;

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
    pub fn unlike_promised(&self) -> Vec<String> {
        files_where(&self.scans, |scan| scan.is_unlike_promised)
    }

    /// The files in which some samples were lost to damage.
    pub fn damaged(&self) -> Vec<String> {
        files_where(&self.scans, |scan| scan.is_damaged)
    }

    fn add_failure(&mut self, stretch: &Stretch, failure: Error) {
        self.lacks_files |=
            stretch.own().iter().flat_map(|own| &own.files).any(|file| !file.exists());
        self.failures.push(failure);
        for other in &stretch.own()[1..] {
            let cause = "it was not scanned, as a file that it goes on from or into failed";
            self.failures.extend(Err::<(), _>(cause).about(&other.files[0]).err());
        }
    }

    /// The totals as JSON.
    pub fn summary(&self, model: &Model) -> Map<String, Value> {
        let [scored, skipped] = self.seconds();
        let mut summary = object(json!({
            "events": self.events(),
            "scanned": scored,
            "skipped": skipped,
            "failed_files": self.failures.len(),
            "damaged_files": self.damaged(),
            "unlike_background": self.unlike_promised(),
        }));
        summary.extend(Tally::of(model, &self.scans).summary(model));
        summary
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
    signals: &[Signal<'_>],
    reading: &Reading,
    journal: Option<&Journal>,
    listener: &dyn Listener,
) -> Result<ScanOutcome, Error> {
    let (total, done, recalled) = (signals.len() as u64, AtomicU64::new(0), AtomicU64::new(0));
    let by_file = |stage: &str, _, _| listener.report(stage, done.load(Ordering::Relaxed), total);
    let monitor: &dyn Monitor = if total > 1 { &by_file } else { listener };
    // Failing to keep the journal stops everything. Failing to scan a file does not.
    let scan = |stretch: &Stretch| -> Result<Result<Finished, Error>, Error> {
        let (version, count) = (Version::of(stretch), stretch.own.len() as u64);
        let kept = journal.zip(version);
        if let Some(finished) = kept.and_then(|(journal, version)| journal.recall(stretch, version))
        {
            done.fetch_add(count, Ordering::Relaxed);
            recalled.fetch_add(count, Ordering::Relaxed);
            return Ok(Ok(finished));
        }
        let notes = Notes::default();
        let scans = stretch.scan(model, reading, None, monitor, &notes);
        let has_changed = Version::of(stretch) != version;
        if has_changed {
            let note = note!("it changed while it was scanned; scan it again for the rest");
            notes.note(stretch.own().last().map(|last| &*last.files[0]), note);
        }
        let finished = scans.map(|scans| Finished { scans, notes: notes.take() });
        let is_worth_recording = total > 1 && !has_changed;
        if is_worth_recording
            && let Ok(finished) = &finished
            && let Some((journal, version)) = kept
        {
            journal.record(stretch, version, finished)?;
        }
        done.fetch_add(count, Ordering::Relaxed);
        Ok(finished)
    };

    let (mut outcome, mut parts) = (ScanOutcome::default(), Vec::new());
    let stretches = plan_scan(model, signals, reading);
    for batch in stretches.chunks(STRETCHES_PER_THREAD * rayon::current_num_threads()) {
        let results: Vec<_> = batch.par_iter().map(scan).collect::<Result<_, _>>()?;
        for (stretch, result) in batch.iter().zip(results) {
            match result {
                Ok(Finished { scans, notes }) => {
                    notes.into_iter().for_each(|(file, note)| listener.note(file.as_deref(), note));
                    parts.extend(scans);
                }
                Err(failure) => outcome.add_failure(stretch, failure),
            }
        }
        by_file("scanning", 0, 0)?;
    }
    if let finished @ 1.. = recalled.into_inner() {
        listener.note(
            None,
            note!("resuming: an earlier run finished {finished} of these {total} files"),
        );
    }
    Ok(ScanOutcome { scans: gather(parts), ..outcome })
}

#[cfg(test)]
mod tests {
    use std::fs::File;
    use std::io::Write;
    use std::path::{Path, PathBuf};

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
            scan_files(
                &model,
                &paths.clone().map(Signal::file),
                &reading,
                journal.as_ref(),
                listener,
            )
            .unwrap()
            .scans[0]
                .seconds
        };
        assert_eq!(seconds(&Recorder(paths[0].clone())), 1.0);
        assert_eq!(seconds(&Unmonitored), 2.0);
    }
}
