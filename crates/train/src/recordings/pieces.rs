//! Cuts recordings into pieces, keeps as many as training can afford, and deals those into folds.

use sigdet_core::{Random, Span, Spans};

use super::{Annotated, Corpus};

const FOLDS: usize = 4;
/// Unless files stay whole, no piece has more than one part in this many of the marks or the time.
const LEAST_PIECES: usize = 12;
/// When not all the time is affordable, the most of it that goes to pieces with marks.
const MARKED_SHARE: f64 = 0.75;
/// The lengths that such pieces may have, in brief events. Longer ones waste less on their context.
const LENGTHS: [f64; 4] = [512.0, 256.0, 128.0, 64.0];
/// Pieces are not made shorter to keep more marks than this.
const ENOUGH_MARKS: usize = 500;
/// In balancing folds, a share of the time counts for this much of a share of one kind's marks.
const WEIGHT_OF_TIME: f64 = 0.25;

/// A stretch of one recording that is trained on, or held out, as a whole.
#[derive(Clone, Debug)]
pub(super) struct Piece {
    pub(super) recording: usize,
    pub(super) span: Span,
    /// For each kind, the marks that have their midpoints in it.
    pub(super) counts: Vec<usize>,
    /// Whether it has something that a person [vouched for](Corpus::vouched).
    is_vouched: bool,
    pub(super) fold: usize,
}

impl Piece {
    /// Whether a mark's midpoint is in it.
    pub(super) fn holds(&self, mark: Span) -> bool {
        self.span.holds(mark.midpoint())
    }

    fn marks(&self) -> usize {
        self.counts.iter().sum()
    }
}

/// Pieces in order of recording and time, which last about as long in all as is affordable.
/// Each has some time that is known.
pub(super) fn choose(corpus: &Corpus<'_>, random: &mut Random) -> Vec<Piece> {
    let affordable = corpus.affordable_seconds();
    let (geometry, classes) = (corpus.geometry, corpus.classes());
    let cut_all = |seconds: f64, marks: &[usize]| {
        let mut pieces = cut_all(corpus, seconds, marks);
        pieces.retain(|piece| known_seconds(corpus, piece) > 0.0);
        pieces
    };
    let files = cut_all(f64::INFINITY, &vec![usize::MAX; classes]);
    let (seconds, counts) = totals(&files, classes);
    let marks: usize = counts.iter().sum();
    // Other files are the fairer test, but only if no fold would take most of a kind with it.
    let is_spread = |class: usize| files.iter().all(|file| 2 * file.counts[class] <= counts[class]);
    let by_file = files.iter().filter(|file| file.marks() > 0).count() >= FOLDS
        && (0..classes).all(is_spread);

    let most = |&count: &usize| if by_file { count } else { count.div_ceil(LEAST_PIECES) };
    let most_marks: Vec<usize> = counts.iter().map(most).collect();
    let longest = seconds / LEAST_PIECES as f64;
    let mut pieces = Vec::new();
    if seconds <= affordable {
        pieces = cut_all(longest.max(LENGTHS[3] * geometry.brief), &most_marks);
    } else {
        for length in LENGTHS {
            let length = (length * geometry.brief).min(affordable / LEAST_PIECES as f64);
            pieces = sample(cut_all(length, &most_marks), affordable, random);
            if pieces.iter().map(Piece::marks).sum::<usize>() >= marks.min(ENOUGH_MARKS) {
                break;
            }
        }
    }
    deal(&mut pieces, by_file, classes);
    pieces
}

/// Pieces in which to look for more events: first those of which a person has said something, and
/// then any others.
pub(super) fn for_scouting(corpus: &Corpus<'_>, random: &mut Random) -> Vec<Piece> {
    let affordable = corpus.affordable_seconds();
    let length = (LENGTHS[0] * corpus.geometry.brief).min(affordable / LEAST_PIECES as f64);
    let pieces = cut_all(corpus, length, &vec![usize::MAX; corpus.classes()]);
    sample(pieces, affordable, random)
}

fn cut_all(corpus: &Corpus<'_>, seconds: f64, marks: &[usize]) -> Vec<Piece> {
    let each = corpus.recordings.iter().enumerate();
    let of_recording = |(index, recording)| {
        let mut pieces = cut(index, recording, seconds, marks);
        for span in corpus.vouched(index) {
            let place = pieces.partition_point(|piece| piece.span.end < span.midpoint());
            pieces.get_mut(place).into_iter().for_each(|piece| piece.is_vouched = true);
        }
        pieces
    };
    each.flat_map(of_recording).collect()
}

fn known_seconds(corpus: &Corpus<'_>, piece: &Piece) -> f64 {
    let unknown = corpus.unknown[piece.recording].meeting(piece.span);
    Spans(vec![piece.span]).without(unknown.iter().copied()).seconds()
}

