//! The front end and the options with which windows are cut and scored.

use sigdet_core::{Random, Windows};
use sigdet_pipeline::{Method, typical_level};
use sigdet_scan::{Adaptation, Band, Equalising, FrontEnd};

use crate::recordings::Corpus;
use crate::recordings::annotated::unmarked;
use crate::recordings::cutting::{cut, spread_places};
use crate::recordings::geometry::Geometry;
use crate::{Error, Options};

/// `auto` leaves out windows with more values than this. They cannot be learned from a few
/// examples.
const WIDEST_FOR_AUTO: usize = 2048;
/// A window with no more samples than this is not worth decimating.
const SHORT_WINDOW: f64 = 256.0;
/// The fewest samples that decimation leaves in a window.
const FEWEST_SAMPLES: f64 = 64.0;
/// The same for a band that the user gave.
const FEWEST_IN_GIVEN_BAND: f64 = 8.0;
/// Enough windows of background to tell its level.
const LEVEL_WINDOWS: usize = 400;

/// The front end of the methods that the options call for, if there are any.
pub(super) fn front_end(geometry: &Geometry, options: &Options) -> Result<Option<FrontEnd>, Error> {
    let &Geometry { field, channels, rate, window: seconds, gaps, .. } = geometry;
    let band = match (options.band, geometry.joint_band()) {
        (Some(edges), _) => Band::fitting(edges, field, rate, FEWEST_IN_GIVEN_BAND / seconds)?,
        (None, Some(edges)) if options.signal.is_none() && seconds * rate > SHORT_WINDOW => {
            Band::holding(edges, field, rate, FEWEST_SAMPLES / seconds)?
        }
        _ => Band { rate, centre: 0.0 },
    };
    let passed = options.band.map_or([-0.5, 0.5], |edges| {
        edges.map(|edge| ((edge - band.centre) / band.rate).clamp(-0.5, 0.5))
    });
    // Whitening would change the shape of a signal that is known.
    let adaptation = if options.signal.is_some() { Adaptation::Level } else { Adaptation::Colour };
    let front_end = FrontEnd {
        field,
        channels,
        band: Some(band),
        window: (seconds * band.rate).round() as usize,
        gaps,
        removes_baseline: options.signal.is_some(),
        cfar_span: geometry.cfar_span(options, band.rate)?,
        equalising: options.sigma.is_none().then_some(Equalising {
            adaptation,
            band: passed,
            ..Equalising::NEUTRAL
        }),
        ceiling: None,
    };
    let is_optional = options.method == Method::Auto && options.signal.is_none();
    if options.method == Method::Network
        || (is_optional && !(1..=WIDEST_FOR_AUTO).contains(&front_end.shape().width()))
    {
        Ok(None)
    } else if options.signal.is_some() && channels > 1 {
        Err(Error::Unsuitable("--signal describes one channel, so pick one with --channel"))
    } else if (1..=FrontEnd::MAX_WINDOW).contains(&front_end.shape().length) {
        options.check_shape(front_end.shape()).map(|()| Some(front_end))
    } else {
        Err(Error::WindowLength { seconds, samples: front_end.shape().length as f64 })
    }
}

/// The options, with a known signal brought to the level that the front end gives the noise.
pub(super) fn levelled(corpus: &Corpus<'_>, front_end: &FrontEnd) -> Result<Options, Error> {
    let mut options = corpus.options.clone();
    let Some(signal) = options.signal.take_if(|_| front_end.equalising.is_some()) else {
        return Ok(options);
    };
    let Geometry { rate, window, .. } = *corpus.geometry;
    let quiet = unmarked(corpus.recordings, 1, window / 2.0);
    let places = spread_places(&quiet, LEVEL_WINDOWS, &mut Random::new(options.seed, 2));
    let noise = cut(corpus.recordings, &places, rate, front_end.window)?.concat();
    let parts = signal.shape().field.values_per_sample() as f64;
    let level = typical_level(&Windows::new(noise, signal.shape())?) * parts.sqrt();
    let gain = if level > 0.0 { 1.0 / level } else { 1.0 };
    let values: Vec<f64> = signal.values().iter().map(|value| value * gain).collect();
    options.signal = Some(Windows::new(values, signal.shape())?);
    Ok(options)
}
