//! Training and calibrating on tables of windows.

mod calibration;
mod copies;
mod reserve;
mod worth;

use rayon::prelude::*;
use sigdet_core::{Examples, Monitor, Windows};
use sigdet_numeric::median;
use sigdet_pipeline::{
    Class, Engine, Fingerprint, Input, Method, Model, Promise, Sensitivity, typical_level,
};
use sigdet_scan::{FrontEnd, GapRules, Sliding};
use sigdet_stats::{Confusion, HeldOut};

use crate::candidates::{Candidate, Fitted, Task, candidates};
use crate::gaussian::{check_declared, gaussian_threshold};
use crate::promise::notes_on_cost;
use crate::selection::choose;
use crate::{Error, Options, Rule, Scored, Standing, Training};
pub use calibration::calibrate;
use reserve::Division;

/// Enough noise windows to tell their level.
const TYPICAL_WINDOWS: usize = 500;
/// The fewest windows to train on, and the fewest noise windows once some are set aside.
const LEAST_WINDOWS: usize = 10;

/// Learns a model from labelled windows. Windows of one group are validated together, and a promise
/// is then for a new group.
///
/// A model that is not worth saving is returned with its [flaw](Training::flaw).
pub fn train(
    examples: &Examples<'_>,
    groups: Option<&[usize]>,
    options: &Options,
    monitor: &dyn Monitor,
) -> Result<Training, Error> {
    check(examples, groups, options)?;
    let groups = groups.filter(|groups| groups.iter().any(|&group| group != groups[0]));
    let on_sigma = check_declared(&examples.sample(false, TYPICAL_WINDOWS), options)?;
    let originals = copies::originals(examples.windows());
    let Division { taught, reserved } = Division::new(examples, groups, &originals, options)?;
    let taught_examples =
        if taught.len() < originals.len() { &examples.select(&taught)? } else { examples };
    let originals = picked(&originals, &taught);
    let units = match groups {
        Some(groups) if reserved.is_empty() => groups.to_vec(),
        _ => {
            let groups = groups.map(|all| picked(all, &taught));
            validation_units(taught_examples, groups.into_iter().chain([originals.clone()]))
        }
    };
    let task = Task {
        examples: taught_examples,
        groups: &units,
        is_for_scanning: false,
        series: 1,
        options,
        monitor,
    };
    let mut training = fit(&task, &originals)?;
    training.notes.extend(on_sigma);

    let Training { model, standings, held_out, flaw, notes, .. } = &mut training;
    if let (Rule::PerWindow(rate), None) = (options.rule, options.sigma) {
        let noise = examples.windows().select(&reserved);
        let groups = groups.map(|all| picked(all, &reserved));
        let copies =
            calibration::promise(model, &noise, groups.as_deref(), rate, options.confidence);
        // A flaw is the likelier cause of a refusal.
        notes.extend(copies.map_err(|error| flaw.clone().map_or(error, Into::into))?);
        notes.extend(notes_on_cost(&model.classes));
    }
    let chosen = standings.iter_mut().find(|standing| standing.method == model.method);
    if let (Some(chosen), [Scored { scores, labels, .. }]) = (chosen, &held_out[..]) {
        chosen.errors = Confusion::at(scores, labels, model.threshold());
    }
    Ok(training)
}

fn picked(all: &[usize], places: &[usize]) -> Vec<usize> {
    places.iter().map(|&place| all[place]).collect()
}

/// The best candidate, with any threshold that needs no noise to be set aside.
fn fit(task: &Task<'_>, originals: &[usize]) -> Result<Training, Error> {
    let &Task { examples, options, monitor, .. } = task;
    let (candidate, Fitted { detector, held_out, wigner, notes }, standings) = compete(task)?;
    let held_out = held_out.map(|all| copies::once_each(all, originals));
    let scored = held_out.as_ref().map(Scored::from);

    let (shape, signal_windows) = (examples.shape(), examples.sample(true, Sensitivity::WINDOWS));
    let (threshold, promise) =
        match (options.rule, options.sigma.zip(options.value_deviation(shape))) {
            (Rule::PerWindow(rate), Some((sigma, deviation))) => (
                gaussian_threshold(&detector, deviation, rate, options.seed, monitor)?,
                Promise::Gaussian { rate, sigma },
            ),
            _ => held_out.as_ref().map_or((0.0, Promise::Margin), least_error),
        };
    let sliding =
        Sliding { hop: candidate.hop(shape.length), spacing: shape.length, overhangs: false };
    let signal_scores = scored.as_ref().and_then(Scored::signal_scores);
    let model = Model {
        method: candidate.method(),
        input: Input::default(),
        front_end: front_end(&signal_windows, options),
        engine: Engine::Windows { sliding, detectors: vec![detector] },
        classes: vec![Class { signal_scores, ..Class::unnamed(threshold) }],
        promise,
        level: Some(typical_level(&examples.sample(false, TYPICAL_WINDOWS))),
        background: None,
        fingerprint: fingerprint(examples, options),
    };
    Ok(Training {
        flaw: worth::flaw(&model, held_out.as_ref(), examples)?,
        model,
        standings,
        held_out: Vec::from_iter(scored),
        examples: Vec::new(),
        inferred: None,
        wigner,
        signal_windows: Some(signal_windows),
        notes: [options.unused(), notes].concat(),
    })
}