/// The seconds in some pieces, and their marks of each kind.
fn totals(pieces: &[Piece], classes: usize) -> (f64, Vec<usize>) {
    let count = |class: usize| pieces.iter().map(|piece| piece.counts[class]).sum();
    (pieces.iter().map(|piece| piece.span.duration()).sum(), (0..classes).map(count).collect())
}

/// Cuts a recording, between its marks, into pieces of at most about so many seconds, and so
/// many marks of each kind.
fn cut(index: usize, recording: &Annotated<'_>, seconds: f64, marks: &[usize]) -> Vec<Piece> {
    let classes = marks.len();
    let mut events: Vec<_> = recording.marks.iter().filter(|mark| mark.class < classes).collect();
    events.sort_by(|a, b| a.span.midpoint().total_cmp(&b.span.midpoint()));
    let (mut pieces, mut start, mut later) = (Vec::new(), 0.0, &events[..]);
    while start < recording.seconds() {
        let left = recording.seconds() - start;
        let mut end = if left <= seconds {
            recording.seconds()
        } else {
            start + left / (left / seconds).ceil()
        };
        let (planned, mut counts, mut taken) = (end, vec![0; classes], 0);
        while let Some(mark) = later.get(taken).filter(|mark| mark.span.start <= end) {
            let is_apart = taken > 0 && later[taken - 1].span.midpoint() < mark.span.midpoint();
            let is_full = counts[mark.class] >= marks[mark.class] || mark.span.start > planned;
            if is_full && is_apart {
                let last = later[taken - 1].span;
                end = last
                    .end
                    .midpoint(mark.span.start)
                    .clamp(last.midpoint().next_up(), mark.span.midpoint());
                break;
            }
            end = end
                .max(mark.span.end + mark.span.duration().min(seconds) / 8.0)
                .min(recording.seconds());
            counts[mark.class] += 1;
            taken += 1;
        }
        let span = Span { start, end };
        pieces.push(Piece { recording: index, span, counts, is_vouched: false, fold: 0 });
        (start, later) = (end, &later[taken..]);
    }
    pieces
}

/// A random choice of pieces. Each kind takes its turn, so that a rare one is not left out.
fn sample(mut pieces: Vec<Piece>, affordable: f64, random: &mut Random) -> Vec<Piece> {
    random.shuffle(&mut pieces);
    let (mut seconds, mut counts) = (0.0, vec![0; pieces[0].counts.len()]);
    let (mut marked, mut unmarked): (Vec<_>, Vec<_>) =
        pieces.into_iter().partition(|piece| piece.marks() > 0);
    // They are taken from the end.
    marked.sort_by_key(|piece| piece.is_vouched);
    unmarked.sort_by_key(|piece| piece.is_vouched);
    let mut kept = Vec::new();
    while seconds < affordable {
        let mut rarest_first: Vec<usize> = (0..counts.len()).collect();
        rarest_first.sort_by_key(|&class| counts[class]);
        let wants_marks = seconds < MARKED_SHARE * affordable || unmarked.is_empty();
        let holding = |class: usize| marked.iter().rposition(|piece| piece.counts[class] > 0);
        let place = rarest_first.into_iter().find_map(holding).filter(|_| wants_marks);
        let Some(piece) = place.map(|place| marked.remove(place)).or_else(|| unmarked.pop()) else {
            break;
        };
        seconds += piece.span.duration();
        counts.iter_mut().zip(&piece.counts).for_each(|(count, own)| *count += own);
        kept.push(piece);
    }
    kept.sort_by(|a, b| a.recording.cmp(&b.recording).then(a.span.start.total_cmp(&b.span.start)));
    kept
}

/// Gives each fold about an equal share of each kind and of the time, largest groups first.
fn deal(pieces: &mut [Piece], by_file: bool, classes: usize) {
    let (seconds, counts) = totals(pieces, classes);
    let shares = |group: &[Piece]| -> Vec<f64> {
        let (own_seconds, own_counts) = totals(group, classes);
        let kinds =
            own_counts.iter().zip(&counts).map(|(&own, &all)| own as f64 / all.max(1) as f64);
        kinds.chain([WEIGHT_OF_TIME * own_seconds / seconds]).collect()
    };
    let together = |a: &Piece, b: &Piece| by_file && a.recording == b.recording;
    let mut groups: Vec<_> =
        pieces.chunk_by_mut(together).map(|group| (shares(group), group)).collect();
    groups.sort_by(|a, b| b.0.iter().sum::<f64>().total_cmp(&a.0.iter().sum()));
    let mut loads = vec![vec![0.0; classes + 1]; FOLDS];
    for (shares, group) in groups {
        let crowding = |&fold: &usize| sigdet_numeric::dot(&loads[fold], &shares);
        let fold = (0..FOLDS).min_by(|a, b| crowding(a).total_cmp(&crowding(b))).unwrap_or(0);
        loads[fold].iter_mut().zip(&shares).for_each(|(load, share)| *load += share);
        group.iter_mut().for_each(|piece| piece.fold = fold);
    }
}
