//! How a model does on data with known answers.

use std::path::Path;
use std::time::Instant;

use serde_json::{Map, Value, json};
use sigdet_core::{Probability, Span, Windows};
use sigdet_pipeline::Model;
use sigdet_report::number;
use sigdet_scan::match_events;
use sigdet_stats::{Confusion, Interval, Roc, clopper_pearson, poisson_interval};

use crate::describe::object;
use crate::error::About;
use crate::scan::scan_channel;
use crate::{ChannelScan, Error, Facts, Listener, Reading, Recordings};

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

/// A table of windows with their scores.
#[derive(Clone, Debug)]
pub struct ScoredWindows {
    /// The windows.
    pub windows: Windows<'static>,
    /// Their labels, if the table has any.
    pub labels: Option<Vec<bool>>,
    /// Their scores.
    pub scores: Vec<f64>,
    /// The time that scoring took.
    pub seconds: f64,
}

impl ScoredWindows {
    /// Reads and scores a table.
    pub fn read(
        model: &Model,
        path: &Path,
        labels_required: bool,
        reading: &Reading,
        listener: &dyn Listener,
    ) -> Result<Self, Error> {
        let table = reading.windows(path, labels_required, Some(model), listener)?;
        let start = Instant::now();
        let scores = model.score(&table.windows).about(path)?;
        let seconds = start.elapsed().as_secs_f64();
        crate::inputs::pass_on(model.note_on_windows(&table.windows).as_slice(), path, listener);
        Ok(Self { windows: table.windows, labels: table.labels, scores, seconds })
    }
}

/// A model's errors on labelled windows, which may all be of one class.
pub struct WindowEvaluation {
    pub(crate) scored: ScoredWindows,
    pub(crate) labels: Vec<bool>,
    confusion: Confusion,
    estimates: [Estimate; 4],
}

impl WindowEvaluation {
    /// Reads, scores and counts.
    pub fn run(
        model: &Model,
        path: &Path,
        reading: &Reading,
        listener: &dyn Listener,
    ) -> Result<Self, Error> {
        let mut scored = ScoredWindows::read(model, path, true, reading, listener)?;
        let labels = scored.labels.take().unwrap_or_default();
        let confusion = Confusion::at(&scored.scores, &labels, model.threshold);
        let auc = Roc::new(&scored.scores, &labels)
            .ok()
            .map(|roc| (roc.auc(), roc.auc_interval(CONFIDENCE)));
        let estimates = [
            Estimate::share("error", "error rate", confusion.errors(), labels.len()),
            Estimate::share(
                "pfa",
                "false-alarm rate",
                confusion.false_alarms,
                confusion.noise_count(),
            ),
            Estimate::share("pd", "detection rate", confusion.detections, confusion.signal_count()),
            Estimate { key: "auc", name: "AUC", value: auc },
        ];
        Ok(Self { scored, labels, confusion, estimates })
    }

    /// The results in words.
    pub fn facts(&self) -> Facts {
        let counts = format!(
            "{} noise, {} signal",
            self.confusion.noise_count(),
            self.confusion.signal_count()
        );
        [("windows".into(), counts)]
            .into_iter()
            .chain(self.estimates.iter().filter_map(Estimate::fact))
            .collect()
    }

    /// The results as JSON.
    pub fn summary(&self) -> Map<String, Value> {
        let counts = json!({
            "noise_windows": self.confusion.noise_count(),
            "signal_windows": self.confusion.signal_count(),
            "score_seconds": self.scored.seconds,
        });
        self.estimates.iter().flat_map(Estimate::entries).chain(object(counts)).collect()
    }
}

/// A model's hits, misses and false alarms on annotated recordings.
pub struct RecordingEvaluation {
    pub(crate) scans: Vec<ChannelScan>,
    /// For each scan, whether each event is right, and the annotations that none claimed.
    pub(crate) verdicts: Vec<(Vec<bool>, Vec<Span>)>,
    counts: Confusion,
    hours: f64,
    estimates: [Estimate; 3],
}

impl RecordingEvaluation {
    /// Scans, and matches events to annotations.
    pub fn run(
        model: &Model,
        recordings: &Recordings,
        reading: &Reading,
        listener: &dyn Listener,
    ) -> Result<Self, Error> {
        let (mut scans, mut verdicts) = (Vec::new(), Vec::new());
        for ((channel, annotations), (path, _)) in
            recordings.open(reading, Some(model), listener)?.into_iter().zip(&recordings.files)
        {
            let scan = scan_channel(model, path, &channel, None, listener, listener)?;
            let claims = match_events(
                &scan.events,
                &annotations,
                scan.events.first().map_or(0.0, |event| event.span.duration()),
            );
            let mut missed: Vec<Option<Span>> = annotations.into_iter().map(Some).collect();
            claims.iter().flatten().for_each(|&claimed| missed[claimed] = None);
            verdicts.push((
                claims.iter().map(Option::is_some).collect::<Vec<_>>(),
                missed.into_iter().flatten().collect::<Vec<_>>(),
            ));
            scans.push(scan);
        }
        let count = |verdict: bool| {
            verdicts.iter().flat_map(|(right, _)| right).filter(|&&right| right == verdict).count()
        };
        let (hits, false_alarms, misses) =
            (count(true), count(false), verdicts.iter().map(|(_, missed)| missed.len()).sum());
        let hours = scans.iter().map(|scan| scan.scored_seconds).sum::<f64>() / 3600.0;
        let Interval { low, high } = poisson_interval(false_alarms as u64, CONFIDENCE);
        let hourly = (hours > 0.0).then(|| {
            (false_alarms as f64 / hours, Interval { low: low / hours, high: high / hours })
        });
        let estimates = [
            Estimate::share("recall", "recall", hits, hits + misses),
            Estimate::share("precision", "precision", hits, hits + false_alarms),
            Estimate { key: "false_alarms_per_hour", name: "false alarms an hour", value: hourly },
        ];
        let counts = Confusion { detections: hits, misses, false_alarms, rejections: 0 };
        Ok(Self { scans, verdicts, counts, hours, estimates })
    }

    /// The results in words.
    pub fn facts(&self) -> Facts {
        let Confusion { detections: hits, misses, false_alarms, .. } = self.counts;
        let counts = format!(
            "{hits} found, {misses} missed, {false_alarms} false, in {} s",
            number(self.hours * 3600.0)
        );
        let f1 = (self.counts.signal_count() > 0).then(|| ("F1".into(), number(self.counts.f1())));
        [("events".into(), counts)]
            .into_iter()
            .chain(self.estimates.iter().filter_map(Estimate::fact))
            .chain(f1)
            .collect()
    }

    /// The results as JSON.
    pub fn summary(&self) -> Map<String, Value> {
        let Confusion { detections: hits, misses, false_alarms, .. } = self.counts;
        let counts = json!({
            "f1": self.counts.f1(),
            "hits": hits,
            "misses": misses,
            "false_alarms": false_alarms,
            "hours": self.hours,
        });
        self.estimates.iter().flat_map(Estimate::entries).chain(object(counts)).collect()
    }
}
