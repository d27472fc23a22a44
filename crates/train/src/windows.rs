//! Training and calibrating on tables of windows.

use std::collections::HashMap;

use rayon::prelude::*;
use sigdet_core::{Examples, Monitor, Probability, Random, Windows};
use sigdet_numeric::root_mean_square;
use sigdet_pipeline::{Class, Engine, Input, Method, Model, Promise, Sensitivity, typical_level};
use sigdet_scan::{FrontEnd, GapRules, Sliding};
use sigdet_stats::{
    HeldOut, noise_windows_needed, order_statistic_threshold, supported_false_alarm_rate,
};

use crate::candidates::{Candidate, Fitted, Task, candidates};
use crate::gaussian::gaussian_threshold;
use crate::selection::choose;
use crate::{Error, Options, Rule, Standing, Training};

/// Enough noise windows to tell their level.
const TYPICAL_WINDOWS: usize = 500;
/// The fewest windows to train on, and the fewest noise windows once some are set aside.
const LEAST_WINDOWS: usize = 10;
/// The random stream that sets noise aside. Low numbers belong to the candidates.
const RESERVE_STREAM: u64 = u64::MAX;

/// Learns a model from labelled windows. Windows of one group are validated together.
pub fn train(
    examples: &Examples<'_>,
    groups: Option<&[usize]>,
    options: &Options,
    monitor: &dyn Monitor,
) -> Result<Training, Error> {
    check(examples, groups, options)?;
    let shape = examples.shape();
    let groups = match groups {
        Some(groups) => groups.to_vec(),
        None if options.fixed_svm().is_some() && options.rule == Rule::LeastError => {
            (0..examples.labels().len()).collect()
        }
        None => duplicates_together(examples),
    };
    let reserved = match (options.rule, options.sigma) {
        (Rule::PerWindow(rate), None) => reserve_noise(examples, &groups, rate, options)?,
        _ => Vec::new(),
    };
    // The energy detector learns nothing, so its threshold may use the same windows.
    let kept: Vec<usize> = (0..groups.len())
        .filter(|example| {
            options.method == Method::Energy || reserved.binary_search(example).is_err()
        })
        .collect();
    let training_set = if kept.len() < groups.len() { &examples.select(&kept)? } else { examples };
    let groups: Vec<usize> = kept.iter().map(|&example| groups[example]).collect();
    let task = Task {
        examples: training_set,
        groups: &groups,
        is_for_scanning: false,
        series: 1,
        options,
        monitor,
    };
    let (candidate, fitted, standings) = compete(&task)?;

    let (noise, signal_windows) =
        (examples.sample(false, TYPICAL_WINDOWS), examples.sample(true, Sensitivity::WINDOWS));
    let signal: Vec<&[f64]> = signal_windows.rows().collect();
    let front_end = FrontEnd {
        gaps: GapRules::ALL.sparing(&signal, shape.field, shape.length as f64),
        ..FrontEnd::plain(shape.field, 1, options.rate, shape.length)
    };
    let (threshold, promise) =
        match (options.rule, options.sigma.zip(options.value_deviation(shape)), &fitted.held_out) {
            (Rule::PerWindow(rate), Some((sigma, deviation)), _) => (
                gaussian_threshold(&fitted.detector, deviation, rate, options.seed, monitor)?,
                Promise::Gaussian { rate, sigma },
            ),
            (Rule::PerWindow(rate), None, _) => {
                let scores =
                    fitted.detector.scorer().score(&examples.windows().select(&reserved))?;
                promised_threshold(&scores, rate, options.confidence)?
            }
            (_, _, Some(held_out)) => (held_out.threshold(), Promise::LeastError),
            (_, _, None) => (0.0, Promise::Margin),
        };
    let sliding =
        Sliding { hop: candidate.hop(shape.length), spacing: shape.length, overhangs: false };
    let Fitted { detector, held_out, wigner, notes } = fitted;
    let model = Model {
        method: candidate.method(),
        input: Input::default(),
        front_end,
        engine: Engine::Windows { sliding, detectors: vec![detector] },
        classes: vec![Class::unnamed(threshold)],
        promise,
        level: Some(typical_level(&noise)),
    };
    let notes =
        [options.unused(), notes, note_on_sigma(&noise, options).into_iter().collect()].concat();
    Ok(Training {
        model,
        standings,
        held_out: vec![held_out],
        wigner,
        signal_windows: Some(signal_windows),
        notes,
    })
}

