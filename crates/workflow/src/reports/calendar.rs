//! When events occurred, by the clocks of their recordings.

use std::collections::{BTreeMap, BTreeSet};

use sigdet_io::{Clock, Zone};
use sigdet_pipeline::{Class, Model};
use sigdet_report::{Axis, Chart, Page, number};

use crate::ChannelScan;
use crate::clips::UNLABELLED;
use crate::scan::tally::{Count, DAY, HOUR, Tally};

/// The steps between ticks, in seconds.
const STEPS: [f64; 19] = [
    1.0,
    2.0,
    5.0,
    15.0,
    30.0,
    60.0,
    120.0,
    300.0,
    900.0,
    1800.0,
    HOUR,
    3.0 * HOUR,
    6.0 * HOUR,
    12.0 * HOUR,
    DAY,
    2.0 * DAY,
    7.0 * DAY,
    28.0 * DAY,
    91.0 * DAY,
];
const MOST_TICKS: f64 = 8.0;
const LISTED_DATES: usize = 1000;

pub(super) fn name_of(class: &Class) -> &str {
    if class.label.is_empty() { UNLABELLED } else { &class.label }
}

/// The counts of each kind, and if there are clocks, the counts by hour and by date.
pub(super) fn with_counts(mut page: Page, model: &Model, scans: &[ChannelScan]) -> Page {
    let Tally { all, by_hour, by_date } = Tally::of(model, scans);
    let per_hour =
        |events: usize, hours: f64| if hours > 0.0 { events as f64 / hours } else { 0.0 };
    let kinds = model.classes.iter().zip(&all.events);
    let row = |(class, &events): (&Class, &usize)| {
        [name_of(class).into(), events.to_string(), number(per_hour(events, all.hours))]
    };
    page = page.heading("By kind").table(["kind", "events", "an hour"], kinds.map(row));
    if by_date.is_empty() {
        return page;
    }
    // Rates, since some hours and dates were recorded for longer than others.
    let chart = |time: Axis, counts: &BTreeMap<i64, Count>, unit: f64| {
        let width = 0.9 / model.classes.len() as f64;
        let kinds = model.classes.iter().enumerate();
        kinds.fold(
            Chart::new(time, Axis::linear("events in an hour scanned")).wide(),
            |chart, (class, own)| {
                let bar = |(&key, count): (&i64, &Count)| {
                    let left = key as f64 + 0.05 + class as f64 * width;
                    (left * unit, (left + width) * unit, per_hour(count.events[class], count.hours))
                };
                chart.bars(name_of(own), &counts.iter().map(bar).collect::<Vec<_>>())
            },
        )
    };
    let header = |first: &'static str| {
        [first, "hours scanned"].into_iter().chain(model.classes.iter().map(name_of))
    };
    let row = |name: String, count: &Count| {
        [name, number(count.hours)]
            .into_iter()
            .chain(count.events.iter().map(usize::to_string))
            .collect::<Vec<_>>()
    };
    let clock = whose_clock(scans);
    let unclocked = scans.iter().filter(|scan| scan.timeline.is_none()).count();
    let caption = if unclocked > 0 {
        format!("{unclocked} recordings have no clock, and are left out.")
    } else {
        String::new()
    };

    let ticks =
        (0..=24).step_by(3).map(|hour| (f64::from(hour), format!("{hour:02}:00"))).collect();
    let hours = Axis::ticked(format!("hour of day ({clock})"), ticks).range(0.0, 24.0);
    page = page.heading("By hour of day").figure("", &caption, chart(hours, &by_hour, 1.0));
    page = page.table(
        header("hour"),
        by_hour.iter().map(|(hour, count)| row(format!("{hour:02}:00"), count)),
    );

    let days = || by_date.keys().map(|&day| day as f64 * DAY);
    let first = days().fold(f64::INFINITY, f64::min);
    let last = days().fold(f64::NEG_INFINITY, f64::max);
    page = page.heading("By date");
    if first < last {
        page = page.figure(
            "",
            &caption,
            chart(dated_axis([first, last + DAY], DAY, &clock), &by_date, DAY),
        );
    }
    page.table(
        header("date"),
        by_date.iter().take(LISTED_DATES).map(|(&day, count)| row(Tally::date(day), count)),
    )
}

