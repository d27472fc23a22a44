//! The model file: versioned JSON, with types of its own so that the working ones can change.

mod detectors;
mod evidence;
mod front_end;
mod network;
mod number;
mod pooled;
mod promise;
mod tables;
mod version_1;

use serde::{Deserialize, Serialize};
use sigdet_scan::{FrontEnd, Sliding};

use crate::{Class, Engine, Error, Input, Method, Model};
use detectors::SavedDetector;
use evidence::{SavedBackground, SavedFingerprint};
use front_end::SavedFrontEnd;
use network::SavedNetwork;
pub use number::finite_or_text;
use promise::SavedPromise;
use tables::{SavedLabels, SavedOdds};

const FORMAT: &str = "sigdet-model";
pub(crate) const VERSION: u64 = 2;

#[derive(Deserialize)]
struct Header {
    format: String,
    version: u64,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Saved {
    format: String,
    version: u64,
    method: String,
    classes: Vec<SavedClass>,
    promise: SavedPromise,
    level: Option<f64>,
    input: SavedInput,
    front_end: SavedFrontEnd,
    engine: SavedEngine,
    #[serde(skip_serializing_if = "Option::is_none")]
    background: Option<SavedBackground>,
    #[serde(skip_serializing_if = "Option::is_none")]
    fingerprint: Option<SavedFingerprint>,
    #[serde(skip_serializing_if = "Option::is_none")]
    labels: Option<SavedLabels>,
    #[serde(skip_serializing_if = "Option::is_none")]
    odds: Option<SavedOdds>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct SavedClass {
    label: String,
    #[serde(with = "number")]
    threshold: f64,
    duration: Option<f64>,
    band: Option<[f64; 2]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    signal_scores: Option<[f64; 2]>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct SavedInput {
    channels: Vec<String>,
    iq: bool,
    mixes_stereo: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
enum SavedEngine {
    Windows { hop: usize, spacing: usize, overhangs: bool, detectors: Vec<SavedDetector> },
    Network(SavedNetwork),
}

impl Model {
    /// The text of its file.
    pub fn to_json(&self) -> String {
        let Input { channels, iq, mixes_stereo } = self.input.clone();
        let class = |Class { label, threshold, duration, band, signal_scores }| SavedClass {
            label,
            threshold,
            duration,
            band,
            signal_scores,
        };
        let engine = match self.engine {
            Engine::Windows { sliding: Sliding { hop, spacing, overhangs }, ref detectors } => {
                let detectors = SavedDetector::of_each(detectors);
                SavedEngine::Windows { hop, spacing, overhangs, detectors }
            }
            Engine::Network(ref ensemble) => SavedEngine::Network(ensemble.into()),
        };
        let saved = Saved {
            format: FORMAT.into(),
            version: VERSION,
            method: self.method.to_string(),
            classes: self.classes.iter().cloned().map(class).collect(),
            promise: self.promise.into(),
            level: self.level,
            input: SavedInput { channels, iq, mixes_stereo },
            front_end: self.front_end.into(),
            engine,
            background: self.background.map(Into::into),
            fingerprint: SavedFingerprint::of(&self.fingerprint),
            labels: SavedLabels::of(&self.labels_of_tables),
            odds: self.odds.map(SavedOdds::of),
        };
        serde_json::to_string(&saved).expect("the saved types have only text for keys") + "\n"
    }

    /// Opens a model file of this version or any earlier one.
    pub fn from_json(text: &[u8]) -> Result<Self, Error> {
        let Header { format, version } = serde_json::from_slice(text).map_err(not_a_model)?;
        let saved = match (format.as_str(), version) {
            (FORMAT, 1) => serde_json::from_slice::<version_1::Saved>(text).map(Into::into),
            (FORMAT, VERSION) => serde_json::from_slice::<Saved>(text),
            (FORMAT, 1..) => return Err(Error::NewerModel(version)),
            _ => return Err(not_a_model("its format or version is unknown")),
        };
        saved.map_err(not_a_model)?.open().map_err(|error| match error {
            Error::NotAModel(_) => error,
            other => not_a_model(other),
        })
    }
}

fn not_a_model(cause: impl ToString) -> Error {
    Error::NotAModel(cause.to_string())
}

impl Saved {
    fn open(self) -> Result<Model, Error> {
        let method = self.method.parse().ok().filter(|&method| method != Method::Auto);
        let method = method.ok_or_else(|| not_a_model("its method is unknown"))?;
        let front_end = FrontEnd::from(self.front_end);
        front_end.check()?;
        let SavedInput { channels, iq, mixes_stereo } = self.input;
        let class = |SavedClass { label, threshold, duration, band, signal_scores }| Class {
            label,
            threshold,
            duration,
            band,
            signal_scores,
        };
        let classes: Vec<Class> = self.classes.into_iter().map(class).collect();
        let has_length = |class: &Class| class.duration.is_none_or(|seconds| seconds > 0.0);
        if classes.is_empty() || !classes.iter().all(has_length) {
            return Err(not_a_model("it has no kind of event, or one without length"));
        }
        let odds =
            |saved: SavedOdds| saved.open().ok_or_else(|| not_a_model("its odds are unsound"));
        Ok(Model {
            labels_of_tables: self.labels.map(SavedLabels::open).unwrap_or_default(),
            odds: self.odds.map(odds).transpose()?,
            method,
            input: Input { channels, iq, mixes_stereo },
            front_end,
            engine: self.engine.open(&front_end, classes.len())?,
            classes,
            promise: self.promise.try_into()?,
            level: self.level,
            background: self.background.map(SavedBackground::open).transpose()?,
            fingerprint: self.fingerprint.map_or(Ok(Default::default()), SavedFingerprint::open)?,
        })
    }
}

impl SavedEngine {
    fn open(self, front_end: &FrontEnd, classes: usize) -> Result<Engine, Error> {
        match self {
            Self::Network(saved) => Ok(Engine::Network(saved.open(front_end, classes)?)),
            Self::Windows { hop, spacing, overhangs, detectors } => {
                let sliding = Sliding { hop, spacing, overhangs };
                sliding.check(front_end)?;
                let detectors = detectors.into_iter().map(|saved| saved.open(front_end.shape()));
                let detectors = detectors.collect::<Result<Vec<_>, _>>()?.concat();
                if detectors.len() != classes {
                    return Err(not_a_model(
                        "it does not have one detector for each kind of event",
                    ));
                }
                Ok(Engine::Windows { sliding, detectors })
            }
        }
    }
}
