//! Which tables of marks go with which recordings.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;
use sigdet_core::note;
use sigdet_io::{MarkTable, Marked, Names, find_tables, tables_named_after};

use crate::{Error, Listener, Marks, Reading, Recordings, Signal, Unpaired};

/// The annotations that a job is given.
#[derive(Debug, Default)]
pub struct Events {
    /// Tables, each of which must be for some recording.
    pub tables: Vec<MarkTable>,
    /// Folders in which to look for more.
    pub folders: Vec<PathBuf>,
}

/// What becomes of a recording whose annotations are looked for, and not found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lacking {
    /// It is left out, if all events must be marked.
    LeftOut,
    /// It is background.
    Background,
    /// It stays, without marks.
    Kept,
}

impl Events {
    /// Reads the tables among some files and folders.
    pub fn read(paths: &[PathBuf], reading: &Reading) -> Result<Self, Error> {
        let (folders, files): (Vec<PathBuf>, Vec<PathBuf>) =
            paths.iter().cloned().partition(|path| path.is_dir());
        let options = reading.mark_options();
        let read: Vec<_> = files.par_iter().map(|file| MarkTable::read(file, &options)).collect();
        Ok(Self { tables: read.into_iter().collect::<Result<_, _>>()?, folders })
    }
}

/// The tables of each recording so far.
struct Pairs<'a> {
    files: Vec<&'a [PathBuf]>,
    names: Names,
    each: Vec<Vec<Arc<MarkTable>>>,
    /// An empty table for each recording that gets no other. It is set once a table has named
    /// recordings, since those that it leaves out then have no events.
    no_events: Option<Arc<MarkTable>>,
}

impl<'a> Pairs<'a> {
    fn new(signals: &'a [Signal<'_>]) -> Self {
        let files: Vec<&[PathBuf]> = signals.iter().map(Signal::files).collect();
        let placed = files
            .iter()
            .enumerate()
            .flat_map(|(place, own)| own.iter().map(move |file| (place, file.as_path())));
        Self {
            names: Names::for_tables(placed),
            each: vec![Vec::new(); files.len()],
            no_events: None,
            files,
        }
    }

    /// Gives a table's rows to the recordings that it names, if it does.
    fn share(&mut self, table: &MarkTable) -> bool {
        let Some(shares) = table.share(&self.names) else { return false };
        shares.into_iter().for_each(|(place, share)| self.each[place].push(share.into()));
        self.no_events.get_or_insert_with(|| MarkTable::new(&table.path, Vec::new()).into());
        true
    }

    fn give_to_all(&mut self, table: MarkTable) {
        let table = Arc::new(table);
        self.each.iter_mut().for_each(|own| own.push(table.clone()));
    }

    /// A table may name its recordings in a column. Any other is for the recording that it is named
    /// after, for the one in its own place if there is one for each, or for the only one. If it
    /// holds dates, it goes to all, and their clocks place its rows. `None` if one fits nowhere.
    fn add_given(&mut self, tables: Vec<MarkTable>) -> Option<()> {
        let is_one_each = tables.len() == self.each.len();
        let namesakes: Vec<Option<usize>> =
            tables.iter().map(|table| Some(self.names.namesake(&table.path)?.0)).collect();
        let are_all_named =
            namesakes.iter().flatten().collect::<HashSet<_>>().len() == tables.len();
        let mut shared = HashSet::new();
        for (place, (table, namesake)) in tables.into_iter().zip(namesakes).enumerate() {
            let is_repeated = table.path.is_file() && shared.contains(&table.path);
            if is_repeated || self.share(&table) {
                shared.insert(table.path);
                continue;
            }
            match namesake {
                _ if self.each.len() == 1 => self.each[0].push(table.into()),
                _ if is_one_each && !are_all_named => self.each[place].push(table.into()),
                Some(namesake) => self.each[namesake].push(table.into()),
                None if table.has_dates() => self.give_to_all(table),
                None => return None,
            }
        }
        Some(())
    }

    /// Adds the tables that are named after the recordings, among some or else beside them.
    fn add_namesakes(
        &mut self,
        among: Option<Vec<PathBuf>>,
        reading: &Reading,
        listener: &dyn Listener,
    ) -> Result<(), Error> {
        let mut notes = Vec::new();
        let tables = tables_named_after(&self.files, among, &reading.mark_options(), &mut notes)?;
        notes.into_iter().for_each(|(file, note)| listener.note(Some(&file), note));
        for (place, table) in tables.into_iter().enumerate() {
            let own = |table: MarkTable| {
                table.share(&self.names).and_then(|mut all| all.remove(&place)).unwrap_or(table)
            };
            self.each[place].extend(table.map(own).map(Arc::new));
        }
        Ok(())
    }

    /// Also adds a folder's other tables that tell which recordings they are for.
    fn add_folder(
        &mut self,
        folder: &Path,
        reading: &Reading,
        listener: &dyn Listener,
    ) -> Result<(), Error> {
        let (named, others): (Vec<_>, Vec<_>) =
            find_tables(folder)?.into_iter().partition(|own| self.names.namesake(own).is_some());
        self.add_namesakes(Some(named), reading, listener)?;
        let recordings: HashSet<&PathBuf> = self.files.iter().copied().flatten().collect();
        for path in others.iter().filter(|path| !recordings.contains(path)) {
            match MarkTable::read(path, &reading.mark_options()) {
                Ok(table) if !table.are_detections && self.share(&table) => {}
                Ok(table)
                    if !table.are_detections && table.has_dates() && !table.names_recordings =>
                {
                    self.give_to_all(table)
                }
                _ => listener.note(
                    Some(path),
                    note!("passed it over, as it holds no marks on these recordings"),
                ),
            }
        }
        Ok(())
    }
}

