//! Generated recordings with known events.

use std::f64::consts::{PI, TAU};

use sigdet_core::{Event, Field, Mark, Samples, Span};
use sigdet_scan::{Criterion, match_events};
use sigdet_train::{Annotated, Training, train_on_recordings};

use super::*;

/// Unit white noise with tapered sweeps of random phase, as a function of time, at any rate.
#[derive(Clone)]
pub(crate) struct Scene {
    pub(crate) seconds: f64,
    pub(crate) marks: Vec<Mark>,
    /// For each class, the frequency at which it starts and at which it ends.
    pub(crate) sweeps: Vec<[f64; 2]>,
    pub(crate) amplitude: f64,
}

impl Scene {
    /// Steady tones, about a period apart.
    pub(crate) fn new(
        count: usize,
        duration: f64,
        period: f64,
        frequency: f64,
        amplitude: f64,
    ) -> Self {
        let start = |event: usize| period * (event as f64 + 0.3 + 0.2 * (event as f64).sin());
        let marks = (0..count)
            .map(|event| Span { start: start(event), end: start(event) + duration }.into());
        let seconds = period * count as f64 + duration;
        Self { seconds, marks: marks.collect(), sweeps: vec![[frequency; 2]], amplitude }
    }

    /// Each mark replaced by any number of others.
    pub(crate) fn with_marks<M: IntoIterator<Item = Mark>>(
        &self,
        change: impl Fn(usize, Mark) -> M,
    ) -> Self {
        let mut marks: Vec<Mark> =
            self.marks.iter().enumerate().flat_map(|(index, &mark)| change(index, mark)).collect();
        marks.sort_by(|a, b| a.span.start.total_cmp(&b.span.start));
        Self { marks, ..self.clone() }
    }

    pub(crate) fn record(&self, rate: f64, field: Field, seed: u64) -> Samples<'static> {
        let mut random = Random::new(seed, 0);
        let parts = field.values_per_sample();
        let mut values = random.normals((self.seconds * rate) as usize * parts);
        for &Mark { span, class, .. } in &self.marks {
            let ([from, to], phase) = (self.sweeps[class], TAU * random.uniform());
            for sample in (span.start * rate).ceil() as usize..(span.end * rate) as usize {
                let time = sample as f64 / rate - span.start;
                let cycles = time * (from + (to - from) * time / span.duration() / 2.0);
                let (sine, cosine) = (TAU * cycles + phase).sin_cos();
                let size = self.amplitude * (PI * time / span.duration()).sin();
                let own = values[sample * parts..][..parts].iter_mut();
                own.zip([cosine, sine]).for_each(|(value, part)| *value += size * part);
            }
        }
        Samples { values: values.into(), field, channels: 1 }
    }

    pub(crate) fn real(&self, rate: f64, seed: u64) -> Samples<'static> {
        self.record(rate, Field::Real, seed)
    }

    pub(crate) fn train_on(
        &self,
        source: &Samples<'_>,
        rate: f64,
        labels: &[&str],
        options: &Options,
    ) -> Training {
        let labels: Vec<String> = labels.iter().map(|&label| label.into()).collect();
        let recording = Annotated::complete(source, rate, &self.marks);
        train_on_recordings(&[recording], &labels, options, &Unmonitored).unwrap()
    }

    pub(crate) fn train(&self, rate: f64, field: Field, options: &Options) -> Model {
        self.train_on(&self.record(rate, field, 1), rate, &[], options).model
    }

    /// The marks that no event overlaps by half, and the events that are left over.
    pub(crate) fn errors(&self, events: &[Event]) -> (usize, usize) {
        let hits =
            match_events(events, &self.marks, Criterion::Overlap, 0.0).iter().flatten().count();
        (self.marks.len() - hits, events.len() - hits)
    }

    /// The errors on a new recording of real samples.
    pub(crate) fn test(&self, model: &Model, rate: f64) -> (usize, usize) {
        self.errors(&scan(model, &self.real(rate, 2), rate))
    }
}

pub(crate) fn using(method: Method) -> Options {
    Options { method, ..Options::default() }
}

pub(crate) fn scan(model: &Model, source: &Samples<'_>, rate: f64) -> Vec<Event> {
    model.scanner(source.field, rate).unwrap().scan(source, 0..u64::MAX, &Unmonitored).unwrap().0
}

/// Real samples, each changed by a function of its number and its value.
pub(crate) fn changed(
    source: &Samples<'_>,
    change: impl Fn(usize, f64) -> f64,
) -> Samples<'static> {
    Samples::real(
        source
            .values
            .iter()
            .enumerate()
            .map(|(sample, &value)| change(sample, value))
            .collect::<Vec<_>>(),
    )
}

/// Recordings of one channel as the channels of one.
pub(crate) fn together(channels: &[Samples<'_>]) -> Samples<'static> {
    let values = (0..channels[0].values.len())
        .flat_map(|sample| channels.iter().map(move |own| own.values[sample]));
    Samples { channels: channels.len(), ..Samples::real(values.collect::<Vec<_>>()) }
}
