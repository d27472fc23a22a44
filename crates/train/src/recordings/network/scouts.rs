//! Finds more events, and background, in time of which nothing is known.
//!
//! Two small networks take turns of self-training. Each learns from what a person gave and from one
//! half of the unknown time, and says what the other half holds, so neither can just repeat its own
//! lessons. A high peak becomes a mark, time without any peak becomes background, and what lies
//! between stays unknown. The scouts are then thrown away.
//!
//! The figures here are of the scouts' mean F1 on ten real tasks, with five or ten marks.

use std::sync::atomic::{AtomicU64, Ordering};

use rayon::prelude::*;
use sigdet_core::{Event, Mark, Random, Span, Spans};
use sigdet_network::{Clip, Design};
use sigdet_numeric::median;

use super::{Material, peaks};
use crate::Error;
use crate::recordings::annotated::background;
use crate::recordings::{Annotated, Corpus};

/// The rounds after the first. Six did no better.
const ROUNDS: usize = 3;
/// The steps of a round, as a share of those of a network. The first takes twice as many if it has
/// known background. Rounds half as long lost .05 or more, as did starting afresh in each.
const EFFORT: f64 = 0.25;
/// The log odds of a peak under which it is background, and over which it is an event. Moving
/// either by about one changed less than .03.
const BOUNDS: [f64; 2] = [-2.0, 0.0];
/// The same once detections were refuted. Verdicts then settle the hard cases, which guesses would
/// outvote.
const CAUTIOUS_BOUNDS: [f64; 2] = [-4.0, 1.0];
/// The frames that go to one half before the other has its turn.
const BLOCK: f64 = 128.0;
/// Unknown time is not worth scouting if it is under this share of the time that is marked.
const NEGLIGIBLE: f64 = 0.25;
const FIRST_STREAM: u64 = 50;

/// For each recording, all of its marks, and the time that is still unexamined.
pub(crate) struct Completed(Vec<(Vec<Mark>, Spans)>);

/// Whether enough time is unknown to be worth scouting.
pub(crate) fn are_needed(corpus: &Corpus<'_>) -> bool {
    let marks = corpus.given.iter().flat_map(|own| own.spans(0..corpus.classes()));
    Spans::total(&corpus.unknown) > NEGLIGIBLE * marks.count() as f64 * corpus.geometry.window
}

/// Scouts the pieces of a corpus.
pub(crate) fn complete(corpus: &Corpus<'_>) -> Result<Completed, Error> {
    let Material { design, clips, grids, .. } = Material::read(corpus)?;
    let mut party = Party::new(corpus, &design, &clips);
    let mut findings = match has_background_beside_marks(corpus) {
        true => party.round(2, |_| clips.clone())?.0,
        false => party.round_without_background()?,
    };
    for _ in 0..ROUNDS {
        findings = party.round(1, |side| findings.lessons(&clips, side))?.0;
    }

    let as_given = |own: &Annotated<'_>| (own.marks.to_vec(), Vec::new());
    let mut each: Vec<(Vec<Mark>, Vec<Span>)> = corpus.given.iter().map(as_given).collect();
    for (place, (piece, grid)) in corpus.pieces.iter().zip(&grids).enumerate() {
        let (inferred, doubtful) = findings.sort(&clips[place], place);
        let (marks, settled) = &mut each[piece.recording];
        let in_seconds = |mark: Mark| {
            let Span { start, end } = grid.seconds(mark.span);
            let end = end.min(corpus.given[piece.recording].seconds());
            Mark { span: Span { start: start.max(0.0), end }, ..mark }
        };
        marks.extend(inferred.into_iter().map(in_seconds).filter(|own| piece.holds(own.span)));
        settled.extend(
            Spans(vec![piece.span]).without(doubtful.0.iter().map(|&own| grid.seconds(own))).0,
        );
    }
    let finished = |((mut marks, settled), unknown): ((Vec<Mark>, Vec<Span>), &Spans)| {
        marks.sort_by(|a, b| a.span.start.total_cmp(&b.span.start));
        (marks, unknown.without(settled))
    };
    Ok(Completed(each.into_iter().zip(&corpus.unknown).map(finished).collect()))
}

