//! Structural risk minimisation over the rank of the quadratic form.
//!
//! The noise is whitened by an autoregressive model. What the signal adds is then modelled as
//! Gaussian with a few leading components, and the detector is the log-likelihood ratio.

mod components;
mod settings;
mod spectra;
mod whitening;

use sigdet_core::{Examples, Monitor, Scorer};
use sigdet_stats::{Folds, HeldOut, cross_validate};

use crate::{Error, FilterBank};
use components::Components;
pub use settings::{Settings, Structure};

/// The nats of held-out loss that each waveform must save. Smaller gains are mostly chance.
const WAVEFORM_COST: f64 = 1.0;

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
///
/// # Errors
/// If a setting is invalid, the folds do not fit, a result is not finite, or it is cancelled.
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
///
/// # Errors
/// If a setting is invalid, or a coefficient is not finite.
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
