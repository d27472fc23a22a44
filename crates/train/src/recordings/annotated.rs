use std::ops::Range;

use sigdet_core::{Mark, Source, Span};

use super::spans::Spans;
use crate::Error;
use crate::options::check_positive;

/// A recording with its marks. Time that no mark covers is background.
#[derive(Clone, Copy)]
pub struct Annotated<'a> {
    /// The samples.
    pub source: &'a dyn Source,
    /// Samples a second.
    pub rate: f64,
    /// The marks, in order of their starts.
    pub marks: &'a [Mark],
}

impl Annotated<'_> {
    /// Its duration.
    pub fn seconds(&self) -> f64 {
        self.source.sample_count() as f64 / self.rate
    }

    /// The spans of the marks of some classes.
    pub(super) fn spans(&self, classes: Range<usize>) -> impl Iterator<Item = Span> {
        self.marks.iter().filter(move |mark| classes.contains(&mark.class)).map(|mark| mark.span)
    }

    pub(super) fn check(&self) -> Result<(), Error> {
        check_positive("the sample rate", Some(self.rate))?;
        let inside = |&Mark { span, .. }: &Mark| {
            span.start <= span.end && (0.0..=self.seconds()).contains(&span.midpoint())
        };
        let usable =
            self.marks.iter().all(inside) && self.marks.is_sorted_by_key(|mark| mark.span.start);
        usable.then_some(()).ok_or(Error::Unsuitable(
            "events must be in order, end after they start, and lie within their recording",
        ))
    }
}

/// The times of each recording that are more than `margin` seconds from any mark of the first
/// `classes`.
pub(super) fn background(recordings: &[Annotated<'_>], classes: usize, margin: f64) -> Vec<Spans> {
    let of_recording = |recording: &Annotated<'_>| {
        let whole = Spans(vec![Span { start: 0.0, end: recording.seconds() }]);
        whole.without(recording.spans(0..classes).map(|span| span.widened(margin)))
    };
    recordings.iter().map(of_recording).collect()
}
