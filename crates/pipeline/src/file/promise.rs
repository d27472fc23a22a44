use serde::{Deserialize, Serialize};
use sigdet_core::Probability;

use crate::Promise;

#[derive(Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case", deny_unknown_fields)]
pub(super) enum SavedPromise {
    LeastError,
    Midway,
    BestF1,
    Margin,
    Likeliest,
    Chosen,
    PerWindow {
        rate: f64,
        confidence: f64,
        noise_windows: usize,
        #[serde(skip_serializing_if = "Option::is_none")]
        groups: Option<usize>,
    },
    Gaussian {
        rate: f64,
        sigma: f64,
    },
    PerHour {
        rate: f64,
        confidence: f64,
        hours: f64,
        #[serde(skip_serializing_if = "Option::is_none")]
        files: Option<usize>,
    },
}

impl From<Promise> for SavedPromise {
    fn from(promise: Promise) -> Self {
        match promise {
            Promise::LeastError => Self::LeastError,
            Promise::Midway => Self::Midway,
            Promise::BestF1 => Self::BestF1,
            Promise::Margin => Self::Margin,
            Promise::Likeliest => Self::Likeliest,
            Promise::Chosen => Self::Chosen,
            Promise::PerWindow { rate, confidence, noise_windows, groups } => Self::PerWindow {
                rate: rate.get(),
                confidence: confidence.get(),
                noise_windows,
                groups,
            },
            Promise::Gaussian { rate, sigma } => Self::Gaussian { rate: rate.get(), sigma },
            Promise::PerHour { rate, confidence, hours, files } => {
                Self::PerHour { rate, confidence: confidence.get(), hours, files }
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
            SavedPromise::Midway => Self::Midway,
            SavedPromise::BestF1 => Self::BestF1,
            SavedPromise::Margin => Self::Margin,
            SavedPromise::Likeliest => Self::Likeliest,
            SavedPromise::Chosen => Self::Chosen,
            SavedPromise::PerWindow { rate, confidence, noise_windows, groups } => {
                Self::PerWindow {
                    rate: probability(rate)?,
                    confidence: probability(confidence)?,
                    noise_windows,
                    groups,
                }
            }
            SavedPromise::Gaussian { rate, sigma } => {
                Self::Gaussian { rate: probability(rate)?, sigma }
            }
            SavedPromise::PerHour { rate, confidence, hours, files } => {
                Self::PerHour { rate, confidence: probability(confidence)?, hours, files }
            }
        })
    }
}
