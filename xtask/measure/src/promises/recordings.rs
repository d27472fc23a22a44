//! Hours of background, with faint tone bursts for their events.

use std::collections::BTreeMap;
use std::f64::consts::{PI, TAU};
use std::sync::Mutex;

use anyhow::{Context, Result};
use sigdet_core::{
    Event, Examples, Field, Mark, Probability, Random, Samples, Span, Unmonitored, Windows,
};
use sigdet_pipeline::{Method, Model};
use sigdet_scan::{Criterion, match_events};
use sigdet_stats::alarms_allowed;
use sigdet_train::{Annotated, Options, Rule, calibrate_on_recordings, train, train_on_recordings};

use super::{Case, Draw, Outcome, unless_refused, with_threshold};

const RATE: f64 = 50.0;
/// In samples.
const BURST: usize = 48;
const AMPLITUDE: f64 = 1.5;
/// The hours that set a threshold.
const HOURS: f64 = 2.0;
/// The new recordings that a model is tested on, and the hours of each.
const TESTED: (usize, f64) = (4, 5.0);
/// The marks of a training recording, and the seconds from each to the next.
const MARKS: usize = 60;
const PERIOD: f64 = 8.0;
const BOUTS_PER_HOUR: f64 = 3.0;
const BOUT_SIZE: usize = 20;
const BOUT_SECONDS: f64 = 60.0;

#[derive(Clone, Copy, PartialEq)]
enum Background {
    Steady,
    /// Steady where it sets the threshold. Later, it gets 6 dB louder and turns from white to red.
    Drifting,
    /// Each recording has its own level and colour, and its own rate of faint interferers.
    Varied,
    /// Interferers like the events come in bouts, each with its own loudness.
    Bouts,
}

fn add_burst(values: &mut [f64], start: usize, amplitude: f64, random: &mut Random) {
    let phase = TAU * random.uniform();
    for (sample, value) in values.iter_mut().skip(start).take(BURST).enumerate() {
        let time = sample as f64;
        *value += amplitude * (PI * time / BURST as f64).sin() * (0.6 * time + phase).sin();
    }
}

/// The times in `0..end` of a Poisson process.
fn arrivals(mean_gap: f64, end: f64, random: &mut Random) -> Vec<f64> {
    let times =
        std::iter::successors(Some(0.0), |time| Some(time + mean_gap * random.exponential()));
    times.skip(1).take_while(|&time| time < end).collect()
}

impl Background {
    fn record(self, hours: f64, random: &mut Random) -> Vec<f64> {
        let count = (hours * 3600.0 * RATE) as usize;
        let (level, colour) = match self {
            Self::Varied => (10_f64.powf(0.3 * random.normal()), (0.3 * random.normal()).tanh()),
            _ => (1.0, 0.0),
        };
        let (mut values, mut last) = (Vec::with_capacity(count), 0.0);
        for sample in 0..count {
            let drift = if self == Self::Drifting { sample as f64 / count as f64 } else { 0.0 };
            last = (colour + 0.5 * drift) * last + random.normal();
            values.push(last * level * (1.0 + drift));
        }
        let mut interferers: Vec<(f64, f64)> = Vec::new();
        if self == Self::Varied {
            let per_hour = 60.0 * (0.7 * random.normal()).exp();
            let times = arrivals(3600.0 / per_hour, hours * 3600.0, random);
            interferers.extend(times.into_iter().map(|time| (time, 0.7 * level)));
        } else if self == Self::Bouts {
            for start in arrivals(3600.0 / BOUTS_PER_HOUR, hours * 3600.0, random) {
                let loudness = (0.3 * random.normal()).exp();
                let step = BOUT_SECONDS / BOUT_SIZE as f64;
                interferers.extend((0..BOUT_SIZE).map(|own| (start + step * own as f64, loudness)));
            }
        }
        for (time, loudness) in interferers {
            add_burst(&mut values, (time * RATE) as usize, loudness * AMPLITUDE, random);
        }
        values
    }
}

