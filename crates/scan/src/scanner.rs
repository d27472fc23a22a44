use std::ops::{AddAssign, Range};

use rayon::prelude::*;
use sigdet_core::{Field, Monitor, Scorer, Shape, Source, Span};
use sigdet_numeric::{root_mean_square, with_simd};

use crate::peaks::peaks;
use crate::{Error, FrontEnd, Prepared, Stretch};

/// A block has this many windows, to outweigh its context, if its samples stay within these bounds.
const BLOCK_WINDOWS: usize = 480;
const BLOCK_SAMPLES: [usize; 2] = [1 << 15, 1 << 20];
/// Blocks for each thread between two reports of progress.
const BLOCKS_PER_ROUND: usize = 64;

/// How a detector is moved along a recording.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Scanning {
    /// What is done to the samples first.
    pub front_end: FrontEnd,
    /// The samples from one window to the next.
    pub hop: usize,
    /// An event has the highest score for this many samples on each side.
    pub spacing: usize,
}

impl Scanning {
    /// Checks that the settings are in range, and suit a detector of this shape.
    pub fn check(&self, shape: Shape) -> Result<(), Error> {
        self.front_end.check()?;
        let fits =
            shape == Shape { length: self.front_end.window, field: self.front_end.output_field() };
        (fits && (1..=shape.length).contains(&self.hop) && self.spacing <= 16 * shape.length)
            .then_some(())
            .ok_or(Error::BadSettings)
    }
}

/// A peak of the score that is above the threshold.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Event {
    /// The window's number: it starts this many hops into the recording.
    pub window: u64,
    /// The window in seconds.
    pub span: Span,
    /// Its score.
    pub score: f64,
}

/// How much of a recording a scan could use, and how loud that was.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Coverage {
    /// The midpoints of all the windows, if there were any.
    pub extent: Option<Span>,
    /// The midpoints of the windows that were skipped because they touch a gap.
    pub skipped: Vec<Span>,
    log_level_sum: f64,
    level_count: u64,
}

impl Coverage {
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
        let start = self.extent.or(later.extent).map(|span| span.start);
        self.extent = start
            .zip(later.extent.or(self.extent))
            .map(|(start, last)| Span { start, end: last.end });
        self.log_level_sum += later.log_level_sum;
        self.level_count += later.level_count;
        for span in later.skipped {
            match self.skipped.last_mut() {
                Some(last) if last.end == span.start => last.end = span.end,
                _ => self.skipped.push(span),
            }
        }
    }
}

/// A detector and its threshold, ready for recordings of one kind and rate.
pub struct Scanner<'a> {
    scorer: &'a dyn Scorer,
    threshold: f64,
    settings: Scanning,
    front_end: Prepared,
}

impl<'a> Scanner<'a> {
    /// Prepares for recordings at `rate` samples a second.
    pub fn new(
        scorer: &'a dyn Scorer,
        threshold: f64,
        settings: &Scanning,
        field: Field,
        rate: f64,
    ) -> Result<Self, Error> {
        settings.check(scorer.shape())?;
        Ok(Self {
            scorer,
            threshold,
            settings: *settings,
            front_end: settings.front_end.prepare(field, rate)?,
        })
    }

    /// The number of windows in a recording of `input_count` samples.
    pub fn window_count(&self, input_count: u64) -> u64 {
        let spare = self
            .front_end
            .sample_count(input_count)
            .checked_sub(self.settings.front_end.window as u64);
        spare.map_or(0, |spare| spare / self.settings.hop as u64 + 1)
    }

    /// The windows whose midpoints lie in a span. Spans that adjoin share none and miss none.
    pub fn windows_in(&self, span: Span) -> Range<u64> {
        let first_from = |time: f64| {
            ((time * self.front_end.rate() - self.settings.front_end.window as f64 / 2.0)
                / self.settings.hop as f64)
                .ceil() as u64
        };
        first_from(span.start)..first_from(span.end)
    }

