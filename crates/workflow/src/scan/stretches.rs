//! Cuts an archive into tasks. Files that follow each other without a gap are scanned as one
//! recording, a few at a time.

use std::ops::Range;
use std::path::PathBuf;

use rayon::prelude::*;
use sigdet_core::{Event, Monitor, Span, Unmonitored};
use sigdet_io::{Outline, Recording, runs};
use sigdet_pipeline::Model;

use super::ChannelScan;
use super::single::{note_background, scan_signal, scan_source};
use crate::channels::Opened;
use crate::notes::report_losses;
use crate::{Error, Listener, Reading, Signal};

/// A stretch is at least this many times as long as its overlap with its neighbours, since the
/// overlap is read twice.
const LEAST_REACHES: f64 = 8.0;

/// One recording of a run.
#[derive(Clone, Debug)]
pub struct Member {
    /// Its place among those that are scanned.
    pub place: usize,
    /// Its files.
    pub files: Vec<PathBuf>,
    /// Its time in the run. That of a recording that has no neighbour need not be known.
    pub span: Span,
}

/// Some recordings of a run, and as many of their neighbours as their events depend on.
#[derive(Clone, Debug)]
pub struct Stretch {
    /// All of those, in order.
    pub members: Vec<Member>,
    /// The ones that it scans.
    pub own: Range<usize>,
}