impl Completed {
    pub(crate) fn annotated<'a>(&'a self, given: &[Annotated<'a>]) -> Vec<Annotated<'a>> {
        let completed = |(own, (marks, unexamined)): (&Annotated<'a>, &'a (Vec<Mark>, Spans))| {
            Annotated { marks, unchecked: &[], unexamined: &unexamined.0, ..*own }
        };
        given.iter().zip(&self.0).map(completed).collect()
    }
}

/// Background from elsewhere lacks the other sounds of the recordings that have the events.
fn has_background_beside_marks(corpus: &Corpus<'_>) -> bool {
    let (classes, brief) = (corpus.classes(), corpus.geometry.brief);
    let margin = corpus.geometry.point_width.min(brief) / 8.0;
    let each = background(corpus.given, classes, margin).into_iter().zip(corpus.given);
    let beside = each.filter(|(_, own)| own.spans(0..classes).next().is_some());
    beside.map(|(times, _)| times.seconds()).sum::<f64>() >= brief
}

/// The two scouts.
struct Party<'a> {
    corpus: &'a Corpus<'a>,
    design: &'a Design,
    clips: &'a [Clip],
    scouts: [(Vec<f32>, Random); 2],
    steps_done: AtomicU64,
}

/// For each clip, some peaks. Times are in frames.
type Peaks = Vec<Vec<Event>>;

/// The peaks that each scout found in the other's half.
struct Findings {
    peaks: Peaks,
    bounds: [f64; 2],
}

impl<'a> Party<'a> {
    fn new(corpus: &'a Corpus<'a>, design: &'a Design, clips: &'a [Clip]) -> Self {
        let scouts = [0, 1].map(|side| {
            let mut random = Random::new(corpus.options.seed, FIRST_STREAM + side);
            (design.untrained(&mut random), random)
        });
        Self { corpus, design, clips, scouts, steps_done: AtomicU64::new(0) }
    }

    /// Teaches each scout its lessons, for so many usual rounds. It also returns every peak of
    /// each.
    fn round(
        &mut self,
        length: usize,
        lessons: impl Fn(usize) -> Vec<Clip> + Sync,
    ) -> Result<(Findings, Vec<Peaks>), Error> {
        let Self { corpus, design, clips, scouts, steps_done } = self;
        let steps = (EFFORT * design.steps() as f64) as usize;
        let monitor = |_: &str, _, _| {
            let done = steps_done.fetch_add(1, Ordering::Relaxed);
            // There are two scouts, and the first round may be twice as long.
            let total = 2 * steps * (ROUNDS + 2);
            corpus.monitor.report("looking for more events", done, total as u64)
        };
        let scout = |(side, (weights, random)): (usize, &mut (Vec<f32>, Random))| {
            design.fit(
                weights,
                &Vec::from_iter(&lessons(side)),
                length * steps,
                random,
                &monitor,
            )?;
            Ok(clips.iter().map(|clip| peaks(design, weights, clip)).collect())
        };
        let each: Vec<Peaks> =
            scouts.par_iter_mut().enumerate().map(scout).collect::<Result<_, Error>>()?;
        let unseen = |place: usize| {
            let by = |side: usize| {
                let others = half(&clips[place], place, 1 - side);
                each[side][place]
                    .iter()
                    .copied()
                    .filter(move |own| others.contains(own.span.midpoint()))
            };
            // Both may have found an event that lies where the halves meet.
            let first: Vec<Event> = by(0).collect();
            let is_new = |own: &Event| {
                !first
                    .iter()
                    .any(|other| other.class == own.class && other.span.coincides(own.span))
            };
            by(1).filter(is_new).chain(first.iter().copied()).collect()
        };
        let bounds = if corpus.has_refuted() { CAUTIOUS_BOUNDS } else { BOUNDS };
        let peaks = (0..clips.len()).into_par_iter().map(unseen).collect();
        Ok((Findings { peaks, bounds }, each))
    }

