//! Cuts examples from the pieces, fits a candidate to them, and scans what it has not seen.

use std::sync::Arc;

use rayon::prelude::*;
use sigdet_core::{Event, Examples, Random, Span, Spans, Unmonitored, Windows};
use sigdet_numeric::{evenly, quantile};
use sigdet_pipeline::{Engine, Sensitivity, typical_level};
use sigdet_scan::{FrontEnd, Scanner, Sliding, Watch};

use super::stretch::Stretch;
use crate::candidates::{Candidate, Fitted, Task};
use crate::recordings::cutting::{Place, spread_places};
use crate::recordings::geometry::Geometry;
use crate::recordings::judge::{Judgement, Scale};
use crate::recordings::pieces::Piece;
use crate::recordings::{Corpus, Learned, Trial};
use crate::{Error, Options};

/// The most windows of events, of background, and of a first model's mistakes. More add little.
const EVENT_WINDOWS: usize = 400;
const BACKGROUND_WINDOWS: usize = 400;
const MISTAKES: usize = 300;
/// The quantile of the events' power that a kernel machine's input is limited to, and the least
/// such limit, which the background of unit power stays under.
const LOUDER_EVENTS: f64 = 0.9;
const LEAST_CEILING: f64 = 3.0;
/// The least spacing of peaks, as a share of an event. Events end to end then both count.
const SPACING: f64 = 0.6;
/// The least distance from a mark to the middle of a background window, as a share of an event.
const NARROW_MARGIN: f64 = 0.125;
/// The least background that examples are cut from, in lengths of an event.
const LEAST_BACKGROUND: f64 = 10.0;
/// The most windows that are cut from one event, each with its own shift.
const MOST_COPIES: usize = 3;

/// The middle of a training window, in one of the pieces, and whether it is an event.
type Example = (Place, bool);

/// All that the candidates share. Here a [`Place`] numbers pieces, not recordings.
pub(super) struct Trainer<'a> {
    corpus: &'a Corpus<'a>,
    front_end: FrontEnd,
    stretches: Vec<Stretch>,
    options: Options,
}

impl<'a> Trainer<'a> {
    pub(super) fn new(
        corpus: &'a Corpus<'a>,
        front_end: FrontEnd,
        options: Options,
    ) -> Result<Self, Error> {
        let read = |piece| Stretch::read(corpus, piece, &front_end);
        let stretches: Vec<_> = corpus.pieces.par_iter().map(read).collect();
        Ok(Self {
            corpus,
            front_end,
            stretches: stretches.into_iter().collect::<Result<_, _>>()?,
            options,
        })
    }

