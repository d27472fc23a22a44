//! Judges a candidate as it will be used: by scanning time that it was not trained on.

use std::sync::atomic::{AtomicU64, Ordering};

use rayon::prelude::*;
use sigdet_core::{Examples, Monitor, Random, Shape, Windows};
use sigdet_scan::{Event, FrontEnd, Scanner, Scanning, match_events};
use sigdet_stats::{Confusion, HeldOut};

use super::Annotated;
use super::cutting::{Cutter, Place, event_places};
use super::spans::Spans;
use super::timeline::Timeline;
use crate::candidates::{Candidate, Fitted, Task};
use crate::{Error, Options};

/// Each event window costs time in every scan, and more than this many add little.
const EVENT_WINDOWS: usize = 400;
/// The most background windows that a first model's mistakes add.
const MISTAKES: usize = 300;
/// Below this held-out F1 the task is hard as it stands, and has no accuracy to spare.
const SPARING_F1: f64 = 0.97;

pub(super) struct Contest<'a> {
    pub(super) recordings: &'a [Annotated<'a>],
    pub(super) front_end: FrontEnd,
    pub(super) spacing: usize,
    pub(super) cutter: Cutter<'a>,
    pub(super) timeline: Timeline,
    /// The times at which false peaks must be left for the promise.
    pub(super) reserved: Vec<Spans>,
    /// The times from which mistakes may be learned.
    pub(super) learnable: Vec<Spans>,
    pub(super) options: &'a Options,
    pub(super) monitor: &'a dyn Monitor,
    pub(super) folds_done: AtomicU64,
    pub(super) folds_expected: u64,
}

/// A window with its label and its block of time.
#[derive(Clone)]
pub(super) struct Cut {
    values: Vec<f64>,
    label: bool,
    block: usize,
}

/// A candidate's training windows, and how it did with them.
pub(super) struct Entry {
    pub(super) candidate: &'static dyn Candidate,
    pub(super) windows: Vec<Cut>,
    /// The peak of each event, and the highest of the other peaks.
    pub(super) peaks: HeldOut,
    pub(super) threshold: f64,
    head_start: f64,
    mistakes: Vec<Place>,
}

impl Entry {
    fn f1(&self) -> f64 {
        Confusion::at(self.peaks.scores(), self.peaks.labels(), self.threshold).f1()
    }

    /// The held-out loss in nats, less the head start. Below zero, nothing that follows can win.
    pub(super) fn loss(&self) -> f64 {
        self.peaks.total_log_loss() - self.head_start
    }
}

