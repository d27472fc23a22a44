//! Training and calibrating on annotated recordings.

mod contest;
mod cutting;
mod geometry;
mod hourly;
mod spans;
mod timeline;

use sigdet_core::{Monitor, Probability, Random, Source, Span};

use crate::candidates::candidates;
use crate::model::typical_level;
use crate::options::check_positive;
use crate::training::SHOWN_WINDOWS;
use crate::{Error, Method, Model, Options, Promise, Rule, Standing, Training};
use contest::{Contest, Entry};
use cutting::{Cutter, background, spread_places};
use spans::{Spans, widened};
use timeline::Timeline;

const LEAST_EVENTS: usize = 4;
const BACKGROUND_WINDOWS: usize = 400;
/// In nats. Learning from mistakes is kept unless it costs this much, as it also guards against
/// mistakes that these recordings do not show.
const WORTH_OF_MISTAKES: f64 = 2.0;

/// One channel of a recording, with its events. One without events is all background.
#[derive(Clone, Copy)]
pub struct Annotated<'a> {
    /// The samples.
    pub source: &'a dyn Source,
    /// Samples a second.
    pub rate: f64,
    /// The events, in order of their starts.
    pub events: &'a [Span],
}

impl Annotated<'_> {
    /// Its duration.
    pub fn seconds(&self) -> f64 {
        self.source.sample_count() as f64 / self.rate
    }

    fn check(&self) -> Result<(), Error> {
        check_positive("the sample rate", Some(self.rate))?;
        let inside = |event: &Span| {
            event.start <= event.end && (0.0..=self.seconds()).contains(&event.midpoint())
        };
        let usable =
            self.events.iter().all(inside) && self.events.is_sorted_by_key(|event| event.start);
        usable.then_some(()).ok_or(Error::Unsuitable(
            "events must be in order, end after they start, and lie within their recording",
        ))
    }
}

/// Learns a model, with its front end, from annotated recordings.
pub fn train_on_recordings(
    recordings: &[Annotated<'_>],
    options: &Options,
    monitor: &dyn Monitor,
) -> Result<Training, Error> {
    let timeline = check(recordings, options)?;
    let mut random = Random::new(options.seed, 0);
    let (front_end, spacing) = geometry::choose(recordings, options, &mut random)?;
    let window = front_end.window as f64 / front_end.band.map_or(1.0, |band| band.rate);
    let reserved = match options.rule {
        Rule::PerHour(rate) => {
            hourly::reserve(&background(recordings, window), window, rate, options.confidence)?
        }
        _ => vec![Spans::default(); recordings.len()],
    };
    let unreserved = |margin: f64| -> Vec<Spans> {
        let without_reserve = |(spans, reserved): (&Spans, &Spans)| {
            spans.without(reserved.0.iter().map(|&span| widened(span, window)))
        };
        background(recordings, margin).iter().zip(&reserved).map(without_reserve).collect()
    };
    // Windows clear of every event are the best background. Dense events leave only partial ones.
    let (clear, learnable) = (unreserved(window / 2.0), unreserved(window / 8.0));
    let is_enough = |times: &[Spans]| times.iter().map(Spans::seconds).sum::<f64>() > 10.0 * window;
    let quiet = [&clear, &learnable]
        .into_iter()
        .find(|times| is_enough(times))
        .ok_or(Error::NoBackground)?;
    let quiet = spread_places(quiet, BACKGROUND_WINDOWS, &mut random);

    let shape = sigdet_core::Shape { length: front_end.window, field: front_end.output_field() };
    options.check_shape(shape)?;
    let candidates = candidates(options, shape);
    let contest = Contest {
        recordings,
        front_end,
        spacing,
        cutter: Cutter::new(recordings, &front_end, front_end.window)?,
        folds_expected: ((candidates.len() + 3) * timeline.folds) as u64,
        timeline,
        reserved,
        learnable,
        options,
        monitor,
        folds_done: 0.into(),
    };
    let quiet = contest.cut(&quiet, false)?;
    let mut entries: Vec<Entry> = Vec::new();
    for candidate in candidates {
        if entries.iter().all(|entry| entry.loss() > 0.0) {
            entries.push(contest.enter(candidate, &quiet)?);
        }
    }
    let mut entries = learn_from_mistakes(&contest, entries)?;
    entries.sort_by(|a, b| a.loss().total_cmp(&b.loss()));
    let best = contest.smoothed(entries.remove(0))?;
    let standing =
        |entry: &Entry| Standing::new(entry.candidate.method(), &entry.peaks, entry.threshold);
    let standings = [&best].into_iter().chain(&entries).map(standing).collect::<Result<_, _>>()?;

    let (fitted, examples) = contest.fit(best.candidate, &best.windows, None)?;
    let mut model = Model {
        method: best.candidate.method(),
        detector: fitted.detector,
        threshold: best.threshold,
        promise: Promise::LeastError,
        scanning: contest.scanning(best.candidate),
        level: typical_level(&examples.class(false)),
        channel: None,
    };
    if let Rule::PerHour(rate) = options.rule {
        model = hourly::calibrate(
            model,
            recordings,
            &contest.reserved,
            rate,
            options.confidence,
            monitor,
        )?;
    }
    let (signal_windows, notes) =
        (examples.sample(true, SHOWN_WINDOWS), [options.unused(), fitted.notes].concat());
    Ok(Training {
        model,
        standings,
        held_out: Some(best.peaks),
        wigner: fitted.wigner,
        signal_windows,
        notes,
    })
}

/// Gives a model a new threshold from the background of recordings that training did not see.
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
    model.scanning.front_end.band.get_or_insert(sigdet_scan::Band { rate, centre: 0.0 });
    let background = background(recordings, model.shape().length as f64 / rate);
    hourly::calibrate(model, recordings, &background, false_alarms_per_hour, confidence, monitor)
}

fn check(recordings: &[Annotated<'_>], options: &Options) -> Result<Timeline, Error> {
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
    }
    let events = recordings.iter().map(|recording| recording.events.len()).sum();
    let timeline = (events >= LEAST_EVENTS).then(|| Timeline::new(recordings));
    timeline.filter(|timeline| timeline.folds >= 3).ok_or(Error::TooFewEvents(events))
}

/// Retries the entries that could still win, and have not yet.
fn learn_from_mistakes(contest: &Contest<'_>, entries: Vec<Entry>) -> Result<Vec<Entry>, Error> {
    let least = entries.iter().map(Entry::loss).fold(f64::INFINITY, f64::min);
    let improve = |entry: Entry| {
        if entry.candidate.method() == Method::Energy
            || !(0.0..4.0 * least.max(0.0) + 20.0).contains(&entry.loss())
        {
            return Ok(entry);
        }
        let retried = contest.retry(&entry)?;
        Ok(if retried.loss() < entry.loss() + WORTH_OF_MISTAKES { retried } else { entry })
    };
    entries.into_iter().map(improve).collect()
}
