//! Counts of events by kind, by hour of day and by date. Each recording's own clock tells the hour.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use sigdet_io::Clock;
use sigdet_pipeline::Model;

use super::ChannelScan;

pub(crate) const HOUR: f64 = 3600.0;
pub(crate) const DAY: f64 = 24.0 * HOUR;
/// A century. A longer recording has a rate that is wrong.
const MOST_HOURS: usize = 876_600;
/// In seconds. A recording that ends on the hour must not count towards the next one.
const END_TOLERANCE: f64 = 1e-3;

/// What was found in some time.
#[derive(Clone, Debug)]
pub(crate) struct Count {
    /// The hours that were scanned.
    pub(crate) hours: f64,
    /// The events of each kind.
    pub(crate) events: Vec<usize>,
}

pub(crate) struct Tally {
    pub(crate) all: Count,
    /// By the hour from midnight.
    pub(crate) by_hour: BTreeMap<i64, Count>,
    /// By the day from the start of 1970.
    pub(crate) by_date: BTreeMap<i64, Count>,
}

impl Tally {
    pub(crate) fn of(model: &Model, scans: &[ChannelScan]) -> Self {
        let nothing = Count { hours: 0.0, events: vec![0; model.classes.len()] };
        let mut tally =
            Self { all: nothing.clone(), by_hour: BTreeMap::new(), by_date: BTreeMap::new() };
        let mut at_hour = |hour: i64, add: &dyn Fn(&mut Count)| {
            add(tally.by_hour.entry(hour.rem_euclid(24)).or_insert_with(|| nothing.clone()));
            add(tally.by_date.entry(hour.div_euclid(24)).or_insert_with(|| nothing.clone()));
        };
        let hour_of = |seconds: f64| (seconds / HOUR).floor() as i64;
        for scan in scans {
            tally.all.hours += scan.scored_seconds / HOUR;
            scan.events.iter().for_each(|event| tally.all.events[event.class] += 1);
            let Some(timeline) = &scan.timeline else { continue };
            for event in &scan.events {
                let hour = hour_of(timeline.at(event.span.start).seconds_shown());
                at_hour(hour, &|count| count.events[event.class] += 1);
            }
            // A file's gaps count as if they were spread evenly over it.
            let scored = scan.scored_seconds / scan.seconds;
            for (span, clock) in timeline.stretches(scan.seconds) {
                let start = clock.seconds_shown();
                let end = clock.seconds_shown() + span.duration();
                for hour in (hour_of(start)..=hour_of(end - END_TOLERANCE)).take(MOST_HOURS) {
                    let held = end.min((hour + 1) as f64 * HOUR) - start.max(hour as f64 * HOUR);
                    at_hour(hour, &|count| count.hours += scored * held / HOUR);
                }
            }
        }
        tally
    }

    pub(crate) fn date(day: i64) -> String {
        Clock::showing(day as f64 * DAY, None).date()
    }

    /// The counts as JSON.
    pub(crate) fn summary(&self, model: &Model) -> [(String, Value); 3] {
        let kinds = |count: &Count| {
            let each = model.classes.iter().zip(&count.events);
            Value::Object(
                each.map(|(class, &events)| (class.label.clone(), events.into())).collect(),
            )
        };
        let entry = |name: &str, key: Value, count: &Count| {
            let events: usize = count.events.iter().sum();
            json!({name: key, "hours": count.hours, "events": events, "by_kind": kinds(count)})
        };
        let hours = self.by_hour.iter().map(|(&hour, count)| entry("hour", hour.into(), count));
        let dates =
            self.by_date.iter().map(|(&day, count)| entry("date", Self::date(day).into(), count));
        [
            ("by_kind".into(), kinds(&self.all)),
            ("by_hour".into(), hours.collect()),
            ("by_date".into(), dates.collect()),
        ]
    }
}
