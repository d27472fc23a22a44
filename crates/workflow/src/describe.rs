//! Models and training in words, for the terminal and the report alike, and as JSON.

use serde_json::{Map, Value, json};
use sigdet_core::{Field, Shape};
use sigdet_pipeline::{Class, Detector, Engine, Model, Promise, finite_or_text};
use sigdet_report::number;
use sigdet_train::{Merit, Standing, Training, WignerSelection};

use crate::estimate::Estimate;

/// Names with their values, in the order to show them.
pub type Facts = Vec<(String, String)>;

/// In samples: the step of a scan, and the least spacing of two events of a kind.
fn hop_and_spacing(model: &Model) -> (usize, Option<usize>) {
    match &model.engine {
        Engine::Windows { sliding, .. } => (sliding.hop, Some(sliding.spacing)),
        Engine::Network(ensemble) => (ensemble.design().framing.hop, None),
    }
}

/// The numbers that say how large its detector is, or its first kind's.
fn sizes(model: &Model) -> Vec<(&'static str, usize)> {
    match &model.engine {
        Engine::Windows { detectors, .. } => detectors[0].sizes(),
        Engine::Network(ensemble) => {
            vec![("networks", ensemble.networks().len()), ("weights", ensemble.networks()[0].len())]
        }
    }
}

/// The views that count in its pooled detector, or its first kind's.
fn views(model: &Model) -> Vec<String> {
    let Engine::Windows { detectors, .. } = &model.engine else { return Vec::new() };
    let Detector::Pooled(pooled) = &detectors[0] else { return Vec::new() };
    pooled.parts().experts.iter().map(|expert| expert.view.to_string()).collect()
}

/// What a model is.
pub fn model_facts(model: &Model) -> Facts {
    let (front_end, [low, high]) = (model.front_end, model.frequencies());
    let in_time = |samples: usize| match model.rate() {
        Some(rate) => format!("{} s", number(samples as f64 / rate)),
        None => format!("{samples} sample{}", if samples == 1 { "" } else { "s" }),
    };
    let shape = Shape { length: front_end.window, field: front_end.output_field() };
    let window = match (&model.engine, model.rate()) {
        (Engine::Network(_), Some(rate)) => ("sample rate", format!("{} Hz", number(rate))),
        (_, Some(rate)) => {
            ("window", format!("{shape} at {} Hz ({})", number(rate), in_time(shape.length)))
        }
        (_, None) => ("window", shape.to_string()),
    };
    let mut facts = vec![("method", model.method.to_string()), window];
    facts.extend(model.rate().map(|_| ("band", format!("{} to {} Hz", number(low), number(high)))));
    match &model.input.channels[..] {
        [] => facts
            .extend((front_end.channels > 1).then(|| ("channels", front_end.channels.to_string()))),
        [name] => facts.push(("channel", name.clone())),
        names => facts.push(("channels", names.join(", "))),
    }
    if let [label] = &model.labels_of_tables.positive[..] {
        facts.push(("label of signal", label.clone()));
    }
    facts.extend(model.labels_of_tables.noise.clone().map(|label| ("label of noise", label)));
    facts.extend(Some(("views", views(model).join(", "))).filter(|fact| !fact.1.is_empty()));
    facts.extend(sizes(model).into_iter().map(|(name, size)| (name, size.to_string())));
    facts.extend(front_end.cfar_span.map(|span| ("noise level over", in_time(span))));
    let (hop, spacing) = hop_and_spacing(model);
    facts.push(("hop", in_time(hop)));
    facts.extend(spacing.map(|spacing| ("least spacing", in_time(spacing))));
    let threshold = |Class { label, threshold, .. }: &Class| {
        let name =
            if label.is_empty() { "threshold".into() } else { format!("threshold for {label}") };
        (name, number(*threshold))
    };
    let facts = facts.into_iter().map(|(name, value)| (name.replace('_', " "), value));
    facts.chain(model.classes.iter().map(threshold)).collect()
}

