//! The frames of each piece, with its marks on their grid.

use sigdet_core::{Mark, Source, Span, Spans};
use sigdet_network::{Clip, Framing};
use sigdet_scan::FrontEnd;

use crate::Error;
use crate::recordings::Corpus;
use crate::recordings::geometry::is_point;
use crate::recordings::pieces::Piece;

/// The kinds that are not to be detected, and that are still learned, most frequent first.
const MOST_OTHER_CLASSES: usize = 12;

/// For each class of the marks, its number in the network, if it is learned.
pub(super) fn class_numbers(corpus: &Corpus<'_>) -> Vec<Option<usize>> {
    let mut counts = vec![0_usize; corpus.classes()];
    for mark in corpus.recordings.iter().flat_map(|recording| recording.marks) {
        counts.resize(counts.len().max(mark.class + 1), 0);
        counts[mark.class] += 1;
    }
    let mut learned: Vec<usize> = (0..counts.len()).collect();
    learned[corpus.classes()..].sort_by_key(|&class| std::cmp::Reverse(counts[class]));
    learned.truncate(corpus.classes() + MOST_OTHER_CLASSES);
    (0..counts.len()).map(|class| learned.iter().position(|&other| other == class)).collect()
}

/// Where a clip's frames lie in its recording.
pub(super) struct Grid {
    first: f64,
    frames_per_second: f64,
}

impl Grid {
    pub(super) fn frame(&self, time: f64) -> f64 {
        time * self.frames_per_second - self.first
    }

    pub(super) fn frames(&self, seconds: Span) -> Span {
        Span { start: self.frame(seconds.start), end: self.frame(seconds.end) }
    }

    pub(super) fn seconds(&self, frames: Span) -> Span {
        let [start, end] =
            [frames.start, frames.end].map(|frame| (self.first + frame) / self.frames_per_second);
        Span { start, end }
    }
}

pub(super) fn clip(
    corpus: &Corpus<'_>,
    piece: &Piece,
    front_end: &FrontEnd,
    framing: &Framing,
    numbers: &[Option<usize>],
) -> Result<(Grid, Clip), Error> {
    corpus.monitor.report("reading", 0, 1)?;
    let recording = corpus.recordings[piece.recording];
    let prepared = front_end.prepare(recording.source.field(), recording.rate)?;
    let samples = prepared.process(recording.source)?;
    let frames_per_second = prepared.rate() / framing.hop as f64;
    let frame = |time: f64| {
        ((time * frames_per_second).ceil() as u64).min(framing.frame_count(samples.sample_count()))
    };
    let wanted = frame(piece.span.start)..frame(piece.span.end);
    let grid = Grid { first: wanted.start as f64, frames_per_second };

    let mut frames = framing.frames(&samples, prepared.highest(), wanted)?;
    for span in corpus.reserved[piece.recording].0.iter().map(|&span| grid.frames(span)) {
        frames.blank(span.start as usize..span.end.ceil() as usize);
    }
    let in_frames = |mark: &Mark| {
        let span = if is_point(mark.span.duration(), corpus.geometry.rate) {
            Span::around(mark.span.midpoint(), corpus.geometry.point_width)
        } else {
            mark.span
        };
        let class = numbers[mark.class].filter(|_| span.shared(piece.span) > 0.0)?;
        Some(Mark { span: grid.frames(span), class, band: None })
    };
    let marks = recording.marks.iter().filter_map(in_frames).collect();
    let unknown = corpus.unknown[piece.recording].meeting(piece.span);
    let unknown = Spans(unknown.iter().map(|&span| grid.frames(span)).collect());
    let vouched = corpus.vouched(piece.recording).filter(|&span| piece.holds(span));
    let vouched = vouched.map(|span| grid.frame(span.midpoint())).collect();
    Ok((grid, Clip { frames: frames.into(), marks, unknown, vouched }))
}
