//! The files that wildcards and folders stand for.

use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use crate::error::{Error, Result, fault};

/// What systems leave on memory cards and in archives.
const CLUTTER: &[&str] =
    &["System Volume Information", "$RECYCLE.BIN", "__MACOSX", "@eaDir", "lost+found"];

/// Replaces each pattern by the files that match it, since some shells leave that to the program.
pub fn expand_wildcards(paths: &[PathBuf]) -> Result<Vec<PathBuf>, Error> {
    let mut expanded = Vec::new();
    for path in paths {
        let Some(pattern) =
            path.to_str().filter(|own| own.contains(['*', '?', '[']) && !path.exists())
        else {
            expanded.push(path.clone());
            continue;
        };
        let options = glob::MatchOptions {
            case_sensitive: false,
            require_literal_separator: true,
            require_literal_leading_dot: true,
        };
        let before = expanded.len();
        let found = glob::glob_with(pattern, options);
        expanded.extend(found.into_iter().flatten().flatten());
        match expanded.len() - before {
            0 if pattern.contains(['*', '?']) => {
                return Err(fault!("no file matches this pattern").in_file(path));
            }
            0 => expanded.push(path.clone()),
            _ => {}
        }
    }
    Ok(expanded)
}

/// The files at any depth, in order, without the hidden ones.
pub(super) fn files_under(folder: &Path) -> Result<Vec<PathBuf>, Error> {
    let is_shown = |entry: &DirEntry| {
        let name = entry.file_name().to_string_lossy();
        entry.depth() == 0 || !(name.starts_with('.') || CLUTTER.contains(&&*name))
    };
    let mut files = Vec::new();
    for entry in WalkDir::new(folder)
        .follow_links(true)
        .sort_by_file_name()
        .into_iter()
        .filter_entry(is_shown)
    {
        match entry {
            Ok(entry) => files.extend(entry.file_type().is_file().then(|| entry.into_path())),
            Err(error) if error.loop_ancestor().is_some() => {}
            // A link to a drive that is absent fails when it is opened, if it is to a recording.
            Err(error) => match (error.path().filter(|own| own.is_symlink()), error.io_error()) {
                (Some(link), _) => files.push(link.into()),
                (None, cause) => {
                    let cause = cause.map_or(error.to_string(), ToString::to_string);
                    return Err(fault!("{cause}").in_file(error.path().unwrap_or(folder)));
                }
            },
        }
    }
    Ok(files)
}
