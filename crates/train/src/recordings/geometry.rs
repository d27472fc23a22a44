//! What the marks say of the events' length, spacing and frequencies.

use sigdet_core::{Field, Random};
use sigdet_numeric::{dot, median, quantile};
use sigdet_scan::{Band, FrontEnd, GapRules, informative_band, leaks};

use super::Annotated;
use super::annotated::unmarked;
use super::cutting::{cut, mark_places, spread_places};
use crate::{Error, Options};

/// The raw values that are examined at marks, and again elsewhere.
const EXAMINED_VALUES: usize = 1 << 22;
/// The most stretches that those are taken from.
const MOST_STRETCHES: usize = 200;
/// The noise level is a median of nine cells, each of which must hold a window.
const LEAST_CFAR_WINDOWS: usize = 9;
/// The widths that are tried around marks that are points, in samples.
const POINT_WIDTHS: std::ops::RangeInclusive<usize> = 8..=1 << 16;

/// Times are in seconds, and frequencies in hertz.
#[derive(Clone)]
pub(super) struct Geometry {
    pub(super) field: Field,
    pub(super) channels: usize,
    /// The lowest sample rate: only what that holds is in every recording.
    pub(super) rate: f64,
    /// What a mark that is a point stands for.
    pub(super) point_width: f64,
    /// For each kind, its usual duration, and the band in which it stands out if that is evident.
    pub(super) durations: Vec<f64>,
    pub(super) bands: Vec<Option<[f64; 2]>>,
    /// The band that the marks' own limits cover, if most have them.
    pub(super) marked_band: Option<[f64; 2]>,
    /// The length of a window, for the methods that score those.
    pub(super) window: f64,
    /// The length of the shorter events, or less if they come closer together than that.
    pub(super) brief: f64,
    /// The time between the closest events of one kind.
    pub(super) closest: f64,
    pub(super) gaps: GapRules,
    /// Whether the background must be whitened before a short spectrum can show the events.
    pub(super) leaks: bool,
}

