//! Training and calibrating on annotated recordings.
//!
//! The marks set the [`geometry`]. Where time is unknown, [`scouts`] infer more of them. The
//! recordings are cut into [`pieces`], which are dealt into
//! folds. Each candidate scans the pieces that it was not trained on, and the [`judge`] pairs its
//! peaks with the marks. That sets its thresholds, and says which candidate to keep.

mod annotated;
mod clips;
mod cutting;
mod geometry;
mod hourly;
mod judge;
mod network;
mod pieces;
mod reserve;
mod seen;
mod stereo;
mod threshold;
mod windowed;
mod worth;

use sigdet_core::{Monitor, Note, Probability, Random, Span, Spans};
use sigdet_pipeline::{Class, Engine, Input, Method, Model, Promise};
use sigdet_scan::{Band, FrontEnd, Mixed};
use sigdet_stats::Confusion;

use crate::options::check_positive;
use crate::promise::notes_on_cost;
use crate::selection::choose;
use crate::{
    Calibrated, Error, Merit, Options, Rule, Standing, Terms, Training, Unit, WignerSearch,
};
pub use annotated::Annotated;
use annotated::{background, note_on_unexamined};
pub use clips::{Clip, train_on_clips};
use geometry::Geometry;
use judge::Judgement;
use network::scouts;
use pieces::Piece;
use reserve::Reserve;

/// The marks of each kind that training needs.
pub const LEAST_EVENTS: usize = 3;

/// What every candidate learns from, and is judged on.
struct Corpus<'a> {
    /// With any marks that were inferred.
    recordings: &'a [Annotated<'a>],
    /// As they were given.
    given: &'a [Annotated<'a>],
    geometry: &'a Geometry,
    pieces: Vec<Piece>,
    /// The times of each recording that only the promise may see.
    reserved: &'a [Spans],
    /// The times of each recording that are taught as neither event nor background.
    unknown: Vec<Spans>,
    /// Whether so much was unknown that more marks are looked for.
    is_completed: bool,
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
    notes: Vec<Note>,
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
    let mut random = Random::new(options.seed, 0);
    let geometry = Geometry::choose(recordings, labels.len(), options, &mut random)?;
    let promised = match options.rule {
        Rule::PerHour(rate) => {
            let terms = Terms { unit: Unit::Hour, rate, confidence: options.confidence };
            let reserve = Reserve::choose(recordings, &geometry, terms, options.seed, monitor);
            let explain = |error: Error| error.after(note_on_unexamined(recordings).as_ref());
            Some((terms, reserve.map_err(explain)?))
        }
        _ => None,
    };
    let nothing = || vec![Spans::default(); recordings.len()];
    let reserved = promised.as_ref().map_or_else(nothing, |(_, reserve)| reserve.hidden.clone());
    let mut corpus = Corpus {
        recordings,
        given: recordings,
        geometry: &geometry,
        pieces: Vec::new(),
        reserved: &reserved,
        unknown: recordings.iter().map(|own| own.unknown(geometry.point_width)).collect(),
        is_completed: false,
        options,
        monitor,
    };
    let (completed, inferred, crowded);
    if scouts::are_needed(&corpus) {
        corpus.is_completed = true;
        corpus.pieces = pieces::for_scouting(&corpus, &mut random);
        completed = scouts::complete(&corpus)?;
        inferred = completed.annotated(recordings);
        corpus.unknown = inferred.iter().map(|own| own.unknown(geometry.point_width)).collect();
        crowded = geometry.with_spacing_of(&inferred);
        (corpus.recordings, corpus.geometry) = (&inferred, &crowded);
    }
    corpus.pieces = pieces::choose(&corpus, &mut random);

    let (network, windowed) = rayon::join(|| network::trial(&corpus), || windowed::trials(&corpus));
    let mut trials: Vec<Trial<'_>> = network?.into_iter().chain(windowed?).collect();
    let mut standings: Vec<_> =
        trials.iter().map(|trial| trial.judgement.standing(trial.method)).collect();
    let losses: Vec<Vec<f64>> = trials.iter().map(|trial| trial.judgement.losses()).collect();
    let chosen = choose(&losses);
    let Trial { method, mut judgement, finish } = trials.swap_remove(chosen);
    drop(trials);
    let doubts = worth::check(&corpus, &judgement, labels)?;
    let Learned { front_end, engine, level, wigner, signal_windows, notes } = finish()?;

    let mut notes = [options.unused(), notes, doubts].concat();
    let held_out = judgement.held_out();
    let stretches: Vec<_> =
        corpus.pieces.iter().map(|piece| (piece.recording, piece.span)).collect();
    let class = |(class, label): (usize, &String)| Class {
        label: label.clone(),
        threshold: judgement.threshold(class),
        duration: Some(corpus.geometry.durations[class]),
        band: corpus.geometry.bands[class],
        signal_scores: held_out[class].signal_scores(),
    };
    let mut model = Model {
        method,
        input: Input { mixes_stereo: front_end.channels == 1, ..Input::default() },
        front_end,
        engine,
        classes: labels.iter().enumerate().map(class).collect(),
        labels_of_tables: Default::default(),
        odds: None,
        promise: Promise::BestF1,
        level,
        background: None,
        fingerprint: seen::fingerprint(recordings, &stretches)?,
    };
    if let Some((terms, Reserve { evidence, between, note, .. })) = promised {
        let false_alarms;
        (model, false_alarms) =
            hourly::calibrate(model, recordings, [&evidence, &between], terms, monitor)
                .map_err(|error| error.after(note.as_ref()))?;
        notes.extend(note.into_iter().chain(notes_on_cost(&model.classes)));
        judgement.keep_hits(&model.thresholds());
        // The finished model's own count is at hand, and is truer than that of the folds.
        let errors = Confusion { false_alarms, ..judgement.standing(method).errors };
        standings[chosen] = Standing { method, merit: Merit::Events { f1: errors.f1() }, errors };
    }
    let held_out = judgement.held_out();
    let examples = judgement.examples(&corpus);
    let inferred = corpus.inferred();
    if inferred.is_some() {
        standings.iter_mut().for_each(|own| own.merit = Merit::Events { f1: f64::NAN });
    }
    Ok(Training {
        model,
        standings,
        held_out,
        examples,
        inferred,
        kind_counts: None,
        flaw: None,
        wigner,
        signal_windows,
        notes,
    })
}

