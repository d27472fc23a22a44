//! Folders of clips: one for each kind, and one for background.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use sigdet_core::note;
use sigdet_io::{find_recordings, is_noise_label, listed, number_label};

use crate::error::About;
use crate::{Error, Listener, Reading};

/// The folder of background that `sigdet clips` writes.
pub(crate) const BACKGROUND: &str = "background";

/// The files of one clip.
type Files = Vec<PathBuf>;

/// The files of some folders, by kind.
#[derive(Clone, Debug, Default)]
pub struct ClipFolders {
    /// The kinds to detect.
    pub(crate) labels: Vec<String>,
    /// Each with the number of its kind, unless it is background.
    pub(crate) clips: Vec<(Files, Option<usize>)>,
}

impl ClipFolders {
    /// Lists folders that hold clips, or that hold such folders. A folder's name is its kind.
    ///
    /// If some `labels` are given, other kinds are background. So is all that is in `noise`.
    pub fn find(
        folders: &[PathBuf],
        noise: &[PathBuf],
        Reading { labels, raw, .. }: &Reading,
        listener: &dyn Listener,
    ) -> Result<Self, Error> {
        let (mut known, mut clips) = (labels.to_vec(), Vec::new());
        for folder in folders {
            for (kind, files) in kinds_in(folder, raw.is_some(), listener)? {
                let is_background = kind.eq_ignore_ascii_case(BACKGROUND) || is_noise_label(&kind);
                let class = (!is_background).then(|| number_label(&mut known, &kind));
                let class = class.filter(|&class| labels.is_empty() || class < labels.len());
                clips.extend(files.into_iter().map(|file| (file, class)));
            }
        }
        let noise = find_recordings(noise, raw.is_some())?.recordings;
        clips.extend(noise.into_iter().map(|files| (files, None)));
        if clips.iter().all(|(_, class)| class.is_some()) {
            return Err(Error::Refused(format!(
                "no recording has annotations beside it, and as clips of {} they lack background; \
                 give --events, or put clips of background in a folder named {BACKGROUND:?} or \
                 after --noise",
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
    pub fn paths(&self) -> Vec<PathBuf> {
        self.clips.iter().flat_map(|(files, _)| files).cloned().collect()
    }
}

/// The subfolders of a folder that hold recordings, or else the folder itself, each with its name.
fn kinds_in(
    folder: &Path,
    are_raw: bool,
    listener: &dyn Listener,
) -> Result<BTreeMap<String, Vec<Files>>, Error> {
    let (mut kinds, mut loose) = (BTreeMap::<String, Vec<Files>>::new(), Vec::new());
    for files in find_recordings(&[folder.into()], are_raw)?.recordings {
        let subfolder = files[0].strip_prefix(folder).ok().and_then(Path::parent);
        match subfolder.and_then(|own| own.iter().next()) {
            Some(kind) => kinds.entry(kind.to_string_lossy().into()).or_default().push(files),
            None => loose.push(files),
        }
    }
    if kinds.is_empty() {
        let full = if folder.file_name().is_some() {
            folder.into()
        } else {
            folder.canonicalize().about(folder)?
        };
        kinds.insert(full.file_name().unwrap_or_default().to_string_lossy().into(), loose);
    } else if !loose.is_empty() {
        listener.note(
            Some(folder),
            note!("left out {} clips that are in no kind's folder", loose.len()),
        );
    }
    Ok(kinds)
}
