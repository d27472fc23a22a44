use sigdet_core::Span;

use crate::Event;

/// For each event, the annotation that it claims, if any.
///
/// An event is right when its midpoint lies in an annotation that no other has claimed. Stronger
/// events choose first, and take the annotation whose midpoint is nearest. A point stands for the
/// `point_width` seconds around it. The annotations must be in order of their starts.
pub fn match_events(
    events: &[Event],
    annotations: &[Span],
    point_width: f64,
) -> Vec<Option<usize>> {
    let reach =
        |span: &Span| if span.duration() > 0.0 { span.duration() / 2.0 } else { point_width / 2.0 };
    let longest = annotations.iter().map(reach).fold(0.0, f64::max) * 2.0;
    let mut strongest_first: Vec<usize> = (0..events.len()).collect();
    strongest_first.sort_by(|&a, &b| events[b].score.total_cmp(&events[a].score));

    let (mut claims, mut claimed) = (vec![None; events.len()], vec![false; annotations.len()]);
    for event in strongest_first {
        let time = events[event].span.midpoint();
        let distance = |&annotation: &usize| (annotations[annotation].midpoint() - time).abs();
        let near = annotations.partition_point(|span| span.start < time - longest)
            ..annotations.partition_point(|span| span.start <= time + longest);
        let open = near.filter(|annotation| {
            !claimed[*annotation] && distance(annotation) <= reach(&annotations[*annotation])
        });
        claims[event] = open.min_by(|a, b| distance(a).total_cmp(&distance(b)));
        claims[event].inspect(|&annotation| claimed[annotation] = true);
    }
    claims
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_annotation_is_claimed_once_even_when_they_overlap() {
        let span = |start, end| Span { start, end };
        let event =
            |time: f64, score| Event { window: 0, span: span(time - 0.1, time + 0.1), score };
        let annotations = [span(1.0, 2.0), span(1.5, 2.5), span(5.0, 5.0)];
        let events =
            [event(1.6, 1.0), event(1.7, 0.5), event(1.9, 2.0), event(3.0, 9.0), event(5.2, 1.0)];
        assert_eq!(
            match_events(&events, &annotations, 0.5),
            [Some(0), None, Some(1), None, Some(2)]
        );
    }
}
