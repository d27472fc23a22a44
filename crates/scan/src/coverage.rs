use std::ops::{Add, AddAssign};

use sigdet_core::{Span, Spans};

use crate::Colour;

/// How much of a recording a scan could use, and what its background was like.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Coverage {
    /// The times at which an event could have had its centre, gaps included.
    pub extent: Option<Span>,
    /// Those among them that were skipped because of a gap.
    pub skipped: Vec<Span>,
    /// The peaks that came close to a threshold, if the scan
    /// [looked out](crate::Scanner::looking_out).
    pub near_misses: usize,
    log_level_sum: f64,
    level_count: u64,
    colour_sum: Colour,
    colour_count: u64,
}

impl Coverage {
    /// The part of some times that was scored.
    pub fn scored(&self, times: &Spans) -> Spans {
        times.within(self.extent).without(self.skipped.iter().copied())
    }

    /// The times of it that lie in a span, counted from that span's start.
    pub fn part(&self, span: Span) -> Self {
        let within = |own: &Span| {
            let (start, end) = (own.start.max(span.start), own.end.min(span.end));
            (start < end).then_some(Span { start: start - span.start, end: end - span.start })
        };
        let later = &self.skipped[self.skipped.partition_point(|own| own.end <= span.start)..];
        let skipped = later.iter().take_while(|own| own.start < span.end).filter_map(within);
        Self {
            extent: self.extent.as_ref().and_then(within),
            skipped: skipped.collect(),
            ..Self::default()
        }
    }

    pub(crate) fn of(extent: Span) -> Self {
        Self { extent: Some(extent), ..Self::default() }
    }

    /// Adds a skipped span, which is later than the others.
    pub(crate) fn skip(&mut self, span: Span) {
        match self.skipped.last_mut() {
            Some(last) if last.end == span.start => last.end = span.end,
            _ => self.skipped.push(span),
        }
    }

    pub(crate) fn add_level(&mut self, level: f64) {
        if level > 0.0 {
            self.log_level_sum += level.ln();
            self.level_count += 1;
        }
    }

    pub(crate) fn add_colour(&mut self, colour: Colour) {
        self.colour_sum = self.colour_sum.with(colour, f64::add);
        self.colour_count += 1;
    }

    /// The mean colour of the background, if the scan looked out and found any.
    pub fn colour(&self) -> Option<Colour> {
        let mean = Colour(self.colour_sum.0.map(|sum| sum / self.colour_count as f64));
        (self.colour_count > 0).then_some(mean)
    }

    /// The seconds that were scored.
    pub fn scored_seconds(&self) -> f64 {
        self.extent.map_or(0.0, Span::duration) - self.skipped_seconds()
    }

    /// The seconds that were skipped.
    pub fn skipped_seconds(&self) -> f64 {
        self.skipped.iter().fold(0.0, |total, span| total + span.duration())
    }

    /// The typical root mean square of a window.
    pub fn level(&self) -> Option<f64> {
        (self.level_count > 0).then(|| (self.log_level_sum / self.level_count as f64).exp())
    }
}

impl AddAssign for Coverage {
    fn add_assign(&mut self, later: Self) {
        self.extent = match (self.extent, later.extent) {
            (Some(first), Some(last)) => Some(Span { start: first.start, end: last.end }),
            (first, last) => first.or(last),
        };
        self.log_level_sum += later.log_level_sum;
        self.level_count += later.level_count;
        self.colour_sum = self.colour_sum.with(later.colour_sum, f64::add);
        self.colour_count += later.colour_count;
        self.near_misses += later.near_misses;
        later.skipped.into_iter().for_each(|span| self.skip(span));
    }
}
