//! The time-stamped annotation lists of EDF+ (Kemp and Olivan, 2003, section 2.2).

use sigdet_core::{Span, note};

use super::table::{MarkRow, MarkTable};
use crate::error::{Result, counted};
use crate::input::Input;
use crate::limits;
use crate::recording::edf::Layout;
use crate::text::utf8_or_latin1;

const BEFORE_DURATION: char = '\x15';
const AFTER_TEXT: char = '\x14';

pub(super) fn read(input: &Input) -> Result<MarkTable> {
    let layout = Layout::read(input)?;
    // Onsets count from the header's time, and the samples may begin a fraction later.
    let origin = layout.onset(input, 0).filter(|_| layout.has_signals()).unwrap_or(0.0);
    let (mut table, mut damaged) = (MarkTable::default(), 0);
    for bytes in (0..layout.records).flat_map(|record| layout.annotation_bytes(record)) {
        let bytes = input.bytes_at(bytes.start, (bytes.end - bytes.start) as usize)?;
        for list in bytes.split(|&byte| byte == 0).filter(|list| !list.is_empty()) {
            let list = utf8_or_latin1(list);
            let mut texts = list.split(AFTER_TEXT);
            let Some(span) = texts.next().and_then(|times| span(times, origin)) else {
                damaged += 1;
                continue;
            };
            for text in texts.filter(|text| !text.is_empty()) {
                let (label, channel) = text.split_once("@@").unwrap_or((text, ""));
                table
                    .rows
                    .push(MarkRow { channel: channel.into(), ..MarkRow::new(span, label.trim()) });
            }
        }
        limits::check(table.rows.len(), limits::ROWS, "marks")?;
    }
    if damaged > 0 {
        table.notes.push(note!(
            "it is damaged: left out {} without a time",
            counted(damaged, "annotation")
        ));
    }
    Ok(table)
}

fn span(times: &str, origin: f64) -> Option<Span> {
    let (onset, duration) = times.split_once(BEFORE_DURATION).unwrap_or((times, "0"));
    let start = onset.parse::<f64>().ok()? - origin;
    let duration = duration.parse::<f64>().ok()?;
    let is_possible = start.abs() < limits::SECONDS && (0.0..limits::SECONDS).contains(&duration);
    is_possible.then_some(Span { start, end: start + duration })
}
