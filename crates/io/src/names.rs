//! Which recording a name means.

use std::collections::HashMap;
use std::path::Path;

use crate::format::is_named_as_recording;
use crate::text::{ending, folded, path_text};

/// A path's name without the ending of a recording, and then its folders from the innermost, on any
/// system.
pub(crate) fn parts(path: &str) -> Vec<String> {
    let path = folded(path).replace('\\', "/");
    let named = path.rsplit('/').filter(|part| !matches!(*part, "" | "." | ".."));
    let mut parts: Vec<String> = named.map(Into::into).collect();
    if let Some(name) = parts.first_mut() {
        let own = Path::new(name.as_str());
        if is_named_as_recording(own)
            || matches!(&*ending(own), "csv" | "tsv" | "txt" | "dat" | "bin")
        {
            name.truncate(name.rfind('.').unwrap_or(name.len()));
        }
    }
    parts
}

/// [`parts`] of a path on this machine, from the root.
pub(crate) fn full_parts(path: &Path) -> Vec<String> {
    parts(&path_text(&std::path::absolute(path).unwrap_or_else(|_| path.into())))
}

/// The recordings that a name resembles most.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Resemblance {
    /// The place of the one, unless there are several.
    pub(crate) place: Option<usize>,
    /// How many parts they share at their ends.
    pub(crate) shared: usize,
}

/// An index of some recordings by the ends of their paths.
#[derive(Debug, Default)]
pub struct Names {
    by_ending: HashMap<Vec<String>, Option<usize>>,
    /// The folder of each.
    pub(crate) folders: HashMap<usize, String>,
}

impl Names {
    /// From the place of each recording with each of its files.
    pub fn new<'a>(files: impl IntoIterator<Item = (usize, &'a Path)>) -> Self {
        let mut names = Self::default();
        files.into_iter().for_each(|(place, file)| names.add(place, &full_parts(file)));
        names
    }

    pub(crate) fn add(&mut self, place: usize, parts: &[String]) {
        for count in 1..=parts.len() {
            let only = self.by_ending.entry(parts[..count].into()).or_insert(Some(place));
            *only = only.filter(|&only| only == place);
        }
        self.folders.extend(parts.get(1).map(|folder| (place, folder.clone())));
    }

    pub(crate) fn find(&self, parts: &[String]) -> Option<Resemblance> {
        let found = (1..=parts.len()).map_while(|shared| {
            Some(Resemblance { place: *self.by_ending.get(&parts[..shared])?, shared })
        });
        found.last()
    }
}
