//! Scans many files, past those that fail and past interruptions.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};

use rayon::prelude::*;
use sigdet_core::Monitor;
use sigdet_pipeline::Model;

use crate::journal::Journal;
use crate::{ChannelScan, Error, Listener, Reading, Signal, scan_signal};

/// Files that are open at once, for each thread.
const FILES_PER_THREAD: usize = 4;

/// The results of scanning several files.
#[derive(Debug, Default)]
pub struct ScanOutcome {
    /// Each channel that was scanned, in the order of the files.
    pub scans: Vec<ChannelScan>,
    /// Why each of the other files could not be.
    pub failures: Vec<Error>,
    journal: Option<Journal>,
}

impl ScanOutcome {
    /// Forgets how to resume, once the events are safely written.
    pub fn close_journal(&mut self) -> Result<(), Error> {
        Ok(self.journal.take().map_or(Ok(()), Journal::remove)?)
    }
}

impl From<ChannelScan> for ScanOutcome {
    fn from(scan: ChannelScan) -> Self {
        Self { scans: vec![scan], ..Self::default() }
    }
}

/// Scans files on all threads. One that fails does not stop the rest.
///
/// Given the `output` that the events are meant for, it keeps a journal beside that, so that the
/// same call after an interruption scans only the files that were not finished.
pub fn scan_files(
    model: &Model,
    paths: &[PathBuf],
    reading: &Reading,
    output: Option<&Path>,
    listener: &dyn Listener,
) -> Result<ScanOutcome, Error> {
    let output = output.filter(|output| paths.len() > 1 && (output.is_file() || !output.exists()));
    let journal = output.map(|output| Journal::open(output, model, reading)).transpose()?;
    let files_done = AtomicU64::new(0);
    let by_file = |stage: &str, _, _| {
        listener.report(stage, files_done.load(Ordering::Relaxed), paths.len() as u64)
    };
    let monitor: &dyn Monitor = if paths.len() > 1 { &by_file } else { listener };
    let recalled: Vec<Option<Vec<ChannelScan>>> =
        paths.iter().map(|path| journal.as_ref()?.recall(path)).collect();
    if let finished @ 1.. = recalled.iter().flatten().count() {
        listener.note(&format!(
            "resuming: an earlier run finished {finished} of these {} files",
            paths.len()
        ));
    }
    // Failing to keep the journal stops everything. Failing to scan a file does not.
    let scan = |(path, recalled): (&PathBuf, &Option<_>)| -> Result<_, Error> {
        let scans = match recalled {
            Some(scans) => Ok(Vec::clone(scans)),
            None => scan_signal(
                model,
                &Signal::File(PathBuf::clone(path)),
                reading,
                None,
                monitor,
                listener,
            ),
        };
        if let (Some(journal), Ok(scans), None) = (&journal, &scans, recalled) {
            journal.record(path, scans)?;
        }
        files_done.fetch_add(1, Ordering::Relaxed);
        Ok(scans)
    };

    let (mut outcome, batch) =
        (ScanOutcome::default(), FILES_PER_THREAD * rayon::current_num_threads());
    for (paths, recalled) in paths.chunks(batch).zip(recalled.chunks(batch)) {
        for result in paths.par_iter().zip(recalled).map(scan).collect::<Result<Vec<_>, _>>()? {
            match result {
                Ok(scans) => outcome.scans.extend(scans),
                Err(failure) => outcome.failures.push(failure),
            }
        }
        by_file("scanning", 0, 0)?;
    }
    Ok(ScanOutcome { journal, ..outcome })
}
