//! Marks that come as a channel beside the samples: zero for background, and a number for an event.

use sigdet_core::{Field, ReadError, Source, Span};

use super::table::MarkRow;
use crate::limits;

/// Samples in one read.
const AT_A_TIME: u64 = 1 << 16;
/// How far a flag may be from a whole number, since a file of scaled integers rounds it.
const TOLERANCE: f64 = 0.01;

/// Each run of a value other than zero. Ones are labelled `name`, and others by their value.
pub fn flagged_events(
    source: &dyn Source,
    rate: f64,
    name: &str,
) -> Result<Vec<MarkRow>, ReadError> {
    if source.field() != Field::Real {
        return Err(format!("the column {name} is complex, so it marks no events").into());
    }
    let count = source.sample_count();
    let mut rows = Vec::new();
    let mut values = Vec::new();
    let (mut from, mut current) = (0, 0.0);
    for start in (0..=count).step_by(AT_A_TIME as usize) {
        values.resize((count - start).min(AT_A_TIME) as usize, 0.0);
        source.read(0, start, &mut values)?;
        // A zero after the last sample ends any run that is still open.
        values.extend((start + AT_A_TIME > count).then_some(0.0));
        for (sample, &stored) in (start..).zip(&values) {
            let value = if stored.is_nan() { 0.0 } else { stored.round() };
            if (stored - value).abs() > TOLERANCE {
                let place = format!("the column {name} is {stored} at sample {sample}");
                return Err(
                    format!("{place}, but must be 0 for background and 1 for an event").into()
                );
            } else if value == current {
                continue;
            } else if current != 0.0 {
                // One flagged sample is a point.
                let end = if sample == from + 1 { from } else { sample };
                let span = Span { start: from as f64 / rate, end: end as f64 / rate };
                rows.push(MarkRow::new(
                    span,
                    if current == 1.0 { name.into() } else { current.to_string() },
                ));
                limits::check(rows.len(), limits::ROWS, "marks").map_err(|fault| fault.0)?;
            }
            (from, current) = (sample, value);
        }
    }
    Ok(rows)
}

/// Whether a channel begins with nothing but zeros and ones, as a column of flags does.
pub fn holds_flags(source: &dyn Source) -> Result<bool, ReadError> {
    let samples = source.sample_count().min(AT_A_TIME) as usize;
    let mut values = vec![0.0; samples * source.field().values_per_sample()];
    source.read(0, 0, &mut values)?;
    Ok(values.iter().all(|&value| value == 0.0 || value == 1.0))
}
