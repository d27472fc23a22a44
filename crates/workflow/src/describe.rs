//! Models and training in words, for the terminal and the report alike, and as JSON.

use serde_json::{Map, Value, json};
use sigdet_core::Field;
use sigdet_pipeline::{Model, Promise, Standing, Training, finite_or_text};
use sigdet_report::number;

/// Names with their values, in the order to show them.
pub type Facts = Vec<(String, String)>;

/// What a model is.
pub fn model_facts(model: &Model) -> Facts {
    let (scanning, [low, high]) = (model.scanning, model.frequencies());
    let in_time = |samples: usize| {
        model
            .rate()
            .map_or(format!("{samples} sample{}", if samples == 1 { "" } else { "s" }), |rate| {
                format!("{} s", number(samples as f64 / rate))
            })
    };
    let window = match model.rate() {
        Some(rate) => {
            format!("{} at {} Hz ({})", model.shape(), number(rate), in_time(model.shape().length))
        }
        None => model.shape().to_string(),
    };
    let mut facts = vec![("method", model.method.to_string()), ("window", window)];
    facts.extend(model.rate().map(|_| ("band", format!("{} to {} Hz", number(low), number(high)))));
    facts.extend(model.channel.clone().map(|name| ("channel", name)));
    facts.extend(model.detector.sizes().into_iter().map(|(name, size)| (name, size.to_string())));
    facts.extend(scanning.front_end.cfar_span.map(|span| ("noise level over", in_time(span))));
    facts.extend([
        ("hop", in_time(scanning.hop)),
        ("least spacing", in_time(scanning.spacing)),
        ("threshold", number(model.threshold)),
    ]);
    facts.into_iter().map(|(name, value)| (name.replace('_', " "), value)).collect()
}

/// What a model is, as JSON.
pub fn model_summary(model: &Model) -> Map<String, Value> {
    let promised = match model.promise {
        Promise::LeastError | Promise::Margin => json!({}),
        Promise::PerWindow { rate, confidence, .. } => {
            json!({"pfa": rate.get(), "confidence": confidence.get()})
        }
        Promise::Gaussian { rate, sigma } => json!({"pfa": rate.get(), "sigma": sigma}),
        Promise::PerHour { rate, confidence, .. } => {
            json!({"false_alarms_per_hour": rate, "confidence": confidence.get()})
        }
    };
    let mut summary = object(json!({
        "method": model.method.to_string(),
        "threshold": finite_or_text(model.threshold),
        "promise": model.promise.to_string(),
        "window": model.shape().length,
        "complex": model.shape().field == Field::Complex,
        "rate": model.rate(),
        "band": model.rate().map(|_| model.frequencies()),
        "hop": model.scanning.hop,
        "spacing": model.scanning.spacing,
    }));
    summary.extend(object(promised));
    summary
        .extend(model.detector.sizes().into_iter().map(|(name, size)| (name.into(), size.into())));
    summary
}

/// A model and its training, as JSON.
pub fn training_summary(training: &Training) -> Map<String, Value> {
    let standing = |&Standing { method, log_loss, auc, errors }: &Standing| {
        json!({
            "method": method.to_string(),
            "log_loss": log_loss,
            "auc": auc,
            "misses": errors.misses,
            "false_alarms": errors.false_alarms,
        })
    };
    let mut summary = model_summary(&training.model);
    summary.insert("candidates".into(), training.standings.iter().map(standing).collect());
    if let Some(search) = &training.wigner {
        let cells = search.reference.partition.as_ref().map(|partition| partition.sites.len());
        summary.extend(object(json!({"cells": cells, "alpha": search.alpha})));
    }
    summary
}

/// The header and rows of how each candidate did on held-out data.
pub fn standings_table(training: &Training) -> ([&'static str; 6], Vec<[String; 6]>) {
    let row = |&Standing { method, log_loss, auc, errors }: &Standing| {
        let missed = format!("{} of {}", errors.misses, errors.signal_count());
        let mark = if method == training.model.method { "chosen" } else { "" };
        [
            method.to_string(),
            format!("{log_loss:.4}"),
            format!("{auc:.4}"),
            missed,
            errors.false_alarms.to_string(),
            mark.into(),
        ]
    };
    (
        ["candidate", "log-loss", "AUC", "missed", "false alarms", ""],
        training.standings.iter().map(row).collect(),
    )
}

pub(crate) fn object(value: Value) -> Map<String, Value> {
    if let Value::Object(map) = value { map } else { Map::new() }
}
