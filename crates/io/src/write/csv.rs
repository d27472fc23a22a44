//! CSV files. Numbers are written with the fewest digits that read back exactly.

use std::borrow::Cow;
use std::io::{self, BufWriter, Write};

use sigdet_core::{Field, Span, Windows};

use super::arguments::require;
use crate::text::defused;

/// Writes a row for each window under the header `label,s0,s1,...`, or `label,i0,q0,i1,q1,...` for
/// complex windows.
pub fn write_windows_csv(out: impl Write, windows: &Windows, labels: &[bool]) -> io::Result<()> {
    require(labels.len() == windows.len(), "each window needs one label")?;
    let mut out = buffered(out);
    write!(out, "label")?;
    for sample in 0..windows.shape().length {
        match windows.shape().field {
            Field::Real => write!(out, ",s{sample}")?,
            Field::Complex => write!(out, ",i{sample},q{sample}")?,
        }
    }
    writeln!(out)?;
    for (window, &label) in windows.rows().zip(labels) {
        out.write_all(if label { b"1," } else { b"0," })?;
        write_numbers(&mut out, window)?;
    }
    out.flush()
}

/// Writes real `values` in rows of `columns`, without a header.
pub fn write_matrix_csv(out: impl Write, values: &[f64], columns: usize) -> io::Result<()> {
    require(
        columns > 0 && values.len().is_multiple_of(columns),
        "the values do not fill whole rows",
    )?;
    let mut out = buffered(out);
    values.chunks(columns).try_for_each(|row| write_numbers(&mut out, row))?;
    out.flush()
}

/// Writes `start,end` in seconds.
pub fn write_annotations_csv(out: impl Write, spans: &[Span]) -> io::Result<()> {
    let mut out = buffered(out);
    writeln!(out, "start,end")?;
    spans.iter().try_for_each(|span| write_numbers(&mut out, &[span.start, span.end]))?;
    out.flush()
}

/// Writes a header and rows of text. A cell that a spreadsheet would run as a formula stays text.
pub fn write_table_csv<Row: IntoIterator<Item: AsRef<str>>>(
    out: impl Write,
    header: &[&str],
    rows: impl IntoIterator<Item = Row>,
) -> io::Result<()> {
    let mut out = buffered(out);
    write_texts(&mut out, header)?;
    rows.into_iter().try_for_each(|row| write_texts(&mut out, row))?;
    out.flush()
}

fn buffered<W: Write>(out: W) -> BufWriter<W> {
    BufWriter::with_capacity(1 << 16, out)
}

fn write_numbers(out: &mut impl Write, row: &[f64]) -> io::Result<()> {
    let mut digits = zmij::Buffer::new();
    for (index, &value) in row.iter().enumerate() {
        out.write_all(digits.format(value).as_bytes())?;
        out.write_all(if index + 1 < row.len() { b"," } else { b"\n" })?;
    }
    Ok(())
}

fn write_texts(out: &mut impl Write, row: impl IntoIterator<Item: AsRef<str>>) -> io::Result<()> {
    for (index, cell) in row.into_iter().enumerate() {
        write!(out, "{}{}", if index == 0 { "" } else { "," }, csv_cell(cell.as_ref()))?;
    }
    writeln!(out)
}

/// Text as one CSV cell, quoted if any reader might split it or take it for a comment.
pub(super) fn csv_cell(text: &str) -> Cow<'_, str> {
    let text = defused(text);
    if text.contains([',', ';', '\t', '"', '\n', '\r', '#']) {
        format!("\"{}\"", text.replace('"', "\"\"")).into()
    } else {
        text
    }
}
