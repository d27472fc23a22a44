//! The precision and recall that each threshold is likely to have.

use super::{Answer, Checklist};

/// The thresholds of a curve.
const POINTS: usize = 120;

/// What is expected of the detections above one threshold.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CurvePoint {
    /// The threshold.
    pub threshold: f64,
    /// How many there are.
    pub count: usize,
    /// The share of them that are events.
    pub precision: f64,
    /// Their share of the events that are known or suspected. Those that gave no peak are neither,
    /// unless they were marked.
    pub recall: f64,
}

impl Checklist {
    /// The curve of a kind, from the lowest threshold up, through `wanted`. `unfound` marks of it
    /// have no detection. An open detection counts by its chance of being right.
    pub fn curve(
        &self,
        class: usize,
        wanted: f64,
        answers: &[Answer],
        unfound: usize,
    ) -> Vec<CurvePoint> {
        let own = self.detections.iter().zip(answers).filter(|(own, _)| own.event.class == class);
        let mut own: Vec<(f64, Answer)> =
            own.map(|(own, &answer)| (own.event.score, answer)).collect();
        own.sort_by(|a, b| a.0.total_cmp(&b.0));
        let (Some(&(lowest, _)), Some(&(highest, _))) = (own.first(), own.last()) else {
            return Vec::new();
        };
        let kind = &self.kinds[class];
        // A few huge scores would leave no steps for the rest.
        let highest = highest.min(kind.threshold + 6.0 * kind.unit).max(lowest);
        let step = |point: usize| lowest + (highest - lowest) * point as f64 / POINTS as f64;
        let chosen = [wanted, kind.threshold].into_iter().filter(|own| own.is_finite());
        let mut thresholds: Vec<f64> = (0..POINTS).map(step).chain(chosen).collect();
        thresholds.sort_by(f64::total_cmp);
        thresholds.dedup();

        let reliability = &self.reliabilities(answers)[class];
        let (mut points, mut count, mut right) = (Vec::new(), 0, 0.0);
        for &threshold in thresholds.iter().rev() {
            let passing = own.split_off(own.partition_point(|&(score, _)| score <= threshold));
            let middle = passing.get(passing.len() / 2).map_or(threshold, |&(score, _)| score);
            let chance = reliability.probability(middle);
            let worth = |&(_, answer): &(f64, Answer)| match answer {
                Answer::Unmarked => 0.0,
                answer => answer.verdict().map_or(chance, f64::from),
            };
            count += passing.len();
            right += passing.iter().map(worth).sum::<f64>();
            let precision = right / count as f64;
            points.push(CurvePoint { threshold, count, precision, recall: right });
        }
        let lowest_right = own.iter().filter(|(_, answer)| answer.verdict() == Some(true)).count();
        let events = right + (unfound + lowest_right) as f64;
        points.iter_mut().for_each(|point| point.recall /= events);
        points.reverse();
        points
    }
}
