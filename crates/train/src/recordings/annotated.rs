use std::ops::Range;

use sigdet_core::{Mark, Note, Source, Span, Spans, note};

use crate::Error;
use crate::options::check_positive;

/// A recording with its marks. Time that no mark covers is background, unless it is unexamined.
#[derive(Clone, Copy)]
pub struct Annotated<'a> {
    /// The samples.
    pub source: &'a dyn Source,
    /// Samples a second.
    pub rate: f64,
    /// The marks, in order of their starts.
    pub marks: &'a [Mark],
    /// Detections that were checked, and are not events.
    pub refuted: &'a [Span],
    /// Detections that nobody checked, which may be events or not.
    pub unchecked: &'a [Span],
    /// The times in which events may have gone unmarked.
    pub unexamined: &'a [Span],
}

impl<'a> Annotated<'a> {
    /// A recording in which every event is marked.
    pub fn complete(source: &'a dyn Source, rate: f64, marks: &'a [Mark]) -> Self {
        Self { source, rate, marks, refuted: &[], unchecked: &[], unexamined: &[] }
    }

    /// The times of which nothing is known. A point stands for `point_width` seconds.
    pub fn unknown(&self, point_width: f64) -> Spans {
        let extent = |span: Span| span.extent(point_width);
        let open =
            self.unexamined.iter().copied().chain(self.unchecked.iter().copied().map(extent));
        Spans::whole(self.seconds()).within(open).without(self.checked().map(extent))
    }

    /// The marks of every kind, and what was refuted.
    fn checked(&self) -> impl Iterator<Item = Span> {
        self.spans(0..usize::MAX).chain(self.refuted.iter().copied())
    }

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
pub(super) fn unmarked(recordings: &[Annotated<'_>], classes: usize, margin: f64) -> Vec<Spans> {
    let of_recording = |recording: &Annotated<'_>| {
        Spans::whole(recording.seconds())
            .without(recording.spans(0..classes).map(|span| span.widened(margin)))
    };
    recordings.iter().map(of_recording).collect()
}

/// The part of that which was examined, as evidence of false alarms. Detections were picked for
/// their scores, so refuted ones are not added to it, and unchecked ones are not taken out.
pub(super) fn background(recordings: &[Annotated<'_>], classes: usize, margin: f64) -> Vec<Spans> {
    let examined = |(times, own): (Spans, &Annotated<'_>)| {
        times.without(own.unexamined.iter().map(|span| span.widened(margin)))
    };
    unmarked(recordings, classes, margin).into_iter().zip(recordings).map(examined).collect()
}

/// Why there may be less of that than a user expects.
pub(super) fn note_on_unexamined(recordings: &[Annotated<'_>]) -> Option<Note> {
    let has_any = recordings.iter().any(|own| !own.unexamined.is_empty());
    has_any.then(|| {
        note!("time that may hold unmarked events is no evidence for a promise, but --noise is")
    })
}
