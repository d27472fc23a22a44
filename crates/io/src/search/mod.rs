//! Finds recordings and their annotations among folders and wildcards.

mod components;
mod paths;
mod tables;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use sigdet_core::{Note, note};

use crate::annotations::has_starts;
use crate::error::{Error, Result, fault, listed};
use crate::format::{self, Format, is_named_as_recording};
use crate::identify;
use crate::input::Input;
use crate::recording::wfdb;
use crate::table::{Table, is_numeric};
use crate::text::ending;
pub use paths::expand_wildcards;
use paths::files_under;
use tables::holds_only_marks;
pub use tables::{find_tables, holds_marks, tables_named_after};

/// The endings under which raw samples are usually saved.
const RAW_ENDINGS: &[&str] = &["bin", "raw", "iq", "dat", "pcm"];
const TEXT_ENDINGS: &[&str] = &["csv", "tsv", "txt", "dat", "asc"];

/// What some paths stand for.
#[derive(Clone, Debug, Default)]
pub struct Found {
    /// The files of each recording: one, or the components of a seismic station.
    pub recordings: Vec<Vec<PathBuf>>,
    /// What was passed over, to be shown to the user.
    pub notes: Vec<Note>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Binary,
    /// Text, which may be samples.
    Numbers,
    Other,
}

/// The recordings among files, folders at any depth, and wildcards, in order. If they `are_raw`,
/// files without a header count too.
pub fn find_recordings(paths: &[PathBuf], are_raw: bool) -> Result<Found, Error> {
    let kinds =
        |files: &[PathBuf]| files.par_iter().map(|file| kind_of(file, are_raw)).collect::<Vec<_>>();
    let mut files = Vec::new();
    let mut named = Vec::new();
    let mut seen = HashSet::new();
    for path in expand_wildcards(paths)? {
        if !path.is_dir() {
            named.push(files.len());
            files.push(path);
            continue;
        }
        let inside = files_under(&path)?;
        let kinds = kinds(&inside);
        // Beside recordings of other kinds, tables are annotations or logs.
        let wanted = if kinds.contains(&Kind::Binary) { Kind::Binary } else { Kind::Numbers };
        let inside = inside.into_iter().zip(kinds).filter(|(_, kind)| *kind == wanted);
        let mut inside: Vec<PathBuf> = inside.map(|(file, _)| file).collect();
        if wanted == Kind::Numbers {
            inside = tables::without_annotations(inside);
        }
        if inside.is_empty() {
            return Err(fault!("there are no recordings in it, or in its folders").in_file(&path));
        }
        // Links and overlapping folders lead to a file twice.
        files.extend(
            inside
                .into_iter()
                .filter(|file| seen.insert(file.canonicalize().unwrap_or(file.clone()))),
        );
    }

    // A shell's wildcard brings along whatever lies beside the recordings.
    let mut notes = Vec::new();
    if files.len() > 1 {
        let kinds: Vec<Kind> =
            named.par_iter().map(|&place| kind_of(&files[place], are_raw)).collect();
        let has_binary = named.len() < files.len() || kinds.contains(&Kind::Binary);
        let is_stray = |&(&place, &kind): &(&usize, &Kind)| {
            has_binary && kind == Kind::Other && is_plainly_other(&files[place])
        };
        let strays: HashSet<PathBuf> = named
            .iter()
            .zip(&kinds)
            .filter(is_stray)
            .map(|(&place, _)| files[place].clone())
            .collect();
        let passed: Vec<PathBuf> = files.extract_if(.., |file| strays.contains(file)).collect();
        let passed = listed(
            passed.iter().map(|file| file.file_name().unwrap_or_default().to_string_lossy()),
        );
        notes.extend(
            (!strays.is_empty()).then(|| note!("passed over what is no recording: {passed}")),
        );
    }
    Ok(Found { recordings: components::group(without_companions(files, are_raw)), notes })
}

/// The other files that opening one reads: the samples that a header names, or their header.
pub fn files_behind(path: &Path) -> Vec<PathBuf> {
    match &*ending(path) {
        "hea" => wfdb::files_of(path),
        "sigmf-meta" | "sigmf-data" => {
            ["sigmf-meta", "sigmf-data"].map(|own| path.with_extension(own)).into()
        }
        _ => wfdb::header_of(path).into_iter().collect(),
    }
}

