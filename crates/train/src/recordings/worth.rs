//! Whether a detector of events is worth saving.

use sigdet_core::{Note, Probability, Span, note};
use sigdet_stats::{beta_cdf, clopper_pearson};

use super::Corpus;
use super::judge::{Judgement, Peak};
use super::spans::Spans;
use crate::{Error, Flaw};

/// With fewer marks of a kind, held-out time cannot tell a useless detector from an unlucky one.
const TELLING_MARKS: usize = 8;
/// The chance that random times do as well, in the best of the counts below.
const SIGNIFICANCE: f64 = 2e-3;
/// While it may find this share of the marks that chance would miss, there are too few to tell.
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
    let chance = Chance::new(corpus, class);
    if let Some(lookalikes) = lookalikes(corpus, peaks, &chance).filter(|_| errors.f1() < USEFUL_F1)
    {
        return Some(Flaw::Incomplete { marks, lookalikes });
    } else if marks < TELLING_MARKS {
        return judgement.threshold(class).is_infinite().then_some(Flaw::FindsNothing { marks });
    }
    let is_chance = |depth: &f64| {
        chance.trial(peaks, (depth * marks as f64) as usize).probability > SIGNIFICANCE
    };
    let trial @ Trial { found, by_chance, .. } = chance.trial(peaks, marks);
    if DEPTHS.iter().all(is_chance) && !trial.may_be_useful(marks) {
        return Some(Flaw::ChanceOnRecordings { found, marks, by_chance });
    }
    (errors.detections == 0).then_some(Flaw::FindsNothing { marks })
}

/// The number of unmarked events, if the marks are scattered through a far larger crowd of peaks.
fn lookalikes(corpus: &Corpus<'_>, peaks: &[Peak], chance: &Chance) -> Option<usize> {
    let marks = chance.lengths.len();
    let unmarked_above = |share: f64| {
        let mut hits = (0..peaks.len()).filter(|&place| peaks[place].is_right);
        let depth = hits.nth(((share * marks as f64).ceil() as usize).checked_sub(1)?)?;
        let is_unmarked = |peak: &&Peak| {
            let time = Span::around(peak.event.span.midpoint(), 0.0);
            let marks = corpus.recordings[corpus.pieces[peak.piece].recording].marks;
            !peak.is_right && marks.iter().all(|mark| mark.span.shared(time) < 0.0)
        };
        let is_significant = chance.trial(peaks, depth + 1).probability < SIGNIFICANCE;
        is_significant.then(|| peaks[..depth].iter().filter(is_unmarked).count())
    };
    let (half, most) = (unmarked_above(0.5)?, unmarked_above(MOST_MARKS)?);
    (half >= LOOKALIKES_PER_MARK * marks && most <= CROWD * half).then_some(2 * half)
}

/// The marks of one kind, as targets for events at random times.
struct Chance {
    lengths: Vec<f64>,
    seconds: f64,
}

/// How some of the highest peaks compare with as many random times.
#[derive(Clone, Copy)]
struct Trial {
    found: usize,
    by_chance: f64,
    /// That random times find as many marks.
    probability: f64,
}

impl Trial {
    fn may_be_useful(self, marks: usize) -> bool {
        let by_chance = self.by_chance / marks as f64;
        let recall =
            clopper_pearson(self.found as u64, marks as u64, Probability::USUAL_CONFIDENCE);
        recall.is_ok_and(|recall| recall.high > by_chance + USEFUL_SHARE * (1.0 - by_chance))
    }
}

impl Chance {
    fn new(corpus: &Corpus<'_>, class: usize) -> Self {
        let (mut lengths, mut seconds) = (Vec::new(), 0.0);
        for piece in &corpus.pieces {
            let hidden = corpus.reserved[piece.recording].0.iter().copied();
            seconds += Spans(vec![piece.span]).without(hidden).seconds();
            let own = corpus.recordings[piece.recording]
                .spans(class..class + 1)
                .filter(|span| piece.holds(*span));
            let length = |span: Span| {
                if span.duration() > 0.0 { span.duration() } else { corpus.geometry.point_width }
            };
            lengths.extend(own.map(length));
        }
        Self { lengths, seconds }
    }

    fn trial(&self, peaks: &[Peak], depth: usize) -> Trial {
        let highest = &peaks[..depth.min(peaks.len())];
        let found = highest.iter().filter(|peak| peak.is_right).count();
        let is_hit = |length: &f64| 1.0 - (-length * highest.len() as f64 / self.seconds).exp();
        let (by_chance, marks) = (self.lengths.iter().map(is_hit).sum::<f64>(), self.lengths.len());
        // The upper tail of the binomial law.
        let probability = match found {
            0 => 1.0,
            _ => beta_cdf(
                found as f64,
                (marks.saturating_sub(found) + 1) as f64,
                by_chance / marks as f64,
            ),
        };
        Trial { found, by_chance, probability }
    }
}
