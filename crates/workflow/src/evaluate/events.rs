//! A model's hits, misses and false alarms on annotated recordings.

use serde_json::{Map, Value, json};
use sigdet_core::note;
use sigdet_numeric::{median, sum};
use sigdet_pipeline::{Model, Promise};
use sigdet_report::number;
use sigdet_stats::Confusion;
use sigdet_train::Scored;

use super::curve::Curve;
use super::pairing::Pairing;
use super::promise::broken_promise;
use crate::describe::object;
use crate::estimate::Estimate;
use crate::recordings::number_by_model;
use crate::scan::{files_where, scan_deeply};
use crate::{ChannelScan, Error, Facts, Listener, Reading, Recordings, TrainingJob};

/// A curve has at least so many peaks, and so many more for each mark.
const LEAST_PEAKS: usize = 100;
const PEAKS_PER_MARK: usize = 2;

/// A model's results on annotated recordings.
pub struct RecordingEvaluation {
    pub(crate) scans: Vec<ChannelScan>,
    pub(crate) pairings: Vec<Pairing>,
    /// The number and the label of each kind that was evaluated.
    kinds: Vec<(usize, String)>,
}

/// The figures of some kinds in some recordings.
struct Figures {
    counts: Confusion,
    /// By midpoint and by overlap, each the mean over the kinds that have a mark or an event.
    f1: [f64; 2],
    /// The median seconds by which the starts, and the ends, of right events are off.
    errors: [Option<f64>; 2],
}

impl Figures {
    fn summary(&self) -> Map<String, Value> {
        object(json!({
            "f1": self.f1[0],
            "overlap_f1": self.f1[1],
            "hits": self.counts.detections,
            "misses": self.counts.misses,
            "false_alarms": self.counts.false_alarms,
            "onset_error": self.errors[0],
            "offset_error": self.errors[1],
        }))
    }

    fn row(&self, name: String) -> [String; 8] {
        let Confusion { detections, misses, false_alarms, .. } = self.counts;
        let [hits, misses, false_alarms] =
            [detections, misses, false_alarms].map(|count| count.to_string());
        let [f1, overlap] =
            self.f1.map(|f1| if f1.is_nan() { String::new() } else { format!("{f1:.3}") });
        let [onset, offset] = self.errors.map(|error| error.map(number).unwrap_or_default());
        [name, hits, misses, false_alarms, f1, overlap, onset, offset]
    }
}

impl RecordingEvaluation {
    /// Scans, and pairs events with marks.
    pub fn run(
        model: &Model,
        recordings: &Recordings<'_>,
        reading: &Reading,
        listener: &dyn Listener,
    ) -> Result<Self, Error> {
        let mut opened = recordings.open(reading, Some(model), listener)?;
        let classes = number_by_model(&mut opened, reading, model)?;
        let (mut scans, mut pairings) = (Vec::new(), Vec::new());
        for own in &opened {
            let (mut scan, mut short) =
                scan_deeply(model, own.signal, &own.channels, own.marks.len(), listener)?;
            for events in [&mut scan.events, &mut short] {
                events.retain(|event| classes.contains(&event.class));
            }
            let window = model.front_end.window as f64 / model.rate().unwrap_or(own.channels.rate);
            pairings.push(Pairing::new(&mut scan.events, &short, &own.annotated(), window));
            scans.push(scan);
        }
        let kinds = classes.into_iter().map(|class| (class, model.classes[class].label.clone()));
        let evaluation = Self { scans, pairings, kinds: kinds.collect() };
        let [.., hourly] = evaluation.estimates(evaluation.overall().counts);
        if let Promise::PerHour { rate, .. } = model.promise
            && hourly.exceeds(rate)
        {
            listener.note(None, broken_promise(rate));
        }
        if let count @ 1.. = evaluation.unchecked() {
            listener.note(
                None,
                note!("left out {count} detections that are unchecked, or in unknown time"),
            );
        }
        Ok(evaluation)
    }

