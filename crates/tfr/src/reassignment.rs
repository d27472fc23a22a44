//! Moves each value of an image to its centre of gravity.

use rayon::prelude::*;
use sigdet_vector::with_simd;

use crate::tasks::items_per_task;

/// A value, and its distances from its centre of gravity, each times the value.
#[derive(Clone, Copy)]
pub(crate) struct Move {
    pub(crate) value: f64,
    pub(crate) row_moment: f64,
    pub(crate) bin_moment: f64,
}

/// The bounds of the moves in an image that is stored row after row.
pub(crate) struct Reassignment {
    pub(crate) bins: usize,
    /// The most rows that a value moves.
    pub(crate) reach: usize,
    /// Whether the first bin follows the last. Otherwise moves stop at the edges.
    pub(crate) wraps: bool,
}

impl Reassignment {
    /// Adds to an image the moves that `moves_of` appends for each row.
    ///
    /// A task owns some rows, and goes through all that can reach them. So the order of each sum
    /// does not depend on the threads.
    pub(crate) fn fill<Scratch: Default>(
        &self,
        image: &mut [f64],
        moves_of: impl Fn(&mut Scratch, usize, &mut Vec<Move>) + Sync,
    ) {
        let (bins, rows) = (self.bins, image.len() / self.bins);
        // Longer shares repeat fewer of their neighbours' rows.
        let longest = rows.div_ceil(rayon::current_num_threads()).max(2 * self.reach);
        let share = items_per_task(rows, bins).max(longest.min(16 * self.reach));
        image.par_chunks_mut(share * bins).enumerate().for_each(|(task, own)| {
            let (mut scratch, mut moves, mut targets) =
                (Scratch::default(), Vec::new(), Vec::new());
            let (first, end) = (task * share, task * share + own.len() / bins);
            for row in first.saturating_sub(self.reach)..rows.min(end + self.reach) {
                moves.clear();
                moves_of(&mut scratch, row, &mut moves);
                targets.resize(bins, 0.0);
                with_simd!(|_simd| self.aim(&moves, row, rows, &mut targets));
                for (&target, step) in targets.iter().zip(&moves) {
                    let place = (target as i64 as usize).wrapping_sub(first * bins);
                    if let Some(cell) = own.get_mut(place) {
                        *cell += step.value;
                    }
                }
            }
        });
    }

    /// The place in the image at which each value of a row lands.
    #[inline(always)]
    fn aim(&self, moves: &[Move], row: usize, rows: usize, targets: &mut [f64]) {
        let earliest = row.saturating_sub(self.reach) as f64;
        let latest = (row + self.reach).min(rows - 1) as f64;
        let (row, bins) = (row as f64, self.bins as f64);
        let turns_per_bin = if self.wraps { 1.0 / bins } else { 0.0 };
        for (bin, (target, step)) in targets.iter_mut().zip(moves).enumerate() {
            let share = if step.value.abs() > f64::MIN_POSITIVE { 1.0 / step.value } else { 0.0 };
            let to_row = row + (step.row_moment * share).round_ties_even();
            let to_bin = (f64::from(bin as i32) + step.bin_moment * share).round_ties_even();
            // Half a bin keeps rounding from moving a whole turn to the wrong side.
            let to_bin = to_bin - ((to_bin + 0.5) * turns_per_bin).floor() * bins;
            *target = to_row.max(earliest).min(latest) * bins + to_bin.max(0.0).min(bins - 1.0);
        }
    }
}
