//! Cuts windows from recordings, through the front end that scanning uses.

use rayon::prelude::*;
use sigdet_core::{Random, Span};
use sigdet_numeric::evenly;
use sigdet_scan::{FrontEnd, Prepared, Stretch};

use super::Annotated;
use super::spans::Spans;
use crate::Error;

/// The midpoint of a window.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Place {
    pub(super) recording: usize,
    pub(super) time: f64,
}

pub(super) struct Cutter<'a> {
    recordings: &'a [Annotated<'a>],
    prepared: Vec<Prepared>,
    length: usize,
}

impl<'a> Cutter<'a> {
    /// Cuts `length` samples at a time, which need not be the front end's window.
    pub(super) fn new(
        recordings: &'a [Annotated<'a>],
        front_end: &FrontEnd,
        length: usize,
    ) -> Result<Self, Error> {
        let prepare =
            |recording: &Annotated<'_>| front_end.prepare(recording.source.field(), recording.rate);
        Ok(Self {
            recordings,
            prepared: recordings.iter().map(prepare).collect::<Result<_, _>>()?,
            length,
        })
    }

    /// The window at each place, moved inside its recording if need be, unless it touches a gap.
    pub(super) fn cut(&self, places: &[Place]) -> Result<Vec<(Place, Vec<f64>)>, Error> {
        let cut_one = |stretch: &mut Stretch, &place: &Place| {
            let (source, prepared) =
                (self.recordings[place.recording].source, &self.prepared[place.recording]);
            let Some(latest) =
                prepared.sample_count(source.sample_count()).checked_sub(self.length as u64)
            else {
                return Ok(None);
            };
            let start = ((place.time * prepared.rate() - self.length as f64 / 2.0).round() as u64)
                .min(latest);
            prepared.read(source, start..start + self.length as u64, stretch)?;
            Ok(stretch.gaps().is_empty().then(|| (place, stretch.values().to_vec())))
        };
        let windows: Vec<Result<_, Error>> =
            places.par_iter().map_init(Stretch::default, cut_one).collect();
        windows.into_iter().filter_map(Result::transpose).collect()
    }
}

/// The midpoints of at most `most` events, evenly chosen.
pub(super) fn event_places(recordings: &[Annotated<'_>], most: usize) -> Vec<Place> {
    let of_recording = |(recording, annotated): (usize, &Annotated<'_>)| {
        annotated
            .events
            .iter()
            .map(|event| Place { recording, time: event.midpoint() })
            .collect::<Vec<_>>()
    };
    let all: Vec<Place> = recordings.iter().enumerate().flat_map(of_recording).collect();
    evenly(all.len(), most).map(|event| all[event]).collect()
}

/// About `count` places spread over each recording's set of times.
pub(super) fn spread_places(times: &[Spans], count: usize, random: &mut Random) -> Vec<Place> {
    // Ten times too many and a random tenth, so that no rhythm of the recording is followed.
    let step = times.iter().map(Spans::seconds).sum::<f64>() / (10 * count) as f64;
    let mut places = Vec::new();
    for (recording, spans) in times.iter().enumerate() {
        places.extend(
            spans
                .every(step, step * random.uniform())
                .into_iter()
                .map(|time| Place { recording, time }),
        );
    }
    random.shuffle(&mut places);
    places.truncate(count);
    places
}

/// The times of each recording that are more than `margin` seconds from any event.
pub(super) fn background(recordings: &[Annotated<'_>], margin: f64) -> Vec<Spans> {
    let of_recording = |recording: &Annotated<'_>| {
        let whole = Spans(vec![Span { start: 0.0, end: recording.seconds() }]);
        whole.without(recording.events.iter().map(|&event| super::spans::widened(event, margin)))
    };
    recordings.iter().map(of_recording).collect()
}
