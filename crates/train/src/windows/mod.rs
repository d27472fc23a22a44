//! Training and calibrating on tables of windows.

mod calibration;
mod contest;
mod copies;
mod odds;
mod reserve;
mod table;
mod worth;

use sigdet_core::{Examples, Kinds, Monitor, Windows};
use sigdet_numeric::evenly;
use sigdet_pipeline::{
    Class, Engine, Fingerprint, Input, Method, Model, Promise, Sensitivity, typical_level,
};
use sigdet_pooled::Lesson;
use sigdet_scan::Sliding;
use sigdet_stats::{Confusion, Folds};

use crate::candidates::{FOLDS, Task, fit_pooled};
use crate::gaussian::{check_declared, gaussian_threshold};
use crate::groups::validation_units;
use crate::{Error, KindCounts, Options, Rule, Scored, Training};
pub use calibration::calibrate;
use contest::{Winner, compete};
use reserve::Division;
pub use table::Table;

/// Enough noise windows to tell their level.
const TYPICAL_WINDOWS: usize = 500;

/// [`train_on_table`] for one channel and one kind of signal.
pub fn train(
    examples: &Examples<'_>,
    groups: Option<&[usize]>,
    options: &Options,
    monitor: &dyn Monitor,
) -> Result<Training, Error> {
    let kinds = &Kinds::of_flags(examples.labels());
    train_on_table(
        Table { windows: examples.windows(), channels: 1, kinds, groups },
        options,
        monitor,
    )
}

/// Learns a model from labelled windows.
///
/// A model that is not worth saving is returned with its [flaw](Training::flaw).
pub fn train_on_table(
    table: Table<'_>,
    options: &Options,
    monitor: &dyn Monitor,
) -> Result<Training, Error> {
    let notes = table.check(options)?;
    let groups = table.groups.filter(|groups| groups.iter().any(|&group| group != groups[0]));
    let table = Table { groups, ..table };
    let mut training = match table.kinds.labels.have_noise() {
        true => learn_to_detect(table, options, monitor)?,
        false => learn_to_tell_apart(table, options, monitor)?,
    };
    training.notes = [notes, options.unused(), training.notes].concat();
    Ok(training)
}

fn learn_to_detect(
    table: Table<'_>,
    options: &Options,
    monitor: &dyn Monitor,
) -> Result<Training, Error> {
    let all = Examples::new(table.windows.as_series(table.channels), table.kinds.flags())?;
    let on_sigma = check_declared(&all.sample(false, TYPICAL_WINDOWS), options)?;
    let originals = copies::originals(all.windows());
    let Division { taught, reserved } = Division::new(&all, table.groups, &originals, options)?;
    let examples = if taught.len() < originals.len() { &all.select(&taught)? } else { &all };
    let originals = picked(&originals, &taught);
    let kinds = picked(&table.kinds.of_window, &taught);
    let units = match table.groups {
        Some(groups) if reserved.is_empty() => groups.to_vec(),
        groups => {
            let groups = groups.map(|all| picked(all, &taught));
            validation_units(examples.labels(), groups.into_iter().chain([originals.clone()]))
        }
    };
    let series = table.series();
    let task = Task { examples, groups: &units, is_for_scanning: false, series, options, monitor };
    let (mut winner, standings) = compete(&task, &kinds)?;
    winner.held_out = winner.held_out.map(|all| copies::once_each(all, &originals));

    let mut model = model_of(&winner, table, examples.windows(), &kinds, options);
    set_threshold(&mut model, &winner, &task)?;
    if let Some(odds) = model.odds.as_mut().and_then(|odds| odds.signal.as_mut()) {
        // The noise that was set aside is as likely to come as the rest.
        odds.intercept += (examples.count(false) as f64 / all.count(false) as f64).ln();
    }
    let flaw = worth::flaw(&model, winner.held_out.as_ref(), examples)?;
    winner.notes.extend(on_sigma);
    if let (Rule::PerWindow(rate), None) = (options.rule, options.sigma) {
        let noise = all.windows().select(&reserved);
        let groups = table.groups.map(|all| picked(all, &reserved));
        let copies =
            calibration::promise(&mut model, &noise, groups.as_deref(), rate, options.confidence);
        // A flaw is the likelier cause of a refusal.
        winner.notes.extend(copies.map_err(|error| flaw.clone().map_or(error, Into::into))?);
        winner.notes.extend(calibration::note_on_cost(&model));
    }

    let signal_windows = Some(examples.sample(true, Sensitivity::WINDOWS));
    let mut training =
        Training { standings, flaw, signal_windows, ..record(model, winner, &kinds) };
    let Training { model, standings, held_out, .. } = &mut training;
    let chosen = standings.iter_mut().find(|standing| standing.method == model.method);
    if let (Some(chosen), [Scored { scores, labels, .. }]) = (chosen, &held_out[..]) {
        chosen.errors = Confusion::at(scores, labels, model.threshold());
    }
    Ok(training)
}

