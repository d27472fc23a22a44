//! Finds the event within each clip, where clips are much longer than their events.

use sigdet_core::Span;
use sigdet_numeric::{SortedColumns, dot, median};
use sigdet_scan::{Band, View};

use super::Clip;
use crate::Error;

/// The times and bands in which an event is looked for within its clip.
const TIMES: usize = 48;
const BANDS: usize = 32;
/// An event lasts while its evidence is above this share of its peak.
const FADED: f64 = 0.3;
/// Clips are taken as cut around their events unless those usually fill less than this share.
const TIGHT_SHARE: f64 = 0.4;
/// The times without evidence that end an event.
const ENDING_PAUSE: usize = 3;
/// The quantiles of a band's times that stand for its floor and for its peak.
const QUIET_TIMES: f64 = 0.25;
const LOUD_TIMES: f64 = 0.95;
/// The quantile of the clips' peaks that most of them reach.
const WEAK_CLIPS: f64 = 0.3;
/// The most power that a cell counts for, against its band's floor.
const LOUDEST: f64 = 1e6;

/// Where in each clip its event lies. Background has its whole span.
pub(super) fn events(clips: &[Clip<'_>], classes: usize) -> Result<Vec<Span>, Error> {
    let mut spans: Vec<Span> = clips.iter().map(Clip::whole).collect();
    let lowest_rate = clips.iter().map(|clip| clip.rate).fold(f64::INFINITY, f64::min);
    for class in 0..classes {
        let own: Vec<usize> =
            (0..clips.len()).filter(|&own| clips[own].class == Some(class)).collect();
        let rises: Vec<Vec<f64>> =
            own.iter().map(|&own| rises(&clips[own], lowest_rate)).collect::<Result<_, _>>()?;
        let profile = profile(&rises);
        let evidence: Vec<Vec<f64>> = rises.iter().map(|rises| evidence(rises, &profile)).collect();
        let found: Vec<Span> = evidence.iter().map(|own| strongest(own)).collect();
        let usual = median(found.iter().map(|span| span.duration()).collect()).unwrap_or(1.0);
        if usual.max(shared_extent(&evidence)) < TIGHT_SHARE {
            for (&own, share) in own.iter().zip(found) {
                let seconds = spans[own].end;
                spans[own] = Span { start: share.start * seconds, end: share.end * seconds };
            }
        }
    }
    Ok(spans)
}

/// For each time and band of a clip, how far its log power rises above the band's usual one.
fn rises(clip: &Clip<'_>, lowest_rate: f64) -> Result<Vec<f64>, Error> {
    /// What noise alone reaches, in natural logarithms.
    const NOISE: f64 = 1.0;
    let band = Band { rate: lowest_rate / clip.rate, centre: 0.0 }.edges(clip.source.field());
    let stretch = [0.0, clip.source.sample_count() as f64];
    let view = View { source: clip.source, stretch, columns: TIMES };
    let powers = view.spectrogram(band, BANDS, view.fitting_window(band, BANDS))?;
    let floors = SortedColumns::new(powers.chunks(BANDS), BANDS).quantiles(QUIET_TIMES);
    let rise = |(power, floor): (&f64, &f64)| ((power / floor).min(LOUDEST).ln() - NOISE).max(0.0);
    Ok(powers.iter().zip(floors.iter().cycle()).map(rise).collect())
}

/// For each band, how far it rises in most clips. Other sounds are in few of them.
fn profile(rises: &[Vec<f64>]) -> Vec<f64> {
    let highest =
        |own: &Vec<f64>| SortedColumns::new(own.chunks(BANDS), BANDS).quantiles(LOUD_TIMES);
    let highest: Vec<Vec<f64>> = rises.iter().map(highest).collect();
    let usual = SortedColumns::new(highest.iter().map(Vec::as_slice), BANDS).quantiles(WEAK_CLIPS);
    usual.iter().map(|rise| rise * rise).collect()
}

/// For each time, how far those bands rise, as a share of the most that they do.
fn evidence(rises: &[f64], profile: &[f64]) -> Vec<f64> {
    let each: Vec<f64> = rises.chunks(BANDS).map(|bands| dot(bands, profile)).collect();
    let most = each.iter().copied().fold(f64::MIN_POSITIVE, f64::max);
    each.iter().map(|own| own / most).collect()
}

/// The share of a clip from the first to the last time at which most clips have evidence. It spans
/// the pauses of an event of several notes, if the clips were cut around that.
fn shared_extent(evidence: &[Vec<f64>]) -> f64 {
    let usual = SortedColumns::new(evidence.iter().map(Vec::as_slice), TIMES).quantiles(0.5);
    let is_strong = |own: &f64| *own >= FADED;
    let ends = usual.iter().position(is_strong).zip(usual.iter().rposition(is_strong));
    ends.map_or(0.0, |(first, last)| (last + 1 - first) as f64 / TIMES as f64)
}

/// The stretch about the peak of the evidence, in shares of the clip.
fn strongest(evidence: &[f64]) -> Span {
    let peak = (0..TIMES).max_by(|&a, &b| evidence[a].total_cmp(&evidence[b])).unwrap_or(0);
    let goes_on = |near: &[f64]| near.iter().any(|&own| own >= FADED * evidence[peak]);
    let start =
        (0..=peak).rev().find(|&time| !goes_on(&evidence[time.saturating_sub(ENDING_PAUSE)..time]));
    let end =
        (peak + 1..=TIMES).find(|&time| !goes_on(&evidence[time..TIMES.min(time + ENDING_PAUSE)]));
    let [start, end] =
        [start.unwrap_or(0), end.unwrap_or(TIMES)].map(|time| time as f64 / TIMES as f64);
    Span { start, end }
}
