//! WFDB annotations: the MIT format of annot(5), and the text that `rdann` prints.

use std::collections::HashMap;
use std::path::Path;

use sigdet_core::{Span, note};

use super::table::{MarkRow, MarkTable, Timing};
use crate::error::{Result, quoted, refuse};
use crate::input::Input;
use crate::limits;
use crate::recording::wfdb::Header;

/// The mnemonic of each code, as ecgcodes.h has them.
const SYMBOLS: &[u8] = b" NLRaVFJASEj/Q~ | sT*D\"=pB^t+u?![]en@xf()r";
/// Those that mark no beat.
const REMARKS: &[&str] = &[
    "~", "|", "s", "T", "*", "D", "\"", "=", "p", "^", "t", "+", "u", "!", "[", "]", "@", "x", "(",
    ")",
];

const NOTE: u16 = 22;
const LAST_ANNOTATION: u16 = 49;
// Codes that add to the annotation before, or move the time on.
const SKIP: u16 = 59;
const NUM: u16 = 60;
const AUX: u16 = 63;

struct Annotation {
    sample: i64,
    code: u16,
    text: String,
}

pub(super) fn read(bytes: &[u8], path: &Path) -> Result<MarkTable> {
    let header = Input::open(&path.with_extension("hea")).and_then(Header::read).ok();
    // The format has no signature, so a file needs either its end marker or a header beside it.
    let (annotations, is_whole) = match parse(bytes) {
        Some((annotations, is_whole)) if is_whole || header.is_some() => (annotations, is_whole),
        _ => refuse!(
            "these are no annotations that sigdet reads; if they are text, save it as UTF-8"
        ),
    };
    let mut rate = header.map(|own| own.rate);
    let mut symbols = HashMap::new();
    let mut is_defining = false;
    let mut rows = Vec::new();
    for Annotation { sample, code, text } in annotations {
        if (sample, code) == (0, NOTE) && (is_defining || text.starts_with("## ")) {
            let stated =
                text.strip_prefix("## time resolution:").and_then(|own| own.trim().parse().ok());
            rate = stated.filter(|own| limits::RATES.contains(own)).or(rate);
            let mut words = text.split(' ');
            let defined_code = words.next().and_then(|own| own.parse::<u16>().ok());
            symbols.extend(defined_code.zip(words.next().map(String::from)));
            is_defining = text.starts_with("## annotation type")
                || (is_defining && !text.starts_with("## end"));
        } else if code > 0 {
            let standard = SYMBOLS
                .get(usize::from(code))
                .filter(|&&own| own != b' ')
                .map(|&own| char::from(own).into());
            let label =
                symbols.get(&code).cloned().or(standard).unwrap_or_else(|| format!("[{code}]"));
            rows.push(MarkRow::new(Span::around(sample as f64 / rate.unwrap_or(1.0), 0.0), label));
        }
    }
    let mut table = of_beats(rows, if rate.is_some() { Timing::Seconds } else { Timing::Samples });
    table.notes.extend((!is_whole).then(|| note!("it is truncated: any later marks are lost")));
    Ok(table)
}

/// The annotations, and whether their end was found. There are none if a code is impossible.
fn parse(mut bytes: &[u8]) -> Option<(Vec<Annotation>, bool)> {
    let mut annotations = Vec::<Annotation>::new();
    let mut sample = 0i64;
    while let Some((word, rest)) = bytes.split_first_chunk() {
        let word = u16::from_le_bytes(*word);
        let (code, value) = (word >> 10, word & 0x3ff);
        bytes = rest;
        match code {
            0 if value == 0 => {
                return bytes.iter().all(|&byte| byte == 0).then_some((annotations, true));
            }
            0..=LAST_ANNOTATION => {
                sample += i64::from(value);
                annotations.push(Annotation { sample, code, text: String::new() });
            }
            SKIP => {
                // The high half comes first, as on a PDP-11.
                let Some((&[c, d, a, b], rest)) = bytes.split_first_chunk() else { break };
                (sample, bytes) = (sample + i64::from(i32::from_le_bytes([a, b, c, d])), rest);
            }
            AUX => {
                let Some(text) = bytes.split_off(..usize::from(value).next_multiple_of(2)) else {
                    break;
                };
                annotations.last_mut()?.text =
                    String::from_utf8_lossy(text).trim_end_matches('\0').into();
            }
            NUM.. => {}
            _ => return None,
        }
    }
    Some((annotations, false))
}

pub(super) fn begins_listing(text: &str) -> bool {
    text.split_whitespace().take(4).eq(["Time", "Sample", "#", "Type"])
}

/// Reads lines of a time, a sample and a symbol. The time may be a date in brackets.
pub(super) fn read_listing(text: &str) -> Result<MarkTable> {
    let lines = (1..).zip(text.lines().map(str::trim)).filter(|(_, line)| !line.is_empty());
    let row = |(number, line): (usize, &str)| {
        let after_time = line.split_once(if line.starts_with('[') { ']' } else { ' ' });
        let mut words = after_time.unwrap_or_default().1.split_whitespace();
        let (Some(Ok(sample)), Some(symbol)) = (words.next().map(str::parse::<i64>), words.next())
        else {
            refuse!("line {number}: {} is not a time, a sample and a type", quoted(line));
        };
        Ok(MarkRow::new(Span::around(sample as f64, 0.0), symbol))
    };
    Ok(of_beats(lines.skip(1).map(row).collect::<Result<_>>()?, Timing::Samples))
}

/// Beside beats, the other annotations are remarks.
fn of_beats(rows: Vec<MarkRow>, timing: Timing) -> MarkTable {
    let has_beats = rows.iter().any(|row| !REMARKS.contains(&&*row.label));
    MarkTable {
        rows,
        timing,
        remarks: if has_beats { REMARKS } else { &[] },
        ..MarkTable::default()
    }
}
