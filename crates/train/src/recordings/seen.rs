//! Which background is new evidence: not trained on, not a copy, and not digital silence.
//!
//! Landmarks are taken from a recording here and there. Where one of them turns up again, so does
//! the time around it.

use std::collections::HashMap;

use rayon::prelude::*;
use sigdet_core::{Monitor, Note, Source, Span, Spans, note};
use sigdet_numeric::{evenly, smallest_step};
use sigdet_pipeline::Fingerprint;

use super::Annotated;
use super::cutting::Place;
use crate::Error;

/// The landmarks that are taken from all the time together, besides one from each stretch of it.
const LANDMARKS: f64 = 512.0;
/// The samples that are searched for each, and the fewest from one search to the next.
const SEARCHED: u64 = 1024;
/// The samples that are examined at once.
const CHUNK: u64 = 1 << 16;

/// A landmark's hash, and where it is.
type Landmark = (u64, Place);

/// The fingerprint of the stretches that training saw, each in one of the recordings.
pub(super) fn fingerprint(
    recordings: &[Annotated<'_>],
    stretches: &[(usize, Span)],
) -> Result<Fingerprint, Error> {
    let (landmarks, reach) = take_landmarks(recordings, stretches)?;
    Ok(Fingerprint::new(landmarks.into_iter().map(|(hash, _)| hash).collect(), reach))
}

/// What is left of each recording's background, and a note if that is not all.
pub(super) fn fresh(
    recordings: &[Annotated<'_>],
    background: &[Spans],
    trained: &Fingerprint,
    monitor: &dyn Monitor,
) -> Result<(Vec<Spans>, Option<Note>), Error> {
    let whole = recordings.iter().map(|recording| Span { start: 0.0, end: recording.seconds() });
    let (landmarks, reach) = take_landmarks(recordings, &whole.enumerate().collect::<Vec<_>>())?;
    let earliest: HashMap<u64, Place> = landmarks.into_iter().rev().collect();

    let stale_in = |recording: usize, start: u64| -> Result<Vec<Span>, Error> {
        monitor.report("looking for copies", recording as u64, recordings.len() as u64)?;
        let Annotated { source, rate, .. } = recordings[recording];
        let samples = read(source, start, CHUNK + 2 * Fingerprint::LANDMARK_REACH as u64)?;
        let time = |place: usize| (start + place as u64) as f64 / rate;
        if smallest_step(&samples).is_infinite() {
            return Ok(vec![Span { start: time(0), end: time(samples.len()) }]);
        }
        let stale = |(place, hash)| {
            let is_earlier =
                |first: &Place| (first.recording, first.time) < (recording, time(place));
            let copied = earliest.get(&hash).is_some_and(is_earlier).then_some(reach);
            let seen = (trained.has(hash) == Some(true)).then_some(trained.reach);
            seen.or(copied).map(|reach| Span::around(time(place), 2.0 * reach))
        };
        Ok(Fingerprint::landmarks(&samples).filter_map(stale).collect())
    };
    let fresh_in = |(recording, spans): (usize, &Spans)| -> Result<Spans, Error> {
        let chunks = 0..recordings[recording].source.sample_count().div_ceil(CHUNK);
        let stale = chunks.into_par_iter().map(|chunk| stale_in(recording, chunk * CHUNK));
        Ok(spans.without(stale.collect::<Result<Vec<_>, _>>()?.into_iter().flatten()))
    };
    let fresh: Vec<Spans> =
        background.iter().enumerate().map(fresh_in).collect::<Result<_, _>>()?;

    let [all, left] = [background, &fresh].map(Spans::total);
    let note = note!(
        "left out {:.0} of the {all:.0} s of background, which training saw, or which are copies \
         or digital silence",
        all - left
    );
    Ok((fresh, (left < all).then_some(note)))
}

/// Landmarks in order, with the seconds on each side that each stands for.
fn take_landmarks(
    recordings: &[Annotated<'_>],
    stretches: &[(usize, Span)],
) -> Result<(Vec<Landmark>, f64), Error> {
    let searched = recordings.iter().map(|own| SEARCHED as f64 / own.rate).fold(0.0, f64::max);
    let seconds: f64 = stretches.iter().map(|(_, span)| span.duration()).sum();
    let step = (seconds / LANDMARKS).max(searched);
    let mut places = Vec::new();
    for &(recording, span) in stretches {
        let even_step = span.duration() / (span.duration() / step).ceil();
        let times = Spans(vec![span]).every(even_step, even_step / 2.0);
        places.extend(times.into_iter().map(|time| Place { recording, time }));
    }
    let take = |&Place { recording, time }: &Place| -> Result<Option<Landmark>, Error> {
        let Annotated { source, rate, .. } = recordings[recording];
        let start = ((time * rate) as u64).saturating_sub(SEARCHED / 2);
        let first = Fingerprint::landmarks(&read(source, start, SEARCHED)?).next();
        let time = |place: usize| (start + place as u64) as f64 / rate;
        Ok(first.map(|(place, hash)| (hash, Place { recording, time: time(place) })))
    };
    let places: Vec<Place> =
        evenly(places.len(), Fingerprint::CAPACITY).map(|place| places[place]).collect();
    let landmarks: Vec<Option<Landmark>> = places.par_iter().map(take).collect::<Result<_, _>>()?;
    Ok((landmarks.into_iter().flatten().collect(), step + searched))
}

/// At most `count` samples of the first channel, or their real parts.
fn read(source: &dyn Source, start: u64, count: u64) -> Result<Vec<f64>, Error> {
    let parts = source.field().values_per_sample();
    let mut values = vec![0.0; count.min(source.sample_count() - start) as usize * parts];
    source.read(0, start, &mut values)?;
    Ok(values.into_iter().step_by(parts).collect())
}
