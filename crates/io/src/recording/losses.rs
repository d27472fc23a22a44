//! What damage to a file has cost. Some of it shows only when the samples are read.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use sigdet_core::{Note, note};

/// The losses of one file: the earliest of each kind, with its place.
#[derive(Clone, Debug, Default)]
pub(crate) struct Damage(Arc<Mutex<Vec<(f64, Note)>>>);

impl Damage {
    pub(crate) fn report(&self, seconds: f64, loss: Note) {
        let mut losses = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        match losses.iter_mut().find(|(_, known)| known.kind == loss.kind) {
            Some(known) if seconds < known.0 => *known = (seconds, loss),
            Some(_) => {}
            None => losses.push((seconds, loss)),
        }
    }

    /// The file ends early. How long it should have been may be known.
    pub(crate) fn cut_short(&self, held: f64, stated: Option<f64>) {
        let lost = match stated.filter(|&stated| stated > held) {
            Some(stated) => format!("the last {} s are", seconds(stated - held)),
            None => "what followed is".into(),
        };
        let kept = seconds(held);
        self.report(held, note!("it is truncated or damaged: read {kept} s, and {lost} lost"));
    }

    /// Some samples in its midst cannot be decoded.
    pub(crate) fn hole(&self, from: f64) {
        let first = seconds(from);
        let loss = note!("it is damaged: some samples are lost, the first at {first} s");
        self.report(from, loss);
    }
}

fn seconds(time: f64) -> f64 {
    (time * 1e6).round() / 1e6
}

/// What the files of a recording have lost, as far as they have been read.
#[derive(Clone, Debug, Default)]
pub struct Losses(pub(crate) Vec<(PathBuf, Damage)>);

impl Losses {
    /// Each loss, with its file.
    pub fn so_far(&self) -> Vec<(&Path, Note)> {
        let mut all = Vec::new();
        for (file, Damage(losses)) in &self.0 {
            let mut losses = losses.lock().unwrap_or_else(PoisonError::into_inner).clone();
            losses.sort_by(|a, b| a.0.total_cmp(&b.0));
            all.extend(losses.into_iter().map(|(_, loss)| (file.as_path(), loss)));
        }
        all
    }
}