impl<'a> Recordings<'a> {
    /// Gives each row of some tables to its recording. Without any, each recording's annotations
    /// are looked for beside it and within it. If none has any, all come back as background.
    pub fn annotated(
        signals: Vec<Signal<'a>>,
        Events { tables, folders }: Events,
        lacking: Lacking,
        reading: &Reading,
        listener: &dyn Listener,
    ) -> Result<Self, Error> {
        let unpaired = Unpaired { recordings: signals.len(), tables: tables.len() };
        let (mut pairs, is_given) = (Pairs::new(&signals), !tables.is_empty());
        if !reading.event_columns.is_empty() {
            for (own, signal) in pairs.each.iter_mut().zip(&signals) {
                let rows =
                    reading.flagged(&signal.opened(reading, None, listener)?, signal.path())?;
                own.push(MarkTable::new(signal.path(), rows).into());
            }
        } else if !is_given && folders.is_empty() {
            pairs.add_namesakes(None, reading, listener)?;
        }
        folders.iter().try_for_each(|folder| pairs.add_folder(folder, reading, listener))?;
        let is_paired = pairs.add_given(tables).is_some();

        let Pairs { mut each, no_events, .. } = pairs;
        each.iter_mut().filter(|own| own.is_empty()).for_each(|own| own.extend(no_events.clone()));
        let needs_all = reading.marked == Marked::All && lacking != Lacking::Kept;
        let has_none = each.iter().all(Vec::is_empty);
        let lacks_some = each.iter().any(Vec::is_empty);
        if !is_paired || (is_given && needs_all && lacks_some) {
            return Err(unpaired.into());
        }
        let annotated = |(signal, tables): (Signal<'a>, Vec<_>)| match lacking {
            _ if !tables.is_empty() || is_given => Some((signal, Marks::Tables(tables))),
            Lacking::LeftOut if needs_all && !has_none => {
                let note = note!(
                    "left it out, as it has no annotations; if it has no events, give it after --noise"
                );
                listener.note(signal.first_file(), note);
                None
            }
            Lacking::LeftOut if !has_none => Some((signal, Marks::Tables(tables))),
            Lacking::LeftOut | Lacking::Background => Some((signal, Marks::None)),
            Lacking::Kept => Some((signal, Marks::Tables(tables))),
        };
        Ok(Self(signals.into_iter().zip(each).filter_map(annotated).collect()))
    }

    /// Recordings whose annotations are not looked for.
    pub fn unmarked(signals: Vec<Signal<'a>>, lacking: Lacking) -> Self {
        let marks = if lacking == Lacking::Kept { Marks::Tables(Vec::new()) } else { Marks::None };
        Self(signals.into_iter().map(|signal| (signal, marks.clone())).collect())
    }

    /// Adds recordings of background alone. Any that was also found among the others is only this.
    pub fn with_noise(mut self, noise: Vec<Signal<'a>>) -> Self {
        let files: HashSet<&Path> = noise.iter().filter_map(Signal::first_file).collect();
        let has_rows = |marks: &Marks| marks.tables().iter().any(|table| !table.rows.is_empty());
        self.0.retain(|(signal, marks)| has_rows(marks) || !files.contains(signal.path()));
        self.0.extend(noise.into_iter().map(|signal| (signal, Marks::None)));
        self
    }
}
