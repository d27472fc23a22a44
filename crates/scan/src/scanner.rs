//! Shares a recording out in blocks, whatever finds the events in each.

use std::ops::Range;

use rayon::prelude::*;
use sigdet_core::{Event, Monitor, Proposer, Source, Span};

use crate::spans::Spans;
use crate::windows::Windows;
use crate::{Coverage, Error, FrontEnd, Gauge, Prepared, Processed, Sliding, Watch};

/// The samples that each thread scans between two reports of progress, at the least.
const SAMPLES_PER_ROUND: u64 = 1 << 22;

/// Finds the events of a range of steps. A step is a place where an event may have its centre.
/// Samples are those that the front end gives.
pub(crate) trait Finder: Sync {
    /// The centre of the first step, and the distance from each to the next, in samples.
    fn grid(&self) -> (f64, usize);

    fn step_count(&self, sample_count: u64) -> u64;

    /// Enough steps to outweigh their context.
    fn block(&self, front_end: &FrontEnd) -> usize;

    /// The samples that the events of some steps depend on.
    fn context(&self, steps: Range<u64>) -> Range<i64>;

    /// For each kind, the score of each step. It is minus infinity where samples are missing.
    fn scores(
        &self,
        samples: &dyn Source,
        front_end: &Prepared,
        steps: Range<u64>,
    ) -> Result<Vec<Vec<f64>>, Error>;

    fn find(
        &self,
        samples: &dyn Source,
        front_end: &Prepared,
        steps: Range<u64>,
    ) -> Result<(Vec<Event>, Coverage), Error>;
}

/// A detector and its thresholds, ready for recordings of one kind and rate.
pub struct Scanner<'a> {
    finder: Box<dyn Finder + 'a>,
    front_end: Prepared,
    lookout: Option<Lookout>,
}

/// The scores of a whole recording, whose peaks are its events.
#[derive(Clone, Debug, PartialEq)]
pub struct Trace {
    /// The time of each step, in seconds.
    pub times: Vec<f64>,
    /// For each kind, the score of each step. It is minus infinity where samples are missing.
    pub scores: Vec<Vec<f64>>,
}

/// What a scan needs in order to tell what its background is like.
struct Lookout {
    /// The thresholds of events. The finder's own are lower.
    thresholds: Vec<f64>,
    gauge: Gauge,
}

impl<'a> Scanner<'a> {
    /// Finds the peaks of windows' scores, with a watch for each kind of event.
    pub fn of_windows(
        watches: Vec<Watch<'a>>,
        sliding: Sliding,
        front_end: Prepared,
    ) -> Result<Self, Error> {
        let finder = Windows::new(watches, sliding, front_end.settings())?;
        Ok(Self { finder: Box::new(finder), front_end, lookout: None })
    }

    /// Finds the spans that are proposed with odds above their kind's threshold.
    pub fn of_spans(proposer: &'a dyn Proposer, thresholds: Vec<f64>, front_end: Prepared) -> Self {
        Self { finder: Box::new(Spans { proposer, thresholds }), front_end, lookout: None }
    }

    /// Also measures the background's colour, and counts the peaks that do not pass these higher
    /// thresholds as near misses.
    pub fn looking_out(self, thresholds: Vec<f64>) -> Self {
        Self { lookout: Some(Lookout { thresholds, gauge: Gauge::new(&self.front_end) }), ..self }
    }

    /// The number of steps, at which an event may be centred, in `input_count` samples.
    pub(crate) fn step_count(&self, input_count: u64) -> u64 {
        self.finder.step_count(self.front_end.sample_count(input_count))
    }

    /// The steps that lie in a span. Spans that adjoin share none and miss none.
    pub fn steps_in(&self, span: Span) -> Range<u64> {
        let (first, hop) = self.finder.grid();
        let from = |time: f64| ((time * self.front_end.rate() - first) / hop as f64).ceil() as u64;
        from(span.start)..from(span.end)
    }