/// Whether a file's format allows it to be a table of windows.
pub fn may_hold_windows(path: &Path) -> bool {
    !path.is_dir()
        && (!path.is_file() || identify::format_at(path).is_ok_and(Format::holds_tables))
        && wfdb::header_of(path).is_none()
}

fn kind_of(path: &Path, are_raw: bool) -> Kind {
    let ending = ending(path);
    if are_raw {
        return if RAW_ENDINGS.contains(&&*ending) || format::is_raw_by_name(path) {
            Kind::Binary
        } else {
            Kind::Other
        };
    } else if is_named_as_recording(path) {
        return if holds_only_marks(path) { Kind::Other } else { Kind::Binary };
    }
    let input = Some(path).filter(|own| own.is_file()).and_then(|own| Input::open(own).ok());
    match input.as_ref().map(|input| (input, identify::format_of(input, path))) {
        Some((input, Ok(Format::Text)))
            if TEXT_ENDINGS.contains(&&*ending) && has_samples(input) =>
        {
            Kind::Numbers
        }
        // A zip file begins as an NPZ file does.
        None | Some((_, Err(_) | Ok(Format::Text | Format::Unknown | Format::Npz))) => Kind::Other,
        Some(_) => Kind::Binary,
    }
}

/// Whether a file that was named is surely not meant as a recording. A damaged or absent file may
/// be meant as one, so it is kept, to fail when it is opened.
fn is_plainly_other(path: &Path) -> bool {
    const DOCUMENTS: &[&str] = &[
        "md", "json", "xml", "log", "pdf", "png", "jpg", "html", "ini", "xlsx", "textgrid", "atr",
        "xws",
    ];
    let is_text = || identify::format_at(path).is_ok_and(|own| own == Format::Text);
    let is_of_record = || path.with_extension("hea").is_file() && wfdb::header_of(path).is_none();
    path.is_file()
        && (DOCUMENTS.contains(&&*ending(path))
            || holds_only_marks(path)
            || is_of_record()
            || is_text())
}

/// Whether text begins as a table of samples does, and not as one of marks or of settings.
fn has_samples(input: &Input) -> bool {
    /// A file of settings may hold a few numbers.
    const LEAST_NUMBERS: usize = 16;
    /// The bytes that are examined.
    const HEAD: u64 = 1 << 16;
    let head = input.head(0, HEAD).unwrap_or_default();
    Table::without_decimal(&head, |_| false).is_ok_and(|table| {
        let rows: Vec<_> = table.first_rows().collect();
        let numbers =
            rows.iter().flat_map(|row| &row.cells).filter(|cell| is_numeric(cell)).count();
        let cells: usize = rows.iter().map(|row| row.cells.len()).sum();
        let is_audacity = table.headings.is_none() && !table.word_columns(&[2]).is_empty();
        let is_mostly_numbers = numbers >= LEAST_NUMBERS && 2 * numbers >= cells;
        is_mostly_numbers && !has_starts(&table) && !is_audacity
    })
}

/// Leaves one file for each recording that a header describes: the header.
fn without_companions(files: Vec<PathBuf>, are_raw: bool) -> Vec<PathBuf> {
    if files.len() == 1 || are_raw {
        return files;
    }
    let headers: HashSet<&PathBuf> =
        files.iter().filter(|own| matches!(&*ending(own), "hea" | "sigmf-meta")).collect();
    let records = headers.iter().filter(|own| ending(own) == "hea");
    let behind: HashSet<PathBuf> = records.flat_map(|own| wfdb::files_of(own)).collect();
    let is_companion = |file: &PathBuf| {
        let is_described =
            ending(file) != "sigmf-meta" && headers.contains(&file.with_extension("sigmf-meta"));
        is_described
            || behind.contains(file)
            || wfdb::header_of(file).is_some_and(|own| behind.contains(&own))
    };
    files.iter().filter(|file| !is_companion(file)).cloned().collect()
}
