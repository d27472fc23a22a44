//! A person's marks and verdicts, and the changes that can be taken back.

use std::cmp::Ordering;
use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::Path;

use sigdet_core::note;
use sigdet_io::{MarkRow, MarkTable, Verdict, is_same_label};
use xxhash_rust::xxh3::xxh3_64;

use super::Purpose;
use super::folder::{Folder, Settings};
use super::reviewed::Reviewed;
use crate::{Error, Listener, Marks, Recordings};

/// One of the tables.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Book {
    Marks,
    Verdicts,
    /// The verdicts on a random sample.
    Sample,
}

impl Book {
    pub(super) const ALL: [Self; 3] = [Self::Marks, Self::Verdicts, Self::Sample];

    pub(super) fn of(purpose: Purpose) -> Self {
        match purpose {
            Purpose::Teach => Self::Verdicts,
            Purpose::Measure => Self::Sample,
        }
    }

    fn file(self) -> &'static str {
        match self {
            Self::Marks => "marks.csv",
            Self::Verdicts => "verdicts.csv",
            Self::Sample => "sample.csv",
        }
    }
}

#[derive(Clone, Debug)]
pub(super) struct Entry {
    pub(super) book: Book,
    /// None for a recording that was not given this time. Its rows are kept as they are.
    pub(super) recording: Option<usize>,
    pub(super) row: MarkRow,
    /// The number of changes when it was last changed.
    pub(super) stamp: u64,
}

impl Entry {
    pub(super) fn new(book: Book, recording: usize, row: MarkRow) -> Self {
        Self { book, recording: Some(recording), row, stamp: 0 }
    }

    /// Whether it says that there is an event.
    pub(super) fn is_event(&self) -> bool {
        matches!(self.row.verdict, None | Some(Verdict::Yes))
    }
}

#[derive(Default)]
pub(super) struct Ledger {
    entries: BTreeMap<u64, Entry>,
    /// Each change's id, and what was there before.
    history: Vec<(u64, Option<Entry>)>,
    changes: u64,
}

impl Ledger {
    pub(super) fn read(
        folder: &Folder,
        recordings: &[Reviewed],
        listener: &dyn Listener,
    ) -> Result<Self, Error> {
        let (mut ledger, places) = (Self::default(), places(recordings));
        for book in Book::ALL.into_iter().filter(|book| folder.path.join(book.file()).exists()) {
            let table = MarkTable::read(&folder.path.join(book.file()), &Default::default())?;
            for row in &table.rows {
                let recording = owner(&row.file, &places);
                let file = recording.map_or(&row.file, |place| &recordings[place].name).clone();
                ledger.add(Entry {
                    book,
                    recording,
                    row: MarkRow { file, ..row.clone() },
                    stamp: 0,
                });
            }
        }
        if let count @ 1.. = ledger.entries.values().filter(|own| own.recording.is_none()).count() {
            let note =
                note!("{count} of its rows are on other recordings, and are kept but not used");
            listener.note(Some(&folder.path), note);
        }
        Ok(ledger)
    }

    /// Copies in the rows that it has never had, and returns the labels of their events. Unchecked
    /// detections say nothing, so they are left out.
    pub(super) fn import(
        &mut self,
        given: &Recordings<'_>,
        recordings: &[Reviewed],
        folder: &Folder,
        settings: &mut Settings,
        listener: &dyn Listener,
    ) -> Result<BTreeSet<String>, Error> {
        let mut known: HashSet<u64> = settings.imported.iter().copied().collect();
        let mut labels = BTreeSet::new();
        for (place, ((_, marks), recording)) in given.0.iter().zip(recordings).enumerate() {
            let tables =
                marks.on(&recording.signal, &recording.channels, &settings.wanted, listener)?;
            let foreign = tables.into_iter().filter(|table| !folder.holds(&table.path));
            for row in foreign.flat_map(|table| table.rows) {
                let hash = hash_of(&row, recording);
                if row.verdict == Some(Verdict::Unchecked) || !known.insert(hash) {
                    continue;
                }
                let label = settings.label_or_default(&row.label);
                let book = if row.verdict.is_some() { Book::Verdicts } else { Book::Marks };
                let row = MarkRow { label, file: recording.name.clone(), ..row };
                let entry = Entry::new(book, place, row);
                labels.extend(entry.is_event().then(|| entry.row.label.clone()));
                settings.imported.push(hash);
                self.add(entry);
            }
        }
        Ok(labels)
    }

    fn add(&mut self, entry: Entry) {
        self.changes += 1;
        self.entries.insert(self.changes, entry);
    }

    /// Adds, replaces or removes an entry. It gives the id, and the entry as it is or last was.
    pub(super) fn put(
        &mut self,
        id: Option<u64>,
        entry: Option<Entry>,
        folder: &Folder,
    ) -> Result<(u64, Entry), Error> {
        let is_gone = id.is_some_and(|id| !self.entries.contains_key(&id));
        let shown = entry.clone().or_else(|| self.entries.get(&id?).cloned()).filter(|_| !is_gone);
        let shown = shown.ok_or(Error::Refused("that mark is no longer there".into()))?;
        let id = id.unwrap_or(self.changes + 1);
        let before = self.replace(id, entry, folder)?;
        self.history.push((id, before));
        Ok((id, shown))
    }

    /// Takes back the last change, if any. It gives the entry that it restored, or else removed.
    pub(super) fn undo(&mut self, folder: &Folder) -> Result<Option<(u64, Entry)>, Error> {
        let Some((id, earlier)) = self.history.last().cloned() else { return Ok(None) };
        let undone = self.replace(id, earlier.clone(), folder)?;
        self.history.pop();
        Ok(earlier.or(undone).map(|entry| (id, entry)))
    }

