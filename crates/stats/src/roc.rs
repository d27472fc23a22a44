use rayon::prelude::*;

use crate::bounds::upper_end;
use crate::{Error, Interval, Probability, check, inverse_q, invert_decreasing};

/// The rates of the rule `score > threshold`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RocPoint {
    /// The highest score that is not detected.
    pub threshold: f64,
    /// The share of noise that is detected (Pfa).
    pub false_alarm_rate: f64,
    /// The share of signal that is detected (Pd).
    pub detection_rate: f64,
}

/// An empirical receiver operating characteristic.
#[derive(Clone, Debug, PartialEq)]
pub struct Roc {
    points: Vec<RocPoint>,
    auc: f64,
    class_sizes: [usize; 2],
}

impl Roc {
    /// Builds the curve. Scores may be infinite.
    ///
    /// # Errors
    /// If the lengths differ, a score is NaN, or a class is absent.
    pub fn new(scores: &[f64], labels: &[bool]) -> Result<Self, Error> {
        let ranking = Ranking::new(scores, labels)?;
        let class_sizes = ranking.0.each_ref().map(Vec::len);
        let mut points = Vec::with_capacity(scores.len() + 1);
        let auc = ranking.sweep(|threshold, [false_alarms, detections]| {
            points.push(RocPoint {
                threshold,
                false_alarm_rate: false_alarms as f64 / class_sizes[0] as f64,
                detection_rate: detections as f64 / class_sizes[1] as f64,
            });
        });
        Ok(Self { points, auc, class_sizes })
    }

    /// A point for each distinct score, from (0, 0) at the highest, and then (1, 1).
    ///
    /// That last point has the threshold `-inf`, and counts even a score of `-inf` as detected.
    pub fn points(&self) -> &[RocPoint] {
        &self.points
    }

    /// The area under the curve: the chance that signal outscores noise, with ties as half.
    pub fn auc(&self) -> f64 {
        self.auc
    }

    /// The best detection rate of a threshold with at most this false-alarm rate, or zero if
    /// there is none. It does not interpolate, so some threshold attains it.
    pub fn detection_rate_at(&self, false_alarm_rate: f64) -> f64 {
        let end = self.points.partition_point(|point| point.false_alarm_rate <= false_alarm_rate);
        self.points[..end].last().map_or(0.0, |point| point.detection_rate)
    }

    /// An approximate two-sided interval for the area.
    ///
    /// This is Newcombe's score interval, which stays within `[0, 1]` and keeps a width at an
    /// area of one. It is widened when DeLong's variance of these scores exceeds its model's.
    pub fn auc_interval(&self, confidence: Probability) -> Interval {
        let [noise, signal] = self.class_sizes.map(|size| size as f64);
        // The variance of the estimate over `area (1 - area)`; symmetric about one half.
        let model = |area: f64| {
            let shared = (1.0 - area) / (2.0 - area) + area / (1.0 + area);
            (1.0 + (noise.midpoint(signal) - 1.0) * shared) / (noise * signal)
        };
        let variance = |area: f64| area * (1.0 - area) * model(area);
        let misfit = self.delong_variance() / variance(self.auc).max(f64::EPSILON.powi(2));
        let reach = inverse_q(upper_end(confidence).upper) * misfit.max(1.0).sqrt();
        let low_end = |estimate: f64| {
            let standard_score = |area: f64| match area {
                ..=0.0 => f64::INFINITY,
                _ if area >= estimate => 0.0,
                _ => (estimate - area) / variance(area).sqrt(),
            };
            invert_decreasing(standard_score, reach, estimate).clamp(0.0, estimate)
        };
        Interval { low: low_end(self.auc), high: 1.0 - low_end(1.0 - self.auc) }
    }

    /// The variance of each score's placement in the other class, read off the curve's steps.
    fn delong_variance(&self) -> f64 {
        let [noise, signal] = self.class_sizes.map(|size| (size - 1).max(1) as f64);
        let step = |[from, to]: &[RocPoint; 2]| {
            let outscoring = from.detection_rate.midpoint(to.detection_rate);
            let outscored = 1.0 - from.false_alarm_rate.midpoint(to.false_alarm_rate);
            (to.false_alarm_rate - from.false_alarm_rate) * (outscoring - self.auc).powi(2) / noise
                + (to.detection_rate - from.detection_rate) * (outscored - self.auc).powi(2)
                    / signal
        };
        self.points.array_windows().map(step).sum()
    }
}

/// The area under the [`Roc`], without storing the curve.
///
/// # Errors
/// If the lengths differ, a score is NaN, or a class is absent.
pub fn auc(scores: &[f64], labels: &[bool]) -> Result<f64, Error> {
    Ok(Ranking::new(scores, labels)?.sweep(|_, _| ()))
}

/// The noise scores and the signal scores, each from the highest down.
pub(crate) struct Ranking([Vec<f64>; 2]);

impl Ranking {
    pub(crate) fn new(scores: &[f64], labels: &[bool]) -> Result<Self, Error> {
        check::labelled(scores, labels)?;
        Ok(Self::of_checked(scores, labels))
    }

    pub(crate) fn of_checked(scores: &[f64], labels: &[bool]) -> Self {
        // Integers sort faster than floats. This maps bits to descending order, and back.
        let reorder = |bits: u64| if bits >> 63 == 0 { bits ^ (u64::MAX >> 1) } else { bits };
        let mut keys = check::class_sizes(labels).map(Vec::with_capacity);
        for (score, &label) in scores.iter().zip(labels) {
            keys[usize::from(label)].push(reorder(score.to_bits()));
        }
        keys.par_iter_mut().for_each(|class| class.sort_unstable());
        Self(keys.map(|keys| keys.into_iter().map(|key| f64::from_bits(reorder(key))).collect()))
    }

    /// Visits each threshold of the curve with the counts of noise and of signal above it, and
    /// returns the area.
    pub(crate) fn sweep(&self, mut visit: impl FnMut(f64, [usize; 2])) -> f64 {
        let sizes = self.0.each_ref().map(Vec::len);
        let (mut above, mut twice_area) = ([0, 0], 0_u128);
        while above != sizes {
            let next = |class: usize| self.0[class].get(above[class]).copied();
            let threshold =
                next(0).unwrap_or(f64::NEG_INFINITY).max(next(1).unwrap_or(f64::NEG_INFINITY));
            visit(threshold, above);
            let tied = [0, 1].map(|class| {
                self.0[class][above[class]..].iter().take_while(|&&s| s == threshold).count()
            });
            twice_area += tied[0] as u128 * (2 * above[1] + tied[1]) as u128;
            above = [above[0] + tied[0], above[1] + tied[1]];
        }
        visit(f64::NEG_INFINITY, above);
        twice_area as f64 / (2.0 * sizes[0] as f64 * sizes[1] as f64)
    }
}
