use serde::{Deserialize, Serialize};
use sigdet_core::Probability;

use crate::Promise;

#[derive(Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case", deny_unknown_fields)]
pub(super) enum SavedPromise {
    LeastError,
    BestF1,
    Margin,
    PerWindow { rate: f64, confidence: f64, noise_windows: usize },
    Gaussian { rate: f64, sigma: f64 },
    PerHour { rate: f64, confidence: f64, hours: f64 },
}

impl From<Promise> for SavedPromise {
    fn from(promise: Promise) -> Self {
        match promise {
            Promise::LeastError => Self::LeastError,
            Promise::BestF1 => Self::BestF1,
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
            SavedPromise::BestF1 => Self::BestF1,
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
