//! Figures with their intervals.

use serde_json::{Value, json};
use sigdet_core::Probability;
use sigdet_report::number;
use sigdet_stats::{Confusion, Interval, Roc, clopper_pearson, poisson_interval};
use sigdet_train::KindCounts;

const CONFIDENCE: Probability = Probability::USUAL_CONFIDENCE;

/// A named figure with its 95% interval, unless the data cannot give it.
#[derive(Clone, Copy)]
pub(crate) struct Estimate {
    key: &'static str,
    name: &'static str,
    value: Option<(f64, Interval)>,
}

impl Estimate {
    fn share(key: &'static str, name: &'static str, hits: usize, trials: usize) -> Self {
        let interval =
            clopper_pearson(hits as u64, trials as u64, CONFIDENCE).ok().filter(|_| trials > 0);
        Self { key, name, value: interval.map(|interval| (hits as f64 / trials as f64, interval)) }
    }

    /// The error rate, the false-alarm rate, the detection rate and the AUC.
    pub(crate) fn of_windows(scores: &[f64], labels: &[bool], threshold: f64) -> [Self; 4] {
        let counts = Confusion::at(scores, labels, threshold);
        let auc =
            Roc::new(scores, labels).ok().map(|roc| (roc.auc(), roc.auc_interval(CONFIDENCE)));
        [
            Self::share("error", "error rate", counts.errors(), labels.len()),
            Self::share("pfa", "false-alarm rate", counts.false_alarms, counts.noise_count()),
            Self::share("pd", "detection rate", counts.detections, counts.signal_count()),
            Self { key: "auc", name: "AUC", value: auc },
        ]
    }

    /// The figures of a table, given its scores of signal against noise if it has those. With
    /// several kinds, a window of one that is taken for another is an error too.
    pub(crate) fn of_table(detection: Option<[Self; 4]>, kinds: Option<&KindCounts>) -> Vec<Self> {
        let Some([right, all]) = kinds.map(KindCounts::right_of_all) else {
            return detection.into_iter().flatten().collect();
        };
        let accuracy = Self::share("accuracy", "accuracy", right, all);
        let error = Self::share("error", "error rate", all - right, all);
        [accuracy, error].into_iter().chain(detection.into_iter().flatten().skip(1)).collect()
    }

    /// The recall and the precision.
    pub(crate) fn of_events(counts: Confusion) -> [Self; 2] {
        let Confusion { detections: hits, misses, false_alarms, .. } = counts;
        [
            Self::share("recall", "recall", hits, hits + misses),
            Self::share("precision", "precision", hits, hits + false_alarms),
        ]
    }

    pub(crate) fn hourly(false_alarms: usize, hours: f64) -> Self {
        let Interval { low, high } = poisson_interval(false_alarms as u64, CONFIDENCE);
        let interval = Interval { low: low / hours, high: high / hours };
        let value = (hours > 0.0).then_some((false_alarms as f64 / hours, interval));
        Self { key: "false_alarms_per_hour", name: "false alarms an hour", value }
    }

    /// Drops the value unless `is_known`.
    pub(crate) fn filter(self, is_known: bool) -> Self {
        Self { value: self.value.filter(|_| is_known), ..self }
    }

    /// Whether its whole interval is above a value.
    pub(crate) fn exceeds(&self, value: f64) -> bool {
        self.value.is_some_and(|(_, interval)| interval.low > value)
    }

    pub(crate) fn fact(&self) -> Option<(String, String)> {
        let (value, Interval { low, high }) = self.value?;
        Some((
            self.name.into(),
            format!("{} (95%: {} to {})", number(value), number(low), number(high)),
        ))
    }

    pub(crate) fn entries(&self) -> [(String, Value); 2] {
        let interval = self.value.map(|(_, interval)| [interval.low, interval.high]);
        [
            (self.key.into(), json!(self.value.map(|value| value.0))),
            (format!("{}_interval", self.key), json!(interval)),
        ]
    }
}
