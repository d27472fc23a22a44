//! The network as a candidate. One is fitted for each fold, and together they are the model.

use std::sync::atomic::{AtomicU64, Ordering};

use rayon::prelude::*;
use sigdet_core::{Event, Field, Mark, Random, Source, Span};
use sigdet_network::{Clip, Design, Ensemble, Framing};
use sigdet_pipeline::{Engine, Method};
use sigdet_scan::{Adaptation, Band, Equalising, FrontEnd, decode};

use super::geometry::Geometry;
use super::judge::{Judgement, Scale};
use super::pieces::Piece;
use super::{Corpus, Learned, Trial};
use crate::Error;

/// The frames of one channel that training holds. Fitting would not visit more.
const MOST_FRAMES: f64 = 200_000.0;
/// The kinds that are not to be detected, and that are still learned, most frequent first.
const MOST_OTHER_CLASSES: usize = 12;
/// Once judged, each network also learns from its own fold, for this share of the steps again.
const FINISHING: f64 = 0.5;
/// No threshold is ever this low.
const LOWEST_ODDS: f64 = -5.0;
/// The events that an equaliser's segment spans. Lines that leak are narrow.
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

/// Fits and judges the networks, if the options call for them.
pub(super) fn trial<'a>(corpus: &'a Corpus<'a>) -> Result<Option<Trial<'a>>, Error> {
    let is_wanted = match corpus.options.method {
        Method::Auto => corpus.options.sigma.is_none(),
        method => method == Method::Network,
    };
    if !is_wanted {
        return Ok(None);
    }
    let (front_end, framing) = plan(corpus)?;
    let numbers = class_numbers(corpus);
    let clips =
        corpus.pieces.par_iter().map(|piece| clip(corpus, piece, &front_end, &framing, &numbers));
    let (grids, mut clips): (Vec<Grid>, Vec<Clip>) =
        clips.collect::<Vec<_>>().into_iter().collect::<Result<Vec<_>, _>>()?.into_iter().unzip();
    let design = Design::new(framing, corpus.classes(), &mut clips)?;

    let mut networks = Vec::new();
    for fold in 0..corpus.folds() {
        let mut random = Random::new(corpus.options.seed, FIRST_STREAM + fold as u64);
        networks.push((design.untrained(&mut random), random));
    }
    let is_taught = |piece: &Piece, fold: usize| piece.fold != fold;
    teach(
        corpus,
        &design,
        &clips,
        &mut networks,
        ("training the networks", design.steps()),
        is_taught,
    )?;

    let scan = |((piece, clip), grid): ((&Piece, &Clip), &Grid)| -> Vec<Event> {
        let network = std::slice::from_ref(&networks[piece.fold].0);
        let tracks = design.propose(network, &clip.frames, 0..clip.frames.count());
        let peaks = tracks
            .iter()
            .enumerate()
            .flat_map(|(class, track)| decode(track, class, design.longest, LOWEST_ODDS));
        peaks.map(|(_, event)| Event { span: grid.seconds(event.span), ..event }).collect()
    };
    let found: Vec<Vec<Event>> =
        corpus.pieces.par_iter().zip(&clips).zip(&grids).map(scan).collect();
    let judgement = Judgement::new(corpus, &found, Scale::LogOdds);
    let finish = move || {
        let steps = (FINISHING * design.steps() as f64) as usize;
        teach(
            corpus,
            &design,
            &clips,
            &mut networks,
            ("finishing the networks", steps),
            |_, _| true,
        )?;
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
    let (done, total) = (AtomicU64::new(0), (steps * networks.len()) as u64);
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
    let Corpus { geometry, options, .. } = corpus;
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
        }),
        ..FrontEnd::plain(field, channels, Some(band.rate), window)
    };
    Ok((
        front_end,
        Framing { hop: hop.clamp(1, Framing::LONGEST_HOP), channels, field, band: edges },
    ))
}

/// For each class of the marks, its number in the network, if it is learned.
fn class_numbers(corpus: &Corpus<'_>) -> Vec<Option<usize>> {
    let mut counts = vec![0_usize; corpus.classes()];
    for mark in corpus.recordings.iter().flat_map(|recording| recording.marks) {
        counts.resize(counts.len().max(mark.class + 1), 0);
        counts[mark.class] += 1;
    }
    let mut learned: Vec<usize> = (0..counts.len()).collect();
    learned[corpus.classes()..].sort_by_key(|&class| std::cmp::Reverse(counts[class]));
    learned.truncate(corpus.classes() + MOST_OTHER_CLASSES);
    (0..counts.len()).map(|class| learned.iter().position(|&other| other == class)).collect()
}

/// Where a clip's frames lie in its recording.
struct Grid {
    first: f64,
    frames_per_second: f64,
}

impl Grid {
    fn frames(&self, seconds: Span) -> Span {
        let [start, end] =
            [seconds.start, seconds.end].map(|time| time * self.frames_per_second - self.first);
        Span { start, end }
    }

    fn seconds(&self, frames: Span) -> Span {
        let [start, end] =
            [frames.start, frames.end].map(|frame| (self.first + frame) / self.frames_per_second);
        Span { start, end }
    }
}

fn clip(
    corpus: &Corpus<'_>,
    piece: &Piece,
    front_end: &FrontEnd,
    framing: &Framing,
    numbers: &[Option<usize>],
) -> Result<(Grid, Clip), Error> {
    corpus.monitor.report("reading", 0, 1)?;
    let recording = corpus.recordings[piece.recording];
    let prepared = front_end.prepare(recording.source.field(), recording.rate)?;
    let samples = prepared.process(recording.source)?;
    let frames_per_second = prepared.rate() / framing.hop as f64;
    let frame = |time: f64| {
        ((time * frames_per_second).ceil() as u64).min(framing.frame_count(samples.sample_count()))
    };
    let wanted = frame(piece.span.start)..frame(piece.span.end);
    let grid = Grid { first: wanted.start as f64, frames_per_second };

    let mut frames = framing.frames(&samples, prepared.highest(), wanted)?;
    for span in corpus.reserved[piece.recording].0.iter().map(|&span| grid.frames(span)) {
        frames.blank(span.start as usize..span.end.ceil() as usize);
    }
    let in_frames = |mark: &Mark| {
        let is_point = mark.span.duration() * corpus.geometry.rate < 2.0;
        let span = if is_point {
            Span::around(mark.span.midpoint(), corpus.geometry.point_width)
        } else {
            mark.span
        };
        let class = numbers[mark.class].filter(|_| span.shared(piece.span) > 0.0)?;
        Some(Mark { span: grid.frames(span), class, band: None })
    };
    let marks = recording.marks.iter().filter_map(in_frames).collect();
    Ok((grid, Clip { frames, marks }))
}
