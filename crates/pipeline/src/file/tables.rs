//! What a model keeps of the table that it was trained on.

use serde::{Deserialize, Serialize};
use sigdet_core::Labels;
use sigdet_stats::{Calibration, Link};

use crate::Odds;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct SavedLabels {
    positive: Vec<String>,
    noise: Option<String>,
}

impl SavedLabels {
    pub(super) fn of(labels: &Labels) -> Option<Self> {
        let Labels { positive, noise } = labels.clone();
        (!positive.is_empty()).then_some(Self { positive, noise })
    }

    pub(super) fn open(self) -> Labels {
        Labels { positive: self.positive, noise: self.noise }
    }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct SavedOdds {
    signal: Option<SavedCalibration>,
    sharpness: f64,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct SavedCalibration {
    #[serde(with = "SavedLink")]
    link: Link,
    centre: f64,
    scale: f64,
    slope: f64,
    intercept: f64,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Link", rename_all = "kebab-case")]
enum SavedLink {
    Identity,
    SquareRoot,
    Asinh,
}

impl SavedOdds {
    pub(super) fn of(Odds { signal, sharpness }: Odds) -> Self {
        let save = |Calibration { link, centre, scale, slope, intercept }| SavedCalibration {
            link,
            centre,
            scale,
            slope,
            intercept,
        };
        Self { signal: signal.map(save), sharpness }
    }

    /// Nothing if they would not be probabilities.
    pub(super) fn open(self) -> Option<Odds> {
        let open = |SavedCalibration { link, centre, scale, slope, intercept }| Calibration {
            link,
            centre,
            scale,
            slope,
            intercept,
        };
        let is_sound =
            self.sharpness >= 0.0 && self.signal.as_ref().is_none_or(|own| own.scale > 0.0);
        is_sound.then(|| Odds { signal: self.signal.map(open), sharpness: self.sharpness })
    }
}