impl Geometry {
    pub(super) fn choose(
        recordings: &[Annotated<'_>],
        classes: usize,
        options: &Options,
        random: &mut Random,
    ) -> Result<Self, Error> {
        let source = recordings[0].source;
        let rate = recordings.iter().map(|recording| recording.rate).fold(f64::INFINITY, f64::min);
        if let Some(edges) = options.band {
            Band::holding(edges, source.field(), rate, rate)?;
        }
        let lengths = |classes: std::ops::Range<usize>| -> Vec<f64> {
            let spans = recordings.iter().flat_map(|recording| recording.spans(classes.clone()));
            spans.map(|span| span.duration()).collect()
        };
        let [closest, close] = spacing(recordings, classes);
        let stated = options
            .signal
            .as_ref()
            .map(|signal| signal.shape().length as f64 / rate)
            .or(options.window);
        let is_point = |seconds: f64| is_point(seconds, rate);
        let has_points =
            (0..classes).any(|class| median(lengths(class..class + 1)).is_none_or(is_point));
        let point_width = match stated {
            _ if !has_points => median(lengths(0..classes)).unwrap_or(0.0),
            Some(seconds) => seconds,
            None => width_around_points(recordings, classes, rate, closest, random)? as f64 / rate,
        };
        let usual = |classes, share: f64| {
            let widened = |length: f64| if is_point(length) { point_width } else { length };
            quantile(&mut lengths(classes).into_iter().map(widened).collect::<Vec<_>>(), share)
        };
        let window = stated.unwrap_or(usual(0..classes, 0.5));
        let longest = window.max(usual(0..classes, 0.5));
        let samples = (longest * rate).round();
        if !(1.0..=FrontEnd::MAX_EVENT as f64 / 2.0).contains(&samples) {
            return Err(Error::WindowLength { seconds: longest, samples });
        }
        let shorter = (usual(0..classes, 0.2) * usual(0..classes, 0.5)).sqrt();
        let mut geometry = Self {
            field: source.field(),
            channels: source.channel_count(),
            rate,
            point_width,
            durations: (0..classes).map(|class| usual(class..class + 1, 0.5)).collect(),
            bands: Vec::new(),
            marked_band: marked_band(recordings, 0..classes, rate),
            window,
            brief: brief(shorter, close),
            closest,
            gaps: GapRules::NONE,
            leaks: false,
        };
        for class in 0..classes {
            let band = match marked_band(recordings, class..class + 1, rate) {
                None => geometry.measure_band(recordings, class, random)?,
                marked => marked,
            };
            geometry.bands.push(band);
        }
        geometry.gaps = geometry.harmless_gap_rules(recordings)?;
        geometry.leaks = geometry.measure_leakage(recordings, random)?;
        Ok(geometry)
    }

    /// A few marks do not show how close together events come, but those that were inferred do.
    pub(super) fn with_spacing_of(&self, recordings: &[Annotated<'_>]) -> Self {
        let [closest, close] = spacing(recordings, self.durations.len());
        Self { closest, brief: brief(self.brief, close), ..self.clone() }
    }

    /// The least band that holds that of every kind, if each has one.
    pub(super) fn joint_band(&self) -> Option<[f64; 2]> {
        let bands: Vec<[f64; 2]> = self.bands.iter().copied().collect::<Option<_>>()?;
        bands.into_iter().reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])])
    }

    /// The span of `--cfar` in the samples of a front end.
    pub(super) fn cfar_span(&self, options: &Options, rate: f64) -> Result<Option<usize>, Error> {
        let Some(value) = options.cfar else { return Ok(None) };
        let span = (value * rate) as usize;
        let shortest = LEAST_CFAR_WINDOWS * (self.window * rate).round() as usize;
        if !(shortest..=FrontEnd::MAX_CFAR_SPAN).contains(&span) {
            let rule = "at least nine windows, and at most 2,097,152 samples";
            return Err(Error::Setting { option: "--cfar", value, rule });
        }
        Ok(Some(span))
    }

    /// The samples in a stretch of some seconds, and how many such stretches to examine.
    fn examined(&self, seconds: f64) -> (usize, usize) {
        let most = EXAMINED_VALUES / self.channels;
        let length = ((seconds * self.rate).round() as usize).clamp(1, most / 4);
        (length, (most / length).min(MOST_STRETCHES))
    }

    fn measure_band(
        &self,
        recordings: &[Annotated<'_>],
        class: usize,
        random: &mut Random,
    ) -> Result<Option<[f64; 2]>, Error> {
        let seconds = self.durations[class];
        let (length, count) = self.examined(seconds);
        let quiet = spread_places(
            &unmarked(recordings, self.durations.len(), seconds / 2.0),
            count,
            random,
        );
        let events =
            cut(recordings, &mark_places(recordings, class..class + 1, count), self.rate, length)?;
        let quiet = cut(recordings, &quiet, self.rate, length)?;
        let edges = informative_band(&slices(&events), &slices(&quiet), self.field);
        Ok(edges.map(|edges| edges.map(|edge| edge * self.rate)))
    }

    fn measure_leakage(
        &self,
        recordings: &[Annotated<'_>],
        random: &mut Random,
    ) -> Result<bool, Error> {
        const STRETCHES: usize = 24;
        const FRAMES: usize = 16;
        let frame = ((self.brief * self.rate / 4.0) as usize).clamp(8, 2048).next_power_of_two();
        let places = spread_places(&unmarked(recordings, 0, 0.0), STRETCHES, random);
        Ok(leaks(&slices(&cut(recordings, &places, self.rate, FRAMES * frame)?), self.field, frame))
    }

    /// The rules that skip lone spikes, unless the events or their surroundings look like them.
    fn harmless_gap_rules(&self, recordings: &[Annotated<'_>]) -> Result<GapRules, Error> {
        let (length, count) = self.examined(1.25 * self.window + 96.0 / self.rate);
        let places = mark_places(recordings, 0..self.durations.len(), count);
        let events = cut(recordings, &places, self.rate, length)?;
        let spikes = GapRules { dropout: None, spikes: true, is_cautious: true };
        Ok(spikes.sparing(&slices(&events), self.field, length as f64))
    }
}

/// Whether a mark of this length is too short to be more than a moment.
pub(super) fn is_point(seconds: f64, rate: f64) -> bool {
    seconds * rate < 2.0
}

fn slices(stretches: &[Vec<f64>]) -> Vec<&[f64]> {
    stretches.iter().map(Vec::as_slice).collect()
}

/// A length, or less if events are so close that it would blur them together.
fn brief(length: f64, close: f64) -> f64 {
    length.min(1.5 * close).max(length / 8.0)
}

/// The 2nd and 10th percentiles of the seconds from an event to the next of its kind. The very
/// least may be a slip in the marks. Without two events, they are infinite.
fn spacing(recordings: &[Annotated<'_>], classes: usize) -> [f64; 2] {
    let mut distances = Vec::new();
    for (recording, class) in
        recordings.iter().flat_map(|own| (0..classes).map(move |class| (own, class)))
    {
        let times: Vec<f64> =
            recording.spans(class..class + 1).map(|span| span.midpoint()).collect();
        distances.extend(times.array_windows().map(|[a, b]| (b - a).abs()));
    }
    [0.02, 0.1].map(|share| quantile(&mut distances, share).min(f64::INFINITY))
}

/// The band within which all but the most extreme of the marks lie, if at least half have limits.
fn marked_band(
    recordings: &[Annotated<'_>],
    classes: std::ops::Range<usize>,
    rate: f64,
) -> Option<[f64; 2]> {
    let marks = recordings.iter().flat_map(|recording| recording.marks);
    let bands: Vec<_> =
        marks.filter(|mark| classes.contains(&mark.class)).map(|mark| mark.band).collect();
    let (mut lows, mut highs): (Vec<f64>, Vec<f64>) =
        bands.iter().flatten().map(|&[low, high]| (low, high)).unzip();
    let [low, high] = [quantile(&mut lows, 0.05), quantile(&mut highs, 0.95).min(rate / 2.0)];
    let is_usable =
        recordings[0].source.field() == Field::Real && 2 * lows.len() >= bands.len() && low < high;
    is_usable.then_some([low, high])
}

/// The width at which the marks' energy stands out most from that of other times, with a margin.
fn width_around_points(
    recordings: &[Annotated<'_>],
    classes: usize,
    rate: f64,
    closest: f64,
    random: &mut Random,
) -> Result<usize, Error> {
    let source = recordings[0].source;
    let marked = recordings.iter().filter(|recording| !recording.marks.is_empty());
    let shortest = marked.map(Annotated::seconds).fold(f64::INFINITY, f64::min);
    let widest = ((closest.min(shortest / 8.0) * rate) as usize)
        .clamp(*POINT_WIDTHS.start(), *POINT_WIDTHS.end());
    let count = (EXAMINED_VALUES / widest / source.channel_count()).clamp(4, 100);
    let elsewhere =
        spread_places(&unmarked(recordings, classes, widest as f64 / rate / 4.0), count, random);
    let events = cut(recordings, &mark_places(recordings, 0..classes, count), rate, widest)?;
    let elsewhere = cut(recordings, &elsewhere, rate, widest)?;

    let parts = source.field().values_per_sample();
    let variances = |stretches: &[Vec<f64>], width: usize| -> Vec<f64> {
        let variance = |stretch: &Vec<f64>| {
            let middle = &stretch[(widest - width) / 2 * parts..][..width * parts];
            let mean = middle.iter().sum::<f64>() / middle.len() as f64;
            let centred: Vec<f64> = middle.iter().map(|value| value - mean).collect();
            dot(&centred, &centred) / width as f64
        };
        let places = stretches.chunks(source.channel_count());
        places.map(|channels| channels.iter().map(variance).sum()).collect()
    };
    // The excess energy over the deviation that noise of this width has.
    let deflection = |&width: &usize| {
        let marked = variances(&events, width);
        let mut others = variances(&elsewhere, width);
        // A few marks may lie in loud passages by chance, which would favour the widest.
        let by_chance = 0.5 + 1.0 / (marked.len().max(5) as f64).sqrt();
        let excess = median(marked).unwrap_or(0.0) - quantile(&mut others, by_chance).max(0.0);
        excess * (width as f64).sqrt()
    };
    let widths = std::iter::successors(Some(*POINT_WIDTHS.start()), |width| Some(width * 5 / 4))
        .take_while(|&width| width <= widest);
    let best = widths.map(|width| (deflection(&width), width)).max_by(|a, b| a.0.total_cmp(&b.0));
    Ok(best.map_or(widest, |best| 3 * best.1 / 2).max(16))
}
