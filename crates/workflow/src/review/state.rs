//! What changes during a review, and its figures.

use serde_json::{Value, json};
use sigdet_io::Verdict;
use sigdet_train::{Answer, CurvePoint};

use super::folder::{Round, Settings};
use super::found::Found;
use super::ledger::{Book, Ledger};
use super::reviewed::Reviewed;

pub(super) struct State {
    pub(super) ledger: Ledger,
    pub(super) settings: Settings,
    pub(super) found: Option<Found>,
}

impl State {
    fn curve(&self, found: &Found, class: usize) -> Vec<CurvePoint> {
        let unfound = found.unfound(class, &self.ledger, &self.settings);
        let threshold = found.model.classes[class].threshold;
        found.checklist.curve(class, threshold, &found.answers.each, unfound)
    }

    pub(super) fn round(&self) -> Option<Round> {
        let found = self.found.as_ref()?;
        let at_threshold = |(class, threshold): (usize, f64)| {
            self.curve(found, class).into_iter().find(|point| point.threshold == threshold)
        };
        let points: Vec<_> =
            found.model.thresholds().into_iter().enumerate().filter_map(at_threshold).collect();
        let mean = |figure: fn(&CurvePoint) -> f64| {
            Some(points.iter().map(figure).sum::<f64>() / points.len() as f64)
                .filter(|mean| mean.is_finite())
        };
        Some(Round {
            marks: self.ledger.count(Book::Marks),
            verdicts: self.ledger.count(Book::Verdicts),
            detections: points.iter().map(|point| point.count).sum(),
            precision: mean(|point| point.precision),
            recall: mean(|point| point.recall),
        })
    }

    pub(super) fn model_summary(&self, found: &Found, recordings: &[Reviewed]) -> Value {
        let kind = |(class, label): (usize, &String)| {
            let point = |own: CurvePoint| {
                json!({
                    "threshold": own.threshold,
                    "count": own.count,
                    "precision": own.precision,
                    "recall": own.recall,
                })
            };
            json!({
                "label": label,
                "threshold": found.model.classes[class].threshold,
                "own_threshold": found.own_thresholds[class],
                "curve": self.curve(found, class).into_iter().map(point).collect::<Vec<_>>(),
            })
        };
        let sample = found.checklist.sample(&found.model.thresholds(), &found.answers.each);
        let list = found.list(&self.ledger, &self.settings, recordings);
        let is_fresh = |answer: &&Answer| matches!(answer, Answer::Fresh(_));
        json!({
            "method": found.model.method.to_string(),
            "kinds": found.labels.iter().enumerate().map(kind).collect::<Vec<_>>(),
            "fresh": found.answers.each.iter().filter(is_fresh).count(),
            "events": list.len(),
            "unchecked": list.iter().filter(|row| row.verdict == Some(Verdict::Unchecked)).count(),
            "sample": {
                "listed": sample.listed,
                "checked": sample.checked,
                "right": sample.right,
                "precision": sample.precision().map(|(precision, _)| precision),
                "interval": sample.precision().map(|(_, interval)| [interval.low, interval.high]),
            },
        })
    }
}
