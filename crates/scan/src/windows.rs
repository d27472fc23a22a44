//! Events as the peaks of the scores of overlapping windows.

use std::ops::Range;

use sigdet_core::{Event, ReadError, Scorer, Source, Span};
use sigdet_numeric::root_mean_square;
use sigdet_vector::with_simd;

use crate::peaks::peaks;
use crate::scanner::Finder;
use crate::{Coverage, Error, FrontEnd, Prepared};

/// A block has this many windows, to outweigh its context, if its values stay within these bounds.
const BLOCK_WINDOWS: usize = 480;
const FEWEST_BLOCK_VALUES: usize = 1 << 15;
const MOST_BLOCK_VALUES: usize = 1 << 20;

/// How a window is moved along a recording.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sliding {
    /// The samples from one window to the next.
    pub hop: usize,
    /// An event has the highest score for this many samples on each side.
    pub spacing: usize,
    /// Whether windows reach half beyond each end of a recording, so that every time has one.
    pub overhangs: bool,
}

impl Sliding {
    /// The most windows that the spacing may span.
    pub const WIDEST_SPACING: usize = 16;

    /// Checks that the settings are in range for this front end.
    pub fn check(&self, front_end: &FrontEnd) -> Result<(), Error> {
        front_end.check()?;
        let fits = front_end.shape().length <= FrontEnd::MAX_WINDOW
            && (1..=front_end.window).contains(&self.hop)
            && self.spacing <= Self::WIDEST_SPACING * front_end.window;
        fits.then_some(()).ok_or(Error::BadSettings)
    }
}

/// The search for one kind of event.
#[derive(Clone, Copy)]
pub struct Watch<'a> {
    /// What scores the windows.
    pub scorer: &'a dyn Scorer,
    /// A peak above this is an event.
    pub threshold: f64,
    /// The seconds that an event lasts, about its window's middle. The default is the window.
    pub duration: Option<f64>,
}

pub(crate) struct Windows<'a> {
    watches: Vec<Watch<'a>>,
    sliding: Sliding,
    length: usize,
    /// The samples by which the first window starts before the recording.
    overhang: usize,
    /// The hop in the samples of a scorer, for which the channels are interleaved.
    scorer_hop: usize,
    /// The windows that every scorer takes together.
    grain: usize,
}

/// Some windows and their neighbours, scored. Places count from window number `first`.
struct Block {
    first: u64,
    own: Range<usize>,
    /// For each kind.
    scores: Vec<Vec<f64>>,
    /// The windows that touch each gap.
    touched: Vec<Range<usize>>,
    /// The root mean square of the first window.
    level: f64,
}

/// Reads samples of every channel, interleaved as in [`FrontEnd::shape`] and mirrored beyond the
/// recording's ends.
pub fn read_windows(source: &dyn Source, wanted: Range<i64>) -> Result<Vec<f64>, ReadError> {
    let channels = source.channel_count();
    let parts = source.field().values_per_sample();
    let mut own = Vec::new();
    if channels == 1 {
        return source.read_mirrored(0, wanted, &mut own).map(|()| own);
    }
    let mut all = vec![0.0; (wanted.end - wanted.start) as usize * channels * parts];
    for channel in 0..channels {
        source.read_mirrored(channel, wanted.clone(), &mut own)?;
        for (all, own) in all.chunks_exact_mut(channels * parts).zip(own.chunks_exact(parts)) {
            all[channel * parts..].iter_mut().zip(own).for_each(|(to, from)| *to = *from);
        }
    }
    Ok(all)
}

/// Replaces missing values by zeros, and returns the runs of samples that had any.
fn take_gaps(values: &mut [f64], stride: usize) -> Vec<Range<usize>> {
    let mut gaps: Vec<Range<usize>> = Vec::new();
    if are_finite(values) {
        return gaps;
    }
    for (place, value) in values.iter_mut().enumerate().filter(|(_, value)| !value.is_finite()) {
        *value = 0.0;
        let sample = place / stride;
        match gaps.last_mut() {
            Some(last) if last.end >= sample => last.end = sample + 1,
            _ => gaps.push(sample..sample + 1),
        }
    }
    gaps
}

fn are_finite(values: &[f64]) -> bool {
    // A fold has no early exit, so it vectorises.
    with_simd!(|_simd| values.iter().fold(true, |all, value| all & value.is_finite()))
}

impl<'a> Windows<'a> {
    pub(crate) fn new(
        watches: Vec<Watch<'a>>,
        sliding: Sliding,
        front_end: &FrontEnd,
    ) -> Result<Self, Error> {
        sliding.check(front_end)?;
        let (length, shape) = (front_end.window, front_end.shape());
        if watches.iter().any(|watch| watch.scorer.shape() != shape) {
            return Err(Error::BadSettings);
        }
        let scorer_hop = sliding.hop * shape.length / length;
        let grains = watches.iter().map(|watch| watch.scorer.grain(scorer_hop));
        let grain = grains.max().ok_or(Error::BadSettings)?;
        let overhang = if sliding.overhangs { length / 2 } else { 0 };
        Ok(Self { watches, sliding, length, overhang, scorer_hop, grain })
    }

    /// The windows that decide which of a range are peaks, in whole grains.
    fn neighbourhood(&self, windows: &Range<u64>) -> Range<u64> {
        let grain = self.grain as u64;
        let spacing = self.spacing_in_windows() as u64;
        windows.start.saturating_sub(spacing) / grain * grain
            ..(windows.end + spacing).next_multiple_of(grain)
    }

