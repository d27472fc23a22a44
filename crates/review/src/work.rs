//! Training and scanning, which go on while the page is used or closed.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use serde::Serialize;
use sigdet_core::{Cancelled, Monitor, Note};
use sigdet_workflow::review::Review;
use sigdet_workflow::{Error, Listener, Notes};

pub(crate) struct Work {
    pub(crate) review: Review,
    progress: Mutex<Progress>,
    notes: Notes,
}

/// How the current job is going, or how the last one ended.
#[derive(Clone, Default, Serialize)]
pub(crate) struct Progress {
    is_running: bool,
    is_cancelled: bool,
    stage: String,
    done: u64,
    total: u64,
    error: Option<String>,
    notes: Vec<String>,
}

impl Work {
    pub(crate) fn new(review: Review) -> Self {
        Self { review, progress: Mutex::default(), notes: Notes::default() }
    }

    pub(crate) fn progress(&self) -> MutexGuard<'_, Progress> {
        self.progress.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Starts a job, unless one is running.
    pub(crate) fn start(
        self: &Arc<Self>,
        job: impl FnOnce(&Review, &dyn Listener) -> Result<(), Error> + Send + 'static,
    ) {
        let mut progress = self.progress();
        if progress.is_running {
            return;
        }
        *progress = Progress { is_running: true, stage: "starting".into(), ..Progress::default() };
        let work = self.clone();
        std::thread::spawn(move || {
            // The page must not wait for ever on a job that has died.
            let result = catch_unwind(AssertUnwindSafe(|| job(&work.review, &*work)))
                .unwrap_or_else(|_| {
                    Err(Error::Refused("it failed; the terminal says where".into()))
                });
            let notes = work.notes.grouped();
            work.notes.take();
            let mut progress = work.progress();
            let error =
                result.err().filter(|_| !progress.is_cancelled).map(|error| error.to_string());
            *progress = Progress { error, notes, ..Progress::default() };
        });
    }

    pub(crate) fn cancel(&self) {
        let mut progress = self.progress();
        progress.is_cancelled = progress.is_running;
    }
}

impl Monitor for Work {
    fn report(&self, stage: &str, done: u64, total: u64) -> Result<(), Cancelled> {
        let mut progress = self.progress();
        stage.clone_into(&mut progress.stage);
        (progress.done, progress.total) = (done, total);
        if progress.is_cancelled { Err(Cancelled) } else { Ok(()) }
    }
}

impl Listener for Work {
    fn note(&self, file: Option<&Path>, note: Note) {
        self.notes.note(file, note);
    }
}
