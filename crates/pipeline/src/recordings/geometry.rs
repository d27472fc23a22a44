//! Chooses the window, the band and the least spacing of events from the annotations.

use sigdet_core::Random;
use sigdet_numeric::{dot, median};
use sigdet_scan::{Band, FrontEnd, GapRules, informative_band};

use super::Annotated;
use super::cutting::{Cutter, Place, background, event_places, spread_places};
use crate::{Error, Options};

/// A window with no more samples than this is not worth decimating.
const SHORT_WINDOW: f64 = 256.0;
/// The fewest samples that decimation leaves in a window.
const FEWEST_SAMPLES: f64 = 64.0;
/// The raw values of each class that are examined.
const EXAMINED_VALUES: usize = 1 << 23;
/// The widths that are tried around marks that are points, in samples.
const POINT_WIDTHS: std::ops::RangeInclusive<usize> = 8..=1 << 16;

/// The front end and the least spacing, in its samples.
pub(super) fn choose(
    recordings: &[Annotated<'_>],
    options: &Options,
    random: &mut Random,
) -> Result<(FrontEnd, usize), Error> {
    let field = recordings[0].source.field();
    // Only what the slowest recording holds is in all of them.
    let rate = recordings.iter().map(|recording| recording.rate).fold(f64::INFINITY, f64::min);
    let gaps = GapRules { dropout: None, spikes: false };
    let raw = FrontEnd {
        field,
        band: Some(Band { rate, centre: 0.0 }),
        window: 1,
        gaps,
        removes_baseline: false,
        cfar_span: None,
    };
    let durations =
        recordings.iter().flat_map(|recording| recording.events).map(|event| event.duration());
    let closest = closest_events(recordings);

    let known = options.signal.as_ref().map(|signal| signal.shape().length as f64 / rate);
    let seconds = match known
        .or(options.window)
        .or(median(durations.collect()).filter(|&seconds| seconds * rate >= 2.0))
    {
        Some(seconds) => seconds,
        None => width_around_points(recordings, &raw, closest * rate, random)? as f64 / rate,
    };
    let raw_length = (seconds * rate).round();
    if !(1.0..=EXAMINED_VALUES as f64).contains(&raw_length) {
        return Err(Error::WindowLength { seconds, samples: raw_length });
    }

    let count = (EXAMINED_VALUES / raw_length as usize).clamp(4, 200);
    let events = event_places(recordings, count);
    let cutter = |length: f64| Cutter::new(recordings, &raw, length as usize);
    let band = match options.band {
        Some(edges) => Band::fitting(edges, field, rate, 8.0 / seconds)?,
        None if known.is_some() || raw_length <= SHORT_WINDOW => Band { rate, centre: 0.0 },
        None => {
            let quiet = spread_places(&background(recordings, seconds / 2.0), count, random);
            let [events, quiet] =
                [cutter(raw_length)?.cut(&events)?, cutter(raw_length)?.cut(&quiet)?];
            let edges = informative_band(&values(&events), &values(&quiet), field)
                .map(|edges| edges.map(|edge| edge * rate));
            edges.map_or(Ok(Band { rate, centre: 0.0 }), |edges| {
                Band::holding(edges, field, rate, FEWEST_SAMPLES / seconds)
            })?
        }
    };
    let samples = (seconds * band.rate).round();
    if !(1.0..=FrontEnd::MAX_WINDOW as f64).contains(&samples) {
        return Err(Error::WindowLength { seconds, samples });
    }
    let cfar_span = options.cfar.map(|seconds| (seconds * band.rate) as usize);
    if let Some(value) = options.cfar.filter(|_| {
        cfar_span.is_some_and(|span| span < 9 * samples as usize || span > FrontEnd::MAX_CFAR_SPAN)
    }) {
        return Err(Error::Setting {
            option: "--cfar",
            value,
            rule: "at least nine windows, and at most 2,097,152 samples",
        });
    }

    // A gap near an event would hide it too.
    let with_context = cutter(1.25 * raw_length + 96.0 * rate / band.rate)?.cut(&events)?;
    let gaps = GapRules::sparing(&values(&with_context), field, raw_length);
    let front_end = FrontEnd {
        field,
        band: Some(band),
        window: samples as usize,
        gaps,
        removes_baseline: true,
        cfar_span,
    };
    Ok((front_end, (0.5 * closest * band.rate).clamp(samples / 8.0, samples) as usize))
}

fn values(windows: &[(Place, Vec<f64>)]) -> Vec<&[f64]> {
    windows.iter().map(|window| &window.1[..]).collect()
}

/// The seconds between the closest events, leaving out the closest one in fifty as slips.
fn closest_events(recordings: &[Annotated<'_>]) -> f64 {
    let pairs = recordings.iter().flat_map(|recording| recording.events.array_windows());
    let mut distances: Vec<f64> = pairs.map(|[a, b]| (b.midpoint() - a.midpoint()).abs()).collect();
    distances.sort_by(f64::total_cmp);
    distances.get(distances.len() / 50).copied().unwrap_or(f64::INFINITY)
}

/// The width at which the marks' energy stands out most from that of other times, with a margin.
fn width_around_points(
    recordings: &[Annotated<'_>],
    raw: &FrontEnd,
    closest: f64,
    random: &mut Random,
) -> Result<usize, Error> {
    const COUNT: usize = 100;
    let rate = raw.band.map_or(1.0, |band| band.rate);
    let shortest = recordings
        .iter()
        .filter(|recording| !recording.events.is_empty())
        .map(|recording| recording.seconds() * rate)
        .fold(f64::INFINITY, f64::min);
    let widest =
        (closest.min(shortest / 8.0) as usize).clamp(*POINT_WIDTHS.start(), *POINT_WIDTHS.end());
    let cutter = Cutter::new(recordings, raw, widest)?;
    let elsewhere =
        spread_places(&background(recordings, widest as f64 / rate / 4.0), COUNT, random);
    let [events, elsewhere] =
        [cutter.cut(&event_places(recordings, COUNT))?, cutter.cut(&elsewhere)?];

    let parts = raw.field.values_per_sample();
    let typical_variance = |windows: &[(Place, Vec<f64>)], width: usize| {
        let variance = |window: &[f64]| {
            let middle = &window[(widest - width) / 2 * parts..][..width * parts];
            let mean = middle.iter().sum::<f64>() / middle.len() as f64;
            let centred: Vec<f64> = middle.iter().map(|value| value - mean).collect();
            dot(&centred, &centred) / width as f64
        };
        median(values(windows).into_iter().map(variance).collect()).unwrap_or(0.0)
    };
    // The excess energy over the deviation that noise of this width has.
    let deflection = |&width: &usize| {
        (typical_variance(&events, width) - typical_variance(&elsewhere, width))
            * (width as f64).sqrt()
    };
    let widths = std::iter::successors(Some(*POINT_WIDTHS.start()), |width| Some(width * 5 / 4))
        .take_while(|&width| width <= widest);
    let best = widths.map(|width| (deflection(&width), width)).max_by(|a, b| a.0.total_cmp(&b.0));
    Ok(best.map_or(widest, |best| 3 * best.1 / 2).max(16))
}
