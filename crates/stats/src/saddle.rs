//! Tails of a quadratic in normal variables, by inverting its moment generating function.
//!
//! With `K` the cumulant generating function, `P(X > x)` is the integral of
//! `exp(K(s) - s x) / (2 pi i s)` up any path that crosses the real axis between zero and the
//! first singularity of `K`. The path here starts at the saddle point and runs downhill, so
//! nothing cancels and the relative error is the same at any depth in the tail.

use std::f64::consts::{FRAC_PI_4, PI};

use num_complex::Complex64;

use crate::invert_decreasing;

/// `weight * chi_square(degrees) + linear * z`, where `z` is one of the variables squared.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Term {
    pub(crate) weight: f64,
    pub(crate) degrees: f64,
    pub(crate) linear: f64,
}

impl Term {
    pub(crate) fn mean(&self) -> f64 {
        self.weight * self.degrees
    }

    pub(crate) fn variance(&self) -> f64 {
        2.0 * self.degrees * self.weight.powi(2) + self.linear.powi(2)
    }

    pub(crate) fn scaled(&self, factor: f64) -> Self {
        Self { weight: self.weight * factor, linear: self.linear * factor, ..*self }
    }

    /// `K(s)`.
    fn cumulant(&self, s: Complex64) -> Complex64 {
        let (shift, linear) = (-2.0 * self.weight * s, self.linear * s);
        0.5 * (linear * linear / (1.0 + shift) - self.degrees * ln_1p(shift))
    }

    /// `K'(s)`.
    fn slope(&self, s: Complex64) -> Complex64 {
        let gain = (1.0 - 2.0 * self.weight * s).inv();
        gain * (self.mean() + 0.5 * self.linear.powi(2) * s * (1.0 + gain))
    }

    /// The term that `s X` becomes, up to a constant, when the law is reweighted by `exp(s X)`.
    fn tilted(&self, s: f64) -> Self {
        let gain = 1.0 / (1.0 - 2.0 * self.weight * s);
        Self { linear: self.linear * s * gain * gain.sqrt(), ..self.scaled(s * gain) }
    }
}

/// The probability that the sum of the terms, which are of about unit scale, exceeds `x`.
pub(crate) fn upper_tail(terms: &[Term], x: f64) -> f64 {
    let saddle = saddle_point(terms, x);
    let log_gain = |term: &Term| -term.degrees * (-2.0 * term.weight * saddle).ln_1p();
    let exponent = 0.5 * terms.iter().map(log_gain).sum::<f64>() + drift(terms, x, saddle).0;
    let chernoff_bound = exponent.exp();
    // There is no saddle point beyond the end of the support.
    if !saddle.is_finite() || !chernoff_bound.is_normal() {
        return 0.0;
    }
    let tilted: Vec<Term> = terms.iter().map(|term| term.tilted(saddle)).collect();
    // The saddle point is where the tilted mean of `s (X - x)` is one.
    let constant = 1.0 - tilted.iter().map(Term::mean).sum::<f64>();
    chernoff_bound * descend(&tilted, constant)
}

/// The least point of `K(s) - s x - ln s` on the positive axis.
fn saddle_point(terms: &[Term], x: f64) -> f64 {
    let largest_weight = terms.iter().map(|term| term.weight).fold(0.0, f64::max);
    let deviation = terms.iter().map(Term::variance).sum::<f64>().sqrt();
    let descent = |s: f64| {
        if s <= 0.0 {
            return f64::INFINITY;
        }
        if 2.0 * largest_weight * s >= 1.0 {
            return f64::NEG_INFINITY;
        }
        1.0 - terms.iter().map(|term| term.tilted(s).mean()).sum::<f64>() - drift(terms, x, s).1
    };
    let guess = (2.0 / deviation).min(0.4 / largest_weight.abs());
    // The root finder may end a rounding error past the singularity.
    invert_decreasing(descent, 0.0, guess) * (1.0 - 8.0 * f64::EPSILON)
}

/// What `x` and the linear coefficients add to `K(s) - s x`, and `s` times its derivative.
fn drift(terms: &[Term], x: f64, s: f64) -> (f64, f64) {
    let (mut distance, mut value, mut slope) = (x, 0.0, 0.0);
    for term in terms {
        let gain = 1.0 / (1.0 - 2.0 * term.weight * s);
        if gain < 0.5 {
            // Near the top of a downward parabola `s` is huge, and must multiply only the
            // distance from the vertex, or rounding would swamp the result.
            let vertex = term.linear.powi(2) / (-4.0 * term.weight);
            distance -= vertex;
            value -= vertex * s * gain;
            slope -= vertex * s * gain * gain;
        } else {
            let part = 0.5 * (term.linear * s).powi(2) * gain;
            value += part;
            slope += part * (1.0 + gain);
        }
    }
    (value - s * distance, slope - s * distance)
}

/// Integrates `exp(K(s) + constant s) / (2 pi i (1 + s))` through its saddle point at zero,
/// along a polygon in the upper half plane; the lower half is its mirror image.
fn descend(terms: &[Term], constant: f64) -> f64 {
    /// The positive nodes of the eight-point Gauss-Legendre rule, with their weights.
    const GAUSS: [(f64, f64); 4] = [
        (0.183_434_642_495_649_8, 0.362_683_783_378_362),
        (0.525_532_409_916_329, 0.313_706_645_877_887_27),
        (0.796_666_477_413_626_7, 0.222_381_034_453_374_48),
        (0.960_289_856_497_536_3, 0.101_228_536_290_376_26),
    ];
    const NEGLIGIBLE: f64 = 1e-14;
    const MOST_SIDES: usize = 500;

    let integrand = |s: Complex64| {
        let cumulant: Complex64 = terms.iter().map(|term| term.cumulant(s)).sum();
        (cumulant + constant * s).exp() / (1.0 + s)
    };
    // The scale on which the integrand varies: the peak's width, or the nearest singularity.
    let peak = (1.0 + terms.iter().map(Term::variance).sum::<f64>()).sqrt().recip();
    let scale = terms.iter().map(|term| 0.5 / term.weight.abs()).fold(peak, f64::min);

    let mut corner = Complex64::ZERO;
    let mut side = Complex64::new(0.0, 0.5 * scale);
    let mut total = 0.0;
    for _ in 0..MOST_SIDES {
        let at = |node: f64| integrand(corner + side * (0.5 + 0.5 * node));
        let sum: Complex64 = GAUSS.iter().map(|&(x, weight)| weight * (at(-x) + at(x))).sum();
        let piece = 0.5 * side * sum;
        total += piece.im;
        if piece.norm() < NEGLIGIBLE * total {
            break;
        }
        corner += side;
        let slope = terms.iter().map(|term| term.slope(corner)).sum::<Complex64>() + constant
            - (1.0 + corner).inv();
        // Steepest descent, but always climbing away from the singularities on the real axis.
        let lean = (-slope.re).atan2(slope.im).clamp(-FRAC_PI_4, FRAC_PI_4);
        let length = (0.7 * corner.im.max(scale)).min(4.0 / slope.norm());
        side = length * Complex64::new(lean.sin(), lean.cos());
    }
    total / PI
}

/// `ln(1 + z)`, exact for small `z` too: millions of degrees of freedom multiply its error.
fn ln_1p(z: Complex64) -> Complex64 {
    Complex64::new(0.5 * (z.re * (2.0 + z.re) + z.im * z.im).ln_1p(), z.im.atan2(1.0 + z.re))
}
