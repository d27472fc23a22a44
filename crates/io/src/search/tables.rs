//! Tables of marks that are named after their recordings.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use sigdet_core::{Note, note};

use super::paths::files_under;
use crate::annotations::{MarkOptions, MarkTable};
use crate::error::{Error, Fault, Result, fault, listed};
use crate::format::is_named_as_recording;
use crate::input::Input;
use crate::names::{Names, full_parts};
use crate::recording::edf;
use crate::text::{ending, folded, path_text};

const ENDINGS: &[&str] = &["csv", "tsv", "txt", "tab", "xlsx", "textgrid"];
/// WFDB's usual annotators, the reference first.
const ANNOTATORS: &[&str] = &["atr", "fqrs", "qrs", "qrsc", "ann", "ecg", "ari", "man"];
/// What may follow a recording's name, after `_`, `-` or a space.
const SUFFIXES: &[&str] = &[
    "events",
    "labels",
    "label",
    "annotations",
    "annotation",
    "marks",
    "selections",
    "picks",
    "hypnogram",
];
/// What BIDS and the Sleep-EDF database put after the name that a recording shares with its table.
const MODALITIES: &[&str] = &["eeg", "ieeg", "emg", "meg", "nirs", "motion", "physio", "psg"];

/// Whether a file that was given as annotations is that, and not the next recording.
pub fn holds_marks(path: &Path, recordings: &[PathBuf]) -> bool {
    let is_own = || recordings.iter().any(|own| own.file_stem() == path.file_stem());
    let may_have_both = matches!(&*ending(path), "edf" | "bdf" | "sigmf-meta" | "sigmf");
    !is_named_as_recording(path)
        || holds_only_marks(path)
        || (may_have_both && (is_own() || recordings.iter().any(|own| own.is_dir())))
}

fn without_suffix<'a>(name: &'a str, suffixes: &[&str]) -> Option<&'a str> {
    name.rsplit_once(['_', '-', ' '])
        .filter(|(_, suffix)| suffixes.contains(suffix))
        .map(|(rest, _)| rest)
}

impl Names {
    /// Also indexes each recording by the name that it shares with its table.
    pub fn for_tables<'a>(files: impl IntoIterator<Item = (usize, &'a Path)>) -> Self {
        let mut names = Self::default();
        for (place, file) in files {
            let mut parts = full_parts(file);
            names.add(place, &parts);
            let Some(name) = parts.first().cloned() else { continue };
            let shorter = without_suffix(&name, MODALITIES)
                .or(name.rsplit_once('.').filter(|_| !is_named_as_recording(file)).map(|it| it.0));
            if let Some(shorter) = shorter {
                parts[0] = shorter.into();
                names.add(place, &parts);
            }
        }
        names
    }

    /// The recording that a table is named after, as `a.csv`, `a.wav.csv`, `a_events.tsv` and
    /// `a.Table.1.selections.txt` are after `a.wav`. It comes with the number of words that the name
    /// adds, and with whether the two are in one folder.
    pub fn namesake(&self, table: &Path) -> Option<(usize, usize, bool)> {
        let mut parts = full_parts(table);
        let whole = folded(&path_text(Path::new(table.file_name()?)));
        let shorter = |name: &&str| {
            name.rsplit_once('.')
                .map(|it| it.0)
                .or_else(|| without_suffix(name, SUFFIXES))
                .map(str::len)
        };
        let stems = std::iter::successors(Some(&*whole), |name| {
            shorter(name).map(|length| &name[..length])
        });
        stems.skip(1).enumerate().find_map(|(added, stem)| {
            *parts.first_mut()? = stem.into();
            let found = self.find(&parts)?;
            // Tables and recordings may also lie in two trees of the same shape.
            let is_beside = found.shared == parts.len();
            Some((found.place?, added, is_beside))
        })
    }
}

fn could_be_table(path: &Path) -> bool {
    let ending = ending(path);
    ENDINGS.contains(&&*ending) || ANNOTATORS.contains(&&*ending) || holds_only_marks(path)
}

/// Of some text files, those that are not named after another.
pub(super) fn without_annotations(files: Vec<PathBuf>) -> Vec<PathBuf> {
    let all: HashSet<Vec<String>> = files.iter().map(|file| full_parts(file)).collect();
    let is_annotation = |file: &PathBuf| {
        let mut parts = full_parts(file);
        let Some(shorter) = without_suffix(&parts[0].replace('.', "_"), SUFFIXES).map(str::len)
        else {
            return false;
        };
        parts[0].truncate(shorter);
        all.contains(&parts)
    };
    files.into_iter().filter(|file| !is_annotation(file)).collect()
}

/// The files at any depth in a folder that may be tables of marks.
pub fn find_tables(folder: &Path) -> Result<Vec<PathBuf>, Error> {
    Ok(files_under(folder)?.into_iter().filter(|file| could_be_table(file)).collect())
}