    /// Finds the events of a range of steps, in the order of those, on all threads.
    pub fn scan(
        &self,
        source: &dyn Source,
        steps: Range<u64>,
        monitor: &dyn Monitor,
    ) -> Result<(Vec<Event>, Coverage), Error> {
        let samples = self.front_end.process(source)?;
        let steps = steps.start..steps.end.min(self.step_count(source.sample_count()));
        let (mut events, mut coverage) = (Vec::new(), Coverage::default());
        let find = |block| self.find(&samples, block);
        self.by_blocks(steps, monitor, find, |(found, covered)| {
            events.extend(found);
            coverage += covered;
        })?;
        Ok((events, coverage))
    }

    /// Scores every step, on all threads.
    pub fn trace(&self, source: &dyn Source, monitor: &dyn Monitor) -> Result<Trace, Error> {
        let samples = self.front_end.process(source)?;
        let (first, hop) = self.finder.grid();
        let steps = 0..self.step_count(source.sample_count());
        let mut scores = Vec::new();
        let score = |block| self.finder.scores(&samples, &self.front_end, block);
        self.by_blocks(steps.clone(), monitor, score, |kinds| {
            scores.resize(kinds.len(), Vec::new());
            scores.iter_mut().zip(kinds).for_each(|(all, own)| all.extend(own));
        })?;
        let time = |step: u64| (first + (step * hop as u64) as f64) / self.front_end.rate();
        Ok(Trace { times: steps.map(time).collect(), scores })
    }

    /// Works on blocks of steps side by side, and takes their results in order.
    fn by_blocks<T: Send>(
        &self,
        steps: Range<u64>,
        monitor: &dyn Monitor,
        work: impl Fn(Range<u64>) -> Result<T, Error> + Sync,
        mut take: impl FnMut(T),
    ) -> Result<(), Error> {
        let block = self.finder.block(self.front_end());
        let blocks = SAMPLES_PER_ROUND.div_ceil((block * self.finder.grid().1) as u64) as usize;
        let round = block * blocks.max(4) * rayon::current_num_threads();
        for first in steps.clone().step_by(round) {
            monitor.report("scanning", first - steps.start, steps.end - steps.start)?;
            let starts: Vec<u64> = (first..steps.end).take(round).step_by(block).collect();
            let work = |&start: &u64| work(start..steps.end.min(start + block as u64));
            for result in starts.par_iter().map(work).collect::<Vec<_>>() {
                take(result?);
            }
        }
        Ok(())
    }

    fn find(
        &self,
        samples: &Processed<'_>,
        steps: Range<u64>,
    ) -> Result<(Vec<Event>, Coverage), Error> {
        let (mut events, mut coverage) =
            self.finder.find(samples, &self.front_end, steps.clone())?;
        let seconds = samples.sample_count() as f64 / self.front_end.rate();
        for Event { span, .. } in &mut events {
            [span.start, span.end] = [span.start, span.end].map(|time| time.clamp(0.0, seconds));
        }
        if let Some(Lookout { thresholds, gauge }) = &self.lookout {
            let falls_short = |event: &mut Event| event.score <= thresholds[event.class];
            coverage.near_misses = events.extract_if(.., falls_short).count();
            let hop = self.finder.grid().1 as u64;
            let is_last = steps.end == self.finder.step_count(samples.sample_count());
            let end = if is_last { samples.sample_count() } else { steps.end * hop };
            for colour in gauge.ending_in(&samples.unequalised(), steps.start * hop..end)? {
                coverage.add_colour(colour);
            }
        }
        Ok((events, coverage))
    }

    /// The time that the events in a span depend on, in a recording of this rate.
    pub fn reach_of(&self, span: Span, rate: f64) -> Span {
        let steps = self.steps_in(span);
        let Range { start, end } = self.context(steps.start..steps.end.max(steps.start + 1));
        Span { start: start as f64 / rate, end: end as f64 / rate }
    }

    /// The input samples that the events of some steps depend on.
    pub(crate) fn context(&self, steps: Range<u64>) -> Range<i64> {
        let gauged = self.lookout.as_ref().map_or(0, |lookout| lookout.gauge.reach() as i64);
        let found = self.finder.context(steps);
        self.front_end.context(found.start - gauged..found.end)
    }

    pub(crate) fn front_end(&self) -> &FrontEnd {
        self.front_end.settings()
    }
}
