//! Training and calibrating on annotated recordings.
//!
//! The marks set the [`geometry`]. The recordings are cut into [`pieces`], which are dealt into
//! folds. Each candidate scans the pieces that it was not trained on, and the [`judge`] pairs its
//! peaks with the marks. That sets its thresholds, and says which candidate to keep.

mod annotated;
mod cutting;
mod geometry;
mod hourly;
mod judge;
mod network;
mod pieces;
mod spans;
mod stereo;
mod threshold;
mod windowed;

use sigdet_core::{Monitor, Probability, Random};
use sigdet_pipeline::{Class, Engine, Input, Method, Model, Promise};
use sigdet_scan::{Band, FrontEnd, Mixed};

use crate::options::check_positive;
use crate::selection::choose;
use crate::{Error, Options, Rule, Training, WignerSearch};
pub use annotated::Annotated;
use annotated::background;
use geometry::Geometry;
use judge::Judgement;
use pieces::Piece;
use spans::Spans;

const LEAST_EVENTS: usize = 4;

/// What every candidate learns from, and is judged on.
struct Corpus<'a> {
    recordings: &'a [Annotated<'a>],
    geometry: Geometry,
    pieces: Vec<Piece>,
    /// The times of each recording that only the promise may see.
    reserved: Vec<Spans>,
    options: &'a Options,
    monitor: &'a dyn Monitor,
}

/// A finished detector, with all that is needed to make a model of it.
struct Learned {
    front_end: FrontEnd,
    engine: Engine,
    level: Option<f64>,
    wigner: Option<WignerSearch>,
    signal_windows: Option<sigdet_core::Windows<'static>>,
    notes: Vec<String>,
}

/// A candidate's results on held-out time, and the work that is left if it is chosen.
struct Trial<'a> {
    method: Method,
    judgement: Judgement,
    finish: Box<dyn FnOnce() -> Result<Learned, Error> + Send + 'a>,
}

/// Learns a model, with its front end, from annotated recordings.
///
/// There is a kind of event for each label, or a single one if there are no labels. Marks of higher
/// classes are known not to be events.
pub fn train_on_recordings(
    recordings: &[Annotated<'_>],
    labels: &[String],
    options: &Options,
    monitor: &dyn Monitor,
) -> Result<Training, Error> {
    let labels = if labels.is_empty() { &[String::new()] } else { labels };
    check(recordings, labels, options)?;
    let mixed: Vec<_> = recordings.iter().map(|recording| Mixed(recording.source)).collect();
    let mono: Vec<Annotated<'_>> =
        recordings.iter().zip(&mixed).map(|(own, source)| Annotated { source, ..*own }).collect();
    let recordings = if stereo::should_mix(recordings, labels.len())? { &mono } else { recordings };
    let corpus = Corpus::new(recordings, labels.len(), options, monitor)?;

    let (network, windowed) = rayon::join(|| network::trial(&corpus), || windowed::trials(&corpus));
    let mut trials: Vec<Trial<'_>> = network?.into_iter().chain(windowed?).collect();
    let standings = trials.iter().map(|trial| trial.judgement.standing(trial.method)).collect();
    let losses: Vec<Vec<f64>> = trials.iter().map(|trial| trial.judgement.losses()).collect();
    let Trial { method, judgement, finish } = trials.swap_remove(choose(&losses));
    drop(trials);
    let Learned { front_end, engine, level, wigner, signal_windows, notes } = finish()?;

    let class = |(class, label): (usize, &String)| Class {
        label: label.clone(),
        threshold: judgement.threshold(class),
        duration: Some(corpus.geometry.durations[class]),
        band: corpus.geometry.bands[class],
    };
    let mut model = Model {
        method,
        input: Input { mixes_stereo: front_end.channels == 1, ..Input::default() },
        front_end,
        engine,
        classes: labels.iter().enumerate().map(class).collect(),
        promise: Promise::BestF1,
        level,
    };
    if let Rule::PerHour(rate) = options.rule {
        model = hourly::calibrate(
            model,
            recordings,
            &corpus.reserved,
            rate,
            options.confidence,
            monitor,
        )?;
    }
    let notes = [options.unused(), notes].concat();
    Ok(Training { model, standings, held_out: judgement.held_out(), wigner, signal_windows, notes })
}

impl<'a> Corpus<'a> {
    fn new(
        recordings: &'a [Annotated<'a>],
        classes: usize,
        options: &'a Options,
        monitor: &'a dyn Monitor,
    ) -> Result<Self, Error> {
        let mut random = Random::new(options.seed, 0);
        let geometry = Geometry::choose(recordings, classes, options, &mut random)?;
        let reserved = match options.rule {
            Rule::PerHour(rate) => {
                let background = background(recordings, classes, geometry.window);
                hourly::reserve(&background, geometry.window, rate, options.confidence)?
            }
            _ => vec![Spans::default(); recordings.len()],
        };
        let affordable = network::affordable_seconds(&geometry)
            .min(windowed::affordable_seconds(&geometry, options));
        let pieces = pieces::choose(recordings, &geometry, affordable, &mut random);
        Ok(Self { recordings, geometry, pieces, reserved, options, monitor })
    }

    fn classes(&self) -> usize {
        self.geometry.durations.len()
    }

    fn folds(&self) -> usize {
        self.pieces.iter().map(|piece| piece.fold + 1).max().unwrap_or(0)
    }
}

/// Gives a model new thresholds from the background of recordings that training did not see.
pub fn calibrate_on_recordings(
    model: &Model,
    recordings: &[Annotated<'_>],
    false_alarms_per_hour: f64,
    confidence: Probability,
    monitor: &dyn Monitor,
) -> Result<Model, Error> {
    check_positive("--false-alarms-per-hour", Some(false_alarms_per_hour))?;
    recordings.iter().try_for_each(Annotated::check)?;
    let rate = model
        .rate()
        .or(recordings.first().map(|recording| recording.rate))
        .ok_or(Error::NoBackground)?;
    let mut model = model.clone();
    // A rate of events holds at one sample rate only.
    model.front_end.band.get_or_insert(Band { rate, centre: 0.0 });
    let background =
        background(recordings, model.classes.len(), model.front_end.window as f64 / rate);
    hourly::calibrate(model, recordings, &background, false_alarms_per_hour, confidence, monitor)
}

fn check(recordings: &[Annotated<'_>], labels: &[String], options: &Options) -> Result<(), Error> {
    options.check()?;
    recordings.iter().try_for_each(Annotated::check)?;
    if matches!(options.rule, Rule::PerWindow(_)) {
        return Err(Error::Unsuitable(
            "a recording's windows overlap, so --pfa cannot be promised; use \
             --false-alarms-per-hour",
        ));
    } else if options.sigma.is_some() && (options.signal.is_none() || options.cfar.is_some()) {
        return Err(Error::Unsuitable(
            "the front end changes the noise level, so recordings take --sigma only with --signal \
             and without --cfar",
        ));
    } else if options.signal.is_some() && labels.len() > 1 {
        return Err(Error::Unsuitable("--signal describes one kind of event, so give one --label"));
    }
    for (class, label) in labels.iter().enumerate() {
        let of_recording = |recording: &Annotated<'_>| {
            let mut times: Vec<f64> =
                recording.spans(class..class + 1).map(|span| span.midpoint()).collect();
            times.dedup();
            times.len()
        };
        let count = recordings.iter().map(of_recording).sum();
        if count < LEAST_EVENTS {
            return Err(Error::TooFewEvents { count, label: label.clone() });
        }
    }
    Ok(())
}
