//! The network as a candidate. One is fitted for each fold, and together they are the model.

mod clips;
mod early;
pub(super) mod scouts;

use std::sync::atomic::{AtomicU64, Ordering};

use rayon::prelude::*;
use sigdet_core::{Event, Field, Random};
use sigdet_network::{Clip, Design, Ensemble, Framing};
use sigdet_pipeline::{Engine, Method};
use sigdet_scan::{Adaptation, Band, Equalising, FrontEnd, decode};

use super::geometry::Geometry;
use super::judge::{Judgement, Scale};
use super::pieces::Piece;
use super::{Corpus, Learned, Trial};
use crate::Error;
use clips::{Grid, class_numbers, clip};

/// The frames of one channel that training holds. Fitting would not visit more.
const MOST_FRAMES: f64 = 200_000.0;
/// Once judged, each network also learns from its own fold, for this share of the steps again.
const FINISHING: f64 = 0.5;
/// The events that an equaliser's segment spans. It is long, to resolve the narrow lines that leak.
const EQUALISED_WINDOWS: usize = 4;
/// The random stream of the first fold.
const FIRST_STREAM: u64 = 100;

/// The time whose frames fit in memory.
pub(super) fn affordable_seconds(geometry: &Geometry) -> f64 {
    let width = |channels| {
        Framing { hop: 64, channels, field: geometry.field, band: [0.0, 0.5] }.width() as f64
    };
    let frame = (geometry.brief / Framing::FRAMES_PER_EVENT).max(1.0 / geometry.rate);
    MOST_FRAMES * frame * (2.0 * width(1) / width(geometry.channels)).min(1.0)
}

/// What networks learn from: the frames of each piece, and where those lie.
struct Material {
    front_end: FrontEnd,
    design: Design,
    clips: Vec<Clip>,
    grids: Vec<Grid>,
}

impl Material {
    fn read(corpus: &Corpus<'_>) -> Result<Self, Error> {
        let (front_end, framing) = plan(corpus)?;
        let numbers = class_numbers(corpus);
        let read = |piece| clip(corpus, piece, &front_end, &framing, &numbers);
        let clips: Vec<_> = corpus.pieces.par_iter().map(read).collect();
        let (grids, mut clips): (Vec<Grid>, Vec<Clip>) =
            clips.into_iter().collect::<Result<_, _>>()?;
        let design = Design::new(framing, corpus.classes(), &mut clips)?;
        Ok(Self { front_end, design, clips, grids })
    }
}

/// Fits and judges the networks, if the options call for them.
pub(super) fn trial<'a>(corpus: &'a Corpus<'a>) -> Result<Option<Trial<'a>>, Error> {
    let is_wanted = match corpus.options.method {
        Method::Auto => corpus.options.sigma.is_none(),
        method => method == Method::Network,
    };
    if !is_wanted {
        return Ok(None);
    }
    let Material { front_end, design, clips, grids } = Material::read(corpus)?;
    early::check(corpus, &design, &clips, &grids)?;

    let mut networks = Vec::new();
    for fold in 0..corpus.folds() {
        let mut random = Random::new(corpus.options.seed, FIRST_STREAM + fold as u64);
        networks.push((design.untrained(&mut random), random));
    }
    let is_taught = |piece: &Piece, fold: usize| piece.fold != fold;
    let stage = ("training the networks", design.steps());
    teach(corpus, &design, &clips, &mut networks, stage, is_taught)?;

    let scan = |((piece, clip), grid): ((&Piece, &Clip), &Grid)| {
        let peaks = peaks(&design, &networks[piece.fold].0, clip).into_iter();
        peaks.map(|event| Event { span: grid.seconds(event.span), ..event }).collect()
    };
    let found: Vec<Vec<Event>> =
        corpus.pieces.par_iter().zip(&clips).zip(&grids).map(scan).collect();
    let judgement = Judgement::new(corpus, &found, Scale::LogOdds);
    let finish = move || {
        let steps = (FINISHING * design.steps() as f64) as usize;
        let stage = ("finishing the networks", steps);
        teach(corpus, &design, &clips, &mut networks, stage, |_, _| true)?;
        let weights = networks.into_iter().map(|(weights, _)| weights).collect();
        let engine = Engine::Network(Ensemble::new(design, weights)?);
        Ok(Learned {
            front_end,
            engine,
            level: None,
            wigner: None,
            signal_windows: None,
            notes: Vec::new(),
        })
    };
    Ok(Some(Trial { method: Method::Network, judgement, finish: Box::new(finish) }))
}

