//! The model file: versioned JSON, with types of its own so that the working ones can change.

mod detectors;
mod number;

use serde::{Deserialize, Serialize};
use sigdet_core::{Field, Probability, Shape};
use sigdet_scan::{Band, FrontEnd, GapRules, Scanning};

use crate::{Error, Method, Model, Promise};
use detectors::SavedDetector;
pub use number::finite_or_text;

const FORMAT: &str = "sigdet-model";
pub(crate) const VERSION: u64 = 1;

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
    #[serde(with = "number")]
    threshold: f64,
    promise: SavedPromise,
    window: usize,
    level: f64,
    channel: Option<String>,
    scanning: SavedScanning,
    detector: SavedDetector,
}

#[derive(Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case", deny_unknown_fields)]
enum SavedPromise {
    LeastError,
    Margin,
    PerWindow { rate: f64, confidence: f64, noise_windows: usize },
    Gaussian { rate: f64, sigma: f64 },
    PerHour { rate: f64, confidence: f64, hours: f64 },
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct SavedScanning {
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

impl Model {
    /// The text of its file.
    pub fn to_json(&self) -> String {
        let Scanning { front_end, hop, spacing } = self.scanning;
        let scanning = SavedScanning {
            complex_input: front_end.field == Field::Complex,
            rate: self.rate(),
            centre: front_end.band.map_or(0.0, |band| band.centre),
            dropout: front_end.gaps.dropout,
            spikes: front_end.gaps.spikes,
            removes_baseline: front_end.removes_baseline,
            cfar_span: front_end.cfar_span,
            hop,
            spacing,
        };
        let saved = Saved {
            format: FORMAT.into(),
            version: VERSION,
            method: self.method.to_string(),
            threshold: self.threshold,
            promise: self.promise.into(),
            window: front_end.window,
            level: self.level,
            channel: self.channel.clone(),
            scanning,
            detector: (&self.detector).into(),
        };
        serde_json::to_string(&saved).expect("the saved types have only text for keys") + "\n"
    }

    /// Opens a model file of this version or any earlier one.
    pub fn from_json(text: &[u8]) -> Result<Self, Error> {
        let check = |format: &str, version| match (format, version) {
            (FORMAT, 1..=VERSION) => Ok(()),
            (FORMAT, 1..) => Err(Error::NewerModel(version)),
            _ => Err(Error::NotAModel("its format or version is unknown".into())),
        };
        let saved: Saved = serde_json::from_slice(text).or_else(|error| {
            // A newer file may not parse, and its version is then the better message.
            serde_json::from_slice(text)
                .map_or(Ok(()), |header: Header| check(&header.format, header.version))?;
            Err(Error::NotAModel(error.to_string()))
        })?;
        check(&saved.format, saved.version)?;
        saved.open().map_err(|error| Error::NotAModel(error.to_string()))
    }
}

impl Saved {
    fn open(self) -> Result<Model, Error> {
        let SavedScanning {
            complex_input,
            rate,
            centre,
            dropout,
            spikes,
            removes_baseline,
            cfar_span,
            hop,
            spacing,
        } = self.scanning;
        let front_end = FrontEnd {
            field: if complex_input { Field::Complex } else { Field::Real },
            band: rate.map(|rate| Band { rate, centre }),
            window: self.window,
            gaps: GapRules { dropout, spikes },
            removes_baseline,
            cfar_span,
        };
        let (scanning, shape) = (
            Scanning { front_end, hop, spacing },
            Shape { length: self.window, field: front_end.output_field() },
        );
        scanning.check(shape)?;
        let method = self
            .method
            .parse()
            .ok()
            .filter(|&method| method != Method::Auto)
            .ok_or(Error::Unsuitable("its method is unknown"))?;
        let (detector, promise) = (self.detector.open(shape)?, self.promise.try_into()?);
        Ok(Model {
            method,
            detector,
            threshold: self.threshold,
            promise,
            scanning,
            level: self.level,
            channel: self.channel,
        })
    }
}

impl From<Promise> for SavedPromise {
    fn from(promise: Promise) -> Self {
        match promise {
            Promise::LeastError => Self::LeastError,
            Promise::Margin => Self::Margin,
            Promise::PerWindow { rate, confidence, noise_windows } => {
                Self::PerWindow { rate: rate.get(), confidence: confidence.get(), noise_windows }
            }
            Promise::Gaussian { rate, sigma } => Self::Gaussian { rate: rate.get(), sigma },
            Promise::PerHour { rate, confidence, hours } => {
                Self::PerHour { rate, confidence: confidence.get(), hours }
            }
        }
    }
}

impl TryFrom<SavedPromise> for Promise {
    type Error = sigdet_core::Error;

    fn try_from(saved: SavedPromise) -> Result<Self, Self::Error> {
        let probability = Probability::new;
        Ok(match saved {
            SavedPromise::LeastError => Self::LeastError,
            SavedPromise::Margin => Self::Margin,
            SavedPromise::PerWindow { rate, confidence, noise_windows } => Self::PerWindow {
                rate: probability(rate)?,
                confidence: probability(confidence)?,
                noise_windows,
            },
            SavedPromise::Gaussian { rate, sigma } => {
                Self::Gaussian { rate: probability(rate)?, sigma }
            }
            SavedPromise::PerHour { rate, confidence, hours } => {
                Self::PerHour { rate, confidence: probability(confidence)?, hours }
            }
        })
    }
}
