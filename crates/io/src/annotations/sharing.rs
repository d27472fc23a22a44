//! Which rows of a table are on which recording, by the names that it gives.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use sigdet_core::note;

use super::table::MarkTable;
use crate::error::counted;
use crate::names::{Names, Resemblance, parts};

impl MarkTable {
    pub(super) fn files(&self) -> BTreeSet<&str> {
        self.rows.iter().map(|row| row.file.as_str()).collect()
    }

    /// The rows on each recording that has any, by its place. There is no result if the table's
    /// names fit no recording, or do not tell two apart.
    pub fn share(&self, recordings: &Names) -> Option<BTreeMap<usize, Self>> {
        let owners = self.names_recordings.then(|| self.owners(recordings))??;
        if owners.is_empty() && !self.rows.is_empty() {
            return None;
        }
        let mut shares = BTreeMap::<usize, Self>::new();
        let mut others = 0;
        let empty = || Self { names_recordings: false, ..self.emptied() };
        for row in &self.rows {
            match owners.get(row.file.as_str()) {
                Some(&owner) => shares.entry(owner).or_insert_with(empty).rows.push(row.clone()),
                None => others += 1,
            }
        }
        if let Some(first) = shares.values_mut().next() {
            first.notes.clone_from(&self.notes);
            let left_out = note!("left out {} on other recordings", counted(others, "mark"));
            first.notes.extend((others > 0).then_some(left_out));
        }
        Some(shares)
    }

    /// For each name in the table that is one of the recordings, its place among those.
    fn owners(&self, recordings: &Names) -> Option<HashMap<&str, usize>> {
        let names: Vec<(&str, Vec<String>)> =
            self.files().into_iter().map(|own| (own, parts(own))).collect();
        let folders: HashSet<&String> =
            names.iter().filter_map(|(_, parts)| parts.get(1)).collect();
        // A name that matches in full owns its recording. A recording that no name matches in
        // full may have been moved, and goes to the name that matches most of its path.
        let mut owners = HashMap::new();
        let mut moved: HashMap<usize, Vec<(usize, &str)>> = HashMap::new();
        for (name, parts) in &names {
            match recordings.find(parts) {
                Some(Resemblance { place, shared }) if shared == parts.len() => {
                    _ = owners.insert(*name, place?)
                }
                Some(Resemblance { place: Some(place), shared }) => {
                    // Recorders at several sites give their files the same names.
                    let is_elsewhere = shared == 1
                        && recordings.folders.get(&place).is_some_and(|own| folders.contains(own));
                    moved
                        .entry(place)
                        .or_default()
                        .extend((!is_elsewhere).then_some((shared, *name)));
                }
                _ => {}
            }
        }
        let named: HashSet<usize> = owners.values().copied().collect();
        for (place, mut claims) in moved.into_iter().filter(|(place, _)| !named.contains(place)) {
            claims.sort_unstable();
            match claims[..] {
                [.., (second, _), (first, _)] if first == second => return None,
                [.., (_, closest)] => _ = owners.insert(closest, place),
                [] => {}
            }
        }
        Some(owners)
    }
}