impl Contest<'_> {
    pub(super) fn shape(&self) -> Shape {
        Shape { length: self.front_end.window, field: self.front_end.output_field() }
    }

    pub(super) fn scanning(&self, candidate: &dyn Candidate) -> Scanning {
        let hop = candidate.hop(self.front_end.window);
        Scanning { front_end: self.front_end, hop, spacing: self.spacing.max(hop) }
    }

    pub(super) fn cut(&self, places: &[Place], label: bool) -> Result<Vec<Cut>, Error> {
        let labelled =
            |(place, values)| Cut { values, label, block: self.timeline.block_of(place) };
        Ok(self.cutter.cut(places)?.into_iter().map(labelled).collect())
    }

    /// Trains on the events and this background.
    pub(super) fn enter(
        &self,
        candidate: &'static dyn Candidate,
        background: &[Cut],
    ) -> Result<Entry, Error> {
        // A scan meets an event up to half a hop off centre, so training must too.
        let (hop, rate) =
            (self.scanning(candidate).hop, self.front_end.band.map_or(1.0, |band| band.rate));
        let events =
            event_places(self.recordings, if hop > 1 { EVENT_WINDOWS } else { 5 * EVENT_WINDOWS });
        let copies = (EVENT_WINDOWS / events.len()).clamp(1, hop.min(3));
        let mut random = Random::new(self.options.seed, 1);
        let mut windows = background.to_vec();
        for copy in 0..copies {
            let mut shift = || {
                ((copy as f64 + random.uniform()) / copies as f64 - 0.5) * (hop - 1) as f64 / rate
            };
            let shifted: Vec<Place> =
                events.iter().map(|&place| Place { time: place.time + shift(), ..place }).collect();
            // A copy stays in its event's block even if the shift crosses the boundary.
            let block_of = |place: Place| {
                self.timeline
                    .block_of(events[shifted.iter().position(|&other| other == place).unwrap_or(0)])
            };
            windows.extend(self.cutter.cut(&shifted)?.into_iter().map(|(place, values)| Cut {
                values,
                label: true,
                block: block_of(place),
            }));
        }
        self.validate(candidate, windows)
    }

    /// Trains again with the background that the entry mistook for events.
    pub(super) fn retry(&self, entry: &Entry) -> Result<Entry, Error> {
        self.validate(
            entry.candidate,
            [&entry.windows[..], &self.cut(&entry.mistakes, false)?].concat(),
        )
    }

    /// The entry's smoother form, unless that costs more than a point of held-out F1.
    ///
    /// Held-out time comes from the same recordings, so it cannot show what the smoother form
    /// gains on other patients, sites and days.
    pub(super) fn smoothed(&self, entry: Entry) -> Result<Entry, Error> {
        let Some(smoother) = entry.candidate.smoother().filter(|_| entry.f1() >= SPARING_F1) else {
            return Ok(entry);
        };
        let mut smooth = self.validate(smoother, entry.windows.clone())?;
        if smooth.f1() == 1.0 {
            return Ok(smooth);
        }
        // The few peaks that overlap are the least typical, and pull the threshold away from zero.
        let balanced = smooth.threshold;
        for eighths in 0..=8 {
            smooth.threshold = balanced * f64::from(eighths) / 8.0;
            if smooth.f1() >= entry.f1() - 0.01 {
                return Ok(smooth);
            }
        }
        Ok(entry)
    }

    /// Fits to the windows outside one fold, or to all.
    pub(super) fn fit(
        &self,
        candidate: &dyn Candidate,
        windows: &[Cut],
        left_out: Option<usize>,
    ) -> Result<(Fitted, Examples<'static>), Error> {
        let windows: Vec<&Cut> = windows
            .iter()
            .filter(|cut| Some(self.timeline.blocks[cut.block].fold) != left_out)
            .collect();
        let values = windows.iter().map(|cut| &cut.values[..]).collect::<Vec<_>>().concat();
        let (labels, blocks): (Vec<bool>, Vec<usize>) =
            windows.iter().map(|cut| (cut.label, cut.block)).unzip();
        let examples = Examples::new(Windows::new(values, self.shape())?, labels)?;
        let monitor = self.quietly();
        let task = Task {
            examples: &examples,
            groups: &blocks,
            is_for_scanning: true,
            options: self.options,
            monitor: &monitor,
        };
        let fitted = candidate.fit(&task)?;
        Ok((fitted, examples))
    }

    /// A monitor that may cancel, and shows only how many folds are done.
    fn quietly(&self) -> impl Monitor {
        |_: &str, _, _| {
            self.monitor.report(
                "validating on held-out time",
                self.folds_done.load(Ordering::Relaxed).min(self.folds_expected),
                self.folds_expected,
            )
        }
    }

    fn validate(
        &self,
        candidate: &'static dyn Candidate,
        windows: Vec<Cut>,
    ) -> Result<Entry, Error> {
        let scan_fold = |fold: usize| -> Result<(Vec<(usize, Event)>, f64), Error> {
            let Fitted { detector, head_start, .. } = self.fit(candidate, &windows, Some(fold))?.0;
            let mut peaks = Vec::new();
            for block in self.timeline.blocks.iter().filter(|block| block.fold == fold) {
                let Annotated { source, rate, .. } = self.recordings[block.recording];
                let scanner = Scanner::new(
                    detector.scorer(),
                    f64::NEG_INFINITY,
                    &self.scanning(candidate),
                    source.field(),
                    rate,
                )?;
                let found =
                    scanner.scan(source, scanner.windows_in(block.span), &self.quietly())?.0;
                peaks.extend(found.into_iter().map(|peak| (block.recording, peak)));
            }
            self.folds_done.fetch_add(1, Ordering::Relaxed);
            Ok((peaks, head_start))
        };
        let mut by_recording = vec![Vec::new(); self.recordings.len()];
        let mut head_start = 0.0;
        for fold in (0..self.timeline.folds).into_par_iter().map(scan_fold).collect::<Vec<_>>() {
            let (peaks, own_start) = fold?;
            head_start += own_start / self.timeline.folds as f64;
            peaks.into_iter().for_each(|(recording, peak)| by_recording[recording].push(peak));
        }
        let (peaks, mistakes) = self.judge(&by_recording)?;
        Ok(Entry { candidate, windows, threshold: peaks.threshold(), peaks, head_start, mistakes })
    }

    /// Labels the peaks by the annotations, and finds the worst mistakes.
    fn judge(&self, peaks: &[Vec<Event>]) -> Result<(HeldOut, Vec<Place>), Error> {
        let (mut hits, mut false_peaks) = (Vec::new(), Vec::new());
        for (recording, peaks) in peaks.iter().enumerate() {
            let width = peaks.first().map_or(0.0, |peak| peak.span.duration());
            for (peak, claim) in
                peaks.iter().zip(match_events(peaks, self.recordings[recording].events, width))
            {
                let place = Place { recording, time: peak.span.midpoint() };
                if claim.is_some() {
                    hits.push(peak.score);
                } else if !self.reserved[recording].contains(place.time) {
                    false_peaks.push((peak.score, place));
                }
            }
        }
        let events: usize = self.recordings.iter().map(|recording| recording.events.len()).sum();
        false_peaks.sort_by(|a, b| b.0.total_cmp(&a.0));
        let is_learnable = |place: &Place| self.learnable[place.recording].contains(place.time);
        let mistakes = false_peaks
            .iter()
            .map(|peak| peak.1)
            .filter(is_learnable)
            .take(MISTAKES.min(50 + 2 * events))
            .collect();

        // Peaks far below the events say nothing about the threshold.
        let mut scores: Vec<f64> =
            false_peaks.iter().take(100 + 3 * events).map(|peak| peak.0).collect();
        let (noise, lowest) =
            (scores.len(), scores.iter().chain(&hits).copied().fold(f64::INFINITY, f64::min));
        if noise == 0 {
            return Err(Error::NoBackground);
        }
        scores.extend(hits);
        // An event without a peak is missed at any useful threshold.
        scores.resize(noise + events, lowest);
        let labels = (0..scores.len()).map(|peak| peak >= noise).collect();
        Ok((HeldOut::new((0..scores.len()).collect(), scores, labels)?, mistakes))
    }
}
