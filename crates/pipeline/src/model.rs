use sigdet_core::{Field, Labels, Note, Windows, note};
use sigdet_network::Ensemble;
use sigdet_numeric::{evenly, median, root_mean_square};
use sigdet_scan::{Band, FrontEnd, Scanner, Sliding, Watch};

use crate::{Background, Detector, Error, Fingerprint, Method, Odds, Promise};

/// Data that is this many times louder or quieter than in training is probably in another unit.
const SUSPECT_LEVEL: f64 = 30.0;
/// Enough windows to tell their level.
const TYPICAL_WINDOWS: usize = 500;
/// Below this sample rate, channels are leads or axes, and people read their waveforms.
const LOWEST_SOUND_RATE: f64 = 1500.0;
/// A recording that holds less than this share of a kind's band is refused.
const LEAST_OF_BAND: f64 = 0.25;

/// Everything that is needed to score windows and to scan recordings.
#[derive(Clone, Debug)]
pub struct Model {
    /// The method that made the detector, which is never [`Method::Auto`].
    pub method: Method,
    /// Which channels of a file it reads.
    pub input: Input,
    /// What is done to their samples.
    pub front_end: FrontEnd,
    /// What finds the events.
    pub engine: Engine,
    /// The kinds of event, of which there is at least one.
    pub classes: Vec<Class>,
    /// What the labels of its table meant, which they then mean in any other.
    pub labels_of_tables: Labels,
    /// How the scores of a window become probabilities, if that is known.
    pub odds: Option<Odds>,
    /// What the thresholds promise.
    pub promise: Promise,
    /// The median root mean square of the noise windows in training, if scores depend on gain.
    pub level: Option<f64>,
    /// What the background that set an hourly promise was like.
    pub background: Option<Background>,
    /// What it was trained on.
    pub fingerprint: Fingerprint,
}

/// How a model's channels were read in training.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Input {
    /// Their names, or their numbers from one, unless they were all that a file had and unnamed.
    pub channels: Vec<String>,
    /// Whether pairs of a file's channels were I and Q.
    pub iq: bool,
    /// Whether it takes the mean of the two channels of stereo sound as its one.
    pub mixes_stereo: bool,
}

/// Whether a recording of this rate is likely to be sound or radio, and not a slower trace.
pub fn is_sound(rate: f64) -> bool {
    rate >= LOWEST_SOUND_RATE
}

/// Whether a recording of this form is ordinary stereo sound.
pub fn is_stereo_sound(field: Field, channels: usize, rate: f64) -> bool {
    field == Field::Real && channels == 2 && is_sound(rate)
}

/// What finds the events.
#[derive(Clone, Debug)]
#[allow(missing_docs, reason = "the text of each variant explains its fields")]
pub enum Engine {
    /// A detector of windows for each kind, and how they move.
    Windows { sliding: Sliding, detectors: Vec<Detector> },
    /// Networks that propose spans of every kind.
    Network(Ensemble),
}

/// A kind of event.
#[derive(Clone, Debug, PartialEq)]
pub struct Class {
    /// Its label. It is empty if every mark was of this kind.
    pub label: String,
    /// What scores above this is detected. It may be infinite.
    pub threshold: f64,
    /// The seconds that its marks usually lasted, or that a point stands for.
    pub duration: Option<f64>,
    /// The frequencies in hertz at which it stood out in training, if those are known.
    pub band: Option<[f64; 2]>,
    /// The median and the highest score of its held-out examples, if there were enough to tell.
    pub signal_scores: Option<[f64; 2]>,
}

impl Class {
    /// The one kind of a model of windows.
    pub fn unnamed(threshold: f64) -> Self {
        Self { label: String::new(), threshold, duration: None, band: None, signal_scores: None }
    }
}

impl Model {
    /// The threshold of its one kind, or the lowest of several.
    pub fn threshold(&self) -> f64 {
        self.classes.iter().map(|class| class.threshold).fold(f64::INFINITY, f64::min)
    }

