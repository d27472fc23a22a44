use sigdet_core::Field;

use crate::Complex64;

/// One term of a [`FilterBank`](crate::FilterBank). With `y = Σ taps[n] x[n] - centre`, it adds
/// `squared[0] Re(y)² + squared[1] Im(y)² + linear Re(y)` to the score.
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs, reason = "the formula defines the fields")]
pub struct Filter {
    pub taps: Vec<Complex64>,
    pub centre: Complex64,
    pub squared: [f64; 2],
    pub linear: f64,
}

impl Filter {
    /// The weights on a window's values that give the real and the imaginary part of the output.
    pub(crate) fn rows(&self, field: Field) -> [Vec<f64>; 2] {
        let parts = field.values_per_sample();
        let row = |weights: fn(&Complex64) -> [f64; 2]| {
            self.taps.iter().flat_map(|tap| weights(tap).into_iter().take(parts)).collect()
        };
        [row(|tap| [tap.re, -tap.im]), row(|tap| [tap.im, tap.re])]
    }

    pub(crate) fn term(&self, output: Complex64) -> f64 {
        let y = output - self.centre;
        (self.squared[0] * y.re + self.linear) * y.re + self.squared[1] * y.im * y.im
    }
}