    /// Evaluates each recording with a model that was trained on all the others.
    pub fn leaving_each_out(
        job: &TrainingJob,
        recordings: &Recordings<'_>,
        listener: &dyn Listener,
    ) -> Result<Self, Error> {
        if recordings.0.len() < 2 {
            return Err(Error::Refused("leaving one recording out needs at least two".into()));
        }
        let mut all = Self { scans: Vec::new(), pairings: Vec::new(), kinds: Vec::new() };
        for place in 0..recordings.0.len() {
            let mut others = recordings.clone();
            let left_out = Recordings(vec![others.0.remove(place)]);
            let trained = job.on_recordings(&others, listener);
            let trained = trained.map_err(|error| {
                Error::Refused(format!("without recording {}: {error}", place + 1))
            })?;
            // The model has the labels, of which this one recording may lack some.
            let reading = Reading { labels: Vec::new(), ..job.reading.clone() };
            let own = Self::run(&trained.training.model, &left_out, &reading, listener)?;
            all.scans.extend(own.scans);
            all.pairings.extend(own.pairings);
            all.kinds = own.kinds;
        }
        Ok(all)
    }

    fn unchecked(&self) -> usize {
        self.pairings.iter().map(|pairing| pairing.unchecked).sum()
    }

    /// For each kind: its number, its label, and its peaks from the highest down.
    pub(crate) fn peaks(&self) -> impl Iterator<Item = (usize, &str, Scored)> {
        self.kinds.iter().map(|(class, label)| {
            let peaks = self.pairings.iter().flat_map(|pairing| &pairing.peaks);
            let mut own: Vec<_> = peaks.filter(|(peak, _)| peak.class == *class).collect();
            own.sort_by(|a, b| b.0.score.total_cmp(&a.0.score));
            let marks = self.pairings.iter().flat_map(|pairing| &pairing.marks);
            let signal_count = marks.filter(|mark| mark.class == *class).count();
            // Peaks far below the last right one would swamp a histogram.
            let needed = own.iter().rposition(|(_, is_right)| *is_right).map_or(0, |last| last + 1);
            let kept = own.iter().take(needed.max(LEAST_PEAKS + PEAKS_PER_MARK * signal_count));
            let (scores, labels) = kept.map(|(peak, is_right)| (peak.score, *is_right)).unzip();
            (*class, label.as_str(), Scored { scores, labels, signal_count })
        })
    }

    fn curves(&self) -> Vec<Curve> {
        self.peaks().map(|(.., peaks)| Curve::new(&peaks)).collect()
    }

    fn figures(&self, files: std::ops::Range<usize>, kinds: &[(usize, String)]) -> Figures {
        let (mut each, mut errors) = (Vec::new(), [Vec::new(), Vec::new()]);
        for &(class, _) in kinds {
            let (mut hits, mut marks, mut events) = ([0, 0], 0, 0);
            let scans = &self.scans[files.clone()];
            let pairings = &self.pairings[files.clone()];
            for (scan, pairing) in scans.iter().zip(pairings) {
                marks += pairing.marks.iter().filter(|mark| mark.class == class).count();
                let own = scan.events.iter().enumerate().filter(|(_, event)| event.class == class);
                for (index, event) in own {
                    events += 1;
                    hits[1] += usize::from(pairing.by_overlap[index].is_some());
                    let Some(paired) = pairing.by_midpoint[index] else { continue };
                    let mark = pairing.marks[paired].span;
                    hits[0] += 1;
                    let is_point = mark.duration() == 0.0;
                    let [start, end] = if is_point {
                        [event.span.midpoint(); 2]
                    } else {
                        [event.span.start, event.span.end]
                    };
                    errors[0].push((start - mark.start).abs());
                    errors[1].push((end - mark.end).abs());
                }
            }
            let counts = |hits: usize| Confusion {
                detections: hits,
                misses: marks - hits,
                false_alarms: events - hits,
                rejections: 0,
            };
            each.extend((marks + events > 0).then(|| hits.map(counts)));
        }
        let mean_f1 =
            |by: usize| each.iter().map(|both| both[by].f1()).sum::<f64>() / each.len() as f64;
        Figures {
            counts: each.iter().map(|both| both[0]).sum(),
            f1: if self.can_be_wrong() { [0, 1].map(mean_f1) } else { [f64::NAN; 2] },
            errors: errors.map(median),
        }
    }

    fn overall(&self) -> Figures {
        self.figures(0..self.scans.len(), &self.kinds)
    }

    fn by_kind(&self) -> impl Iterator<Item = (String, Figures)> {
        self.kinds
            .chunks(1)
            .map(|kind| (kind[0].1.clone(), self.figures(0..self.scans.len(), kind)))
    }

