//! Picks places in recordings, and cuts out the samples around them.

use std::ops::Range;

use rayon::prelude::*;
use sigdet_core::{Random, Source, Spans};
use sigdet_numeric::evenly;
use sigdet_scan::FrontEnd;

use super::Annotated;
use crate::Error;

/// A time in one of several recordings.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Place {
    pub(super) recording: usize,
    pub(super) time: f64,
}

/// The `length` samples at `rate` around each place, moved inside the recording if need be. Each
/// channel gives a stretch of its own. A place with missing samples gives none.
pub(super) fn cut(
    recordings: &[Annotated<'_>],
    places: &[Place],
    rate: f64,
    length: usize,
) -> Result<Vec<Vec<f64>>, Error> {
    let cut_one = |&Place { recording, time }: &Place| -> Result<Vec<Vec<f64>>, Error> {
        let Annotated { source, rate: own_rate, .. } = recordings[recording];
        let front_end = FrontEnd::plain(source.field(), source.channel_count(), Some(rate), 1);
        let prepared = front_end.prepare(source.field(), own_rate)?;
        let source = prepared.process(source)?;
        let Some(latest) = source.sample_count().checked_sub(length as u64) else {
            return Ok(Vec::new());
        };
        let start = ((time * rate - length as f64 / 2.0).round() as u64).min(latest);
        let width = length * source.field().values_per_sample();
        let mut stretches = vec![vec![0.0; width]; source.channel_count()];
        for (channel, values) in stretches.iter_mut().enumerate() {
            source.read(channel, start, values)?;
        }
        let is_whole = stretches.iter().flatten().all(|value| value.is_finite());
        Ok(if is_whole { stretches } else { Vec::new() })
    };
    let cuts: Vec<_> = places.par_iter().map(cut_one).collect();
    Ok(cuts.into_iter().collect::<Result<Vec<_>, _>>()?.into_iter().flatten().collect())
}

/// The midpoints of at most `most` marks of some classes, evenly chosen.
pub(super) fn mark_places(
    recordings: &[Annotated<'_>],
    classes: Range<usize>,
    most: usize,
) -> Vec<Place> {
    let mut all = Vec::new();
    for (recording, annotated) in recordings.iter().enumerate() {
        all.extend(
            annotated.spans(classes.clone()).map(|span| Place { recording, time: span.midpoint() }),
        );
    }
    evenly(all.len(), most).map(|mark| all[mark]).collect()
}

/// About `count` places spread over each recording's set of times.
pub(super) fn spread_places(times: &[Spans], count: usize, random: &mut Random) -> Vec<Place> {
    // Ten times too many and a random tenth, so that no rhythm of the recording is followed.
    let step = Spans::total(times) / (10 * count) as f64;
    let mut places = Vec::new();
    for (recording, spans) in times.iter().enumerate() {
        let times = spans.every(step, step * random.uniform());
        places.extend(times.into_iter().map(|time| Place { recording, time }));
    }
    random.shuffle(&mut places);
    places.truncate(count);
    places
}