/// Trains the network of each fold, with its random stream, on the pieces that it may see.
fn teach(
    corpus: &Corpus<'_>,
    design: &Design,
    clips: &[Clip],
    networks: &mut [(Vec<f32>, Random)],
    (stage, steps): (&str, usize),
    is_taught: impl Fn(&Piece, usize) -> bool + Sync,
) -> Result<(), Error> {
    let done = AtomicU64::new(0);
    let total = (steps * networks.len()) as u64;
    let monitor =
        |_: &str, _, _| corpus.monitor.report(stage, done.fetch_add(1, Ordering::Relaxed), total);
    networks.par_iter_mut().enumerate().try_for_each(|(fold, (weights, random))| {
        let pairs = corpus.pieces.iter().zip(clips);
        let taught =
            pairs.filter(|(piece, clip)| is_taught(piece, fold) && clip.frames.count() > 0);
        let taught: Vec<&Clip> = taught.map(|(_, clip)| clip).collect();
        if taught.is_empty() {
            return Err(Error::NoBackground);
        }
        Ok(design.fit(weights, &taught, steps, random, &monitor)?)
    })
}

/// The band that the network looks at, the rate that holds it, and the length of a frame.
fn plan(corpus: &Corpus<'_>) -> Result<(FrontEnd, Framing), Error> {
    let &Corpus { geometry, options, .. } = corpus;
    let &Geometry { field, channels, rate, .. } = geometry;
    let whole = Band { rate, centre: 0.0 }.edges(field);
    // What lies beside the events tells them from broader sounds.
    let with_margins = |[low, high]: [f64; 2]| {
        let margin = (high - low) / 2.0;
        [(low - margin).max(whole[0]), (high + margin).min(whole[1])]
    };
    let [low, high] = options.band.or(geometry.marked_band.map(with_margins)).unwrap_or(whole);
    let least_rate = 4.0 * Framing::FRAMES_PER_EVENT / geometry.brief;
    let about_zero =
        if field == Field::Real { [0.0, high] } else { [-high.max(-low), high.max(-low)] };
    let band = Band::holding(about_zero, field, rate, least_rate)?;
    let edges = [low / band.rate, high / band.rate];

    let hop = (geometry.brief * band.rate / Framing::FRAMES_PER_EVENT).round() as usize;
    let adaptation = if geometry.leaks { Adaptation::Colour } else { Adaptation::None };
    let window = ((geometry.window * band.rate).round() as usize).max(1);
    let front_end = FrontEnd {
        gaps: geometry.gaps,
        cfar_span: geometry.cfar_span(options, band.rate)?,
        equalising: (options.band.is_some() || geometry.leaks).then_some(Equalising {
            adaptation,
            band: edges,
            windows: EQUALISED_WINDOWS,
            is_centred: false,
        }),
        ..FrontEnd::plain(field, channels, Some(band.rate), window)
    };
    let hop = hop.clamp(1, Framing::LONGEST_HOP);
    Ok((front_end, Framing { hop, channels, field, band: edges }))
}

/// Every peak that one network finds in a clip, with times in its frames.
fn peaks(design: &Design, network: &Vec<f32>, clip: &Clip) -> Vec<Event> {
    let tracks =
        design.propose(std::slice::from_ref(network), &clip.frames, 0..clip.frames.count());
    let decoded =
        |(class, track): (usize, &Vec<_>)| decode(track, class, design.longest, f64::NEG_INFINITY);
    tracks.iter().enumerate().flat_map(decoded).map(|(_, event)| event).collect()
}