    fn spacing_in_windows(&self) -> usize {
        self.sliding.spacing / self.sliding.hop
    }

    fn start_of(&self, window: u64) -> i64 {
        (window * self.sliding.hop as u64) as i64 - self.overhang as i64
    }

    fn samples_of(&self, windows: &Range<u64>) -> Range<i64> {
        self.start_of(windows.start)..self.start_of(windows.end - 1) + self.length as i64
    }

    fn score(
        &self,
        samples: &dyn Source,
        front_end: &Prepared,
        own: Range<u64>,
    ) -> Result<Block, Error> {
        let around = self.neighbourhood(&own);
        let around = around.start..around.end.min(self.step_count(samples.sample_count()));
        let count = (around.end - around.start) as usize;
        let width = front_end.settings().shape().width();
        let mut values = read_windows(samples, self.samples_of(&around))?;
        let gaps = take_gaps(&mut values, width / self.length);
        let touched: Vec<Range<usize>> = gaps.into_iter().map(|gap| self.touching(gap)).collect();
        let mut scores = vec![vec![0.0; count]; self.watches.len()];
        for (watch, scores) in self.watches.iter().zip(&mut scores) {
            watch.scorer.slide(&values, self.scorer_hop, scores);
            if !are_finite(scores) {
                return Err(Error::Overflow(self.start_of(own.start) as f64 / front_end.rate()));
            }
            for windows in &touched {
                scores[windows.start.min(count)..windows.end.min(count)].fill(f64::NEG_INFINITY);
            }
        }
        let own = (own.start - around.start) as usize..(own.end - around.start) as usize;
        let level = root_mean_square(&values[..width]);
        Ok(Block { first: around.start, own, scores, touched, level })
    }

    /// The places, among windows from the first sample on, of those that touch a gap.
    fn touching(&self, gap: Range<usize>) -> Range<usize> {
        let hop = self.sliding.hop;
        (gap.start + 1).saturating_sub(self.length).div_ceil(hop)..gap.end.div_ceil(hop)
    }
}

impl Finder for Windows<'_> {
    fn grid(&self) -> (f64, usize) {
        (self.length as f64 / 2.0 - self.overhang as f64, self.sliding.hop)
    }

    fn step_count(&self, sample_count: u64) -> u64 {
        let needed = if self.sliding.overhangs { 1 } else { self.length as u64 };
        sample_count.checked_sub(needed).map_or(0, |spare| spare / self.sliding.hop as u64 + 1)
    }

    fn block(&self, front_end: &FrontEnd) -> usize {
        let values =
            (BLOCK_WINDOWS * self.scorer_hop).clamp(FEWEST_BLOCK_VALUES, MOST_BLOCK_VALUES);
        let levels =
            front_end.equalising.map_or(0, |last| 2 * last.reach(front_end).iter().sum::<usize>());
        let context = levels.max(front_end.cfar_span.unwrap_or(0)) / self.sliding.hop;
        (values / self.scorer_hop).max(context).max(1).next_multiple_of(self.grain)
    }

    fn context(&self, steps: Range<u64>) -> Range<i64> {
        self.samples_of(&self.neighbourhood(&steps))
    }

    fn scores(
        &self,
        samples: &dyn Source,
        front_end: &Prepared,
        own: Range<u64>,
    ) -> Result<Vec<Vec<f64>>, Error> {
        let Block { own, scores, .. } = self.score(samples, front_end, own)?;
        Ok(scores.iter().map(|scores| scores[own.clone()].to_vec()).collect())
    }

    fn find(
        &self,
        samples: &dyn Source,
        front_end: &Prepared,
        own: Range<u64>,
    ) -> Result<(Vec<Event>, Coverage), Error> {
        let Block { first, own, scores, touched, level } = self.score(samples, front_end, own)?;
        let time = |place: usize, samples: f64| {
            (self.start_of(first + place as u64) as f64 + samples) / front_end.rate()
        };
        let midpoint = |place: usize| time(place, self.length as f64 / 2.0);

        let mut coverage =
            Coverage::of(Span { start: midpoint(own.start), end: midpoint(own.end) });
        coverage.add_level(level);
        let mut next_unskipped = own.start;
        for windows in &touched {
            let newly = windows.start.max(next_unskipped)..windows.end.min(own.end);
            if !newly.is_empty() {
                next_unskipped = newly.end;
                coverage.skip(Span { start: midpoint(newly.start), end: midpoint(newly.end) });
            }
        }

        let (spacing, mut found) = (self.spacing_in_windows(), Vec::new());
        for (class, (watch, scores)) in self.watches.iter().zip(&scores).enumerate() {
            let Watch { threshold, duration, .. } = *watch;
            for place in with_simd!(|_simd| peaks(scores, own.clone(), spacing, threshold)) {
                let window = Span { start: time(place, 0.0), end: time(place, self.length as f64) };
                let span =
                    duration.map_or(window, |seconds| Span::around(midpoint(place), seconds));
                found.push((place, Event { span, class, score: scores[place] }));
            }
        }
        found.sort_by_key(|&(place, _)| place);
        Ok((found.into_iter().map(|(_, event)| event).collect(), coverage))
    }
}
