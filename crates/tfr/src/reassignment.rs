//! Moves each value of an image to its centre of gravity.

use rayon::prelude::*;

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
        let share = items_per_task(rows, bins).max(4 * self.reach);
        image.par_chunks_mut(share * bins).enumerate().for_each(|(task, own)| {
            let (mut scratch, mut moves, mut targets) =
                (Scratch::default(), Vec::new(), Vec::new());
            let (first, end) = (task * share, task * share + own.len() / bins);
            for row in first.saturating_sub(self.reach)..rows.min(end + self.reach) {
                moves.clear();
                moves_of(&mut scratch, row, &mut moves);
                targets.resize(bins, [0.0; 2]);
                sigdet_vector::with_simd!(|_simd| self.aim(&moves, row, rows, &mut targets));
                for (&[rows_on, bin], step) in targets.iter().zip(&moves) {
                    let place = (row as i64 - first as i64 + rows_on as i64) * bins as i64;
                    if let Some(cell) = own.get_mut((place + bin as i64) as usize) {
                        *cell += step.value;
                    }
                }
            }
        });
    }

    /// The rows by which each value of a row moves, and the bin in which it lands.
    #[inline(always)]
    fn aim(&self, moves: &[Move], row: usize, rows: usize, targets: &mut [[f64; 2]]) {
        let (back, on) = (self.reach.min(row) as f64, self.reach.min(rows - 1 - row) as f64);
        let bins = self.bins as f64;
        for (bin, (target, step)) in targets.iter_mut().zip(moves).enumerate() {
            let share = if step.value.abs() > f64::MIN_POSITIVE { 1.0 / step.value } else { 0.0 };
            let landing = (f64::from(bin as i32) + step.bin_moment * share).round_ties_even();
            let turns = if self.wraps { (landing / bins).floor() } else { 0.0 };
            *target = [
                (step.row_moment * share).round_ties_even().max(-back).min(on),
                (landing - turns * bins).max(0.0).min(bins - 1.0),
            ];
        }
    }
}
