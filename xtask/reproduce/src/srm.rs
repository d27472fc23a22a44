//! Section 4 of "Structural risk minimization for reduced-bias time-frequency-based detectors
//! design".

use anyhow::{Context, Result};
use draws::{Mean, repeat};
use sigdet_core::{Random, Scorer, Unmonitored};
use sigdet_pipeline::Method;
use sigdet_report::{Axis, Chart, Heatmap};
use sigdet_simulate::{Problem, Signal};
use sigdet_stats::Confusion;
use sigdet_tfr::{Grid, Kernel, Plan};
use sigdet_train::{Options, Reference, WignerSearch, WignerSelection, train};

use crate::report::{Claim, Report};

/// 270 to train on and 150 to validate on.
const PER_CLASS: usize = 420;
const TEST_PER_CLASS: usize = 20_000;
/// The standard error, in points, of an error rate near 9% on the paper's 4,000 test windows.
const PUBLISHED_STANDARD_ERROR: f64 = 0.45;

const DETECTORS: [(&str, Method, WignerSelection); 6] = [
    ("energy (r = 1)", Method::Energy, WignerSelection::Validation),
    ("full resolution", Method::WignerFull, WignerSelection::Validation),
    ("Voronoi, as published", Method::Wigner, WignerSelection::Validation),
    ("full resolution, cross-validated", Method::WignerFull, WignerSelection::CrossValidation),
    ("eigen", Method::Eigen, WignerSelection::Validation),
    ("auto", Method::Auto, WignerSelection::Validation),
];
const FULL: usize = 1;
const VORONOI: usize = 2;

/// Errors are in percent.
struct Draw {
    optimal: f64,
    errors: Vec<f64>,
    full: WignerSearch,
    voronoi: WignerSearch,
}

fn draw(problem: &Problem, random: &mut Random) -> Result<Draw> {
    let (examples, test) =
        (problem.examples(PER_CLASS, random), problem.examples(TEST_PER_CLASS, random));
    let percent = |scores: Vec<f64>, threshold| {
        100.0 * Confusion::at(&scores, test.labels(), threshold).error_rate()
    };
    let (mut errors, mut searches) = (Vec::new(), Vec::new());
    for (_, method, selection) in DETECTORS {
        let training = train(
            &examples,
            None,
            &Options { method, selection, ..Options::default() },
            &Unmonitored,
        )?;
        errors.push(percent(training.model.score(test.windows())?, training.model.threshold()));
        searches.push(training.wigner);
    }
    let [full, voronoi] = [FULL, VORONOI]
        .map(|detector| searches[detector].take().context("a Wigner method keeps its search"));
    Ok(Draw {
        optimal: percent(problem.score(test.windows())?, 0.0),
        errors,
        full: full?,
        voronoi: voronoi?,
    })
}

pub(crate) fn run(report: Report, draws: u64) -> Result<Report> {
    let problem = Problem::named("srm").context("the problem exists")?;
    let draws = repeat("structural risk minimisation", draws, |random| draw(&problem, random))?;
    let setting = "Richard and Lengellé. 420 examples a class, and 20,000 to test. The paper \
                   gives no noise level; 0.985413 gives its optimal error.";
    let report =
        report.heading("Time-frequency detectors", setting).claims("srm-claims", claims(&draws))?;

    let mut rows = vec![vec![
        "quadrature matched filter (optimal)".into(),
        format!("{:.2}", Mean::of(&draws, |draw| draw.optimal)),
        String::new(),
    ]];
    for (detector, (name, ..)) in DETECTORS.into_iter().enumerate() {
        let (error, excess) = (
            Mean::of(&draws, |draw| draw.errors[detector]),
            Mean::of(&draws, |draw| draw.errors[detector] - draw.optimal),
        );
        rows.push(vec![name.into(), format!("{error:.2}"), format!("{excess:.2}")]);
    }
    let report = report.table(
        "srm-errors",
        &["detector", "error (%)", "points above the optimum"],
        &rows,
    )?;

    let Signal::RandomPhase([waveform, _]) = &problem.signal else {
        anyhow::bail!("the signal has a random phase")
    };
    let side = problem.length;
    let weights =
        Plan::new(Kernel::WignerVille, side, Grid::full(side))?.compute_real(waveform)?.to_vec();
    let report = image(
        report,
        "srm-fig1",
        "Fig. 1: the signal's Wigner distribution",
        "It is the optimal reference.",
        &Reference { side, weights, partition: None },
    )?;
    let report = image(
        report,
        "srm-fig2",
        "Fig. 2: the reference at full resolution",
        "From the first training set.",
        &draws[0].full.reference,
    )?;
    let report = error_against_cells(report, &draws)?;
    image(
        report,
        "srm-fig4",
        "Fig. 4: the reference on Voronoi cells",
        "From the first training set.",
        &draws[0].voronoi.reference,
    )
}

