//! Catches marks that stop early in a recording whose events go on.
//!
//! Folds cannot show that, since a network learns what sets the first stretch apart. One that is
//! taught that stretch alone finds the events that follow.

use sigdet_core::{Random, Span, Spans};
use sigdet_network::{Clip, Design};

use super::clips::Grid;
use super::peaks;
use crate::recordings::Corpus;
use crate::{Error, Flaw};

/// Marks stop early when they end within this share of their recordings, with this many in each.
const EARLY_SHARE: f64 = 0.25;
const LEAST_RUN: usize = 3;
/// They are incomplete when this many times as many events follow.
const FOLLOWING_PER_MARK: usize = 3;
const STREAM: u64 = 99;

pub(super) fn check(
    corpus: &Corpus<'_>,
    design: &Design,
    clips: &[Clip],
    grids: &[Grid],
) -> Result<(), Error> {
    let classes = 0..corpus.classes();
    let ends: Vec<Option<f64>> = (corpus.recordings.iter())
        .map(|recording| recording.spans(0..usize::MAX).map(|span| span.end).reduce(f64::max))
        .collect();
    let marks: usize = corpus.recordings.iter().map(|own| own.spans(classes.clone()).count()).sum();
    let marked = || corpus.recordings.iter().zip(&ends).filter(|(_, end)| end.is_some());
    let seconds: f64 = marked().map(|(recording, _)| recording.seconds()).sum();
    let end_late = ends.iter().flatten().sum::<f64>() > EARLY_SHARE * seconds;
    let are_few = marks < LEAST_RUN * marked().count();
    if corpus.is_completed || end_late || are_few {
        return Ok(());
    }

    let parts: Vec<(&Clip, &Grid, f64)> = (corpus.pieces.iter().zip(clips).zip(grids))
        .filter_map(|((piece, clip), grid)| Some((clip, grid, ends[piece.recording]?)))
        .collect();
    let head = |&(clip, grid, end): &(&Clip, &Grid, f64)| {
        let rest = Span { start: grid.frame(end), end: f64::INFINITY };
        Clip { unknown: Spans(vec![rest]), ..clip.clone() }
    };
    let heads: Vec<Clip> = parts.iter().map(head).collect();
    let mut random = Random::new(corpus.options.seed, STREAM);
    let mut network = design.untrained(&mut random);
    let monitor = |_: &str, done, total| corpus.monitor.report("checking the marks", done, total);
    design.fit(&mut network, &Vec::from_iter(&heads), design.steps() / 2, &mut random, &monitor)?;
    let following = |&(clip, grid, end): &(&Clip, &Grid, f64)| {
        let peaks = peaks(design, &network, clip);
        peaks.iter().filter(|peak| peak.score > 0.0 && peak.span.start > grid.frame(end)).count()
    };
    match parts.iter().map(following).sum() {
        lookalikes if lookalikes < FOLLOWING_PER_MARK * marks => Ok(()),
        lookalikes => Err(Flaw::Incomplete { marks, lookalikes }.into()),
    }
}