/// Events in white noise.
fn marked(count: usize, random: &mut Random) -> (Samples<'static>, Vec<Mark>) {
    let mut values = random.normals((count as f64 * PERIOD * RATE) as usize);
    let mut marks = Vec::new();
    for event in 0..count {
        let first = ((event as f64 + 0.2 + 0.5 * random.uniform()) * PERIOD * RATE) as usize;
        add_burst(&mut values, first, AMPLITUDE, random);
        marks.push(Span { start: first as f64 / RATE, end: (first + BURST) as f64 / RATE }.into());
    }
    (Samples::real(values), marks)
}

fn scan(model: &Model, samples: &Samples<'_>) -> Result<Vec<Event>> {
    Ok(model.scanner(Field::Real, RATE)?.scan(samples, 0..u64::MAX, &Unmonitored)?.0)
}

/// A model without a promise: of a table of windows if there is no method.
fn detector(method: Option<Method>, random: &mut Random) -> Result<Model> {
    let Some(method) = method else {
        let labels: Vec<bool> = (0..4 * MARKS).map(|window| window % 2 == 1).collect();
        let mut values = random.normals(labels.len() * BURST);
        for window in (1..labels.len()).step_by(2) {
            add_burst(&mut values, window * BURST, AMPLITUDE, random);
        }
        let examples = Examples::new(Windows::real(values, BURST)?, labels)?;
        let options = Options { method: Method::Eigen, ..Options::default() };
        return Ok(train(&examples, None, &options, &Unmonitored)?.model);
    };
    let (source, marks) = marked(MARKS, random);
    let recording = Annotated::complete(&source, RATE, &marks);
    let options = Options { method, ..Options::default() };
    Ok(train_on_recordings(&[recording], &[], &options, &Unmonitored)?.model)
}

/// A kind of background in some files, and the rate that is asked for.
#[derive(Clone, Copy)]
struct Trial {
    background: Background,
    files: usize,
    per_hour: f64,
}

impl Trial {
    fn noise(self, files: usize, hours: f64, random: &mut Random) -> Vec<Samples<'static>> {
        let background = if self.background == Background::Drifting {
            Background::Steady
        } else {
            self.background
        };
        (0..files).map(|_| Samples::real(background.record(hours / files as f64, random))).collect()
    }

    fn test(self, models: [Option<Model>; 2], random: &mut Random) -> Result<Draw> {
        // Recordings that differ need to be many, and others to be long.
        let (files, hours) = if self.background == Background::Varied {
            (4 * TESTED.0, TESTED.1 / 4.0)
        } else {
            TESTED
        };
        let noise: Vec<_> =
            (0..files).map(|_| Samples::real(self.background.record(hours, random))).collect();
        let (events, marks) = marked(500, random);
        let judge = |model: Model| -> Result<Outcome> {
            let rate = |samples| Ok(scan(&model, samples)?.len() as f64 / hours / self.per_hour);
            let rates = noise.iter().map(rate).collect::<Result<Vec<f64>>>()?;
            let pairs = match_events(&scan(&model, &events)?, &marks, Criterion::Midpoint, 0.0);
            Ok(Outcome {
                rate: rates.iter().sum::<f64>() / files as f64,
                rate_in_one: rates[0],
                detection_rate: pairs.iter().flatten().count() as f64 / marks.len() as f64,
            })
        };
        let [ours, plain] = models.map(|model| model.map(judge).transpose());
        Ok(Draw { ours: ours?, plain: plain? })
    }

    /// Training sets half of the background aside, so it is given twice as much.
    fn trained(self, random: &mut Random) -> Result<Draw> {
        let files = if self.files == 1 { 1 } else { 2 * self.files };
        let ((source, marks), noise) =
            (marked(MARKS, random), self.noise(files, 2.0 * HOURS, random));
        let mut recordings = unmarked(&noise);
        recordings.push(Annotated::complete(&source, RATE, &marks));
        let options = Options {
            method: Method::Eigen,
            rule: Rule::PerHour(self.per_hour),
            ..Options::default()
        };
        let training = train_on_recordings(&recordings, &[], &options, &Unmonitored);
        self.test([unless_refused(training.map(|training| training.model))?, None], random)
    }

    fn calibrated(self, model: &Model, random: &mut Random) -> Result<Draw> {
        let (noise, confidence) =
            (self.noise(self.files, HOURS, random), Probability::USUAL_CONFIDENCE);
        let ours = calibrate_on_recordings(
            model,
            &unmarked(&noise),
            self.per_hour,
            confidence,
            &Unmonitored,
        );
        // Scanning with a network is most of the cost, so only its steady case is compared.
        let is_compared = model.method != Method::Network || self.background == Background::Steady;
        let plain = is_compared.then(|| self.plainly_counted(model, &noise)).transpose()?;
        self.test([unless_refused(ours.map(|calibrated| calibrated.model))?, plain], random)
    }

    fn plainly_counted(self, model: &Model, noise: &[Samples<'_>]) -> Result<Model> {
        let (every_peak, mut scores) = (with_threshold(model, f64::NEG_INFINITY), Vec::new());
        for samples in noise {
            scores.extend(scan(&every_peak, samples)?.iter().map(|peak| peak.score));
        }
        scores.sort_by(|a, b| b.total_cmp(a));
        let allowed = alarms_allowed(self.per_hour * HOURS, Probability::USUAL_CONFIDENCE);
        Ok(with_threshold(model, scores[allowed.context("the hours prove the rate")? as usize]))
    }
}

