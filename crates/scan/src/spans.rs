//! Events with their own start and end, from what each frame proposes.

use std::ops::Range;

use sigdet_core::{Event, Proposal, Proposer, Source, Span};

use crate::scanner::Finder;
use crate::{Coverage, Error, FrontEnd, Prepared};

/// The frames in a block, unless its events are so long that it needs more.
const BLOCK: usize = 8192;
/// With more channels than this, blocks are shorter, to take no more memory.
const FEW_CHANNELS: usize = 16;
/// The weight of each neighbour in a frame's score, which keeps one event from having two peaks.
const SMOOTHING: f32 = 0.22;
/// Past this many frames, an event's ends are too far from its centre to be told from there.
/// Shorter ones keep the length that they propose, as their neighbours may touch them.
const LONG: f32 = 48.0;

pub(crate) struct Spans<'a> {
    pub(crate) proposer: &'a dyn Proposer,
    pub(crate) thresholds: Vec<f64>,
}

/// The odds of a centre in each frame, with a share of its neighbours'.
fn scores(proposals: &[Proposal]) -> Vec<f64> {
    let smoothed = |frame: usize| {
        let own = proposals[frame].centre_odds;
        let odds = |other: usize| proposals.get(other).map(|proposal| proposal.centre_odds);
        let near = |other: usize| odds(other).filter(|odds| odds.is_finite()).unwrap_or(own);
        let beside = near(frame.wrapping_sub(1)) + near(frame + 1);
        f64::from((1.0 - 2.0 * SMOOTHING) * own + SMOOTHING * beside)
    };
    (0..proposals.len()).map(smoothed).collect()
}

/// The events of one kind whose scores are above a threshold, each with the frame of its peak.
/// Their spans are in frames from the first proposal, and reach at most `longest` from the peak.
///
/// Each peak of the odds of a centre is an event, unless a higher one covers half of either.
pub fn decode(
    proposals: &[Proposal],
    class: usize,
    longest: usize,
    threshold: f64,
) -> Vec<(usize, Event)> {
    let scores = scores(proposals);
    let peaks = crate::peaks::peaks(&scores, 0..scores.len(), 1, threshold);
    let event = |&peak: &usize| Event {
        span: span_at(proposals, peak, longest),
        class,
        score: scores[peak],
    };
    let events: Vec<Event> = peaks.iter().map(event).collect();

    let is_covered = |index: usize| {
        let (own, peak) = (events[index], peaks[index]);
        let near = peaks.partition_point(|&other| other + longest < peak)
            ..peaks.partition_point(|&other| other <= peak + longest);
        near.into_iter().any(|other| {
            let Event { span, score, .. } = events[other];
            let is_higher = score > own.score || (score == own.score && other < index);
            is_higher && 2.0 * span.shared(own.span) > span.duration().min(own.span.duration())
        })
    };
    (0..peaks.len())
        .filter(|&index| !is_covered(index))
        .map(|index| (peaks[index], events[index]))
        .collect()
}

/// The span that a peak proposes. A long one goes as far as the frames say that they are inside.
fn span_at(proposals: &[Proposal], peak: usize, longest: usize) -> Span {
    let Proposal { offset, length, inside_odds, .. } = proposals[peak];
    let span = if length > LONG && inside_odds > 0.0 {
        let is_inside = |proposal: &&Proposal| proposal.inside_odds > 0.0;
        let before = proposals[..peak].iter().rev().take(longest).take_while(is_inside).count();
        let after = proposals[peak..].iter().take(longest).take_while(is_inside).count();
        Span { start: (peak - before) as f64, end: (peak + after) as f64 }
    } else {
        Span::around(peak as f64 + 0.5 + f64::from(offset), length.into())
    };
    Span {
        start: span.start.max(peak as f64 - longest as f64),
        end: span.end.min((peak + longest) as f64),
    }
}

impl Spans<'_> {
    /// The frames that decide the events of some others: their rivals' peaks, and those spans.
    fn neighbourhood(&self, frames: &Range<u64>) -> Range<u64> {
        let reach = 2 * self.proposer.longest() as u64 + 2;
        frames.start.saturating_sub(reach)..frames.end + reach
    }
}

impl Finder for Spans<'_> {
    fn grid(&self) -> (f64, usize) {
        (self.proposer.hop() as f64 / 2.0, self.proposer.hop())
    }

    fn step_count(&self, sample_count: u64) -> u64 {
        sample_count.div_ceil(self.proposer.hop() as u64)
    }

    fn block(&self, front_end: &FrontEnd) -> usize {
        (BLOCK / front_end.channels.div_ceil(FEW_CHANNELS)).max(4 * self.proposer.longest())
    }

    fn context(&self, steps: Range<u64>) -> Range<i64> {
        self.proposer.context(self.neighbourhood(&steps))
    }

    fn scores(
        &self,
        samples: &dyn Source,
        front_end: &Prepared,
        own: Range<u64>,
    ) -> Result<Vec<Vec<f64>>, Error> {
        let around =
            own.start.saturating_sub(1)..self.step_count(samples.sample_count()).min(own.end + 1);
        let tracks = self.proposer.propose(samples, front_end.highest(), around.clone())?;
        let own = (own.start - around.start) as usize..(own.end - around.start) as usize;
        Ok(tracks.iter().map(|track| scores(track)[own.clone()].to_vec()).collect())
    }

    fn find(
        &self,
        samples: &dyn Source,
        front_end: &Prepared,
        own: Range<u64>,
    ) -> Result<(Vec<Event>, Coverage), Error> {
        let around = self.neighbourhood(&own);
        let around = around.start..around.end.min(self.step_count(samples.sample_count()));
        let tracks = self.proposer.propose(samples, front_end.highest(), around.clone())?;
        let own = (own.start - around.start) as usize..(own.end - around.start) as usize;
        let seconds = |frames: Span| {
            let time = |frame: f64| (around.start as f64 + frame) * self.proposer.hop() as f64;
            Span {
                start: time(frames.start) / front_end.rate(),
                end: time(frames.end) / front_end.rate(),
            }
        };
        let span_of = |frames: Range<usize>| {
            let span = seconds(Span { start: frames.start as f64, end: frames.end as f64 });
            Span { end: span.end.min(samples.sample_count() as f64 / front_end.rate()), ..span }
        };

        let mut coverage = Coverage::of(span_of(own.clone()));
        for frame in own.clone() {
            if tracks.iter().any(|track| track[frame].centre_odds.is_nan()) {
                return Err(Error::Overflow(span_of(frame..frame).start));
            } else if tracks[0][frame].centre_odds == f32::NEG_INFINITY {
                coverage.skip(span_of(frame..frame + 1));
            }
        }
        let mut found = Vec::new();
        for (class, (track, &threshold)) in tracks.iter().zip(&self.thresholds).enumerate() {
            found.extend(decode(track, class, self.proposer.longest(), threshold));
        }
        found.retain(|(peak, _)| own.contains(peak));
        found.sort_by_key(|&(peak, _)| peak);
        let events =
            found.into_iter().map(|(_, event)| Event { span: seconds(event.span), ..event });
        Ok((events.collect(), coverage))
    }
}