/// For each recording, the table that is named after it: among those `elsewhere` if there are any,
/// and otherwise beside it or within it.
pub fn tables_named_after(
    recordings: &[&[PathBuf]],
    elsewhere: Option<Vec<PathBuf>>,
    options: &MarkOptions,
    notes: &mut Vec<(PathBuf, Note)>,
) -> Result<Vec<Option<MarkTable>>, Error> {
    let files = || {
        recordings
            .iter()
            .enumerate()
            .flat_map(|(place, own)| own.iter().map(move |file| (place, file.as_path())))
    };
    let names = Names::for_tables(files());
    let own_files = files().map(|(_, file)| file).collect::<HashSet<_>>();
    let is_beside_only = elsewhere.is_none();
    let tables = match elsewhere {
        Some(tables) => tables,
        None => files_in(files().filter_map(|(_, file)| file.parent()).collect())?,
    };
    let mut candidates = vec![Vec::new(); recordings.len()];
    for table in tables.into_iter().filter(|table| !own_files.contains(table.as_path())) {
        if let Some((place, added, is_beside)) = names.namesake(&table)
            && (is_beside || !is_beside_only)
            && could_be_table(&table)
        {
            let annotator = ANNOTATORS.iter().position(|own| *own == ending(&table));
            candidates[place].push(((added, annotator.unwrap_or(0)), table));
        }
    }
    let choose = |(files, candidates): (&&[PathBuf], _)| choose(&files[0], candidates, options);
    let chosen: Vec<_> = recordings.par_iter().zip(candidates).map(choose).collect();
    let take = |(files, chosen): (&&[PathBuf], Result<_, Error>)| {
        let (table, note) = chosen?;
        notes.extend(Option::map(note, |note| (files[0].clone(), note)));
        Ok(table)
    };
    recordings.iter().zip(chosen).map(take).collect()
}

fn files_in(folders: BTreeSet<&Path>) -> Result<Vec<PathBuf>, Error> {
    let mut files = Vec::new();
    for folder in folders {
        let entries =
            std::fs::read_dir(if folder.as_os_str().is_empty() { Path::new(".") } else { folder });
        let entries = entries.map_err(|error| Fault::from(error).in_file(folder))?;
        files.extend(entries.flatten().map(|entry| folder.join(entry.file_name())));
    }
    files.sort();
    Ok(files)
}

/// The table whose name adds least. A scan's own output is never taken, as nobody has checked it.
fn choose(
    recording: &Path,
    mut candidates: Vec<((usize, usize), PathBuf)>,
    options: &MarkOptions,
) -> Result<(Option<MarkTable>, Option<Note>), Error> {
    candidates.sort();
    let (mut tables, mut failure) = (Vec::new(), None);
    for (rank, path) in &candidates {
        match MarkTable::read(path, options) {
            Ok(table) => tables.extend((!table.are_detections).then_some((rank, table))),
            // A log or a text of notes may be named after the recording too.
            Err(error) => _ = failure.get_or_insert((rank, error)),
        }
    }
    let name = |path: &Path| path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    match (&tables[..], failure) {
        ([(a, first), (b, second), ..], _) if a == b => {
            let [first, second] = [first, second].map(|own| name(&own.path));
            Err(fault!("{first} and {second} could both be its annotations; pick with --events")
                .in_file(recording))
        }
        (tables, Some((rank, error))) if tables.first().is_none_or(|(best, _)| rank < *best) => {
            Err(error)
        }
        ([], _) => {
            let may_have_own = matches!(
                &*ending(recording),
                "edf" | "bdf" | "sigmf" | "sigmf-meta" | "sigmf-data"
            );
            let own = may_have_own.then(|| MarkTable::read(recording, options)).transpose()?;
            let note = (!candidates.is_empty())
                .then(|| note!("did not take the unchecked detections beside it as marks"));
            Ok((own.filter(|own| !own.rows.is_empty() && !own.are_detections), note))
        }
        _ => {
            let (_, table) = tables.swap_remove(0);
            let others = listed(
                candidates.iter().filter(|(_, own)| *own != table.path).map(|(_, own)| name(own)),
            );
            let note = note!("took its marks from {}, and not from {others}", name(&table.path));
            Ok((Some(table), (candidates.len() > 1).then_some(note)))
        }
    }
}

/// An EDF+ file without signals, or SigMF metadata that say that they have no samples.
pub(super) fn holds_only_marks(path: &Path) -> bool {
    match &*ending(path) {
        "edf" | "bdf" => Input::open(path)
            .and_then(|own| edf::Layout::read(&own))
            .is_ok_and(|own| !own.has_signals()),
        "sigmf-meta" => crate::recording::sigmf::lacks_samples(path),
        _ => false,
    }
}
