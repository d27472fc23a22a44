//! Which tables of marks go with which recordings.

use std::collections::HashMap;
use std::ffi::OsStr;
use std::path::Path;

use sigdet_io::{MarkTable, Marked};

use crate::{Marks, Recordings, Signal};

/// It is not evident which recording some table is for.
#[derive(Debug, thiserror::Error)]
#[error(
    "there are {recordings} recordings and {tables} tables of --events; give one for each \
     recording, in the same order or named after it, or tables whose file column names them; give \
     recordings without events after --noise"
)]
pub struct Unpaired {
    recordings: usize,
    tables: usize,
}

impl<'a> Recordings<'a> {
    /// Gives each row of some tables to its recording.
    ///
    /// A table may name its recordings in a column. Any other is for the recording in its own place
    /// if there is one for each, for the only recording, or for the one that it is named after.
    /// Where all events are marked, some table must speak of each recording.
    pub fn paired(
        signals: Vec<Signal<'a>>,
        tables: Vec<MarkTable>,
        marked: Marked,
    ) -> Result<Self, Unpaired> {
        let unpaired = Unpaired { recordings: signals.len(), tables: tables.len() };
        let paths: Vec<&Path> = signals.iter().map(Signal::path).collect();
        let (by_stem, is_one_each) = (by_stem(&paths), tables.len() == signals.len());
        let (mut each, mut shared) = (vec![Vec::new(); signals.len()], Vec::new());
        for (place, table) in tables.into_iter().enumerate() {
            // Sharing out each of many tables would take time that grows with their square.
            if is_one_each && table.is_only_on(paths[place]) {
                each[place].push(table);
                continue;
            } else if shared.contains(&table) {
                continue;
            } else if let Some(shares) = table.share(&paths) {
                each.iter_mut().zip(shares).for_each(|(own, share)| own.push(share));
                shared.push(table);
                continue;
            }
            let place = match signals.len() {
                1 => Some(0),
                _ if is_one_each => Some(place),
                _ => stems(&table.path).find_map(|stem| *by_stem.get(stem)?),
            };
            let Some(place) = place else { return Err(unpaired) };
            each[place].push(table);
        }
        if marked == Marked::All && each.iter().any(Vec::is_empty) {
            return Err(unpaired);
        }
        Ok(Self(signals.into_iter().zip(each.into_iter().map(Marks::Tables)).collect()))
    }

    /// Adds recordings of background alone.
    pub fn with_noise(mut self, noise: impl IntoIterator<Item = Signal<'a>>) -> Self {
        self.0.extend(noise.into_iter().map(|signal| (signal, Marks::None)));
        self
    }
}

/// For each name without its extension, the place of the one path that has it.
fn by_stem<'a>(paths: &[&'a Path]) -> HashMap<&'a OsStr, Option<usize>> {
    let mut places = HashMap::new();
    for (place, stem) in
        paths.iter().enumerate().filter_map(|(place, path)| Some((place, path.file_stem()?)))
    {
        places.entry(stem).and_modify(|only| *only = None).or_insert(Some(place));
    }
    places
}

/// A file's name with one extension taken off, then two, and so on.
fn stems(path: &Path) -> impl Iterator<Item = &OsStr> {
    std::iter::successors(path.file_stem(), |&stem| {
        Path::new(stem).file_stem().filter(|&shorter| shorter != stem)
    })
}
