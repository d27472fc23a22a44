use sigdet_core::Windows;
use sigdet_pipeline::{Model, Sensitivity};
use sigdet_report::{Axis, Chart, Heatmap, Page, number};
use sigdet_stats::{Confusion, Roc};
use sigdet_train::{Reference, Scored, WignerSearch, WignerSelection};

use crate::Error;
use crate::evaluate::Curve;
use crate::picture::axes;

/// How far a histogram reaches on each side of the bulk of the scores, in widths of that bulk.
const SHOWN_SPREADS: f64 = 4.0;

/// Adds the ROC, if both classes occur, and the histograms of the scores.
pub(super) fn with_scores(mut page: Page, scores: &[f64], labels: &[bool], threshold: f64) -> Page {
    if let Ok(roc) = Roc::new(scores, labels) {
        let at_threshold = Confusion::at(scores, labels, threshold);
        // A log axis cannot show a rate of zero, so that is drawn as half a false alarm.
        let least = 0.5 / at_threshold.noise_count() as f64;
        let curve = roc
            .points()
            .iter()
            .map(|point| (point.false_alarm_rate.max(least), point.detection_rate))
            .collect();
        let chart = Chart::new(
            Axis::log("false-alarm rate").range(least, 1.0),
            Axis::linear("detection rate").range(0.0, 1.02),
        )
        .line("ROC", curve)
        .points(
            "threshold",
            vec![(at_threshold.false_alarm_rate().max(least), at_threshold.detection_rate())],
        );
        page = page.figure(
            "ROC",
            format!("AUC {}. The left edge stands for no false alarms.", number(roc.auc())),
            chart,
        );
    }
    with_histograms(page, scores, labels, ["noise", "signal"], threshold)
}

/// Adds precision against recall, and the histograms of the peaks' scores, highest first.
///
/// There is no ROC, since a scan has no number of windows to take a false-alarm rate from.
pub(super) fn with_peaks(page: Page, peaks: &Scored, threshold: f64) -> Page {
    let Scored { scores, labels, .. } = peaks;
    let names = ["highest other peaks", "at marks"];
    if scores.is_empty() {
        return page;
    } else if !(labels.contains(&false) && labels.contains(&true)) {
        return with_histograms(page, scores, labels, names, threshold);
    }
    let curve: Vec<_> =
        Curve::new(peaks).0.iter().map(|point| (point.recall, point.precision)).collect();
    let counts = Confusion::at(scores, labels, threshold);
    let [hits, marks] = [counts.detections, peaks.signal_count].map(|count| count as f64);
    let at_threshold = Vec::from_iter(
        (hits > 0.0).then(|| (hits / marks, hits / (hits + counts.false_alarms as f64))),
    );
    let [recall, precision] =
        ["recall", "precision"].map(|name| Axis::linear(name).range(0.0, 1.02));
    let chart = Chart::new(recall, precision).line("", curve).points("threshold", at_threshold);
    let page = page.figure("Precision and recall", "A lower threshold moves to the right.", chart);
    with_histograms(page, scores, labels, names, threshold)
}

fn with_histograms(
    page: Page,
    scores: &[f64],
    labels: &[bool],
    [noise, signal]: [&str; 2],
    threshold: f64,
) -> Page {
    // A few huge scores would squeeze all the others into one bar.
    let mut sorted = scores.to_vec();
    sorted.sort_by(f64::total_cmp);
    let quantile = |share: f64| sorted[(share * (sorted.len() - 1) as f64) as usize];
    let (bulk_low, bulk_high) = (quantile(0.2), quantile(0.8));
    let spread = bulk_high - bulk_low;
    let [low, high] = if spread > 0.0 {
        let past_threshold = threshold.min(quantile(1.0)) + spread;
        [
            bulk_low - SHOWN_SPREADS * spread,
            (bulk_high + SHOWN_SPREADS * spread).max(past_threshold),
        ]
    } else {
        [f64::MIN, f64::MAX]
    };
    let class = |wanted: bool| {
        scores
            .iter()
            .zip(labels)
            .filter(|&(_, &label)| label == wanted)
            .map(|(score, _)| score.clamp(low, high))
            .collect::<Vec<_>>()
    };
    let chart = Chart::new(Axis::linear("score"), Axis::linear("share of the class"))
        .histogram(noise, &class(false))
        .histogram(signal, &class(true));
    let beyond = if quantile(0.0) < low || quantile(1.0) > high {
        " The outermost bars hold the scores beyond them too."
    } else {
        ""
    };
    page.figure(
        "Scores",
        format!("What scores above the threshold is detected.{beyond}"),
        chart.vertical("threshold", threshold),
    )
}

/// The axes of an image of one window, with `bins` frequencies from the model's lowest up.
pub(super) fn window_axes(model: &Model, bins: usize) -> [Axis; 2] {
    let rate = model.rate().unwrap_or(1.0);
    axes(
        [0.0, model.front_end.window as f64],
        model.front_end.edges().map(|edge| edge / rate),
        bins,
        model.rate(),
    )
}

pub(super) fn with_sensitivity(
    page: Page,
    model: &Model,
    signal_windows: &Windows<'_>,
) -> Result<Page, Error> {
    let Sensitivity { times, falls } = Sensitivity::measure(model.scorer()?, signal_windows)?;
    if falls.len() == times {
        let points = falls.iter().enumerate().map(|(sample, &fall)| (sample as f64 + 1.0, fall));
        let samples = Axis::linear("sample").range(0.0, times as f64 + 1.0);
        let chart = Chart::new(samples, Axis::linear("fall in score"));
        return Ok(page.figure(
            "Evidence in each sample",
            "How far the score of a typical signal window falls when each sample is set to zero.",
            chart.points("", points.collect()).horizontal("", 0.0),
        ));
    }
    // A tile covers its band, where a bin is centred on its frequency.
    let [time, frequency] = window_axes(model, usize::MAX);
    let picture =
        Heatmap::new(falls, times, time, frequency).diverging().scale_label("fall in score");
    Ok(page.figure(
        "Evidence in time and frequency",
        "How far the score of a typical signal window falls when each tile is taken out of it.",
        picture,
    ))
}

/// Richard and Lengellé's figure 3.
pub fn error_against_cells(search: &WignerSearch) -> Chart {
    let name = match search.selection {
        WignerSelection::Validation | WignerSelection::CrossValidation => "held-out error",
        WignerSelection::Vc => "VC bound",
        WignerSelection::Mdl => "description length (nats an example)",
    };
    let chosen = search
        .reference
        .partition
        .as_ref()
        .map_or(f64::NAN, |partition| partition.sites.len() as f64);
    Chart::new(Axis::linear("cells, r"), Axis::linear("error"))
        .line(name, search.risks.iter().map(|risk| (risk.cells as f64, risk.estimate)).collect())
        .dashed(
            "training error",
            search.risks.iter().map(|risk| (risk.cells as f64, risk.training_error)).collect(),
        )
        .vertical("chosen", chosen)
}

/// Richard and Lengellé's figures 2 and 4.
pub fn reference(reference: &Reference, [time, frequency]: [Axis; 2]) -> Heatmap {
    let picture = Heatmap::new(reference.weights.clone(), reference.side, time, frequency)
        .diverging()
        .scale_label("weight");
    match &reference.partition {
        Some(partition) => picture.outline(partition.cells(reference.side)),
        None => picture,
    }
}
