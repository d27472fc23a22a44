use sigdet_core::{Samples, Source};
use sigdet_scan::{FrontEnd, read_windows};

use crate::Error;
use crate::recordings::Corpus;
use crate::recordings::pieces::Piece;

/// A piece and half a window on each side, after the front end.
pub(super) struct Stretch {
    pub(super) samples: Samples<'static>,
    pub(super) rate: f64,
    /// The time of the first sample.
    pub(super) start: f64,
}

impl Stretch {
    pub(super) fn read(
        corpus: &Corpus<'_>,
        piece: &Piece,
        front_end: &FrontEnd,
    ) -> Result<Self, Error> {
        corpus.monitor.report("reading", 0, 1)?;
        let recording = corpus.recordings[piece.recording];
        let prepared = front_end.prepare(recording.source.field(), recording.rate)?;
        let source = prepared.process(recording.source)?;
        let rate = prepared.rate();
        let window = front_end.window as i64;
        let sample = |time: f64| {
            ((time * rate).round() as i64).min(source.sample_count() as i64 - 1) - window / 2
        };
        let wanted = sample(piece.span.start)..sample(piece.span.end) + window;
        let (field, channels) = (source.field(), source.channel_count());
        let mut samples =
            Samples { values: read_windows(&source, wanted.clone())?.into(), field, channels };
        let (stride, start) = (samples.stride(), wanted.start as f64 / rate);
        let values = samples.values.to_mut();
        for span in &corpus.reserved[piece.recording].0 {
            let [from, to] = [span.start, span.end]
                .map(|time| values.len().min(((time - start) * rate) as usize * stride));
            values[from..to].fill(f64::NAN);
        }
        Ok(Self { samples, rate, start })
    }

    /// The window about a time, unless it touches a gap.
    pub(super) fn window(&self, time: f64, length: usize) -> Option<&[f64]> {
        let first = ((time - self.start) * self.rate - length as f64 / 2.0).round() as usize;
        let first = first.min(self.samples.sample_count() as usize - length);
        let values =
            &self.samples.values[first * self.samples.stride()..][..length * self.samples.stride()];
        values.iter().all(|value| value.is_finite()).then_some(values)
    }
}
