//! What a review shows: its figures, and the marks and detections in a stretch of time.

use serde_json::{Value, json};
use sigdet_core::Span;
use sigdet_io::number_label;
use sigdet_pipeline::is_sound;
use sigdet_scan::Band;
use sigdet_train::{Detection, LEAST_EVENTS};

use super::found::Found;
use super::ledger::Book;
use super::reviewed::Reviewed;
use super::state::State;
use super::{Item, Purpose, Review};

/// More could not be told apart on a screen.
const MOST_SHOWN: usize = 3000;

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
