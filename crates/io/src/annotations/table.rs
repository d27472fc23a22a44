//! A table of marks as it was written, and which of its rows are on which recording.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use sigdet_core::{Note, note};

use super::rows::{self, MarkRow};
use crate::error::{Error, Result, counted, fault, listed, quoted, refuse};
use crate::format::{self, Format};
use crate::table::Table;

/// The rows of a CSV file, a Raven selection table or Audacity labels.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct MarkTable {
    /// Its file, or what messages call it.
    pub path: PathBuf,
    /// In the file's order.
    pub rows: Vec<MarkRow>,
    /// Whether it has a column that names recordings.
    pub names_recordings: bool,
    /// What was inferred or left out, to be shown to the user.
    pub notes: Vec<Note>,
}

impl MarkTable {
    /// Reads a file.
    pub fn read(path: &Path) -> Result<Self, Error> {
        let read = || {
            let (input, format) = format::open(path)?;
            if format != Format::Text {
                refuse!(
                    "annotations must be text (CSV, Raven or Audacity), but this file is {}",
                    format.name()
                );
            }
            Self::of_bytes(&input.into_bytes()?, path)
        };
        read().map_err(|fault| fault.in_file(path))
    }

    /// Reads text that is already at hand. Errors call it by this name.
    pub fn parse(text: &str, name: &Path) -> Result<Self, Error> {
        Self::of_bytes(text.as_bytes(), name).map_err(|fault| fault.in_file(name))
    }

    fn of_bytes(text: &[u8], path: &Path) -> Result<Self> {
        let table = Table::new(text, rows::is_header)?;
        let mut notes = table.notes.clone();
        let (rows, names_recordings) = rows::read(&table, &mut notes)?;
        Ok(Self { path: path.into(), rows, names_recordings, notes })
    }

    fn files(&self) -> BTreeSet<&str> {
        self.rows.iter().map(|row| row.file.as_str()).collect()
    }

    /// The table as that of one recording, whose name is known unless it is in memory.
    pub fn on(mut self, recording: Option<&Path>) -> Result<Self, Error> {
        let files = self.files();
        let name = recording.map(Path::to_string_lossy);
        let likeness = |file: &str| name.as_ref().map_or(0, |name| likeness(file, name));
        match closest(files.iter().copied(), |file| likeness(file))[..] {
            [file] if files.len() > 1 => {
                let file = file.to_owned();
                let others =
                    counted(self.rows.extract_if(.., |row| row.file != file).count(), "mark");
                self.notes.push(note!("left out {others} not on {}", quoted(&file)));
            }
            [file] if likeness(file) == 0 && !file.is_empty() && name.is_some() => {
                self.notes.push(note!("the marks name another recording, {}", quoted(file)));
            }
            [] | [_] => {}
            _ => {
                let fault = fault!(
                    "the marks are on several recordings ({}), and it is not evident which is \
                     meant; keep the rows of one",
                    listed(files)
                );
                return Err(fault.in_file(&self.path));
            }
        }
        Ok(self)
    }

    /// Whether it names no recording but this one.
    pub fn is_only_on(&self, recording: &Path) -> bool {
        let (files, name) = (self.files(), recording.to_string_lossy());
        files.len() <= 1 && files.iter().all(|file| likeness(file, &name) > 0)
    }

    /// A table for each of some recordings, with the rows that name it. There are none if its names
    /// fit no recording, or do not tell two apart.
    pub fn share(&self, recordings: &[&Path]) -> Option<Vec<Self>> {
        let owners = self.names_recordings.then(|| self.owners(recordings))??;
        if owners.is_empty() && !self.rows.is_empty() {
            return None;
        }
        let empty = Self { path: self.path.clone(), names_recordings: true, ..Self::default() };
        let (mut shares, mut others) = (vec![empty; recordings.len()], 0);
        for row in &self.rows {
            match owners.get(row.file.as_str()) {
                Some(&owner) => shares[owner].rows.push(row.clone()),
                None => others += 1,
            }
        }
        let left_out = note!("left out {} on other recordings", counted(others, "mark"));
        shares.first_mut()?.notes = [&self.notes[..], &[left_out][..others.min(1)]].concat();
        Some(shares)
    }

    /// For each name in the table that is one of the recordings, its place among those.
    fn owners(&self, recordings: &[&Path]) -> Option<HashMap<&str, usize>> {
        let mut by_stem: HashMap<&str, Vec<&str>> = HashMap::new();
        for file in self.files() {
            by_stem.entry(parts(file).next()?).or_default().push(file);
        }
        let names: Vec<_> = recordings.iter().map(|path| path.to_string_lossy()).collect();
        let mut claims: BTreeMap<&str, Vec<usize>> = BTreeMap::new();
        for (place, name) in names.iter().enumerate() {
            let namesakes = by_stem.get(parts(name).next()?).into_iter().flatten().copied();
            match closest(namesakes, |file| likeness(file, name))[..] {
                [] => {}
                [file] => claims.entry(file).or_default().push(place),
                _ => return None,
            }
        }
        let owner = |(file, places): (_, Vec<usize>)| match closest(places.into_iter(), |&place| {
            likeness(file, &names[place])
        })[..]
        {
            [place] => Some((file, place)),
            _ => None,
        };
        claims.into_iter().map(owner).collect()
    }
}

/// The items that tie for the greatest likeness.
fn closest<T>(items: impl Iterator<Item = T>, likeness: impl Fn(&T) -> usize) -> Vec<T> {
    let mut items: Vec<T> = items.collect();
    let best = items.iter().map(&likeness).max();
    items.retain(|item| Some(likeness(item)) == best);
    items
}

/// How many parts two paths share at their ends, on any system.
fn likeness(a: &str, b: &str) -> usize {
    parts(a).zip(parts(b)).take_while(|(a, b)| a == b).count()
}

/// A path's name without its extension, and then its folders from the innermost.
fn parts(path: &str) -> impl Iterator<Item = &str> {
    let mut parts = path.rsplit(['/', '\\']);
    let name = parts.next().map(|name| name.rsplit_once('.').map_or(name, |(stem, _)| stem));
    name.into_iter().chain(parts)
}
