use crate::{Error, Shape, Windows};

/// Windows that are cut out and scored at once.
const BATCH: usize = 64;

/// A fitted detector without its threshold. A higher score means signal.
///
/// A window's score does not depend on the thread count, nor, beyond rounding, on its batch.
pub trait Scorer: Send + Sync {
    /// The shape of the windows that it takes.
    fn shape(&self) -> Shape;

    /// Writes a score for each window in `values`, which holds exactly `scores.len()` finite
    /// windows of the right shape. [`Scorer::score`] is the call that checks this.
    fn score_into(&self, values: &[f64], scores: &mut [f64]);

    /// Scores the overlapping windows that start every `hop` samples of a stretch of recording.
    /// `values` is finite, and ends where the last of the `scores.len()` windows does.
    ///
    /// The scores equal those of the windows cut out, to rounding. An override shares work
    /// between windows.
    fn slide(&self, values: &[f64], hop: usize, scores: &mut [f64]) {
        self.slide_window_by_window(values, hop, scores);
    }

    /// [`Scorer::slide`] by cutting out each window.
    fn slide_window_by_window(&self, values: &[f64], hop: usize, scores: &mut [f64]) {
        let shape = self.shape();
        let step = hop * shape.field.values_per_sample();
        let mut windows = values.windows(shape.width()).step_by(step);
        let mut batch = Vec::new();
        for scores in scores.chunks_mut(BATCH) {
            batch.clear();
            windows.by_ref().take(scores.len()).for_each(|window| batch.extend_from_slice(window));
            self.score_into(&batch, scores);
        }
    }

    /// How many windows [`Scorer::slide`] takes together. Cutting a stretch at multiples of this
    /// changes no score, not even in its rounding.
    fn grain(&self, _hop: usize) -> usize {
        BATCH
    }

    /// Scores each window.
    fn score(&self, windows: &Windows<'_>) -> Result<Vec<f64>, Error> {
        self.shape().require(windows.shape())?;
        let mut scores = vec![0.0; windows.len()];
        self.score_into(windows.values(), &mut scores);
        Ok(scores)
    }
}