    /// A first round in which unknown time stands in for background. Events then score low, but
    /// above the rest. Each scout is denied half of the marks, and their scores say how low (Liu et
    /// al., 2002).
    fn round_without_background(&mut self) -> Result<Findings, Error> {
        let (design, clips) = (self.design, self.clips);
        let marks = clips
            .iter()
            .enumerate()
            .flat_map(|(place, clip)| clip.marks.iter().map(move |&own| (place, own)));
        let mut marks: Vec<(usize, Mark)> =
            marks.filter(|(_, mark)| mark.class < design.classes).collect();
        marks.sort_by_key(|(_, mark)| mark.class);
        let spies = |side: usize| marks.iter().skip(side).step_by(2);
        let nothing = Findings { peaks: vec![Vec::new(); clips.len()], bounds: BOUNDS };
        let (findings, each) = self.round(1, |side| {
            let mut lessons = nothing.lessons(clips, side);
            for &(place, spy) in spies(side) {
                let Clip { marks, unknown, .. } = &mut lessons[place];
                marks.retain(|mark| *mark != spy);
                *unknown =
                    Spans::whole(f64::MAX).within(unknown.0.iter().copied().chain([spy.span]));
            }
            lessons
        })?;
        let score = |side: usize, &(place, spy): &(usize, Mark)| {
            let peaks = each[side][place]
                .iter()
                .filter(|own| own.class == spy.class && own.span.coincides(spy.span));
            peaks.map(|own| own.score).reduce(f64::max)
        };
        let scores =
            [0, 1].map(|side| spies(side).filter_map(|spy| score(side, spy)).collect::<Vec<_>>());
        let usual = median(scores.concat()).unwrap_or(0.0);
        // The scouts were taught unmarked events as background, so they start afresh.
        self.scouts.iter_mut().for_each(|(weights, random)| *weights = design.untrained(random));
        Ok(Findings { bounds: BOUNDS.map(|bound| usual + bound), ..findings })
    }
}

/// The frames of a clip that are in one half.
fn half(clip: &Clip, place: usize, side: usize) -> Spans {
    let blocks = 0..(clip.frames.count() as f64 / BLOCK).ceil() as usize;
    let span = |block: usize| Span { start: block as f64 * BLOCK, end: (block + 1) as f64 * BLOCK };
    Spans(blocks.filter(|block| (block + place) % 2 == side).map(span).collect())
}

impl Findings {
    /// The marks that are inferred in a clip's unknown time, and what of that stays unknown.
    fn sort(&self, clip: &Clip, place: usize) -> (Vec<Mark>, Spans) {
        let [low, high] = self.bounds;
        let open = self.peaks[place]
            .iter()
            .filter(|own| own.score > low && clip.unknown.contains(own.span.midpoint()));
        let (sure, doubtful): (Vec<&Event>, Vec<&Event>) = open.partition(|own| own.score > high);
        let unknown = clip.unknown.within(doubtful.iter().map(|own| own.span.widened(1.0)));
        let mark = |own: &&Event| Mark { span: own.span, class: own.class, band: None };
        (sure.iter().map(mark).collect(), unknown.without(sure.iter().map(|own| own.span)))
    }

    /// The clips with what was found in one half. The other stays unknown.
    fn lessons(&self, clips: &[Clip], side: usize) -> Vec<Clip> {
        let lesson = |(place, clip): (usize, &Clip)| {
            let (mut marks, doubtful) = self.sort(clip, place);
            let hidden = half(clip, place, 1 - side);
            marks.retain(|mark| !hidden.contains(mark.span.midpoint()));
            marks.extend(&clip.marks);
            marks.sort_by(|a, b| a.span.start.total_cmp(&b.span.start));
            Clip {
                marks,
                unknown: clip.unknown.within([doubtful.0, hidden.0].concat()),
                ..clip.clone()
            }
        };
        clips.iter().enumerate().map(lesson).collect()
    }
}
