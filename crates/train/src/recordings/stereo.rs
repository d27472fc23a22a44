//! Tells ordinary stereo sound, whose channels are near copies, from channels that differ.

use sigdet_core::Random;
use sigdet_numeric::{dot, median};
use sigdet_pipeline::is_stereo_sound;

use super::Annotated;
use super::annotated::unmarked;
use super::cutting::{Place, cut, mark_places, spread_places};
use crate::Error;

/// The stretches that are examined at marks, and again elsewhere, and the samples in each.
const STRETCHES: usize = 100;
const SHORTEST_STRETCH: f64 = 256.0;
const LONGEST_STRETCH: f64 = 32_768.0;
/// With this correlation the mean of two channels keeps nine tenths of what they share.
const NEAR_COPIES: f64 = 0.8;
/// A sound is in both channels if the weaker has this share of the stronger's power.
const LEAST_BALANCE: f64 = 0.1;

/// Whether to train on the mean of each recording's channels. If not, all have as many.
pub(super) fn should_mix(recordings: &[Annotated<'_>], classes: usize) -> Result<bool, Error> {
    let channels = |recording: &Annotated<'_>| recording.source.channel_count();
    let is_stereo =
        |own: &Annotated<'_>| is_stereo_sound(own.source.field(), channels(own), own.rate);
    let expected = channels(&recordings[0]);
    match recordings.iter().position(|recording| channels(recording) != expected) {
        None if recordings.iter().all(is_stereo) => are_near_copies(recordings, classes),
        None => Ok(false),
        Some(_) if recordings.iter().all(|own| is_stereo(own) || channels(own) == 1) => Ok(true),
        Some(place) => Err(Error::UnlikeChannels {
            recording: place + 1,
            found: channels(&recordings[place]),
            expected,
        }),
    }
}

/// Whether the two channels agree on the marked sound, or on what it adds to the background. Each
/// may have noise of its own.
fn are_near_copies(recordings: &[Annotated<'_>], classes: usize) -> Result<bool, Error> {
    let rate = recordings[0].rate;
    let spans = recordings.iter().flat_map(|recording| recording.spans(0..classes));
    let seconds = median(spans.map(|span| span.duration()).collect()).unwrap_or(0.0);
    let length = (seconds * rate).clamp(SHORTEST_STRETCH, LONGEST_STRETCH) as usize;
    let mean_products = |places: &[Place]| -> Result<[f64; 3], Error> {
        let mut sums = [0.0; 3];
        let stretches = cut(recordings, places, rate, length)?;
        for pair in stretches.as_chunks::<2>().0 {
            // Differences, so that offsets and rumble do not decide.
            let [left, right]: [Vec<f64>; 2] =
                pair.each_ref().map(|own| own.array_windows().map(|[a, b]| b - a).collect());
            let products = [dot(&left, &left), dot(&right, &right), dot(&left, &right)];
            sums.iter_mut()
                .zip(products)
                .for_each(|(sum, own)| *sum += own / stretches.len() as f64);
        }
        Ok(sums)
    };
    let quiet = unmarked(recordings, classes, length as f64 / rate / 2.0);
    let elsewhere = mean_products(&spread_places(&quiet, STRETCHES, &mut Random::new(0, 0)))?;
    let marked = mean_products(&mark_places(recordings, 0..classes, STRETCHES))?;
    let added = [0, 1, 2].map(|product| marked[product] - elsewhere[product]);
    let agree = |[left, right, both]: [f64; 3]| {
        let is_in_both = left.min(right) > LEAST_BALANCE * left.max(right);
        is_in_both && both > NEAR_COPIES * (left * right).sqrt()
    };
    Ok(agree(marked) || agree(added))
}