    /// Returns the entry that was there. If saving fails, that entry is put back.
    fn replace(
        &mut self,
        id: u64,
        entry: Option<Entry>,
        folder: &Folder,
    ) -> Result<Option<Entry>, Error> {
        self.changes += 1;
        let entry = entry.map(|own| Entry { stamp: self.changes, ..own });
        let before = self.entries.remove(&id);
        let mut books: Vec<Book> = entry.iter().chain(&before).map(|own| own.book).collect();
        books.dedup();
        self.entries.extend(entry.map(|entry| (id, entry)));
        if let Err(error) = books.into_iter().try_for_each(|book| self.save(book, folder)) {
            self.entries.remove(&id);
            self.entries.extend(before.map(|entry| (id, entry)));
            return Err(error);
        }
        Ok(before)
    }

    pub(super) fn save(&self, book: Book, folder: &Folder) -> Result<(), Error> {
        let mut rows: Vec<&MarkRow> =
            self.entries.values().filter(|own| own.book == book).map(|own| &own.row).collect();
        rows.sort_by(|a, b| by_file_and_time(a, b));
        folder.save_rows(book.file(), rows, book != Book::Marks)
    }

    /// Those on the recordings at hand, each with its id and the place of its recording.
    pub(super) fn entries(&self) -> impl Iterator<Item = (u64, usize, &Entry)> {
        self.entries.iter().filter_map(|(&id, entry)| Some((id, entry.recording?, entry)))
    }

    pub(super) fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    pub(super) fn can_undo(&self) -> bool {
        !self.history.is_empty()
    }

    pub(super) fn count(&self, book: Book) -> usize {
        self.entries().filter(|(.., entry)| entry.book == book).count()
    }

    pub(super) fn verdict_book(&self, id: u64) -> Option<Book> {
        self.entries.get(&id).map(|entry| entry.book).filter(|&book| book != Book::Marks)
    }

    pub(super) fn has_label(&self, label: &str) -> bool {
        self.entries().any(|(.., entry)| is_same_label(&entry.row.label, label))
    }

    /// The events of a kind that training would get.
    pub(super) fn examples_of(&self, label: &str) -> usize {
        let taught = self.entries().filter(|(.., own)| own.book != Book::Sample && own.is_event());
        taught.filter(|(.., own)| is_same_label(&own.row.label, label)).count()
    }

    /// The stamp of the latest entry that a model trained now would see.
    pub(super) fn taught(&self) -> u64 {
        self.changes
    }

    /// The recordings with their tables. The sample's verdicts become unchecked, so that training
    /// takes them neither as events nor as background.
    pub(super) fn for_training(&self, recordings: &[Reviewed]) -> Recordings<'static> {
        let table = |book: Book| MarkTable::new(book.file(), Vec::new());
        let mut tables = vec![Book::ALL.map(table); recordings.len()];
        for (_, recording, Entry { book, row, .. }) in self.entries() {
            let verdict =
                if *book == Book::Sample { Some(Verdict::Unchecked) } else { row.verdict };
            tables[recording][*book as usize].rows.push(MarkRow {
                verdict,
                file: String::new(),
                ..row.clone()
            });
        }
        let annotated = |(recording, mut tables): (&Reviewed, [MarkTable; 3])| {
            tables
                .iter_mut()
                .for_each(|own| own.rows.sort_by(|a, b| a.span.start.total_cmp(&b.span.start)));
            let mut rows = tables.iter().flat_map(|own| &own.rows);
            let is_plain_noise =
                recording.is_noise && rows.all(|row| row.verdict == Some(Verdict::No));
            let marks = if is_plain_noise {
                Marks::None
            } else {
                Marks::Tables(tables.map(Into::into).into())
            };
            (recording.signal.clone(), marks)
        };
        Recordings(recordings.iter().zip(tables).map(annotated).collect())
    }
}

/// The order of the rows in every table that a review saves.
pub(super) fn by_file_and_time(a: &MarkRow, b: &MarkRow) -> Ordering {
    a.file.cmp(&b.file).then(a.span.start.total_cmp(&b.span.start))
}

/// Identifies an imported row, even after its recording has moved to another folder.
fn hash_of(row: &MarkRow, recording: &Reviewed) -> u64 {
    let name = recording.signal.path().file_name().unwrap_or_default().to_string_lossy();
    let sample_count = recording.channels.source.sample_count();
    let span = [row.span.start, row.span.end];
    let is_refuted = row.verdict == Some(Verdict::No);
    let identity = serde_json::json!([name, sample_count, span, row.label, is_refuted]);
    xxh3_64(identity.to_string().as_bytes())
}

/// Each recording's place, by its path and by its file name. A shared file name has none.
fn places(recordings: &[Reviewed]) -> BTreeMap<&str, Option<usize>> {
    let mut places = BTreeMap::new();
    for (place, Reviewed { name, .. }) in recordings.iter().enumerate() {
        places.entry(last_part(name)).and_modify(|only| *only = None).or_insert(Some(place));
        places.entry(name).or_insert(Some(place));
    }
    places
}

fn last_part(name: &str) -> &str {
    name.rsplit(['/', '\\']).next().unwrap_or(name)
}

/// The recording at a path. If nothing is there now, it is the one with the same file name.
fn owner(name: &str, places: &BTreeMap<&str, Option<usize>>) -> Option<usize> {
    let moved = || places.get(last_part(name)).filter(|_| !Path::new(name).exists());
    *places.get(name).or_else(moved)?
}
