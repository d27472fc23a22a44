//! Logistic regression on one feature, with a slope that is never negative.

use crate::check;
use sigdet_vector::scalar::{self, exp, ln};

/// The log odds `slope * feature + intercept`, and their total loss on the smoothed targets.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Line {
    pub(crate) slope: f64,
    pub(crate) intercept: f64,
    pub(crate) loss: f64,
}

/// Newton's method with backtracking. There must be at least one example.
pub(crate) fn fit(features: &[f64], labels: &[bool]) -> Line {
    const MOST_EVALUATIONS: usize = 100;

    // Platt's targets stop short of 0 and 1, which keeps the slope finite on separable data.
    let [noise, signal] = check::class_sizes(labels).map(|size| size as f64);
    let targets = [1.0 / (noise + 2.0), (signal + 1.0) / (signal + 2.0)];
    let total = noise * targets[0] + signal * targets[1];
    let expand = |slope, intercept| Expansion::at(slope, intercept, features, labels, targets);

    let mut best = expand(0.0, (total / (noise + signal - total)).ln());
    let mut length = 1.0;
    for _ in 0..MOST_EVALUATIONS {
        let Some([slope_step, intercept_step]) = best.newton_step(noise + signal) else { break };
        let slope = best.line.slope + length * slope_step;
        // The loss is convex: if it rises from the best flat line, no rising line is better.
        if slope < 0.0 && best.line.slope == 0.0 {
            break;
        }
        let trial = expand(slope, best.line.intercept + length * intercept_step);
        if slope > 0.0 && trial.line.loss < best.line.loss {
            (best, length) = (trial, 1.0);
        } else {
            length /= 2.0;
        }
    }
    best.line
}

/// The probability that these log odds give to signal, and the log-loss if it is noise.
#[inline(always)]
pub(crate) fn probability_and_loss(log_odds: f64) -> (f64, f64) {
    let lesser_odds = exp(-log_odds.abs());
    let (share, excess) = if log_odds > 0.0 { (1.0, log_odds) } else { (lesser_odds, 0.0) };
    (share / (1.0 + lesser_odds), excess + ln(1.0 + lesser_odds))
}

/// The loss to second order around a line. Entry k of an array is a sum weighted by `feature^k`.
struct Expansion {
    line: Line,
    gradient: [f64; 2],
    curvature: [f64; 3],
}

impl Expansion {
    fn at(
        slope: f64,
        intercept: f64,
        features: &[f64],
        labels: &[bool],
        targets: [f64; 2],
    ) -> Self {
        const BLOCK: usize = 256;
        let (mut loss, mut gradient, mut curvature) = (0.0, [0.0; 2], [0.0; 3]);
        let mut predictions = [(0.0, 0.0); BLOCK];
        for (features, labels) in features.chunks(BLOCK).zip(labels.chunks(BLOCK)) {
            scalar::map(
                features,
                &mut predictions,
                #[inline(always)]
                move |x| probability_and_loss(slope * x + intercept),
            );
            for ((&x, &label), &(p, noise_loss)) in features.iter().zip(labels).zip(&predictions) {
                let target = targets[usize::from(label)];
                let (residual, weight) = (p - target, p * (1.0 - p));
                loss += noise_loss - target * (slope * x + intercept);
                gradient[0] += residual;
                gradient[1] += residual * x;
                curvature[0] += weight;
                curvature[1] += weight * x;
                curvature[2] += weight * x * x;
            }
        }
        Self { line: Line { slope, intercept, loss }, gradient, curvature }
    }

    /// The change of slope and of intercept, unless nothing is left to gain.
    fn newton_step(&self, count: f64) -> Option<[f64; 2]> {
        /// In nats an example.
        const TOLERANCE: f64 = 1e-12;
        let (gradient, curvature) = (self.gradient, self.curvature);
        let centre = curvature[1] / curvature[0];
        let spread = curvature[2] - centre * curvature[1];
        let slope = (centre * gradient[0] - gradient[1]) / spread;
        let intercept = -gradient[0] / curvature[0] - centre * slope;
        let gain = -(intercept * gradient[0] + slope * gradient[1]);
        (spread > 0.0 && gain > TOLERANCE * count).then_some([slope, intercept])
    }
}
