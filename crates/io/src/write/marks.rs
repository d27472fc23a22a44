use std::io::{self, Write};

use super::csv::write_table_csv;
use super::events::seconds;
use crate::annotations::{MarkRow, Verdict};

/// Writes `file,start,end,label`, and then either `score,verdict` or the band's `low,high`.
pub fn write_marks_csv<'a>(
    out: impl Write,
    rows: impl IntoIterator<Item = &'a MarkRow>,
    are_verdicts: bool,
) -> io::Result<()> {
    let number = |value: Option<f64>| value.map(|value| value.to_string()).unwrap_or_default();
    let cells = |row: &MarkRow| {
        let verdict = match row.verdict {
            Some(Verdict::Yes) | None => "yes",
            Some(Verdict::No) => "no",
            Some(Verdict::Unchecked) => "",
        };
        let [fifth, sixth] = match are_verdicts {
            true => [number(row.score), verdict.into()],
            false => [0, 1].map(|edge| number(row.band.map(|band| band[edge]))),
        };
        let [start, end] = [row.span.start, row.span.end].map(|time| seconds(time).to_string());
        [row.file.clone(), start, end, row.label.clone(), fifth, sixth]
    };
    let [fifth, sixth] = if are_verdicts { ["score", "verdict"] } else { ["low", "high"] };
    let header = ["file", "start", "end", "label", fifth, sixth];
    write_table_csv(out, &header, rows.into_iter().map(cells))
}
