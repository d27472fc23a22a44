//! What a model says of separate windows.

use sigdet_core::{Scorer, Shape, Windows};

use crate::{Detector, Engine, Error, Model};

impl Model {
    /// Its detector of each kind, if it scores separate windows. Kinds that were learned from
    /// recordings were learned apart, so their scores cannot be compared.
    fn detectors(&self) -> Result<&[Detector], Error> {
        match &self.engine {
            Engine::Windows { detectors, .. }
                if detectors.len() == self.labels_of_tables.kind_count() =>
            {
                Ok(detectors)
            }
            _ => Err(Error::NotForWindows),
        }
    }

    /// Its detector of windows, if it has exactly one.
    pub fn scorer(&self) -> Result<&dyn Scorer, Error> {
        match self.detectors()? {
            [only] => Ok(only.scorer()),
            _ => Err(Error::NotForWindows),
        }
    }

    /// The samples in each channel of a window, and the number of channels.
    pub fn window_size(&self) -> Result<[usize; 2], Error> {
        self.detectors().map(|_| [self.front_end.window, self.front_end.channels])
    }

    /// Checks windows of some interleaved channels, and gives them as its detectors take them.
    pub fn conform<'a>(
        &self,
        windows: &'a Windows<'_>,
        channels: usize,
    ) -> Result<Windows<'a>, Error> {
        let [length, expected] = self.window_size()?;
        if channels != expected {
            return Err(Error::Channels { expected, found: channels });
        }
        let own = Shape { length, field: self.front_end.output_field() };
        own.require(Shape { length: windows.shape().length / channels, ..windows.shape() })?;
        Ok(windows.as_series(channels))
    }

    /// The score of each kind, window after window. The windows are taken as having passed the
    /// front end.
    pub fn score_kinds(&self, windows: &Windows<'_>) -> Result<Vec<f64>, Error> {
        let detectors = self.detectors()?;
        detectors[0].scorer().shape().require(windows.shape())?;
        let scores = match detectors {
            [Detector::Pooled(all), ..] if all.kind_of() == (0, detectors.len()) => {
                all.score_kinds(windows.values())
            }
            [only] => only.scorer().score(windows)?,
            _ => {
                let each = detectors.iter().map(|detector| detector.scorer().score(windows));
                let each: Vec<Vec<f64>> = each.collect::<Result<_, _>>()?;
                (0..windows.len()).flat_map(|row| each.iter().map(move |own| own[row])).collect()
            }
        };
        match scores.iter().position(|score| !score.is_finite()) {
            Some(place) => Err(Error::Overflow(place / detectors.len() + 1)),
            None => Ok(scores),
        }
    }

    /// The score of each window, which is above [`Model::threshold`] if any kind is detected.
    pub fn score(&self, windows: &Windows<'_>) -> Result<Vec<f64>, Error> {
        Ok(self.leading_scores(&self.score_kinds(windows)?))
    }

    /// The same, from the result of [`Model::score_kinds`].
    pub fn leading_scores(&self, by_kind: &[f64]) -> Vec<f64> {
        by_kind.chunks_exact(self.classes.len()).map(|scores| self.leader(scores).1).collect()
    }

    /// The kind of each window, or nothing for noise, from the result of [`Model::score_kinds`].
    pub fn decide(&self, by_kind: &[f64]) -> Vec<Option<usize>> {
        let decide = |scores: &[f64]| {
            let (kind, score) = self.leader(scores);
            (score > self.threshold() || !self.labels_of_tables.have_noise()).then_some(kind)
        };
        by_kind.chunks_exact(self.classes.len()).map(decide).collect()
    }

    /// The probability of noise and then of each kind, window after window, from the result of
    /// [`Model::score_kinds`].
    pub fn probabilities(&self, by_kind: &[f64]) -> Result<Vec<f64>, Error> {
        let odds = self.odds.ok_or(Error::NoOdds)?;
        let rows = by_kind.chunks_exact(self.classes.len());
        Ok(rows.flat_map(|scores| odds.log_probabilities(scores)).map(f64::exp).collect())
    }

    /// The first kind that is furthest above its threshold, and its score as if that were the lowest.
    fn leader(&self, scores: &[f64]) -> (usize, f64) {
        let lowest = self.threshold();
        let levelled = scores.iter().zip(&self.classes).map(|(&score, class)| {
            // Infinite thresholds have no difference.
            if class.threshold > lowest { score - (class.threshold - lowest) } else { score }
        });
        let better =
            |best: (usize, f64), own: (usize, f64)| if own.1 > best.1 { own } else { best };
        levelled.enumerate().fold((0, f64::NEG_INFINITY), better)
    }
}
