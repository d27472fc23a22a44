//! What a person may decide.

use serde::{Deserialize, Serialize};

/// Why a detection is put to a person.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Purpose {
    /// Its verdict would teach the next model most.
    Teach,
    /// It was drawn at random, to measure the list. Its verdict is never trained on.
    Measure,
}

/// One thing that a person decides. Times are in seconds, and frequencies in hertz.
#[derive(Clone, Debug, Deserialize)]
#[serde(tag = "edit", rename_all = "lowercase")]
#[allow(missing_docs, reason = "the text of each variant explains its fields")]
pub enum Edit {
    /// Draws a mark, or changes the one with this `id`.
    Mark {
        id: Option<u64>,
        recording: usize,
        span: [f64; 2],
        band: Option<[f64; 2]>,
        label: String,
    },
    /// Takes away a mark or a verdict.
    Remove { id: u64 },
    /// Says whether a detection is an event of some kind, or that it is unclear. It takes the place
    /// of the verdict with this `id`.
    Verdict {
        id: Option<u64>,
        purpose: Purpose,
        recording: usize,
        span: [f64; 2],
        score: Option<f64>,
        label: String,
        is_event: Option<bool>,
    },
    /// Takes back the last of those.
    Undo,
    /// Sets the threshold of a kind, by its number in the model.
    Threshold { class: usize, value: f64 },
    /// Says which events are marked, as `--marked` does.
    Marked { marked: String },
    /// Says whether a kind is to be found.
    Wanted { label: String, is_wanted: bool },
}
