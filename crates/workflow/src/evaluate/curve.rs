//! What other thresholds would have found.

use serde_json::{Map, Value, json};
use sigdet_numeric::evenly;
use sigdet_report::number;
use sigdet_train::Scored;

use crate::describe::object;

/// The points that JSON gets.
const MOST_POINTS: usize = 200;

/// The precision and recall of the peaks above a threshold.
#[derive(Clone, Copy)]
pub(crate) struct Point {
    pub(crate) threshold: f64,
    pub(crate) precision: f64,
    pub(crate) recall: f64,
}

impl Point {
    fn f1(&self) -> f64 {
        2.0 * self.precision * self.recall / (self.precision + self.recall).max(f64::MIN_POSITIVE)
    }
}

/// A point for each distinct score, from the highest down.
pub(crate) struct Curve(pub(crate) Vec<Point>);

impl Curve {
    /// The peaks come highest first. A threshold lies midway to the next.
    pub(crate) fn new(Scored { scores, labels, signal_count }: &Scored) -> Self {
        let (mut hits, mut points) = (0.0, Vec::new());
        for (place, (&score, &is_right)) in scores.iter().zip(labels).enumerate() {
            hits += f64::from(is_right);
            let next = scores.get(place + 1).copied().unwrap_or(score.next_down());
            if next < score && *signal_count > 0 {
                let [precision, recall] =
                    [place + 1, *signal_count].map(|count| hits / count as f64);
                points.push(Point {
                    threshold: score.midpoint(next).min(score.next_down()),
                    precision,
                    recall,
                });
            }
        }
        Self(points)
    }

    fn best(&self) -> Option<&Point> {
        self.0.iter().rev().max_by(|a, b| a.f1().total_cmp(&b.f1()))
    }

    /// The mean of the precision at which each mark is found, and zero for one that never is.
    pub(crate) fn average_precision(&self) -> Option<f64> {
        let before = [0.0].into_iter().chain(self.0.iter().map(|point| point.recall));
        let areas = self
            .0
            .iter()
            .zip(before)
            .map(|(point, before)| point.precision * (point.recall - before));
        areas.reduce(|a, b| a + b)
    }

    pub(crate) fn best_in_words(&self) -> Option<String> {
        let best = self.best()?;
        Some(format!("{} in hindsight, for an F1 of {}", number(best.threshold), number(best.f1())))
    }

    pub(crate) fn summary(&self) -> Map<String, Value> {
        let last = self.0.len().checked_sub(1).filter(|&last| last >= MOST_POINTS);
        let points = evenly(self.0.len(), MOST_POINTS).chain(last).map(|place| self.0[place]);
        let entry = |own: Point| {
            json!({
                "threshold": own.threshold,
                "precision": own.precision,
                "recall": own.recall,
            })
        };
        object(json!({
            "average_precision": self.average_precision(),
            "best_threshold": self.best().map(|best| best.threshold),
            "best_f1": self.best().map(Point::f1),
            "curve": points.map(entry).collect::<Vec<_>>(),
        }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ties_pass_together_and_a_mark_without_a_peak_is_never_found() {
        let scores = vec![4.0, 3.0, 3.0, 1.0];
        let labels = vec![true, true, false, false];
        let curve = Curve::new(&Scored { scores, labels, signal_count: 3 });
        assert_eq!(curve.0.len(), 3);
        assert_eq!(curve.best().map(|best| best.threshold), Some(2.0));
        assert!((curve.average_precision().unwrap() - (1.0 + 2.0 / 3.0) / 3.0).abs() < 1e-12);
    }
}