    pub(super) fn trial(
        self: Arc<Self>,
        candidate: &'static dyn Candidate,
    ) -> Result<Trial<'a>, Error> {
        let classes = 0..self.corpus.classes();
        let mut examples: Vec<Vec<Example>> =
            classes.map(|class| self.examples(candidate, class)).collect::<Result<_, _>>()?;
        let mut judgement = self.validate(candidate, &examples)?;
        if candidate.learns_from_mistakes() {
            for (class, examples) in examples.iter_mut().enumerate() {
                let beside =
                    self.background(class, self.corpus.geometry.durations[class] * NARROW_MARGIN);
                let places = judgement
                    .mistakes(class)
                    .map(|peak| Place { recording: peak.piece, time: peak.event.span.midpoint() });
                let learnable = places.filter(|place| beside[place.recording].contains(place.time));
                examples.extend(learnable.take(MISTAKES).map(|place| (place, false)));
            }
            judgement = self.validate(candidate, &examples)?;
        }
        let finish = Box::new(move || self.finish(candidate, &examples));
        Ok(Trial { method: candidate.method(), judgement, finish })
    }

    fn sliding(&self, candidate: &dyn Candidate) -> Sliding {
        let Geometry { closest, ref durations, .. } = *self.corpus.geometry;
        let hop = candidate.usual_hop(self.front_end.window);
        let shortest = durations.iter().copied().fold(f64::INFINITY, f64::min);
        let spacing = SPACING * closest.clamp(shortest / 4.0, shortest) * self.stretches[0].rate;
        Sliding {
            hop,
            spacing: (spacing as usize).clamp(hop, Sliding::WIDEST_SPACING * self.front_end.window),
            overhangs: true,
        }
    }

    /// The times of each piece that are more than `margin` seconds from the marks of a kind.
    fn background(&self, class: usize, margin: f64) -> Vec<Spans> {
        let of_piece = |piece: &Piece| {
            let marks = self.corpus.recordings[piece.recording].spans(class..class + 1);
            let near = marks
                .chain(self.corpus.unknown[piece.recording].meeting(piece.span).iter().copied())
                .map(|span| span.widened(margin))
                .filter(|span| span.shared(piece.span) >= 0.0);
            Spans(vec![piece.span])
                .without(near.chain(self.corpus.reserved[piece.recording].0.iter().copied()))
        };
        self.corpus.pieces.iter().map(of_piece).collect()
    }

    fn examples(&self, candidate: &dyn Candidate, class: usize) -> Result<Vec<Example>, Error> {
        let Geometry { window, ref durations, .. } = *self.corpus.geometry;
        let mut random = Random::new(self.options.seed, 1);
        // Windows clear of every event are the best background. Dense events leave only partial
        // ones.
        let is_enough =
            |times: &Vec<Spans>| Spans::total(times) > LEAST_BACKGROUND * durations[class];
        let margins = [window / 2.0, durations[class] * NARROW_MARGIN].into_iter();
        let quiet = margins
            .map(|margin| self.background(class, margin))
            .find(is_enough)
            .ok_or(Error::NoBackground)?;
        let mut examples: Vec<Example> = spread_places(&quiet, BACKGROUND_WINDOWS, &mut random)
            .into_iter()
            .map(|place| (place, false))
            .collect();

        let mut events = Vec::new();
        for (index, piece) in self.corpus.pieces.iter().enumerate() {
            let marks = self.corpus.recordings[piece.recording].spans(class..class + 1);
            let own = marks.filter(|&span| piece.holds(span));
            events.extend(own.map(|span| Place { recording: index, time: span.midpoint() }));
        }
        // A scan meets an event up to half a hop off centre, so training must too.
        let hop = self.sliding(candidate).hop;
        let copies = (EVENT_WINDOWS / events.len().max(1)).clamp(1, hop.min(MOST_COPIES));
        for copy in 0..copies {
            for event in evenly(events.len(), EVENT_WINDOWS).map(|index| events[index]) {
                let share_of_hop = (copy as f64 + random.uniform()) / copies as f64 - 0.5;
                let shift = share_of_hop * (hop - 1) as f64 / self.stretches[0].rate;
                examples.push((Place { time: event.time + shift, ..event }, true));
            }
        }
        Ok(examples)
    }

    /// The power of the louder events in their loudest channel, if the candidate needs a limit.
    fn ceiling(&self, candidate: &dyn Candidate, examples: &[Vec<Example>]) -> Option<f64> {
        let length = self.front_end.window;
        let channels = self.front_end.channels;
        let power = |&(Place { recording: piece, time }, _): &Example| {
            let samples = &self.stretches[piece].samples;
            let mut powers = vec![0.0; channels];
            let parts = samples.field.values_per_sample();
            for (place, value) in self.stretches[piece].window(time, length)?.iter().enumerate() {
                powers[place / parts % channels] += value * value / length as f64;
            }
            powers.into_iter().reduce(f64::max)
        };
        let of_kind = |examples: &Vec<Example>| {
            let events = examples.iter().filter(|(_, is_event)| *is_event);
            quantile(&mut events.filter_map(power).collect::<Vec<_>>(), LOUDER_EVENTS)
        };
        let is_needed = candidate.is_kernel_machine() && self.front_end.equalising.is_some();
        is_needed.then(|| examples.iter().map(of_kind).fold(LEAST_CEILING, f64::max))
    }

    /// Fits to the examples outside one fold, or to all.
    fn fit(
        &self,
        candidate: &dyn Candidate,
        examples: &[Example],
        left_out: Option<usize>,
    ) -> Result<(Fitted, Examples<'static>), Error> {
        let mut values = Vec::new();
        let mut labels = Vec::new();
        let mut groups = Vec::new();
        for &(Place { recording: piece, time }, label) in examples {
            let window = self.stretches[piece].window(time, self.front_end.window);
            let is_taught = Some(self.corpus.pieces[piece].fold) != left_out;
            if let Some(window) = window
                && is_taught
            {
                values.extend_from_slice(window);
                labels.push(label);
                groups.push(piece);
            }
        }
        let examples = Examples::new(Windows::new(values, self.front_end.shape())?, labels)?;
        let monitor =
            |_: &str, _, _| self.corpus.monitor.report("validating on held-out time", 0, 1);
        let series =
            if self.front_end.channels > 1 { self.stretches[0].samples.stride() } else { 1 };
        let task = Task {
            examples: &examples,
            groups: &groups,
            is_for_scanning: true,
            series,
            options: &self.options,
            monitor: &monitor,
        };
        Ok((candidate.fit(&task)?, examples))
    }

    fn validate(
        &self,
        candidate: &dyn Candidate,
        examples: &[Vec<Example>],
    ) -> Result<Judgement, Error> {
        let fit_fold = |fold: usize| -> Result<Vec<Fitted>, Error> {
            examples
                .iter()
                .map(|examples| Ok(self.fit(candidate, examples, Some(fold))?.0))
                .collect()
        };
        let fitted: Vec<_> = (0..self.corpus.folds()).into_par_iter().map(fit_fold).collect();
        let fitted = fitted.into_iter().collect::<Result<Vec<_>, _>>()?;
        let ceiling = self.ceiling(candidate, examples);
        let scan = |(piece, stretch): (&Piece, &Stretch)| -> Result<Vec<Event>, Error> {
            let Stretch { samples, rate, start } = stretch;
            let watches = fitted[piece.fold].iter().zip(&self.corpus.geometry.durations).map(
                |(fitted, &duration)| Watch {
                    scorer: fitted.detector.scorer(),
                    threshold: f64::NEG_INFINITY,
                    duration: Some(duration),
                },
            );
            let plain = FrontEnd {
                ceiling,
                ..FrontEnd::plain(samples.field, samples.channels, None, self.front_end.window)
            };
            let sliding = Sliding { overhangs: false, ..self.sliding(candidate) };
            let scanner = Scanner::of_windows(
                watches.collect(),
                sliding,
                plain.prepare(samples.field, *rate)?,
            )?;
            let moved = |event: Event| Event {
                span: Span::around(start + event.span.midpoint(), event.span.duration()),
                ..event
            };
            Ok(scanner.scan(samples, 0..u64::MAX, &Unmonitored)?.0.into_iter().map(moved).collect())
        };
        let found: Vec<_> = self.corpus.pieces.par_iter().zip(&self.stretches).map(scan).collect();
        let found = found.into_iter().collect::<Result<Vec<_>, _>>()?;
        Ok(Judgement::new(self.corpus, &found, Scale::Unknown))
    }

    fn finish(
        &self,
        candidate: &dyn Candidate,
        examples: &[Vec<Example>],
    ) -> Result<Learned, Error> {
        let ceiling = self.ceiling(candidate, examples);
        let fits = examples.iter().map(|examples| self.fit(candidate, examples, None));
        let (mut fitted, examples): (Vec<Fitted>, Vec<Examples<'_>>) =
            fits.collect::<Result<Vec<_>, _>>()?.into_iter().unzip();
        Ok(Learned {
            front_end: FrontEnd { ceiling, ..self.front_end },
            level: self.options.sigma.map(|_| typical_level(&examples[0].class(false))),
            wigner: fitted[0].wigner.take(),
            signal_windows: Some(examples[0].sample(true, Sensitivity::WINDOWS)),
            notes: std::mem::take(&mut fitted[0].notes),
            engine: Engine::Windows {
                sliding: self.sliding(candidate),
                detectors: fitted.into_iter().map(|fitted| fitted.detector).collect(),
            },
        })
    }
}
