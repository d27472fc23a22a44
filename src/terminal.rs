//! Progress, notes and errors, on standard error.

use std::fmt::Display;
use std::io::{Write, stderr};
use std::path::Path;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};
use sigdet_core::{Cancelled, Monitor, Note};
use sigdet_workflow::{Listener, Notes};

/// Work that ends sooner shows no bar.
const PATIENCE: Duration = Duration::from_millis(250);

pub(crate) struct Terminal {
    started: Instant,
    bar: Mutex<Option<ProgressBar>>,
    /// They wait for the end of the job, so that each kind is said once.
    pub(crate) notes: Notes,
}

impl Terminal {
    pub(crate) fn new() -> Self {
        Self { started: Instant::now(), bar: Mutex::new(None), notes: Notes::default() }
    }

    pub(crate) fn error(&self, error: &dyn Display) {
        self.settle();
        self.say("error", error);
    }

    /// Ends the showing of progress, and says the notes so far.
    pub(crate) fn settle(&self) {
        self.clear();
        self.notes.grouped().iter().for_each(|note| self.say("note", note));
        self.notes.take();
    }

    /// Takes the bar down, so that it does not run into other output.
    pub(crate) fn clear(&self) {
        if let Some(bar) = self.bar().take() {
            bar.finish_and_clear();
        }
    }

    fn bar(&self) -> MutexGuard<'_, Option<ProgressBar>> {
        self.bar.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn say(&self, kind: &str, text: &dyn Display) {
        // With standard error closed, there is nobody left to tell.
        stderr().write_all(format!("{kind}: {text}\n").as_bytes()).ok();
    }
}

impl Monitor for Terminal {
    fn report(&self, stage: &str, done: u64, total: u64) -> Result<(), Cancelled> {
        if self.started.elapsed() > PATIENCE {
            let mut bar = self.bar();
            let bar = bar.get_or_insert_with(|| ProgressBar::new(total));
            if bar.message() != stage || bar.length() != Some(total) {
                let template = if total > 1 {
                    "{msg} {wide_bar} {percent}% {elapsed}"
                } else {
                    "{msg} {spinner} {elapsed}"
                };
                bar.set_style(
                    ProgressStyle::with_template(template).expect("the templates are valid"),
                );
                bar.set_message(stage.to_owned());
                bar.set_length(total);
            }
            bar.set_position(done);
        }
        Ok(())
    }
}

impl Listener for Terminal {
    fn note(&self, file: Option<&Path>, note: Note) {
        self.notes.note(file, note);
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        self.settle();
    }
}
