//! Files that each hold one component of a seismic station.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use crate::format::Format;
use crate::identify;
use crate::input::Input;
use crate::recording::seismic::{Heading, miniseed, sac};
use crate::text::ending;

/// Puts together the files of one station's channels that cover much the same time. Each group
/// stands where its first file stood, and begins with the one that starts earliest.
pub(super) fn group(files: Vec<PathBuf>) -> Vec<Vec<PathBuf>> {
    let heading = |file: &PathBuf| {
        let may_be_seismic = files.len() > 1 && file.is_file() && ending(file) != "wav";
        may_be_seismic.then(|| only_channel(file)).flatten()
    };
    let headings: Vec<Option<Heading>> = files.par_iter().map(heading).collect();
    let mut groups = Vec::new();
    let mut stations: BTreeMap<&str, Vec<(usize, &Heading)>> = BTreeMap::new();
    for (place, heading) in headings.iter().enumerate() {
        match heading {
            Some(own) => stations.entry(&own.station).or_default().push((place, own)),
            None => groups.push(vec![place]),
        }
    }
    for mut own in stations.into_values() {
        own.sort_by(|a, b| a.1.start.seconds_shown().total_cmp(&b.1.start.seconds_shown()));
        let mut open: Vec<Vec<(usize, &Heading)>> = Vec::new();
        for (place, heading) in own {
            let ended = open.extract_if(.., |group| shared(group[0].1, heading) <= 0.0);
            groups.extend(ended.map(|group| group.into_iter().map(|(place, _)| place).collect()));
            let takes_it = |group: &&mut Vec<(usize, &Heading)>| {
                let is_new = group.iter().all(|(_, other)| other.code != heading.code);
                let first = group[0].1;
                let shorter = first.seconds.min(heading.seconds);
                is_new && 2.0 * shared(first, heading) > shorter
            };
            match open.iter_mut().find(takes_it) {
                Some(group) => group.push((place, heading)),
                None => open.push(vec![(place, heading)]),
            }
        }
        groups.extend(
            open.into_iter().map(|group| group.into_iter().map(|(place, _)| place).collect()),
        );
    }
    groups.sort_by_key(|group| group.iter().min().copied());
    groups
        .into_iter()
        .map(|group| group.into_iter().map(|place| files[place].clone()).collect())
        .collect()
}

/// The seconds that a trace shares with one that starts no earlier.
fn shared(earlier: &Heading, later: &Heading) -> f64 {
    (earlier.seconds - later.start.since(earlier.start).unwrap_or_default()).min(later.seconds)
}

/// The one channel of a miniSEED or SAC file, from no more than its two ends.
fn only_channel(path: &Path) -> Option<Heading> {
    let input = Input::open(path).ok()?;
    match identify::format_of(&input, path).ok()? {
        Format::MiniSeed => miniseed::only_channel(&input),
        Format::Sac => Some(sac::heading(&input).ok()?.0),
        _ => None,
    }
}