/// Gives a model a new threshold from noise windows that training did not see.
pub fn calibrate(
    model: &Model,
    noise: &Windows<'_>,
    rate: Probability,
    confidence: Probability,
) -> Result<Model, Error> {
    require_noise(noise.len(), 0, rate, confidence)?;
    let (threshold, promise) = promised_threshold(&model.score(noise)?, rate, confidence)?;
    let classes = vec![Class { threshold, ..model.classes[0].clone() }];
    Ok(Model { classes, promise, ..model.clone() })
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
        fitted
            .held_out
            .as_ref()
            .map(|scores| Standing::of_windows(candidate.method(), scores, scores.threshold()))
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

/// A group for each distinct window, so that none is tested on a model that has seen its copy.
fn duplicates_together(examples: &Examples<'_>) -> Vec<usize> {
    let mut numbers = HashMap::<&[u8], usize>::new();
    let rows = examples.windows().rows().enumerate();
    let groups: Vec<usize> = rows
        .map(|(example, row)| *numbers.entry(bytemuck::cast_slice(row)).or_insert(example))
        .collect();
    let is_one_window =
        |label| examples.indices(label).array_windows().all(|&[a, b]| groups[a] == groups[b]);
    if is_one_window(false) || is_one_window(true) { (0..groups.len()).collect() } else { groups }
}

fn require_noise(
    count: usize,
    for_training: usize,
    rate: Probability,
    confidence: Probability,
) -> Result<usize, Error> {
    let (needed, spare) =
        (noise_windows_needed(rate, confidence), count.saturating_sub(for_training));
    if spare as u64 >= needed {
        return Ok(needed as usize);
    }
    let supported = rounded_up(supported_false_alarm_rate(spare, confidence));
    Err(Error::TooFewNoiseWindows {
        rate,
        confidence,
        count,
        needed,
        for_training: for_training as u64,
        supported,
    })
}

/// Three significant digits that are not below the value.
pub(crate) fn rounded_up(value: f64) -> f64 {
    let unit = 10_f64.powf(value.log10().floor() - 2.0);
    format!("{:.2e}", (value / unit).ceil() * unit).parse().unwrap_or(value)
}

/// The noise windows, in order, that only the threshold may see: half of them, or as many more as
/// the promise needs, group by group.
fn reserve_noise(
    examples: &Examples<'_>,
    groups: &[usize],
    rate: Probability,
    options: &Options,
) -> Result<Vec<usize>, Error> {
    let mut noise = examples.indices(false);
    if options.method == Method::Energy {
        return require_noise(noise.len(), 0, rate, options.confidence).map(|_| noise);
    }
    let count =
        require_noise(noise.len(), LEAST_WINDOWS, rate, options.confidence)?.max(noise.len() / 2);
    let mut random = Random::new(options.seed, RESERVE_STREAM);
    random.shuffle(&mut noise);
    let mut first_seen = HashMap::new();
    let mut by_group: Vec<(usize, usize)> = (0..)
        .zip(&noise)
        .map(|(place, &example)| (*first_seen.entry(groups[example]).or_insert(place), example))
        .collect();
    by_group.sort_by_key(|&(group, _)| group);
    // Validation needs noise from two groups. Failing that, the reserve cuts across them.
    if by_group[count].0 != by_group[by_group.len() - 1].0 {
        noise = by_group.into_iter().map(|(_, example)| example).collect();
    }
    noise.truncate(count);
    noise.sort_unstable();
    Ok(noise)
}

fn promised_threshold(
    noise_scores: &[f64],
    rate: Probability,
    confidence: Probability,
) -> Result<(f64, Promise), Error> {
    let promise = Promise::PerWindow { rate, confidence, noise_windows: noise_scores.len() };
    Ok((order_statistic_threshold(noise_scores, rate, confidence)?, promise))
}

/// A warning if the noise examples contradict the declared level, by five standard errors.
fn note_on_sigma(noise: &Windows<'_>, options: &Options) -> Option<String> {
    let ratio = root_mean_square(noise.values()) / options.value_deviation(noise.shape())?;
    ((ratio - 1.0).abs() > 5.0 / (2.0 * noise.values().len() as f64).sqrt()).then(|| {
        format!(
            "the noise examples have {ratio:.3} times the deviation that --sigma declares, so a \
             promised rate will not hold for noise like them"
        )
    })
}
