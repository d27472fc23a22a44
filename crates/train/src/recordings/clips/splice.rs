//! Lays clips end to end as a few recordings, without copying their samples.

use sigdet_core::{Field, Mark, Random, ReadError, Source, Span, Spans};
use sigdet_numeric::median;
use sigdet_scan::{FrontEnd, Prepared};

use super::Clip;
use crate::{Annotated, Error};

/// The recordings that are made. They share no clip, so that held-out ones are new.
const SPLICED: usize = 4;
/// The pieces of background before each event. Each is about as long as a clip of an event.
const PIECES_BETWEEN: usize = 3;
const STREAM: u64 = 4;

/// The clips, at the lowest of their rates.
pub(super) struct Splicer<'a> {
    clips: &'a [Clip<'a>],
    rate: f64,
    /// One for each rate, and for each clip the place of its own.
    resamplers: Vec<(f64, Prepared)>,
    resampler_of: Vec<usize>,
}

/// Some samples of a clip.
#[derive(Clone, Copy)]
struct Cut {
    clip: usize,
    first: u64,
    count: u64,
}

/// Cuts laid end to end.
pub(super) struct Spliced<'a> {
    splicer: &'a Splicer<'a>,
    /// Each with the sample at which it starts.
    cuts: Vec<(u64, Cut)>,
    marks: Vec<Mark>,
    unexamined: Spans,
}

impl<'a> Splicer<'a> {
    pub(super) fn new(clips: &'a [Clip<'a>]) -> Result<Self, Error> {
        let rate = clips.iter().map(|clip| clip.rate).fold(f64::INFINITY, f64::min);
        let (mut resamplers, mut resampler_of) = (Vec::new(), Vec::new());
        for clip in clips {
            let known = resamplers.iter().position(|&(own, _)| own == clip.rate);
            resampler_of.push(known.unwrap_or(resamplers.len()));
            if known.is_none() {
                let field = clips[0].source.field();
                let channels = clip.source.channel_count();
                let front_end = FrontEnd::plain(field, channels, Some(rate), 1);
                resamplers.push((clip.rate, front_end.prepare(clip.source.field(), clip.rate)?));
            }
        }
        Ok(Self { clips, rate, resamplers, resampler_of })
    }

    fn resampler(&self, clip: usize) -> &Prepared {
        &self.resamplers[self.resampler_of[clip]].1
    }

    fn whole(&self, clip: usize) -> Cut {
        Cut {
            clip,
            first: 0,
            count: self.resampler(clip).sample_count(self.clips[clip].source.sample_count()),
        }
    }

    pub(super) fn splice(&'a self, events: &[Span], seed: u64) -> Result<Vec<Spliced<'a>>, Error> {
        let mut random = Random::new(seed, STREAM);
        let (mut examples, background): (Vec<Cut>, Vec<Cut>) = (0..self.clips.len())
            .map(|clip| self.whole(clip))
            .partition(|cut| self.clips[cut.clip].class.is_some());
        let usual =
            median(examples.iter().map(|cut| cut.count as f64).collect()).unwrap_or(1.0) as u64;
        let pieces_of = |&Cut { clip, count, .. }: &Cut| {
            let pieces = (count / usual).max(1);
            let edge = move |piece: u64| piece * count / pieces;
            (0..pieces).map(move |piece| Cut {
                clip,
                first: edge(piece),
                count: edge(piece + 1) - edge(piece),
            })
        };
        let pieces: Vec<Cut> = background.iter().flat_map(pieces_of).collect();
        if pieces.is_empty() {
            return Err(Error::NoBackground);
        }
        random.shuffle(&mut examples);
        examples.sort_by_key(|cut| self.clips[cut.clip].class);

        let count = SPLICED.min(pieces.len());
        let spliced = |part: usize| {
            let mut own: Vec<Cut> = examples.iter().skip(part).step_by(count).copied().collect();
            let pieces = &pieces[part * pieces.len() / count..(part + 1) * pieces.len() / count];
            let wanted = pieces.len().max(PIECES_BETWEEN * own.len());
            own.extend(pieces.iter().cycle().take(wanted));
            random.shuffle(&mut own);
            Spliced::new(self, own, events)
        };
        Ok((0..count).map(spliced).collect())
    }
}

impl<'a> Spliced<'a> {
    fn new(splicer: &'a Splicer<'a>, cuts: Vec<Cut>, events: &[Span]) -> Self {
        let mut spliced =
            Self { splicer, cuts: Vec::new(), marks: Vec::new(), unexamined: Spans::default() };
        for cut in cuts {
            let first = spliced.sample_count();
            spliced.cuts.push((first, cut));
            let Some(class) = splicer.clips[cut.clip].class else { continue };
            let [start, end] =
                [first, first + cut.count].map(|sample| sample as f64 / splicer.rate);
            let event = events[cut.clip];
            let span = Span { start: start + event.start, end: end.min(start + event.end) };
            spliced.marks.push(Mark { span, class, band: None });
            // The rest of the clip may hold more of them.
            spliced.unexamined.0.push(Span { start, end });
        }
        spliced
    }

    pub(super) fn annotated(&self) -> Annotated<'_> {
        let complete = Annotated::complete(self, self.splicer.rate, &self.marks);
        Annotated { unexamined: &self.unexamined.0, ..complete }
    }

    fn cuts_from(&self, sample: u64) -> &[(u64, Cut)] {
        &self.cuts[self.cuts.partition_point(|&(first, _)| first <= sample) - 1..]
    }

    /// The clip that has a span's midpoint, and the span's times in it.
    pub(super) fn origin(&self, span: Span) -> (usize, Span) {
        let (first, cut) = self.cuts_from((span.midpoint() * self.splicer.rate) as u64)[0];
        let shift = (cut.first as f64 - first as f64) / self.splicer.rate;
        (cut.clip, Span { start: span.start + shift, end: span.end + shift })
    }
}

impl Source for Spliced<'_> {
    fn field(&self) -> Field {
        self.splicer.clips[0].source.field()
    }

    fn channel_count(&self) -> usize {
        self.splicer.clips[0].source.channel_count()
    }

    fn sample_count(&self) -> u64 {
        self.cuts.last().map_or(0, |(first, cut)| first + cut.count)
    }

    fn read(
        &self,
        channel: usize,
        mut start: u64,
        mut values: &mut [f64],
    ) -> Result<(), ReadError> {
        let parts = self.field().values_per_sample();
        for &(first, Cut { clip, first: offset, count }) in self.cuts_from(start) {
            let taken = values.len().min((first + count - start) as usize * parts);
            let Some(own) = values.split_off_mut(..taken).filter(|own| !own.is_empty()) else {
                break;
            };
            let source = self.splicer.resampler(clip).process(self.splicer.clips[clip].source)?;
            source.read(channel, offset + start - first, own)?;
            start = first + count;
        }
        Ok(())
    }
}
