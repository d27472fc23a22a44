use crate::{Error, Shape, Windows};

/// A fitted detector without its threshold. A higher score means signal.
///
/// A window's score does not depend on the other windows of its batch or on the thread count.
pub trait Scorer: Send + Sync {
    /// The shape of the windows that it takes.
    fn shape(&self) -> Shape;

    /// Writes a score for each window in `values`, which holds exactly `scores.len()` finite
    /// windows of the right shape. [`Scorer::score`] is the call that checks this.
    fn score_into(&self, values: &[f64], scores: &mut [f64]);

    /// Scores each window.
    fn score(&self, windows: &Windows<'_>) -> Result<Vec<f64>, Error> {
        if windows.shape() != self.shape() {
            return Err(Error::WrongShape { expected: self.shape(), found: windows.shape() });
        }
        let mut scores = vec![0.0; windows.len()];
        self.score_into(windows.values(), &mut scores);
        Ok(scores)
    }
}
