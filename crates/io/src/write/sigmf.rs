use std::io::{self, Write};
use std::path::Path;

use serde_json::{Map, Value, json};
use sigdet_core::Field;

use super::events::{Event, Scanned};
use crate::recording::sigmf::{Metadata, read_json};
use crate::text::{ending, path_text};

/// Writes SigMF metadata whose annotations are the events. Those of a SigMF recording keep its
/// global fields and its captures, and so can take the place of its own.
pub fn write_sigmf(
    mut out: impl Write,
    scanned: &Scanned<'_>,
    events: &[Event<'_>],
) -> io::Result<()> {
    let mut json = own_metadata(scanned.file).unwrap_or_else(|| bare_metadata(scanned));
    let metadata: Metadata = serde_json::from_value(json.clone())?;
    let sample = |seconds: f64| metadata.origin() + (seconds * scanned.rate).round() as u64;
    let mut events: Vec<&Event<'_>> = events.iter().collect();
    events.sort_by(|a, b| a.span.start.total_cmp(&b.span.start));
    let annotation = |event: &&Event<'_>| {
        let start = sample(event.span.start);
        let end = sample(event.span.end);
        let tuned = metadata.frequency_at(start);
        let mut own = json!({
            "core:sample_start": start,
            "core:sample_count": end - start,
            "core:freq_lower_edge": tuned + event.band.0,
            "core:freq_upper_edge": tuned + event.band.1,
            "core:generator": "sigdet",
            "sigdet:score": event.score,
        });
        if !event.label.is_empty() {
            own["core:label"] = event.label.into();
        }
        own
    };
    json["annotations"] = events.iter().map(annotation).collect();

    let declared = json["global"]["core:extensions"].as_array().cloned().unwrap_or_default();
    let ours = json!({"name": "sigdet", "version": "1.0.0", "optional": true});
    let others = declared.into_iter().filter(|own| own["name"] != "sigdet");
    json["global"]["core:extensions"] = others.chain([ours]).collect();
    out.write_all(&serde_json::to_vec_pretty(&json)?)?;
    out.write_all(b"\n")?;
    out.flush()
}

fn own_metadata(file: &Path) -> Option<Value> {
    let json: Map<String, Value> =
        ending(file).starts_with("sigmf").then(|| read_json(file).ok())??;
    json.get("global")?.is_object().then(|| json.into())
}

fn bare_metadata(scanned: &Scanned<'_>) -> Value {
    let mut capture = json!({"core:sample_start": 0});
    if let Some(start) = scanned.start.and_then(|start| start.in_utc()) {
        capture["core:datetime"] = start.to_string().into();
    }
    json!({
        "global": {
            "core:version": "1.2.0",
            "core:datatype": if scanned.field == Field::Complex { "cf32_le" } else { "rf32_le" },
            "core:sample_rate": scanned.rate,
            "core:metadata_only": true,
            "core:description": format!("Events in {}", path_text(scanned.file)),
        },
        "captures": [capture],
    })
}
