//! A job's notes, gathered so that each kind is said once.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use serde_json::{Value, json};
use sigdet_core::{Cancelled, Monitor, Note};
use sigdet_io::{Losses, path_text};

/// The files that are named beside the first, when a note is about many.
const NAMED_FILES: usize = 3;

/// Hears a job's progress, and what the user should know of it.
pub trait Listener: Monitor {
    /// Takes a note, and the file that it is about if there is one.
    fn note(&self, file: Option<&Path>, note: Note);
}

impl Listener for sigdet_core::Unmonitored {
    fn note(&self, _file: Option<&Path>, _note: Note) {}
}

pub(crate) fn pass_on(notes: &[Note], path: &Path, listener: &dyn Listener) {
    notes.iter().for_each(|note| listener.note(Some(path), note.clone()));
}

/// Tells of the losses so far, and says whether there are any.
pub(crate) fn report_losses(losses: &Losses, listener: &dyn Listener) -> bool {
    let losses = losses.so_far();
    let is_damaged = !losses.is_empty();
    losses.into_iter().for_each(|(file, loss)| listener.note(Some(file), loss));
    is_damaged
}

/// A note, and the file that it is about.
pub type FileNote = (Option<PathBuf>, Note);

/// A listener that keeps the notes, and takes no interest in progress.
#[derive(Debug, Default)]
pub struct Notes(Mutex<Vec<FileNote>>);

impl Monitor for Notes {
    fn report(&self, _stage: &str, _done: u64, _total: u64) -> Result<(), Cancelled> {
        Ok(())
    }
}

impl Listener for Notes {
    fn note(&self, file: Option<&Path>, note: Note) {
        self.all().push((file.map(Into::into), note));
    }
}

impl Notes {
    /// Takes them all out.
    pub fn take(&self) -> Vec<FileNote> {
        let mut all = self.all();
        distinct(&mut all);
        std::mem::take(&mut all)
    }

    /// A line for each kind, in the order in which they first came.
    pub fn grouped(&self) -> Vec<String> {
        let mut all = self.all();
        distinct(&mut all);
        let mut kinds: Vec<Vec<&FileNote>> = Vec::new();
        for own in all.iter() {
            match kinds.iter_mut().find(|kind| kind[0].1.kind == own.1.kind) {
                Some(kind) => kind.push(own),
                None => kinds.push(vec![own]),
            }
        }
        kinds.iter().flat_map(|kind| lines(kind)).collect()
    }

    /// Every one, as JSON.
    pub fn summary(&self) -> Value {
        let entry = |(file, note): &FileNote| {
            let file = file.as_deref().map(path_text);
            json!({"file": file, "text": note.text})
        };
        let mut all = self.all();
        distinct(&mut all);
        all.iter().map(entry).collect()
    }

    fn all(&self) -> MutexGuard<'_, Vec<FileNote>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// A file that is opened twice says the same twice.
fn distinct(notes: &mut Vec<FileNote>) {
    let mut seen = HashSet::new();
    notes.retain(|note| seen.insert(note.clone()));
}

/// The first of some notes of one kind, and the other files that had one. Notes that are not about
/// files have no shorter form.
fn lines(kind: &[&FileNote]) -> Vec<String> {
    let mut files: Vec<&PathBuf> = kind.iter().filter_map(|(file, _)| file.as_ref()).collect();
    files.dedup();
    let Some((first, others)) = files.split_first() else {
        return kind.iter().map(|(_, note)| note.text.clone()).collect();
    };
    let named = others.iter().take(NAMED_FILES).map(|file| path_text(file));
    let named = named.collect::<Vec<_>>().join(", ");
    let likewise = match others.len() {
        0 => String::new(),
        1..=NAMED_FILES => format!(" (likewise {named})"),
        count => format!(" (likewise {named} and {} more)", count - NAMED_FILES),
    };
    vec![format!("{}: {}{likewise}", path_text(first), kind[0].1.text)]
}