/// The tasks that scan some recordings.
pub fn plan_scan(model: &Model, signals: &[Signal<'_>], reading: &Reading) -> Vec<Stretch> {
    let options = reading.recording_options(Some(model));
    let outline =
        |signal: &Signal<'_>| (signals.len() > 1).then(|| Outline::of(signal.files(), &options))?;
    let outlines: Vec<Option<Outline>> = signals.par_iter().map(outline).collect();
    let cut = |run: Vec<(usize, f64)>| {
        let member = |&(place, start): &(usize, f64)| {
            let end = start + outlines[place].as_ref().map_or(0.0, |own| own.seconds);
            Member { place, files: signals[place].files().into(), span: Span { start, end } }
        };
        let members: Vec<Member> = run.iter().map(member).collect();
        let outline = outlines[run[0].0].as_ref().filter(|_| run.len() > 1);
        match outline.and_then(|own| Some((model.scanner(own.field, own.rate).ok()?, own.rate))) {
            Some((scanner, rate)) => cut_run(&members, |span| scanner.reach_of(span, rate)),
            // A run that cannot be scanned is split up, so that each file gives its own error.
            None => {
                members.into_iter().map(|own| Stretch { members: vec![own], own: 0..1 }).collect()
            }
        }
    };
    runs(&outlines).into_iter().flat_map(cut).collect()
}

fn cut_run(members: &[Member], reach_of: impl Fn(Span) -> Span) -> Vec<Stretch> {
    let least = LEAST_REACHES * reach_of(Span { start: 0.0, end: 0.0 }).duration();
    let (mut stretches, mut first) = (Vec::new(), 0);
    while first < members.len() {
        let start = members[first].span.start;
        let end = members.partition_point(|own| own.span.start < start + least).max(first + 1);
        let reach = reach_of(Span { start, end: members[end - 1].span.end });
        let from =
            members.partition_point(|own| own.span.end <= reach.start).min(first.saturating_sub(1));
        let to = members
            .partition_point(|own| own.span.start < reach.end)
            .max(members.len().min(end + 1));
        stretches
            .push(Stretch { members: members[from..to].into(), own: first - from..end - from });
        first = end;
    }
    stretches
}

impl Stretch {
    /// The members that it scans.
    pub fn own(&self) -> &[Member] {
        &self.members[self.own.clone()]
    }

    /// A member's time, up to the start of the next.
    fn share(&self, member: usize) -> Span {
        let own = self.members[member].span;
        Span { end: self.members.get(member + 1).map_or(own.end, |next| next.span.start), ..own }
    }

    /// The events that begin in each member, up to the last of its own, in that member's time.
    fn by_member(&self, events: Vec<Event>) -> Vec<Vec<Event>> {
        let members = &self.members[..self.own.end];
        let mut each = vec![Vec::new(); members.len()];
        for event in events {
            let Span { start, end } = event.span;
            let member = members.partition_point(|own| own.span.start <= start).saturating_sub(1);
            let origin = members[member].span.start;
            let span = Span { start: (start - origin).max(0.0), end: end - origin };
            each[member].push(Event { span, ..event });
        }
        each
    }

    /// Finds the events whose centres are in its own members, and `within` some seconds of their
    /// start. Each goes to the place of the member in which it begins, which may be the one before.
    pub fn scan(
        &self,
        model: &Model,
        reading: &Reading,
        within: Option<Span>,
        monitor: &dyn Monitor,
        listener: &dyn Listener,
    ) -> Result<Vec<(usize, ChannelScan)>, Error> {
        if let [Member { place, files, .. }] = &self.members[..] {
            let scans = scan_signal(
                model,
                &Signal::Files(files.clone()),
                reading,
                within,
                monitor,
                listener,
            )?;
            return Ok(scans.into_iter().map(|scan| (*place, scan)).collect());
        }
        // A neighbour that does not open is a gap here, and fails in its own stretch.
        let open = |(index, member): (usize, &Member)| match self.own.contains(&index) {
            true => reading.open(&member.files, Some(model), listener).map(Some),
            false => Ok(reading.open(&member.files, Some(model), &Unmonitored).ok()),
        };
        let parts: Vec<Option<Recording>> =
            self.members.iter().enumerate().map(open).collect::<Result<_, _>>()?;
        let placed = self
            .members
            .iter()
            .zip(&parts)
            .filter_map(|(own, part)| Some((own.span.start, part.as_ref()?)));
        let placed: Vec<_> = placed.collect();
        let end = self.members[self.members.len() - 1].span.end;
        let Some(first) = &parts[self.own.start] else { return Ok(Vec::new()) };
        let run = Opened::File(first.joined(&placed, end, &reading.recording_options(Some(model))));

        let start = self.share(self.own.start).start;
        let end = self.members.get(self.own.end).map_or(f64::INFINITY, |next| next.span.start);
        let within = within.unwrap_or(Span { start: 0.0, end: f64::INFINITY });
        let span = Span { start: start + within.start, end: end.min(start + within.end) };
        let (path, mut scans) = (&*self.own()[0].files[0], Vec::new());
        for set in reading.channel_sets(&run, path, Some(model), listener)? {
            let (events, coverage) = scan_source(model, path, &set, Some(span), monitor)?;
            let is_unlike_promised =
                note_background(model, &coverage, events.len(), path, listener);
            for (index, events) in self.by_member(events).into_iter().enumerate() {
                let Member { place, files, span } = &self.members[index];
                let is_own = self.own.contains(&index);
                if !is_own && events.is_empty() {
                    continue;
                }
                let coverage = coverage.part(self.share(index));
                let mut scan = ChannelScan::new(files, &set, events, &coverage);
                scan.timeline =
                    parts[index].as_ref().and_then(|own| own.description().timeline.clone());
                scan.seconds = span.duration();
                if is_own {
                    scan.is_unlike_promised = is_unlike_promised;
                    scan.is_damaged = parts[index]
                        .as_ref()
                        .is_some_and(|own| report_losses(own.losses(), listener));
                    scan.note_gaps(model, &coverage, listener);
                }
                scans.push((*place, scan));
            }
        }
        Ok(scans)
    }
}

/// Puts the results of stretches in the order of the recordings, one for each set of channels.
pub(crate) fn gather(mut parts: Vec<(usize, ChannelScan)>) -> Vec<ChannelScan> {
    parts.sort_by_key(|&(place, _)| place);
    let mut scans: Vec<(usize, ChannelScan)> = Vec::new();
    for (place, part) in parts {
        let mut same_recording = scans.iter_mut().rev().take_while(|own| own.0 == place);
        // What a later stretch adds has no time of its own.
        let is_addition = part.scored_seconds + part.skipped_seconds == 0.0;
        match same_recording.find(|own| is_addition && own.1.channel == part.channel) {
            Some((_, earlier)) => earlier.events.extend(part.events),
            None => scans.push((place, part)),
        }
    }
    scans.into_iter().map(|(_, scan)| scan).collect()
}
