//! Pairs events with marks.

use std::collections::{HashMap, VecDeque};

use sigdet_core::{Event, Mark, Span};

/// When an event counts as having found a mark of its kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Criterion {
    /// Its midpoint lies in the mark.
    Midpoint,
    /// The two share at least half of the time that they cover together.
    Overlap,
}

/// For each event, the mark that it is paired with, if any. The marks must be in order of their
/// starts. A point is found by a midpoint within half of `point_width`, under either criterion.
///
/// There are as many pairs as can be made. Stronger events are paired first, so that this also
/// holds of the events above any threshold.
pub fn match_events(
    events: &[Event],
    marks: &[Mark],
    criterion: Criterion,
    point_width: f64,
) -> Vec<Option<usize>> {
    let extent = |mark: &Mark| mark.span.extent(point_width);
    let fits = |event: &Event, mark: &Mark| {
        let Span { start, end } = extent(mark);
        let shared = event.span.shared(mark.span);
        let joined = event.span.duration() + mark.span.duration() - shared;
        let is_by_overlap = criterion == Criterion::Overlap && mark.span.duration() > 0.0;
        event.class == mark.class
            && if is_by_overlap {
                2.0 * shared >= joined
            } else {
                (start..=end).contains(&event.span.midpoint())
            }
    };
    // The latest end so far only grows, which bisection needs.
    let mut latest = f64::NEG_INFINITY;
    let ends: Vec<f64> = marks
        .iter()
        .map(|mark| {
            latest = latest.max(extent(mark).end);
            latest
        })
        .collect();
    let choices = |event: &Event| {
        let near = ends.partition_point(|&end| end < event.span.start)
            ..marks.partition_point(|mark| mark.span.start - point_width / 2.0 <= event.span.end);
        let mut fitting: Vec<usize> = near.filter(|&mark| fits(event, &marks[mark])).collect();
        let distance = |&mark: &usize| (marks[mark].span.midpoint() - event.span.midpoint()).abs();
        fitting.sort_by(|a, b| distance(a).total_cmp(&distance(b)));
        fitting
    };
    let mut pairing = Pairing {
        choices: events.iter().map(choices).collect(),
        mark_of: vec![None; events.len()],
        event_of: vec![None; marks.len()],
    };
    let mut strongest_first: Vec<usize> = (0..events.len()).collect();
    strongest_first.sort_by(|&a, &b| events[b].score.total_cmp(&events[a].score));
    strongest_first.into_iter().for_each(|event| pairing.add(event));
    pairing.mark_of
}

struct Pairing {
    /// For each event, the marks that it fits, nearest first.
    choices: Vec<Vec<usize>>,
    mark_of: Vec<Option<usize>>,
    event_of: Vec<Option<usize>>,
}

impl Pairing {
    /// Pairs an event if a mark is free, or can be freed by moving others to their next choices.
    fn add(&mut self, event: usize) {
        let mut movers = VecDeque::from([event]);
        let mut wanted_by = HashMap::new();
        while let Some(mover) = movers.pop_front() {
            for &mark in &self.choices[mover] {
                if *wanted_by.entry(mark).or_insert(mover) != mover {
                    continue;
                } else if let Some(holder) = self.event_of[mark] {
                    movers.push_back(holder);
                    continue;
                }
                let mut free = Some(mark);
                while let Some(mark) = free {
                    self.event_of[mark] = Some(wanted_by[&mark]);
                    free = self.mark_of[wanted_by[&mark]].replace(mark);
                }
                return;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use sigdet_core::Random;

    use super::*;

    fn event(time: f64, duration: f64, score: f64) -> Event {
        Event { span: Span::around(time, duration), class: 0, score }
    }

    fn mark(start: f64, end: f64) -> Mark {
        Span { start, end }.into()
    }

    #[test]
    fn each_mark_is_paired_once_and_only_with_its_kind() {
        let marks =
            [mark(1.0, 2.0), mark(1.5, 2.5), mark(5.0, 5.0), Mark { class: 1, ..mark(7.0, 8.0) }];
        let events = [(1.6, 1.0), (1.7, 0.5), (1.9, 2.0), (3.0, 9.0), (5.2, 1.0), (7.5, 1.0)];
        let events = events.map(|(time, score)| event(time, 0.2, score));
        let pairs = |criterion| match_events(&events, &marks, criterion, 0.5);
        assert_eq!(pairs(Criterion::Midpoint), [Some(0), None, Some(1), None, Some(2), None]);
        assert_eq!(pairs(Criterion::Overlap), [None, None, None, None, Some(2), None]);
    }

    fn most_pairs(events: &[Event], marks: &[Mark]) -> usize {
        let Some((event, later)) = events.split_first() else { return 0 };
        let holds =
            |mark: &Mark| (mark.span.start..=mark.span.end).contains(&event.span.midpoint());
        let with =
            |taken: usize| 1 + most_pairs(later, &[&marks[..taken], &marks[taken + 1..]].concat());
        (0..marks.len())
            .filter(|&mark| holds(&marks[mark]))
            .map(with)
            .fold(most_pairs(later, marks), usize::max)
    }

    #[test]
    fn there_are_as_many_pairs_as_a_full_search_finds() {
        let mut random = Random::new(0, 0);
        for _ in 0..300 {
            let marks: Vec<Mark> = (0..5)
                .map(f64::from)
                .map(|start| mark(start, start + 4.0 * random.uniform()))
                .collect();
            let events: Vec<Event> =
                (0..6).map(|_| event(7.0 * random.uniform(), 1.0, random.normal())).collect();
            let pairs = match_events(&events, &marks, Criterion::Midpoint, 0.0);
            assert_eq!(pairs.iter().flatten().count(), most_pairs(&events, &marks));
        }
    }
}
