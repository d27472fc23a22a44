//! Folders of clips: one for each kind, and one for background.

use std::path::{Path, PathBuf};

use sigdet_core::note;
use sigdet_io::{is_named_as_recording, is_noise_label, listed, number_label};

use crate::error::About;
use crate::{Error, Listener};

/// The folder of background that `sigdet clips` writes.
pub(crate) const BACKGROUND: &str = "background";

/// The files of some folders, by kind.
#[derive(Clone, Debug, Default)]
pub struct ClipFolders {
    /// The kinds to detect.
    pub(crate) labels: Vec<String>,
    /// Each with the number of its kind, unless it is background.
    pub(crate) clips: Vec<(PathBuf, Option<usize>)>,
}

impl ClipFolders {
    /// Lists folders that hold clips, or that hold such folders. A folder's name is its kind.
    ///
    /// If some `labels` are given, other kinds are background. So is all that is in `noise`.
    pub fn find(
        folders: &[PathBuf],
        noise: &[PathBuf],
        labels: &[String],
        listener: &dyn Listener,
    ) -> Result<Self, Error> {
        let (mut known, mut clips) = (labels.to_vec(), Vec::new());
        for folder in folders {
            for (kind, files) in kinds_in(folder, listener)? {
                let is_background = kind.eq_ignore_ascii_case(BACKGROUND) || is_noise_label(&kind);
                let class = (!is_background).then(|| number_label(&mut known, &kind));
                let class = class.filter(|&class| labels.is_empty() || class < labels.len());
                clips.extend(files.into_iter().map(|file| (file, class)));
            }
        }
        for path in noise {
            clips.extend(recordings_in(path)?.into_iter().map(|file| (file, None)));
        }
        if clips.iter().all(|(_, class)| class.is_some()) {
            return Err(Error::Refused(format!(
                "there are clips of {}, but none of background; put some in a folder named \
                 {BACKGROUND:?} beside them, or give them after --noise",
                listed(&known)
            )));
        } else if known.is_empty() {
            return Err(Error::Refused(
                "there are only clips of background; put those of each kind in a folder named \
                 after it"
                    .into(),
            ));
        }
        Ok(Self { labels: if labels.is_empty() { known } else { labels.to_vec() }, clips })
    }

    /// Every file that is read.
    pub fn paths(&self) -> Vec<&Path> {
        self.clips.iter().map(|(path, _)| path.as_path()).collect()
    }
}

/// The subfolders of a folder that hold recordings, or else the folder itself, each with its name.
fn kinds_in(folder: &Path, listener: &dyn Listener) -> Result<Vec<(String, Vec<PathBuf>)>, Error> {
    let named = |folder: &Path| -> Result<_, Error> {
        let full =
            if folder.file_name().is_some() { folder.into() } else { folder.canonicalize()? };
        Ok((full.file_name().unwrap_or_default().to_string_lossy().into(), recordings_in(folder)?))
    };
    let (subfolders, files): (Vec<PathBuf>, Vec<PathBuf>) =
        entries(folder)?.into_iter().partition(|entry| entry.is_dir());
    let mut kinds: Vec<_> = subfolders.iter().map(|own| named(own)).collect::<Result<_, _>>()?;
    kinds.retain(|(_, files)| !files.is_empty());
    match (kinds.is_empty(), files.iter().filter(|file| is_named_as_recording(file)).count()) {
        (true, 0) => return Err("there are no recordings in it, or in its folders").about(folder),
        (true, _) => kinds.push(named(folder)?),
        (false, 0) => {}
        (false, loose) => {
            listener
                .note(Some(folder), note!("left out {loose} clips that are in no kind's folder"));
        }
    }
    Ok(kinds)
}

/// A file itself, or the recordings at any depth in a folder, in order.
fn recordings_in(path: &Path) -> Result<Vec<PathBuf>, Error> {
    if !path.is_dir() {
        return Ok(vec![path.into()]);
    }
    let mut files = Vec::new();
    for entry in entries(path)? {
        // A link to a folder may lead back here.
        let is_folder = entry.is_dir() && !entry.is_symlink();
        if is_folder || (entry.is_file() && is_named_as_recording(&entry)) {
            files.extend(recordings_in(&entry)?);
        }
    }
    Ok(files)
}

/// In order, without the hidden ones that systems leave.
fn entries(folder: &Path) -> Result<Vec<PathBuf>, Error> {
    let entries = std::fs::read_dir(folder).and_then(Iterator::collect::<Result<Vec<_>, _>>);
    let shown = entries.about(folder)?.into_iter();
    let shown = shown.filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
    let mut paths: Vec<PathBuf> = shown.map(|entry| entry.path()).collect();
    paths.sort();
    Ok(paths)
}
