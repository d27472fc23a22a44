use std::io::{self, BufWriter, Write};

use sigdet_core::Span;

use super::events::{Event, Scanned, seconds};

/// The seconds given to an event that is a point, since an interval must have a length.
const SHORTEST: f64 = 1e-8;

struct Tier<'a> {
    name: &'a str,
    spans: Vec<Span>,
}

/// Writes a TextGrid in Praat's long form, with a tier for each kind. The intervals of a tier may
/// not overlap, so events that do get further tiers.
pub fn write_textgrid(
    out: impl Write,
    scanned: &Scanned<'_>,
    events: &[Event<'_>],
) -> io::Result<()> {
    let mut events: Vec<Event<'_>> = events.iter().map(Event::as_played).collect();
    events.sort_by(|a, b| a.span.start.total_cmp(&b.span.start));
    let mut tiers: Vec<Tier<'_>> = Vec::new();
    for &Event { span, label, .. } in &events {
        let name = if label.is_empty() { "event" } else { label };
        let span =
            Span { start: seconds(span.start), end: seconds(span.end.max(span.start + SHORTEST)) };
        let has_room = |tier: &&mut Tier<'_>| {
            tier.name == name && tier.spans.last().is_none_or(|last| last.end <= span.start)
        };
        match tiers.iter_mut().find(has_room) {
            Some(tier) => tier.spans.push(span),
            None => tiers.push(Tier { name, spans: vec![span] }),
        }
    }
    tiers.sort_by_key(|tier| tier.name);
    tiers.extend(tiers.is_empty().then_some(Tier { name: "event", spans: Vec::new() }));
    let ends = tiers.iter().flat_map(|tier| tier.spans.last()).map(|span| span.end);
    let end = ends.fold(seconds(scanned.seconds * scanned.expansion), f64::max);

    let mut out = BufWriter::new(out);
    writeln!(out, "File type = \"ooTextFile\"\nObject class = \"TextGrid\"\n")?;
    writeln!(out, "xmin = 0\nxmax = {end}\ntiers? <exists>\nsize = {}\nitem []:", tiers.len())?;
    for (index, Tier { name, spans }) in tiers.iter().enumerate() {
        let text = name.replace('"', "\"\"");
        let edges: Vec<f64> = [0.0]
            .into_iter()
            .chain(spans.iter().flat_map(|span| [span.start, span.end]))
            .chain([end])
            .collect();
        let intervals = edges.windows(2).zip(["", &text].into_iter().cycle());
        let intervals: Vec<_> = intervals.filter(|(edges, _)| edges[0] < edges[1]).collect();
        // Other programs want the tiers' names to differ.
        let earlier = tiers[..index].iter().filter(|tier| tier.name == *name).count();
        let suffix = if earlier == 0 { String::new() } else { format!(" {}", earlier + 1) };
        writeln!(out, "    item [{}]:\n        class = \"IntervalTier\"", index + 1)?;
        writeln!(out, "        name = \"{text}{suffix}\"\n        xmin = 0\n        xmax = {end}")?;
        writeln!(out, "        intervals: size = {}", intervals.len())?;
        for (number, (edges, text)) in (1..).zip(intervals) {
            writeln!(out, "        intervals [{number}]:\n            xmin = {}", edges[0])?;
            writeln!(out, "            xmax = {}\n            text = \"{text}\"", edges[1])?;
        }
    }
    out.flush()
}