    /// The threshold of each kind.
    pub fn thresholds(&self) -> Vec<f64> {
        self.classes.iter().map(|class| class.threshold).collect()
    }

    /// The labels of its kinds, or none if every mark was of its one kind.
    pub fn labels(&self) -> Vec<String> {
        let labels = self.classes.iter().map(|class| class.label.clone());
        labels.filter(|label| self.classes.len() > 1 || !label.is_empty()).collect()
    }

    /// The sample rate that it works at, if that is known.
    pub fn rate(&self) -> Option<f64> {
        self.front_end.band.map(|band| band.rate)
    }

    /// The lowest and highest frequency that it sees: in hertz, or without a rate in cycles a
    /// sample.
    pub fn frequencies(&self) -> [f64; 2] {
        let band = self.front_end.band.unwrap_or(Band { rate: 1.0, centre: 0.0 });
        let [low, high] = self.front_end.edges();
        let passed = self.front_end.equalising.map_or([-0.5, 0.5], |last| last.band);
        [
            low.max(band.centre + passed[0] * band.rate),
            high.min(band.centre + passed[1] * band.rate),
        ]
    }

    /// The part of those that a recording of this rate holds, in hertz.
    pub fn frequencies_at(&self, rate: f64) -> [f64; 2] {
        let [lowest, highest] = Band { rate, centre: 0.0 }.edges(self.front_end.field);
        let [low, high] = self.frequencies().map(|edge| edge * self.rate().map_or(rate, |_| 1.0));
        let [low, high] = [low.max(lowest), high.min(highest)];
        if low < high { [low, high] } else { [lowest, highest] }
    }

    /// Prepares to scan recordings of this kind and rate.
    pub fn scanner(&self, field: Field, rate: f64) -> Result<Scanner<'_>, Error> {
        let is_gone = |&[low, high]: &[f64; 2]| rate / 2.0 < low + LEAST_OF_BAND * (high - low);
        if let Some([low, high]) = self.classes.iter().filter_map(|class| class.band).find(is_gone)
            && rate > 0.0
        {
            return Err(Error::BandGone { nyquist: rate / 2.0, low, high });
        }
        let front_end = self.front_end.prepare(field, rate)?;
        let margin = self.background.as_ref().map_or(0.0, |background| background.margin);
        let scanner = match &self.engine {
            Engine::Windows { sliding, detectors } => {
                let watches = detectors.iter().zip(&self.classes).map(|(detector, class)| Watch {
                    scorer: detector.scorer(),
                    threshold: class.threshold - margin,
                    duration: class.duration,
                });
                Scanner::of_windows(watches.collect(), *sliding, front_end)?
            }
            Engine::Network(ensemble) => {
                let lowered = self.classes.iter().map(|class| class.threshold - margin);
                Scanner::of_spans(ensemble, lowered.collect(), front_end)
            }
        };
        Ok(match self.background {
            Some(_) => scanner.looking_out(self.thresholds()),
            None => scanner,
        })
    }

    /// A warning if these windows are far from the level of training.
    pub fn note_on_windows(&self, windows: &Windows<'_>) -> Option<Note> {
        self.note_on_level(typical_level(windows))
    }

    /// A warning if windows of this root mean square are far from the level of training.
    pub fn note_on_level(&self, level: f64) -> Option<Note> {
        let trained = self.level?;
        let ratio = level / trained;
        (ratio.is_normal() && ratio.max(1.0 / ratio) > SUSPECT_LEVEL).then(|| {
            note!(
                "the data's level ({level:.2e}) is far from the training level ({trained:.2e}), so \
                 scores and the threshold may not hold; check its unit and gain"
            )
        })
    }
}

/// The median root mean square of some windows.
pub fn typical_level(windows: &Windows<'_>) -> f64 {
    let rows = evenly(windows.len(), TYPICAL_WINDOWS);
    median(rows.map(|row| root_mean_square(windows.row(row))).collect()).unwrap_or(0.0)
}
