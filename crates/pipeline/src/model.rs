use sigdet_core::{Field, Shape, Windows};
use sigdet_numeric::{evenly, median, root_mean_square};
use sigdet_scan::{Scanner, Scanning};

use crate::{Detector, Error, Method, Promise};

/// Data that is this many times louder or quieter than in training is probably in another unit.
const SUSPECT_LEVEL: f64 = 30.0;

/// Enough windows to tell the level and the kind of a noise.
pub(crate) const TYPICAL_WINDOWS: usize = 500;

/// Everything that is needed to score windows and to scan recordings.
#[derive(Clone, Debug)]
pub struct Model {
    /// The method that made the detector, which is never [`Method::Auto`].
    pub method: Method,
    /// The detector.
    pub detector: Detector,
    /// A window is detected when its score is above this. It may be infinite.
    pub threshold: f64,
    /// What the threshold promises.
    pub promise: Promise,
    /// How recordings are prepared and scanned.
    pub scanning: Scanning,
    /// The median root mean square of the noise windows in training.
    pub level: f64,
    /// The name of the channel that it was trained on, if that was chosen among others.
    pub channel: Option<String>,
}

impl Model {
    /// The shape of the windows that it scores.
    pub fn shape(&self) -> Shape {
        self.detector.scorer().shape()
    }

    /// The sample rate of those windows, if it is known.
    pub fn rate(&self) -> Option<f64> {
        self.scanning.front_end.band.map(|band| band.rate)
    }

    /// The lowest and highest frequency that it sees: in hertz, or without a rate in cycles a
    /// sample.
    pub fn frequencies(&self) -> [f64; 2] {
        let front_end = self.scanning.front_end;
        front_end
            .band
            .unwrap_or(sigdet_scan::Band { rate: 1.0, centre: 0.0 })
            .edges(front_end.field)
    }

    /// Scores windows, which are taken as having passed the front end.
    pub fn score(&self, windows: &Windows<'_>) -> Result<Vec<f64>, Error> {
        let scores = self.detector.scorer().score(windows)?;
        match scores.iter().position(|score| !score.is_finite()) {
            Some(window) => Err(Error::Overflow(window + 1)),
            None => Ok(scores),
        }
    }

    /// Prepares to scan recordings of this kind and rate.
    pub fn scanner(&self, field: Field, rate: f64) -> Result<Scanner<'_>, Error> {
        Ok(Scanner::new(self.detector.scorer(), self.threshold, &self.scanning, field, rate)?)
    }

    /// A warning if these windows are far from the level of training.
    pub fn note_on_windows(&self, windows: &Windows<'_>) -> Option<String> {
        self.note_on_level(typical_level(windows))
    }

    /// A warning if windows of this root mean square are far from the level of training.
    pub fn note_on_level(&self, level: f64) -> Option<String> {
        let ratio = level / self.level;
        (ratio.is_normal() && ratio.max(1.0 / ratio) > SUSPECT_LEVEL).then(|| {
            format!(
                "the data's level ({level:.2e}) is far from the training level ({:.2e}), so \
                 scores and the threshold may not hold; check its unit and gain",
                self.level
            )
        })
    }
}

pub(crate) fn typical_level(windows: &Windows<'_>) -> f64 {
    median(
        evenly(windows.len(), TYPICAL_WINDOWS)
            .map(|row| root_mean_square(windows.row(row)))
            .collect(),
    )
    .unwrap_or(0.0)
}