/// What a model is, as JSON.
pub fn model_summary(model: &Model) -> Map<String, Value> {
    let promised = match model.promise {
        Promise::PerWindow { rate, confidence, .. } => {
            json!({"pfa": rate.get(), "confidence": confidence.get()})
        }
        Promise::Gaussian { rate, sigma } => json!({"pfa": rate.get(), "sigma": sigma}),
        Promise::PerHour { rate, confidence, .. } => {
            json!({"false_alarms_per_hour": rate, "confidence": confidence.get()})
        }
        _ => json!({}),
    };
    let (hop, spacing) = hop_and_spacing(model);
    let kind = |Class { label, threshold, duration, band, .. }: &Class| {
        let threshold = finite_or_text(*threshold);
        json!({"label": label, "threshold": threshold, "duration": duration, "band": band})
    };
    let mut summary = object(json!({
        "method": model.method.to_string(),
        "threshold": finite_or_text(model.threshold()),
        "promise": model.promise.to_string(),
        "window": model.front_end.window,
        "complex": model.front_end.output_field() == Field::Complex,
        "rate": model.rate(),
        "band": model.rate().map(|_| model.frequencies()),
        "hop": hop,
        "spacing": spacing,
        "channels": model.front_end.channels,
        "kinds": model.classes.iter().map(kind).collect::<Vec<_>>(),
    }));
    summary.extend(object(promised));
    for (key, names) in
        [("positive", model.labels_of_tables.positive.clone()), ("views", views(model))]
    {
        summary.extend((!names.is_empty()).then(|| (key.into(), names.into())));
    }
    summary.extend(sizes(model).into_iter().map(|(name, size)| (name.into(), size.into())));
    summary
}

/// A model and its training, as JSON.
pub fn training_summary(training: &Training) -> Map<String, Value> {
    let standing = |&Standing { method, merit, errors }: &Standing| {
        let mut summary = object(json!({"method": method.to_string()}));
        summary.extend(object(match merit {
            Merit::Windows { log_loss, auc } => json!({"log_loss": log_loss, "auc": auc}),
            Merit::Events { f1 } => json!({"f1": f1}),
        }));
        summary
            .extend(object(json!({"misses": errors.misses, "false_alarms": errors.false_alarms})));
        Value::Object(summary)
    };
    let mut summary = model_summary(&training.model);
    summary.insert("candidates".into(), training.standings.iter().map(standing).collect());
    let held_out = held_out_estimates(training);
    summary.insert("held_out".into(), held_out.iter().flat_map(Estimate::entries).collect());
    summary.extend(training.inferred.map(|count| ("inferred_events".into(), count.into())));
    if let Some(search) = &training.wigner {
        let cells = search.reference.partition.as_ref().map(|partition| partition.sites.len());
        summary.extend(object(json!({"cells": cells, "alpha": search.alpha})));
    }
    summary
}

/// How the model did on held-out data, at its own thresholds.
fn held_out_estimates(training: &Training) -> Vec<Estimate> {
    match (training.standing(), training.held_out.first()) {
        (Some(standing), _) if training.is_of_events() => {
            let [recall, precision] = Estimate::of_events(standing.errors);
            match training.model.promise {
                Promise::PerHour { hours, .. } => {
                    vec![recall, Estimate::hourly(standing.errors.false_alarms, hours)]
                }
                _ if training.inferred.is_some() => vec![recall],
                _ => vec![recall, precision],
            }
        }
        (_, own) => {
            let threshold = training.model.threshold();
            let detection =
                own.map(|own| Estimate::of_windows(&own.scores, &own.labels, threshold));
            Estimate::of_table(detection, training.kind_counts.as_ref())
        }
    }
}

/// How the model did on held-out data, in words.
pub fn held_out_facts(training: &Training) -> Facts {
    let facts = held_out_estimates(training).into_iter().filter_map(|estimate| estimate.fact());
    let selection = training.wigner.as_ref().map(|search| search.selection);
    let data = match selection {
        Some(WignerSelection::Vc | WignerSelection::Mdl) => "training",
        _ => "held-out",
    };
    facts.map(|(name, value)| (format!("{data} {name}"), value)).collect()
}

/// The header and rows of how each candidate did on held-out data.
pub fn standings_table(training: &Training) -> ([&'static str; 6], Vec<[String; 6]>) {
    let has_promise = training.model.promise.rate().is_some();
    let row = |&Standing { method, merit, errors }: &Standing| {
        let [first, second] = match merit {
            Merit::Windows { log_loss, auc } => {
                [log_loss, auc].map(|figure| format!("{figure:.4}"))
            }
            Merit::Events { f1 } if f1.is_nan() => [String::new(), errors.detections.to_string()],
            Merit::Events { f1 } => [format!("{f1:.3}"), errors.detections.to_string()],
        };
        let missed = format!("{} of {}", errors.misses, errors.signal_count());
        let mark = match (method == training.model.method, has_promise) {
            (true, false) => "chosen",
            (true, true) => "chosen, at the promised threshold",
            (false, true) => "at its best threshold",
            (false, false) => "",
        };
        [method.to_string(), first, second, missed, errors.false_alarms.to_string(), mark.into()]
    };
    let [first, second] =
        if training.is_of_events() { ["F1", "found"] } else { ["log-loss", "AUC"] };
    (
        ["candidate", first, second, "missed", "false alarms", ""],
        training.standings.iter().map(row).collect(),
    )
}

pub(crate) fn object(value: Value) -> Map<String, Value> {
    if let Value::Object(map) = value { map } else { Map::new() }
}