fn claims(draws: &[Draw]) -> Vec<Claim> {
    let error_claim = |published, value: f64, error: &dyn Fn(&Draw) -> f64| {
        let (mean, excess) = (Mean::of(draws, error), |draw: &Draw| error(draw) - draw.optimal);
        let as_close = draws.iter().filter(|draw| excess(draw) <= value - 8.5).count();
        Claim {
            published,
            measured: format!("{mean:.2}%"),
            holds: (mean.value - value).abs() < 2.0 * PUBLISHED_STANDARD_ERROR,
            why_not: format!(
                "The paper reports one training set, tested on 4,000 windows. {as_close} of our \
                 {} sets came as close to the optimum.",
                draws.len()
            ),
        }
    };
    let gain = Mean::of(draws, |draw| draw.errors[FULL] - draw.errors[VORONOI]);
    let mut cells: Vec<usize> = draws
        .iter()
        .filter_map(|draw| Some(draw.voronoi.reference.partition.as_ref()?.sites.len()))
        .collect();
    cells.sort_unstable();
    let [low, median, high] = [1, 2, 3].map(|quarter| cells[quarter * (cells.len() - 1) / 4]);
    vec![
        error_claim("The quadrature matched filter's error is 8.50%.", 8.5, &|draw| draw.optimal),
        error_claim("At full resolution it is 11.05%.", 11.05, &|draw| draw.errors[FULL]),
        error_claim("On Voronoi cells it is 8.90%.", 8.9, &|draw| draw.errors[VORONOI]),
        Claim {
            published: "Voronoi cells beat full resolution.",
            measured: format!("By {gain:.2} points."),
            holds: gain.interval.low > 0.0,
            why_not: "These draws do not show a gain.".into(),
        },
        Claim {
            published: "The validation error is least at r = 14.",
            measured: format!(
                "The median choice is {median}, and half the choices are from {low} to {high}."
            ),
            holds: (low..=high).contains(&14),
            why_not: "The error is almost flat in r, so the choice is largely chance.".into(),
        },
    ]
}

fn image(
    report: Report,
    name: &str,
    title: &str,
    caption: &str,
    reference: &Reference,
) -> Result<Report> {
    let (side, bin) = (reference.side, 0.5 / reference.side as f64);
    let [time, frequency] = [
        Axis::linear("time (samples)").range(-0.5, side as f64 - 0.5),
        Axis::linear("frequency (cycles a sample)").range(-bin / 2.0, 0.5 - bin / 2.0),
    ];
    let mut picture = Heatmap::new(reference.weights.clone(), side, time, frequency);
    if let Some(partition) = &reference.partition {
        picture = picture.outline(partition.cells(side));
    }
    let numbers = reference
        .weights
        .iter()
        .enumerate()
        .map(|(point, &weight)| vec![(point / side) as f64, (point % side) as f64 * bin, weight])
        .collect();
    report.figure(
        name,
        title,
        caption,
        picture.diverging().scale_label("weight"),
        &["time", "frequency", "value"],
        numbers,
    )
}

fn error_against_cells(report: Report, draws: &[Draw]) -> Result<Report> {
    let row = |step: usize| {
        let validation = Mean::of(draws, |draw| draw.voronoi.risks[step].estimate);
        let training = Mean::of(draws, |draw| draw.voronoi.risks[step].training_error);
        vec![
            draws[0].voronoi.risks[step].cells as f64,
            validation.value,
            validation.interval.low,
            validation.interval.high,
            training.value,
        ]
    };
    let numbers: Vec<Vec<f64>> = (0..draws[0].voronoi.risks.len()).map(row).collect();
    let column = |column: usize| numbers.iter().map(|row| (row[0], row[column])).collect();
    let chart = Chart::new(Axis::linear("cells, r"), Axis::linear("error"))
        .line("validation", column(1))
        .band("", numbers.iter().map(|row| (row[0], row[2], row[3])).collect())
        .dashed("training", column(4))
        .horizontal("optimal", Mean::of(draws, |draw| draw.optimal / 100.0).value);
    report.figure(
        "srm-fig3",
        "Fig. 3: error against the number of cells",
        "Means over the training sets.",
        chart,
        &["cells", "validation", "low", "high", "training"],
        numbers,
    )
}