    fn by_file(&self) -> impl Iterator<Item = (String, Figures)> {
        let scans = self.scans.iter().enumerate();
        scans.map(|(file, scan)| {
            (sigdet_io::path_text(scan.path()), self.figures(file..file + 1, &self.kinds))
        })
    }

    fn hours(&self) -> f64 {
        self.scans.iter().map(|scan| scan.scored_seconds).sum::<f64>() / 3600.0
    }

    /// Whether any time is known to be background. If not, no detection could have been false.
    fn can_be_wrong(&self) -> bool {
        self.pairings.iter().any(|own| own.has_background)
    }

    fn estimates(&self, counts: Confusion) -> [Estimate; 3] {
        let [recall, precision] = Estimate::of_events(counts);
        // With some detections unchecked, the false ones would be undercounted.
        let hours = if self.unchecked() == 0 { self.hours() } else { 0.0 };
        [
            recall,
            precision.filter(self.can_be_wrong()),
            Estimate::hourly(counts.false_alarms, hours),
        ]
    }

    /// The results in words.
    pub fn facts(&self) -> Facts {
        let Figures { counts, f1, errors } = self.overall();
        let Confusion { detections: hits, misses, false_alarms, .. } = counts;
        let events = format!(
            "{hits} found, {misses} missed, {false_alarms} false, in {} s",
            number(self.hours() * 3600.0)
        );
        let mut facts = vec![("events".into(), events)];
        facts.extend(self.estimates(counts).iter().filter_map(Estimate::fact));
        if counts.signal_count() > 0 && self.can_be_wrong() {
            facts.extend([("F1".into(), number(f1[0])), ("F1 by overlap".into(), number(f1[1]))]);
            let curves = self.curves();
            let areas: Vec<f64> = curves.iter().filter_map(Curve::average_precision).collect();
            facts.push((
                "average precision".into(),
                number(sum(&areas) / areas.len().max(1) as f64),
            ));
            if let [only] = &curves[..] {
                facts.extend(only.best_in_words().map(|best| ("best threshold".into(), best)));
            }
        }
        let errors = ["onset error", "offset error"].into_iter().zip(errors);
        facts.extend(errors.filter_map(|(name, error)| {
            Some((name.into(), format!("{} s (median)", number(error?))))
        }));
        facts
    }

    /// A table of the kinds and one of the files, where there are several. Each starts with its
    /// header.
    pub fn tables(&self) -> Vec<Vec<[String; 8]>> {
        let table = |heading: &str, parts: Vec<(String, Figures)>| {
            let header = [
                heading,
                "found",
                "missed",
                "false",
                "F1",
                "by overlap",
                "onset (s)",
                "offset (s)",
            ];
            let rows = parts.into_iter().map(|(name, figures)| figures.row(name));
            [header.map(String::from)].into_iter().chain(rows).collect::<Vec<_>>()
        };
        let tables =
            [table("kind", self.by_kind().collect()), table("file", self.by_file().collect())];
        tables.into_iter().filter(|table| table.len() > 2).collect()
    }

    /// The results as JSON.
    pub fn summary(&self) -> Map<String, Value> {
        let named = |key: &'static str| {
            move |(name, figures): (String, Figures)| {
                Value::Object(
                    [(key.into(), name.into())].into_iter().chain(figures.summary()).collect(),
                )
            }
        };
        let overall = self.overall();
        let with_curve = |(kind, curve): (Value, Curve)| {
            let curve = self.can_be_wrong().then(|| curve.summary()).into_iter().flatten();
            Value::Object(object(kind).into_iter().chain(curve).collect())
        };
        let kinds = self.by_kind().map(named("label")).zip(self.curves()).map(with_curve);
        let parts = json!({
            "hours": self.hours(),
            "unchecked": self.unchecked(),
            "damaged_files": files_where(&self.scans, |scan| scan.is_damaged),
            "kinds": kinds.collect::<Vec<_>>(),
            "files": self.by_file().map(named("file")).collect::<Vec<_>>(),
        });
        let estimates = self.estimates(overall.counts);
        estimates
            .iter()
            .flat_map(Estimate::entries)
            .chain(overall.summary())
            .chain(object(parts))
            .collect()
    }
}
