//! Version 1 of the file, which has one kind of event, one channel, and a detector of windows.

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::{
    SavedClass, SavedDetector, SavedEngine, SavedFrontEnd, SavedInput, SavedPromise, number,
};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Saved {
    format: String,
    #[serde(rename = "version")]
    _version: IgnoredAny,
    method: String,
    #[serde(with = "number")]
    threshold: f64,
    promise: SavedPromise,
    window: usize,
    level: f64,
    channel: Option<String>,
    scanning: Scanning,
    detector: SavedDetector,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Scanning {
    complex_input: bool,
    rate: Option<f64>,
    centre: f64,
    dropout: Option<f64>,
    spikes: bool,
    removes_baseline: bool,
    cfar_span: Option<usize>,
    hop: usize,
    spacing: usize,
}

impl From<Saved> for super::Saved {
    fn from(saved: Saved) -> Self {
        let Saved { format, method, threshold, promise, window, level, channel, .. } = saved;
        let Saved { scanning, detector, .. } = saved;
        Self {
            format,
            version: super::VERSION,
            method,
            classes: vec![SavedClass {
                label: String::new(),
                threshold,
                duration: None,
                band: None,
                signal_scores: None,
            }],
            promise,
            level: Some(level),
            background: None,
            fingerprint: None,
            labels: None,
            odds: None,
            input: SavedInput { channels: Vec::from_iter(channel), iq: false, mixes_stereo: false },
            front_end: SavedFrontEnd {
                complex_input: scanning.complex_input,
                channels: 1,
                rate: scanning.rate,
                centre: scanning.centre,
                window,
                dropout: scanning.dropout,
                spikes: scanning.spikes,
                cautious: false,
                removes_baseline: scanning.removes_baseline,
                cfar_span: scanning.cfar_span,
                equaliser: None,
                ceiling: None,
            },
            engine: SavedEngine::Windows {
                hop: scanning.hop,
                spacing: scanning.spacing,
                overhangs: false,
                detectors: vec![detector],
            },
        }
    }
}