/// Without noise there is no threshold to learn, and nothing for the other methods to whiten.
fn learn_to_tell_apart(
    table: Table<'_>,
    options: &Options,
    monitor: &dyn Monitor,
) -> Result<Training, Error> {
    let windows = table.windows.as_series(table.channels);
    let kinds = &table.kinds.of_window;
    // Folds balance two classes, so the kinds are parted where half of the windows lie.
    let mut order: Vec<usize> = (0..kinds.len()).collect();
    order.sort_by_key(|&window| kinds[window]);
    let mut halves = vec![false; kinds.len()];
    order[kinds.len() / 2..].iter().for_each(|&window| halves[window] = true);
    let ways = table.groups.map(Vec::from).into_iter().chain([copies::originals(&windows)]);
    let groups = validation_units(&halves, ways);
    let folds = Folds::grouped(&halves, &groups, FOLDS, options.seed)?;

    let lesson = Lesson {
        windows: &windows,
        channels: table.series(),
        kinds,
        groups: &groups,
        folds: &folds,
    };
    let fitted = fit_pooled(lesson, false, options, monitor)?;
    let winner = Winner::of_kinds(Method::Pooled, fitted, kinds)?;
    let flaw = worth::chance_among_kinds(&winner.by_kind, kinds)?;
    let model = model_of(&winner, table, &windows, kinds, options);
    Ok(Training { flaw, ..record(model, winner, kinds) })
}

fn picked<T: Copy>(all: &[T], places: &[usize]) -> Vec<T> {
    places.iter().map(|&place| all[place]).collect()
}

/// The winner's model, with thresholds of zero, given the windows that it was taught.
fn model_of(
    winner: &Winner,
    table: Table<'_>,
    windows: &Windows<'_>,
    kinds: &[Option<usize>],
    options: &Options,
) -> Model {
    let labels = &table.kinds.labels;
    let sample = |is_signal: bool, most: usize| {
        let own: Vec<usize> =
            (0..kinds.len()).filter(|&own| kinds[own].is_some() == is_signal).collect();
        windows.select(&evenly(own.len(), most).map(|place| own[place]).collect::<Vec<_>>())
    };
    let front_end = table.front_end(&sample(true, Sensitivity::WINDOWS), options);
    let sliding = Sliding { hop: winner.hop, spacing: front_end.window, overhangs: false };
    let named = |label: &String| Class { label: label.clone(), ..Class::unnamed(0.0) };
    let seen = windows.rows().filter(|_| options.method != Method::Energy);
    Model {
        method: winner.method,
        input: Input::default(),
        front_end,
        engine: Engine::Windows { sliding, detectors: winner.detectors.clone() },
        classes: match labels.kind_count() {
            1 => vec![Class::unnamed(0.0)],
            _ => labels.positive.iter().map(named).collect(),
        },
        labels_of_tables: labels.clone(),
        odds: winner.odds(),
        promise: Promise::Likeliest,
        level: Some(typical_level(&sample(!labels.have_noise(), TYPICAL_WINDOWS))),
        background: None,
        fingerprint: Fingerprint::new(seen.map(Fingerprint::of_window).collect(), 0.0),
    }
}

/// Sets any threshold that needs no noise to be set aside. One serves every kind.
fn set_threshold(model: &mut Model, winner: &Winner, task: &Task<'_>) -> Result<(), Error> {
    let &Task { options, monitor, .. } = task;
    let declared_noise = options.sigma.zip(options.value_deviation(model.front_end.shape()));
    let (threshold, promise) = match (options.rule, declared_noise) {
        (Rule::PerWindow(rate), Some((sigma, deviation))) => {
            let detector = &winner.detectors[0];
            let threshold = gaussian_threshold(detector, deviation, rate, options.seed, monitor)?;
            (threshold, Promise::Gaussian { rate, sigma })
        }
        _ => winner.least_error(),
    };
    model.classes.iter_mut().for_each(|class| class.threshold = threshold);
    model.classes[0].signal_scores =
        winner.held_out.as_ref().and_then(|own| Scored::from(own).signal_scores());
    model.promise = promise;
    // The threshold with the fewest errors is where the odds are even, however it was found.
    if let Some(odds) = model.odds.as_mut().and_then(|odds| odds.signal.as_mut())
        && (promise, options.rule) == (Promise::LeastError, Rule::LeastError)
    {
        odds.intercept -= odds.log_odds(threshold);
    }
    Ok(())
}

fn record(model: Model, winner: Winner, kinds: &[Option<usize>]) -> Training {
    Training {
        standings: Vec::new(),
        held_out: Vec::from_iter(winner.held_out.as_ref().map(Scored::from)),
        kind_counts: KindCounts::of(&model, &winner.by_kind, kinds),
        examples: Vec::new(),
        inferred: None,
        flaw: None,
        wigner: winner.wigner,
        signal_windows: None,
        notes: winner.notes,
        model,
    }
}
