//! The files of a review. Each is replaced whole, so a crash leaves the one before.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use sigdet_io::{MarkRow, Marked, write_marks_csv};
use sigdet_pipeline::Model;

use crate::clips::UNLABELLED;
use crate::error::About;
use crate::{Error, Outputs};

pub(super) const MODEL: &str = "model.json";
pub(super) const EVENTS: &str = "events.csv";
const SETTINGS: &str = "review.json";
/// It also shows that the folder is a review's, and not one of the user's own.
const LOCK: &str = ".sigdet-review";

/// What a review remembers besides its tables.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default)]
pub(super) struct Settings {
    pub(super) marked: String,
    /// The kinds to find.
    pub(super) wanted: Vec<String>,
    /// A hash of each row that was copied in. One that was then removed must not come back.
    pub(super) imported: Vec<u64>,
    pub(super) rounds: Vec<Round>,
}

impl Settings {
    pub(super) fn marked(&self) -> Marked {
        self.marked.parse().unwrap_or(Marked::Some)
    }

    /// An empty label means the first kind to find.
    pub(super) fn label_or_default(&self, label: &str) -> String {
        let default = self.wanted.first().map_or(UNLABELLED, String::as_str);
        if label.is_empty() { default } else { label }.into()
    }
}

/// The figures of one training.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub(super) struct Round {
    pub(super) marks: usize,
    pub(super) verdicts: usize,
    pub(super) detections: usize,
    /// As estimated then, over all kinds.
    pub(super) precision: Option<f64>,
    pub(super) recall: Option<f64>,
}

/// While it is open, no other review can take it.
pub(super) struct Folder {
    pub(super) path: PathBuf,
    _lock: File,
}

impl Folder {
    pub(super) fn open(path: &Path) -> Result<(Self, Settings), Error> {
        fs::create_dir_all(path).about(path)?;
        let is_ours = path.join(LOCK).exists() || path.join(SETTINGS).exists();
        if !is_ours && fs::read_dir(path).about(path)?.next().is_some() {
            return Err(
                "it holds other files, which a review could replace; choose a new folder with -o",
            )
            .about(path);
        }
        let lock = File::options().create(true).append(true).open(path.join(LOCK)).about(path)?;
        // Some network drives cannot lock, which is no reason to refuse them.
        if let Err(TryLockError::WouldBlock) = lock.try_lock() {
            return Err("another review is using it; close that, or choose a new folder with -o")
                .about(path);
        }
        let file = path.join(SETTINGS);
        let settings = match file.exists() {
            true => serde_json::from_slice(&fs::read(&file).about(&file)?).about(&file)?,
            false => Settings::default(),
        };
        Ok((Self { path: path.canonicalize().about(path)?, _lock: lock }, settings))
    }

    /// Whether a file is one of its own.
    pub(super) fn holds(&self, file: &Path) -> bool {
        file.canonicalize().is_ok_and(|file| file.parent() == Some(&self.path))
    }

    pub(super) fn save_settings(&self, settings: &Settings) -> Result<(), Error> {
        self.save(SETTINGS, |file| Ok(serde_json::to_writer(file, settings)?))
    }

    pub(super) fn save_model(&self, model: &Model) -> Result<(), Error> {
        self.save(MODEL, |file| file.write_all(model.to_json().as_bytes()))
    }

    pub(super) fn save_rows<'a>(
        &self,
        name: &str,
        rows: impl IntoIterator<Item = &'a MarkRow>,
        are_verdicts: bool,
    ) -> Result<(), Error> {
        self.save(name, |file| write_marks_csv(file, rows, are_verdicts))
    }

    fn save(
        &self,
        name: &str,
        fill: impl FnOnce(&mut dyn std::io::Write) -> std::io::Result<()>,
    ) -> Result<(), Error> {
        let mut outputs = Outputs::check(&[], &[])?;
        outputs.write(&self.path.join(name), |file| fill(file))?;
        outputs.commit()
    }
}
