//! Whether a detector of events is worth saving.

use sigdet_core::{Note, Probability, Span, Spans, note};
use sigdet_stats::{beta_cdf, clopper_pearson};

use super::Corpus;
use super::judge::{Judgement, Peak};
use crate::{Error, Flaw};

/// With fewer marks of a kind, held-out time cannot tell a useless detector from an unlucky one.
const TELLING_MARKS: usize = 8;
/// The chance that random times do as well, in the best of the counts below.
const SIGNIFICANCE: f64 = 2e-3;
/// While this share of the peaks that chance would put outside may be inside, there are too few to
/// tell.
const USEFUL_SHARE: f64 = 0.4;
/// The numbers of highest peaks that are tried, as multiples of the marks.
const DEPTHS: [f64; 3] = [0.5, 1.0, 4.0];
/// Marks are incomplete when half of them lie below this many times as many unmarked peaks, ...
const LOOKALIKES_PER_MARK: usize = 3;
/// ... when most of the rest lie at most this many times further down, as in one crowd, ...
const CROWD: usize = 4;
const MOST_MARKS: f64 = 0.75;
/// ... and when no threshold gets a better F1 than this.
const USEFUL_F1: f64 = 0.4;

/// Refuses if every kind is flawed, or one has no threshold. Other flawed kinds get a note.
pub(super) fn check(
    corpus: &Corpus<'_>,
    judgement: &Judgement,
    labels: &[String],
) -> Result<Vec<Note>, Error> {
    let flaw = |class: usize| Some((flaw(corpus, judgement, class)?, class));
    let mut flaws: Vec<(Flaw, usize)> = (0..labels.len()).filter_map(flaw).collect();
    let is_fatal = |&(_, class): &(Flaw, usize)| {
        flaws.len() == labels.len() || judgement.threshold(class).is_infinite()
    };
    if let Some(place) = flaws.iter().position(is_fatal) {
        let (flaw, class) = flaws.swap_remove(place);
        return Err(Error::Useless { flaw, label: labels[class].clone() });
    }
    let note = |(flaw, class): (Flaw, usize)| note!("for {:?}, {flaw}", labels[class]);
    Ok(flaws.into_iter().map(note).collect())
}

fn flaw(corpus: &Corpus<'_>, judgement: &Judgement, class: usize) -> Option<Flaw> {
    let (peaks, errors) = (judgement.peaks(class), judgement.errors(class));
    let marks = errors.signal_count();
    if corpus.is_completed {
        // Most peaks lie in unknown time, so only the marks can tell.
        let is_blind = errors.detections == 0 && marks >= TELLING_MARKS;
        return (is_blind || judgement.threshold(class).is_infinite())
            .then_some(Flaw::FindsNothing { marks });
    }
    let targets = Targets::new(corpus, class);
    let lookalikes = lookalikes(corpus, peaks, marks, &targets);
    if let Some(lookalikes) = lookalikes.filter(|_| errors.f1() < USEFUL_F1) {
        return Some(Flaw::Incomplete { marks, lookalikes });
    } else if marks < TELLING_MARKS {
        return judgement.threshold(class).is_infinite().then_some(Flaw::FindsNothing { marks });
    }
    let trial = |depth: f64| targets.trial(peaks, (depth * marks as f64) as usize);
    let usual @ Trial { tried, inside, marked_share } = trial(1.0);
    if !DEPTHS.map(trial).iter().any(Trial::is_significant) && !usual.may_be_useful() {
        let by_chance = marked_share * tried as f64;
        return Some(Flaw::ChanceOnRecordings { tried, inside, by_chance });
    }
    (errors.detections == 0).then_some(Flaw::FindsNothing { marks })
}

/// The number of unmarked events, if the marks are scattered through a far larger crowd of peaks.
fn lookalikes(
    corpus: &Corpus<'_>,
    peaks: &[Peak],
    marks: usize,
    targets: &Targets,
) -> Option<usize> {
    let is_unmarked = |peak: &&Peak| {
        let time = Span::around(peak.event.span.midpoint(), 0.0);
        let of_any_kind = corpus.recordings[corpus.pieces[peak.piece].recording].marks;
        !peak.is_right && of_any_kind.iter().all(|mark| mark.span.shared(time) < 0.0)
    };
    let unmarked_above = |share: f64| {
        let mut hits = (0..peaks.len()).filter(|&place| peaks[place].is_right);
        let depth = hits.nth(((share * marks as f64).ceil() as usize).checked_sub(1)?)?;
        let is_significant = targets.trial(peaks, depth + 1).is_significant();
        is_significant.then(|| peaks[..depth].iter().filter(is_unmarked).count())
    };
    let half = unmarked_above(0.5).filter(|&half| half >= LOOKALIKES_PER_MARK * marks)?;
    (unmarked_above(MOST_MARKS)? <= CROWD * half).then_some(2 * half)
}

/// The marks of one kind, as targets for events at random times.
struct Targets {
    /// For each piece, the times that they cover.
    marked: Vec<Spans>,
    marked_share: f64,
}

impl Targets {
    fn new(corpus: &Corpus<'_>, class: usize) -> Self {
        let extent = |span: Span| span.extent(corpus.geometry.point_width);
        let (mut marked, mut seconds) = (Vec::new(), 0.0);
        for piece in &corpus.pieces {
            let hidden = corpus.reserved[piece.recording].0.iter().copied();
            let scanned = Spans(vec![piece.span]).without(hidden);
            let marks = corpus.recordings[piece.recording].spans(class..class + 1).map(extent);
            marked.push(scanned.within(marks));
            seconds += scanned.seconds();
        }
        Self { marked_share: Spans::total(&marked) / seconds, marked }
    }

    /// Peaks count in any number to a mark, since a detector that splits long events is not chance.
    fn trial(&self, peaks: &[Peak], depth: usize) -> Trial {
        let highest = &peaks[..depth.min(peaks.len())];
        let is_inside = |peak: &&Peak| self.marked[peak.piece].contains(peak.event.span.midpoint());
        let inside = highest.iter().filter(is_inside).count();
        Trial { tried: highest.len(), inside, marked_share: self.marked_share }
    }
}

/// How many of the highest peaks lie in marks.
#[derive(Clone, Copy)]
struct Trial {
    tried: usize,
    inside: usize,
    marked_share: f64,
}

impl Trial {
    /// By the upper tail of the binomial law.
    fn is_significant(&self) -> bool {
        let outside = self.tried - self.inside;
        beta_cdf(self.inside as f64, outside as f64 + 1.0, self.marked_share) < SIGNIFICANCE
    }

    fn may_be_useful(&self) -> bool {
        let useful = self.marked_share + USEFUL_SHARE * (1.0 - self.marked_share);
        let confidence = Probability::USUAL_CONFIDENCE;
        let precision = clopper_pearson(self.inside as u64, self.tried as u64, confidence);
        precision.is_ok_and(|precision| precision.high >= useful)
    }
}