impl Corpus<'_> {
    fn classes(&self) -> usize {
        self.geometry.durations.len()
    }

    /// What a person refuted in a recording, and their own marks where others are inferred.
    fn vouched(&self, recording: usize) -> impl Iterator<Item = Span> {
        let given = &self.given[recording];
        let marks = given.spans(0..self.classes()).filter(|_| self.is_completed);
        marks.chain(given.refuted.iter().copied())
    }

    fn has_refuted(&self) -> bool {
        self.given.iter().any(|own| !own.refuted.is_empty())
    }

    fn inferred(&self) -> Option<usize> {
        let marks = |all: &[Annotated<'_>]| all.iter().map(|own| own.marks.len()).sum::<usize>();
        self.is_completed.then(|| marks(self.recordings) - marks(self.given))
    }

    /// The time that fits in memory.
    fn affordable_seconds(&self) -> f64 {
        network::affordable_seconds(self.geometry)
            .min(windowed::affordable_seconds(self.geometry, self.options))
    }

    fn folds(&self) -> usize {
        self.pieces.iter().map(|piece| piece.fold + 1).max().unwrap_or(0)
    }
}

/// Gives a model new thresholds from the background of recordings, less any that it was trained
/// on. With several, the promise is for a new one.
pub fn calibrate_on_recordings(
    model: &Model,
    recordings: &[Annotated<'_>],
    false_alarms_per_hour: f64,
    confidence: Probability,
    monitor: &dyn Monitor,
) -> Result<Calibrated, Error> {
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
    let (fresh, note) = seen::fresh(recordings, &background, &model.fingerprint, monitor)?;
    let terms = Terms { unit: Unit::Hour, rate: false_alarms_per_hour, confidence };
    let nothing = vec![Spans::default(); recordings.len()];
    let (model, _) = hourly::calibrate(model, recordings, [&fresh, &nothing], terms, monitor)
        .map_err(|error| {
            error.after(note.as_ref()).after(note_on_unexamined(recordings).as_ref())
        })?;
    Ok(Calibrated { notes: note.into_iter().chain(notes_on_cost(&model.classes)).collect(), model })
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
