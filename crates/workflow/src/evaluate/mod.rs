//! How a model does on data with known answers.

mod events;
mod windows;

use serde_json::{Value, json};
use sigdet_core::Probability;
use sigdet_report::number;
use sigdet_stats::{Interval, clopper_pearson};

pub use events::RecordingEvaluation;
pub use windows::{ScoredWindows, WindowEvaluation};

const CONFIDENCE: Probability = Probability::USUAL_CONFIDENCE;

/// A named figure with its 95% interval, unless the data cannot give it.
struct Estimate {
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

    fn fact(&self) -> Option<(String, String)> {
        let (value, Interval { low, high }) = self.value?;
        Some((
            self.name.into(),
            format!("{} (95%: {} to {})", number(value), number(low), number(high)),
        ))
    }

    fn entries(&self) -> [(String, Value); 2] {
        let interval = self.value.map(|(_, interval)| [interval.low, interval.high]);
        [
            (self.key.into(), json!(self.value.map(|value| value.0))),
            (format!("{}_interval", self.key), json!(interval)),
        ]
    }
}