/// The score of each event at its time, over the times that were recorded.
pub(super) fn with_timeline(page: Page, model: &Model, scans: &[&ChannelScan]) -> Page {
    let zones: Vec<Option<Zone>> =
        scans.iter().flat_map(|scan| &scan.timeline).map(|own| own.at(0.0).zone).collect();
    // Clocks in several zones are all put in UTC, if they can be.
    let is_in_utc = zones.iter().all(Option::is_some) && zones.iter().any(|zone| *zone != zones[0]);
    let time = |clock: Clock| clock.in_utc().filter(|_| is_in_utc).unwrap_or(clock).seconds_shown();
    let timed = || scans.iter().filter_map(|scan| Some((scan, scan.timeline.as_ref()?)));
    let recorded = timed().flat_map(|(scan, own)| own.stretches(scan.seconds));
    let recorded: Vec<[f64; 2]> =
        recorded.map(|(span, clock)| [time(clock), time(clock) + span.duration()]).collect();
    let Some(ends) = recorded.iter().copied().reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])])
    else {
        return page;
    };

    let clock = if is_in_utc { "UTC".into() } else { whose_clock(scans.iter().copied()) };
    let mut chart = Chart::new(dated_axis(ends, 0.0, &clock), Axis::linear("score")).wide();
    for (class, own) in model.classes.iter().enumerate() {
        let points = timed().flat_map(|(scan, timeline)| {
            let events = scan.events.iter().filter(move |event| event.class == class);
            events.map(|event| (time(timeline.at(event.span.midpoint())), event.score))
        });
        chart = chart.points(name_of(own), points.collect());
    }
    // Finer than the chart's pixels.
    let step = (ends[1] - ends[0]) / 4000.0;
    let cell = |time: f64| ((time - ends[0]) / step) as u32;
    let cells: BTreeSet<u32> =
        recorded.iter().flat_map(|&[start, end]| cell(start)..=cell(end)).collect();
    chart = chart
        .rug("recorded", cells.into_iter().map(|cell| ends[0] + f64::from(cell) * step).collect());
    if let [only] = &model.classes[..] {
        chart = chart.horizontal("threshold", only.threshold);
    }
    page.figure("Timeline", "", chart)
}

fn whose_clock<'a>(scans: impl IntoIterator<Item = &'a ChannelScan>) -> String {
    let mut zones = scans.into_iter().flat_map(|scan| &scan.timeline).map(|own| own.at(0.0).zone);
    let first = zones.next().flatten();
    match first {
        _ if zones.any(|zone| zone != first) => "each recording's own clock".into(),
        None => "the recorder's clock".into(),
        Some(Zone::UTC) => "UTC".into(),
        Some(zone) => format!("UTC{zone}"),
    }
}

/// An axis of seconds from the start of 1970, with ticks at least so far apart.
fn dated_axis([start, end]: [f64; 2], least: f64, clock: &str) -> Axis {
    let needed = ((end - start) / MOST_TICKS).max(least);
    let step =
        STEPS.into_iter().find(|&step| step >= needed).unwrap_or((needed / DAY).ceil() * DAY);
    let label = |time: f64| {
        let text = format!("{:.0}", Clock::showing(time, None));
        // Places in `2024-05-01T12:30:45`.
        let (date, to_minutes, to_seconds) = (0..10, 11..16, 11..19);
        let part = match step {
            DAY.. => date,
            _ if time % DAY == 0.0 => date,
            60.0.. => to_minutes,
            _ => to_seconds,
        };
        text.get(part).unwrap_or(&text).to_owned()
    };
    let times = ((start / step).ceil() as i64..=(end / step).floor() as i64)
        .map(|count| count as f64 * step);
    let title = match step {
        DAY.. => format!("date ({clock})"),
        _ => format!("time from {} ({clock})", Clock::showing(start, None).date()),
    };
    Axis::ticked(title, times.map(|time| (time, label(time))).collect()).range(start, end)
}
