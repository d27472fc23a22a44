//! The annotations in SigMF metadata.

use std::path::Path;

use sigdet_core::{Field, Span};

use super::table::{MarkRow, MarkTable, Timing};
use crate::error::Result;
use crate::recording::sigmf::{Annotation, Metadata, read_json};

pub(super) fn read(path: &Path) -> Result<MarkTable> {
    let metadata: Metadata = read_json(path)?;
    let origin = metadata.origin();
    let is_real = metadata.stored()?.1 == Field::Real;
    let row = |own: &Annotation| {
        let start = own.start as f64 - origin as f64;
        // One without a length lasts as long as its capture.
        let captures = &metadata.captures;
        let next = captures.get(captures.partition_point(|capture| capture.start <= own.start));
        let rest = next.map_or(f64::INFINITY, |next| next.start.saturating_sub(own.start) as f64);
        let span = Span { start, end: start + own.count.map_or(rest, |count| count as f64) };

        let tuned = metadata.frequency_at(own.start);
        let nyquist = metadata.global.rate.unwrap_or(0.0) / 2.0;
        let band = own.low.zip(own.high).map(|(low, high)| {
            // The edges should be radio frequencies, but some writers count from the tuned one.
            let is_relative = tuned > 2.0 * nyquist && high <= nyquist;
            let shift = if is_relative { 0.0 } else { tuned };
            [low, high].map(|edge| if is_real { (edge - shift).max(0.0) } else { edge - shift })
        });
        let label = [&own.label, &own.description, &own.comment].into_iter().flatten().next();
        let band = band.filter(|[low, high]| low < high);
        let label = label.map_or("", |own| own.trim());
        MarkRow { band, score: own.score, ..MarkRow::new(span, label) }
    };
    let rows: Vec<MarkRow> = metadata.annotations.iter().map(row).collect();
    let are_detections = !rows.is_empty() && rows.iter().all(|row| row.score.is_some());
    Ok(MarkTable { rows, timing: Timing::Samples, are_detections, ..MarkTable::default() })
}
