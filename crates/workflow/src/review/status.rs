//! What a review shows: its figures, and the marks and detections in a stretch of time.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use sigdet_core::Span;
use sigdet_io::{Verdict, number_label};
use sigdet_pipeline::is_sound;
use sigdet_scan::Band;
use sigdet_train::{Answer, CurvePoint, Detection, LEAST_EVENTS};

use super::found::Found;
use super::ledger::{Book, Entry};
use super::{Purpose, Review, Reviewed, State};

/// More could not be told apart on a screen.
const MOST_SHOWN: usize = 3000;

/// A mark, a verdict, or a detection that has neither.
#[derive(Clone, Debug, Serialize)]
pub struct Item {
    /// Its entry, unless it is such a detection.
    pub id: Option<u64>,
    /// The place of its recording.
    pub recording: usize,
    /// Its start and end, in seconds.
    pub span: [f64; 2],
    /// Its lowest and highest frequency, if those were drawn.
    pub band: Option<[f64; 2]>,
    /// Its kind.
    pub label: String,
    /// The score with which it was detected.
    pub score: Option<f64>,
    /// One of `mark`, `yes`, `no`, `unsure`, `listed` and, under the threshold, `faint`.
    pub state: &'static str,
}

impl Item {
    pub(super) fn of_entry(id: u64, Entry { recording, row, .. }: &Entry) -> Option<Self> {
        let state = match row.verdict {
            None => "mark",
            Some(Verdict::Yes) => "yes",
            Some(Verdict::No) => "no",
            Some(Verdict::Unchecked) => "unsure",
        };
        let (span, label) = ([row.span.start, row.span.end], row.label.clone());
        Some(Self {
            id: Some(id),
            recording: (*recording)?,
            span,
            band: row.band,
            label,
            score: row.score,
            state,
        })
    }

    fn of_detection(found: &Found, own @ &Detection { recording, event }: &Detection) -> Self {
        Self {
            id: None,
            recording,
            span: [event.span.start, event.span.end],
            band: None,
            label: found.labels[event.class].clone(),
            score: Some(event.score),
            state: if found.is_listed(own) { "listed" } else { "faint" },
        }
    }
}

/// The figures of one training.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub(super) struct Round {
    marks: usize,
    verdicts: usize,
    detections: usize,
    /// As estimated then, over all kinds.
    precision: Option<f64>,
    recall: Option<f64>,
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

    fn model_summary(&self, found: &Found, recordings: &[Reviewed]) -> Value {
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

impl Review {
    /// What does not change: the folder, and the form of each recording.
    pub fn outline(&self) -> Value {
        let recording = |Reviewed { signal, channels, .. }: &Reviewed| {
            let (source, rate, names) = (&channels.source, channels.rate, &channels.names);
            let numbers = (1..=source.channel_count()).map(|number| number.to_string()).collect();
            json!({
                "name": sigdet_io::path_text(signal.path()),
                "seconds": channels.seconds(),
                "rate": rate,
                "band": Band { rate, centre: 0.0 }.edges(source.field()),
                "channels": if names.is_empty() { numbers } else { names.clone() },
                "is_sound": is_sound(rate),
            })
        };
        json!({
            "folder": self.folder.path.to_string_lossy(),
            "least_marks": LEAST_EVENTS,
            "recordings": self.recordings.iter().map(recording).collect::<Vec<_>>(),
        })
    }

    /// The counts and figures as they now are.
    pub fn status(&self) -> Value {
        let state = self.state();
        let State { ledger, settings, found } = &*state;
        let mut labels = settings.wanted.clone();
        ledger.entries().for_each(|(.., entry)| _ = number_label(&mut labels, &entry.row.label));
        let kind = |(place, label): (usize, &String)| {
            json!({
                "label": label,
                "examples": ledger.examples_of(label),
                "is_wanted": place < settings.wanted.len(),
            })
        };
        json!({
            "marked": settings.marked().to_string(),
            "labels": labels.iter().enumerate().map(kind).collect::<Vec<_>>(),
            "marks": ledger.count(Book::Marks),
            "verdicts": ledger.count(Book::Verdicts),
            "can_undo": ledger.can_undo(),
            "rounds": settings.rounds,
            "model": found.as_ref().map(|found| state.model_summary(found, &self.recordings)),
        })
    }

    /// What lies in a stretch of a recording. If that is very much, it is thinned evenly.
    pub fn items(&self, recording: usize, within: Span) -> Vec<Item> {
        let state = self.state();
        let entries = state
            .ledger
            .entries()
            .filter(|&(_, own, entry)| own == recording && entry.row.span.shared(within) >= 0.0);
        let mut items = thinned(entries.collect(), |(id, _, entry)| Item::of_entry(id, entry));
        if let Some(found) = &state.found {
            let is_shown = |&(own, id): &(&Detection, &Option<u64>)| {
                own.recording == recording
                    && id.is_none()
                    && found.is_listed(own)
                    && own.event.span.shared(within) >= 0.0
            };
            let shown =
                found.checklist.detections().iter().zip(&found.answers.ids).filter(is_shown);
            items.extend(thinned(shown.collect(), |(own, _)| Some(Item::of_detection(found, own))));
        }
        items
    }

    /// The detection to check next, if any is left.
    pub fn next(&self, purpose: Purpose) -> Option<Item> {
        let state = self.state();
        let found @ Found { checklist, answers, model, .. } = state.found.as_ref()?;
        let place = match purpose {
            Purpose::Teach => checklist.most_informative(&answers.each),
            Purpose::Measure => checklist.sample(&model.thresholds(), &answers.each).next,
        };
        Some(Item::of_detection(found, &checklist.detections()[place?]))
    }
}

fn thinned<T: Copy>(all: Vec<T>, item: impl Fn(T) -> Option<Item>) -> Vec<Item> {
    sigdet_numeric::evenly(all.len(), MOST_SHOWN).filter_map(|place| item(all[place])).collect()
}
