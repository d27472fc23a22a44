//! Divides recordings into blocks of time, and the blocks into folds.

use sigdet_core::Span;

use super::Annotated;
use super::cutting::Place;

const FOLDS: usize = 5;
/// The cuts that share out the events, and again those that share out the time.
const CUTS: usize = 10;
/// With events in this many files, each of those is validated whole.
const ENOUGH_FILES: usize = 3;

pub(super) struct Block {
    pub(super) recording: usize,
    pub(super) span: Span,
    pub(super) fold: usize,
}

pub(super) struct Timeline {
    /// In order of recording and time.
    pub(super) blocks: Vec<Block>,
    pub(super) folds: usize,
}

impl Timeline {
    pub(super) fn new(recordings: &[Annotated<'_>]) -> Self {
        let total_events: usize = recordings.iter().map(|recording| recording.events.len()).sum();
        let total_seconds: f64 = recordings.iter().map(Annotated::seconds).sum();
        let by_file = recordings.iter().filter(|recording| !recording.events.is_empty()).count()
            >= ENOUGH_FILES;
        let mut blocks = Vec::new();
        // Blocks without events and blocks with them each take the folds in turn.
        let mut dealt = [0, 0];
        for (index, recording) in recordings.iter().enumerate() {
            let mut cuts = vec![0.0, recording.seconds()];
            if !by_file || recording.events.is_empty() {
                let pairs = recording.events.array_windows().step_by(total_events.div_ceil(CUTS));
                cuts.extend(pairs.map(|[a, b]| a.midpoint().midpoint(b.midpoint())));
                let pieces = (CUTS as f64 * recording.seconds() / total_seconds).round();
                cuts.extend(
                    (1..pieces as usize).map(|piece| recording.seconds() * piece as f64 / pieces),
                );
            }
            cuts.sort_by(f64::total_cmp);
            for &[start, end] in cuts.array_windows() {
                let has_events =
                    recording.events.iter().any(|event| (start..end).contains(&event.midpoint()));
                blocks.push(Block {
                    recording: index,
                    span: Span { start, end },
                    fold: dealt[usize::from(has_events)],
                });
                dealt[usize::from(has_events)] += 1;
            }
        }
        let folds = dealt[1].clamp(1, FOLDS);
        blocks.iter_mut().for_each(|block| block.fold %= folds);
        Self { blocks, folds }
    }

    /// The number of the block that holds a place.
    pub(super) fn block_of(&self, place: Place) -> usize {
        let begun = |block: &Block| {
            (block.recording, block.span.start) <= (place.recording, place.time.max(0.0))
        };
        self.blocks.partition_point(begun) - 1
    }
}