    /// Finds the events among a range of windows, in order, on all threads.
    pub fn scan(
        &self,
        source: &dyn Source,
        windows: Range<u64>,
        monitor: &dyn Monitor,
    ) -> Result<(Vec<Event>, Coverage), Error> {
        let windows = windows.start..windows.end.min(self.window_count(source.sample_count()));
        let Scanning { hop, front_end, .. } = self.settings;
        let samples = (BLOCK_WINDOWS * hop).clamp(BLOCK_SAMPLES[0], BLOCK_SAMPLES[1]);
        let least = samples.max(front_end.cfar_span.unwrap_or(0)) / hop;
        let block = least.next_multiple_of(self.scorer.grain(hop));
        let round = block * BLOCKS_PER_ROUND * rayon::current_num_threads();
        let (mut events, mut coverage) = (Vec::new(), Coverage::default());
        for first in windows.clone().step_by(round) {
            monitor.report("scanning", first - windows.start, windows.end - windows.start)?;
            let starts: Vec<u64> = (first..windows.end).take(round).step_by(block).collect();
            let scan_block = |buffers: &mut _, &start: &u64| {
                self.block(source, start..windows.end.min(start + block as u64), buffers)
            };
            let results: Vec<_> =
                starts.par_iter().map_init(Default::default, scan_block).collect();
            for result in results {
                let (found, covered) = result?;
                events.extend(found);
                coverage += covered;
            }
        }
        Ok((events, coverage))
    }

    /// The windows that decide which of a range are peaks, in whole grains of the scorer.
    fn neighbourhood(&self, windows: &Range<u64>) -> Range<u64> {
        let (grain, spacing) =
            (self.scorer.grain(self.settings.hop) as u64, self.spacing_in_windows() as u64);
        windows.start.saturating_sub(spacing) / grain * grain
            ..(windows.end + spacing).next_multiple_of(grain)
    }

    fn spacing_in_windows(&self) -> usize {
        self.settings.spacing / self.settings.hop
    }

    fn samples_of(&self, windows: &Range<u64>) -> Range<u64> {
        let hop = self.settings.hop as u64;
        windows.start * hop..(windows.end - 1) * hop + self.settings.front_end.window as u64
    }

    /// The input samples that the events among some windows depend on.
    pub(crate) fn context(&self, windows: Range<u64>) -> Range<i64> {
        self.front_end.context(&self.samples_of(&self.neighbourhood(&windows)))
    }

    pub(crate) fn field(&self) -> Field {
        self.settings.front_end.field
    }

    fn block(
        &self,
        source: &dyn Source,
        own: Range<u64>,
        (stretch, scores): &mut (Stretch, Vec<f64>),
    ) -> Result<(Vec<Event>, Coverage), Error> {
        let (hop, length, rate) = (
            self.settings.hop as u64,
            self.settings.front_end.window as u64,
            self.front_end.rate(),
        );
        let around = self.neighbourhood(&own);
        let around = around.start..around.end.min(self.window_count(source.sample_count()));
        self.front_end.read(source, self.samples_of(&around), stretch)?;
        scores.resize((around.end - around.start) as usize, 0.0);
        self.scorer.slide(stretch.values(), hop as usize, scores);
        if !with_simd!(|_simd| scores.iter().fold(true, |all, score| all & score.is_finite())) {
            return Err(Error::Overflow((own.start * hop) as f64 / rate));
        }

        let place = |window: u64| (window.clamp(around.start, around.end) - around.start) as usize;
        let midpoint = |window: u64| ((window * hop) as f64 + length as f64 / 2.0) / rate;
        let extent = Some(Span { start: midpoint(own.start), end: midpoint(own.end) });
        let mut coverage = Coverage { extent, ..Default::default() };
        let mut next_unskipped = own.start;
        for gap in stretch.gaps() {
            let touched =
                (gap.start + 1).saturating_sub(length).div_ceil(hop)..gap.end.div_ceil(hop);
            scores[place(touched.start)..place(touched.end)].fill(f64::NEG_INFINITY);
            let newly = touched.start.max(next_unskipped)..touched.end.min(own.end);
            if !newly.is_empty() {
                next_unskipped = newly.end;
                coverage += Coverage {
                    skipped: vec![Span { start: midpoint(newly.start), end: midpoint(newly.end) }],
                    ..Default::default()
                };
            }
        }
        let level = root_mean_square(&stretch.values()[..self.scorer.shape().width()]);
        if level > 0.0 {
            (coverage.log_level_sum, coverage.level_count) = (level.ln(), 1);
        }

        let event = |place: usize| {
            let window = around.start + place as u64;
            let span = Span {
                start: (window * hop) as f64 / rate,
                end: (window * hop + length) as f64 / rate,
            };
            Event { window, span, score: scores[place] }
        };
        let peaks = with_simd!(|_simd| peaks(
            scores,
            place(own.start)..place(own.end),
            self.spacing_in_windows(),
            self.threshold
        ));
        Ok((peaks.into_iter().map(event).collect(), coverage))
    }
}