fn unmarked<'a>(noise: &'a [Samples<'_>]) -> Vec<Annotated<'a>> {
    noise.iter().map(|source| Annotated::complete(source, RATE, &[])).collect()
}

/// Networks take seconds to train, so the cases share those of each draw.
fn shared_network(random: &mut Random) -> Result<Model> {
    static NETWORKS: Mutex<BTreeMap<u64, Model>> = Mutex::new(BTreeMap::new());
    let seed = random.seed();
    let known = NETWORKS.lock().expect("no holder panics").get(&seed).cloned();
    let model =
        known.map_or_else(|| detector(Some(Method::Network), &mut Random::new(seed, 0)), Ok)?;
    NETWORKS.lock().expect("no holder panics").insert(seed, model.clone());
    Ok(model)
}

pub(super) fn cases() -> Vec<Case> {
    let trial = |background, files, per_hour| Trial { background, files, per_hour };
    let kinds = [
        ("steady", trial(Background::Steady, 1, 10.0)),
        ("4 files alike", trial(Background::Steady, 4, 10.0)),
        ("drifting by 6 dB", trial(Background::Drifting, 1, 10.0)),
        ("6 files that differ", trial(Background::Varied, 6, 10.0)),
        ("bouts", trial(Background::Bouts, 1, 10.0)),
        ("bouts", trial(Background::Bouts, 1, 60.0)),
    ];
    type Route = fn(Trial, &mut Random) -> Result<Draw>;
    let routes: [(&str, Route); 4] = [
        ("eigen, train", Trial::trained),
        ("eigen, calibrate", |trial, random| {
            trial.calibrated(&detector(Some(Method::Eigen), random)?, random)
        }),
        ("table model, calibrate", |trial, random| {
            trial.calibrated(&detector(None, random)?, random)
        }),
        ("network, calibrate", |trial, random| trial.calibrated(&shared_network(random)?, random)),
    ];
    let mut cases: Vec<Case> = Vec::new();
    for (route_name, route) in routes {
        for (kind, trial) in kinds {
            let name = format!("{route_name}: {kind}, at {}/h", trial.per_hour);
            cases.push((name, Box::new(move |random| route(trial, random))));
        }
    }
    cases
}
