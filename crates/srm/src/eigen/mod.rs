//! Structural risk minimisation over the rank of the quadratic form.
//!
//! The noise is whitened by an autoregressive model. What the signal adds is then modelled as
//! Gaussian with a few leading components, and the detector is the log-likelihood ratio.

mod components;
mod spectra;
mod whitening;

use sigdet_core::{Examples, Monitor, Scorer, Shape};
use sigdet_stats::{Folds, HeldOut, cross_validate};

use crate::{Error, FilterBank};
use components::Components;

/// The nats of held-out loss that each waveform must save. Smaller gains are mostly chance.
const WAVEFORM_COST: f64 = 1.0;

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
    fn waveforms(self) -> usize {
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
    fn check(&self, shape: Shape) -> Result<(), Error> {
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

/// A fitted detector, and how it was chosen.
#[derive(Clone, Debug)]
pub struct Fit {
    /// The detector. Its score is a log-likelihood ratio.
    pub bank: FilterBank,
    /// The structure that held-out log-loss preferred.
    pub structure: Structure,
    /// Its held-out scores.
    pub held_out: HeldOut,
    /// The held-out log-loss of each structure.
    pub log_losses: Vec<(Structure, f64)>,
}

/// Chooses a structure by cross-validation, and fits it to all the examples.
pub fn fit(
    examples: &Examples<'_>,
    settings: &Settings,
    folds: &Folds,
    monitor: &dyn Monitor,
) -> Result<Fit, Error> {
    settings.check(examples.shape())?;
    let validate = || {
        cross_validate::<Error>(folds, examples.labels(), |split| {
            monitor.report("choosing the rank", 0, 1)?;
            let components = Components::fit(examples, &split.train, settings)?;
            let test = examples.windows().select(&split.test);
            settings
                .structures
                .iter()
                .map(|&structure| Ok(components.bank(structure)?.score(&test)?))
                .collect()
        })
    };
    let everything: Vec<usize> = (0..examples.labels().len()).collect();
    let (held_out, components) =
        rayon::join(validate, || Components::fit(examples, &everything, settings));
    let mut held_out = held_out?;
    let cost = |index: &usize| {
        let (structure, held_out) = (settings.structures[*index], &held_out[*index]);
        held_out.total_log_loss() + WAVEFORM_COST * structure.waveforms() as f64
    };
    let best = (0..held_out.len()).min_by(|a, b| cost(a).total_cmp(&cost(b))).unwrap_or(0);
    Ok(Fit {
        bank: components?.bank(settings.structures[best])?,
        structure: settings.structures[best],
        log_losses: settings
            .structures
            .iter()
            .copied()
            .zip(held_out.iter().map(HeldOut::log_loss))
            .collect(),
        held_out: held_out.swap_remove(best),
    })
}

/// Fits one structure to all the examples, without validation. The structures of the settings are
/// not used.
pub fn fit_structure(
    examples: &Examples<'_>,
    settings: &Settings,
    structure: Structure,
) -> Result<FilterBank, Error> {
    let settings = Settings { structures: vec![structure], ..settings.clone() };
    settings.check(examples.shape())?;
    let everything: Vec<usize> = (0..examples.labels().len()).collect();
    Components::fit(examples, &everything, &settings)?.bank(structure)
}
