use sigdet_core::Shape;

use crate::Error;

/// A model of what the signal adds to whitened noise.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Structure {
    /// A fixed waveform, and this many real components that vary about it. With none, the
    /// detector is a matched filter.
    KnownPhase(usize),
    /// This many components, each of uniformly random phase.
    RandomPhase(usize),
}

impl Structure {
    pub(super) fn waveforms(self) -> usize {
        match self {
            Self::KnownPhase(rank) => rank + 1,
            Self::RandomPhase(rank) => rank,
        }
    }
}

/// What is known, and which structures compete.
#[derive(Clone, Debug, PartialEq)]
pub struct Settings {
    /// The structures, simplest first.
    pub structures: Vec<Structure>,
    /// The deviation of each value, if the noise is known to be white with mean zero.
    pub noise_deviation: Option<f64>,
    /// The fixed waveform, as one window's values, if it is known.
    pub waveform: Option<Vec<f64>>,
}

impl Default for Settings {
    fn default() -> Self {
        let ranks = [1, 2, 3, 4, 6, 8, 12].into_iter();
        let both =
            ranks.flat_map(|rank| [Structure::RandomPhase(rank), Structure::KnownPhase(rank)]);
        let structures = [Structure::KnownPhase(0)].into_iter().chain(both).collect();
        Self { structures, noise_deviation: None, waveform: None }
    }
}

impl Settings {
    pub(super) fn check(&self, shape: Shape) -> Result<(), Error> {
        if self.structures.is_empty() {
            return Err(Error::Setting {
                name: "the number of structures",
                value: 0.0,
                rule: "at least 1",
            });
        }
        if let Some(value) =
            self.noise_deviation.filter(|&value| !(value > 0.0 && value.is_finite()))
        {
            return Err(Error::Setting {
                name: "the noise deviation",
                value,
                rule: "positive and finite",
            });
        }
        match &self.waveform {
            Some(waveform) if waveform.len() != shape.width() => Err(Error::Setting {
                name: "the waveform's number of values",
                value: waveform.len() as f64,
                rule: "that of a window",
            }),
            _ => Ok(()),
        }
    }
}
