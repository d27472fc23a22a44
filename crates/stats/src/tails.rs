use crate::invert_decreasing;

/// The probabilities on each side of a point. Both are kept because the smaller one is lost
/// when taken from the larger.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Tails {
    pub(crate) lower: f64,
    pub(crate) upper: f64,
}

impl Tails {
    pub(crate) fn from_upper(upper: f64) -> Self {
        let upper = upper.clamp(0.0, 1.0);
        Self { lower: 1.0 - upper, upper }
    }

    /// The tails of the mirror image.
    pub(crate) fn swapped(self) -> Self {
        Self { lower: self.upper, upper: self.lower }
    }

    /// The point at which `law` has these tails, found from the smaller one.
    pub(crate) fn locate(self, law: impl Fn(f64) -> Self, guess: f64) -> f64 {
        if self.upper <= self.lower {
            invert_decreasing(|x| law(x).upper, self.upper, guess)
        } else {
            invert_decreasing(|x| -law(x).lower, -self.lower, guess)
        }
    }
}