/// The first way of grouping the examples that has each class in two groups, as validation needs.
/// The last resort is a group for each.
fn validation_units(
    examples: &Examples<'_>,
    mut ways: impl Iterator<Item = Vec<usize>>,
) -> Vec<usize> {
    let classes = [false, true].map(|label| examples.indices(label));
    let can_split = |units: &Vec<usize>| {
        classes.iter().all(|class| class.iter().any(|&window| units[window] != units[class[0]]))
    };
    ways.find(can_split).unwrap_or_else(|| (0..examples.labels().len()).collect())
}

/// The threshold with the fewest held-out errors, unless that is to give one answer to everything.
fn least_error(held_out: &HeldOut) -> (f64, Promise) {
    let threshold = held_out.threshold();
    if worth::only_answer(held_out.scores(), threshold).is_none() {
        return (threshold, Promise::LeastError);
    }
    let scored = Scored::from(held_out);
    let [noise, signal] = [false, true].map(|label| median(scored.class(label)).unwrap_or(0.0));
    (noise.midpoint(signal), Promise::Midway)
}

fn front_end(signal_windows: &Windows<'_>, options: &Options) -> FrontEnd {
    let (shape, signal) = (signal_windows.shape(), signal_windows.rows().collect::<Vec<_>>());
    FrontEnd {
        gaps: GapRules::ALL.sparing(&signal, shape.field, shape.length as f64),
        ..FrontEnd::plain(shape.field, 1, options.rate, shape.length)
    }
}

fn fingerprint(taught: &Examples<'_>, options: &Options) -> Fingerprint {
    let rows = taught.windows().rows().filter(|_| options.method != Method::Energy);
    Fingerprint::new(rows.map(Fingerprint::of_window).collect(), 0.0)
}

fn check(
    examples: &Examples<'_>,
    groups: Option<&[usize]>,
    options: &Options,
) -> Result<(), Error> {
    options.check()?;
    options.check_shape(examples.shape())?;
    let (noise, signal) = (examples.count(false), examples.count(true));
    if matches!(options.rule, Rule::PerHour(_))
        || options.window.or(options.cfar).is_some()
        || options.band.is_some()
    {
        Err(Error::Unsuitable(
            "--false-alarms-per-hour, --window, --band and --cfar are for recordings with \
             --events, not for windows",
        ))
    } else if options.method == Method::Network {
        Err(Error::Unsuitable("the network learns from recordings with --events, not from windows"))
    } else if groups.is_some_and(|groups| groups.len() != noise + signal) {
        Err(Error::Unsuitable("there must be one group for each window"))
    } else if examples.shape().length > FrontEnd::MAX_WINDOW {
        Err(Error::Setting {
            option: "the window length",
            value: examples.shape().length as f64,
            rule: "at most 65536",
        })
    } else if noise.min(signal) < 2 || noise + signal < LEAST_WINDOWS {
        Err(Error::TooFewExamples { noise, signal })
    } else {
        Ok(())
    }
}

/// Fits every candidate, and chooses one by the held-out loss of each window.
fn compete(task: &Task<'_>) -> Result<(&'static dyn Candidate, Fitted, Vec<Standing>), Error> {
    let candidates = candidates(task.options, task.examples.shape());
    let fitted: Vec<_> = candidates.par_iter().map(|candidate| candidate.fit(task)).collect();
    let mut fitted = fitted.into_iter().collect::<Result<Vec<_>, _>>()?;
    let standing = |(candidate, fitted): (&&dyn Candidate, &Fitted)| {
        fitted.held_out.as_ref().map(|scores| Standing::of_windows(candidate.method(), scores))
    };
    let standings =
        candidates.iter().zip(&fitted).filter_map(standing).collect::<Result<_, _>>()?;
    let losses: Vec<Vec<f64>> = fitted
        .iter()
        .map(|fitted| fitted.held_out.as_ref().map_or(Vec::new(), log_losses))
        .collect();
    let best = choose(&losses);
    Ok((candidates[best], fitted.swap_remove(best), standings))
}

/// The log-loss of each window, in their order.
fn log_losses(held_out: &HeldOut) -> Vec<f64> {
    let loss = |(&score, &label): (&f64, &bool)| {
        let odds = held_out.calibration().log_odds(score);
        sigdet_numeric::log_sum_exp(&[0.0, if label { -odds } else { odds }])
    };
    held_out.scores().iter().zip(held_out.labels()).map(loss).collect()
}
