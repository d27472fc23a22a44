//! Section 4 of "A new approach for semiparametric detection".

use anyhow::{Context, Result};
use draws::{Mean, repeat};
use sigdet_core::{Examples, Probability, Random, Scorer, Unmonitored, Windows};
use sigdet_kernel_svm::{Kernel, Settings, Svm};
use sigdet_pipeline::Method;
use sigdet_report::{Axis, Chart};
use sigdet_semiparam::{HardTest, Rate, Subspace};
use sigdet_simulate::Problem;
use sigdet_stats::{Confusion, Interval, Roc};
use sigdet_train::{Options, train};

use crate::report::{Claim, Report};

const PER_CLASS: usize = 100;
const TEST_PER_CLASS: usize = 100_000;
/// The false-alarm rates of the figure.
const RATES: [f64; 14] =
    [0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.15, 0.2, 0.3, 0.45, 0.6, 0.8, 0.99];
const ONE_PERCENT: usize = 3;
const TEN_PERCENT: usize = 6;

const DETECTORS: [&str; 7] = [
    "energy (4)",
    "SVM (5)",
    "matched filter",
    "semiparametric (12)",
    "soft fusion",
    "auto",
    "limit",
];
const ENERGY: usize = 0;
const SVM: usize = 1;
const PUBLISHED: usize = 3;
/// The inner SVM's usual settings, and a `gamma` and `C` that overfit.
const INNER: [(&str, Option<(f64, f64)>); 2] =
    [("gamma 1/(q var), C 1", None), ("gamma 0.5, C 10", Some((0.5, 10.0)))];

type Curve = [f64; RATES.len()];

struct Draw {
    detected: Vec<Curve>,
    theory: Curve,
    band: [Interval; RATES.len()],
    /// Whether the band holds the ROC that the test set's inner rates give.
    is_covered: bool,
    /// For each inner SVM, the real rate when 1% is asked for: the paper's estimator, then ours.
    false_alarms: Vec<[f64; 2]>,
}

fn fit_svm(examples: &Examples<'_>, settings: Option<(f64, f64)>) -> Result<Svm> {
    let values = examples.windows().values();
    let mean = values.iter().sum::<f64>() / values.len() as f64;
    let variance =
        values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / values.len() as f64;
    let (gamma, c) =
        settings.unwrap_or((1.0 / (examples.windows().width() as f64 * variance), 1.0));
    Ok(Settings::new(Kernel::Gaussian { gamma }, c)?.fit(examples, &Unmonitored)?.svm)
}

fn draw(problem: &Problem, random: &mut Random) -> Result<Draw> {
    let signal = Windows::real(
        problem.modelled_signal().context("the problem is semiparametric")?,
        problem.length,
    )?;
    let subspace = Subspace::new(&signal, None, problem.deviation)?;
    let (examples, test) =
        (problem.examples(PER_CLASS, random), problem.examples(TEST_PER_CLASS, random));
    let (inner_examples, unseen) = (
        subspace.unmodelled_examples(&examples)?,
        subspace.unmodelled(&problem.windows(PER_CLASS, true, random))?,
    );

    let (mut tests, mut false_alarms) = (Vec::new(), Vec::new());
    for (_, settings) in INNER {
        let svm = fit_svm(&inner_examples, settings)?;
        let rate_on = |windows: &Windows<'_>| svm.score(windows).map(Rate::of_scores);
        let published = HardTest::with_rates(
            subspace.clone(),
            svm.clone(),
            rate_on(&inner_examples.class(false))?,
            rate_on(&inner_examples.class(true))?,
        )?;
        let corrected = HardTest::new(
            subspace.clone(),
            svm.clone(),
            rate_on(&unseen)?,
            random.seed(),
            &Unmonitored,
        )?;
        let realised = |hard: &HardTest<Svm>| -> Result<f64> {
            let threshold = hard.performance().threshold(Probability::new(0.01)?);
            Ok(Confusion::at(&hard.score(test.windows())?, test.labels(), threshold)
                .false_alarm_rate())
        };
        false_alarms.push([realised(&published)?, realised(&corrected)?]);
        tests.push(corrected);
    }

    let known =
        Options { signal: Some(signal), sigma: Some(problem.deviation), ..Options::default() };
    let trained = |method| {
        train(&examples, None, &Options { method, ..known.clone() }, &Unmonitored)
            .map(|training| training.model)
    };
    let (energy, soft, auto) =
        (trained(Method::Energy)?, trained(Method::Semiparam)?, trained(Method::Auto)?);
    let scorers: [&dyn Scorer; 7] = [
        energy.scorer()?,
        &fit_svm(&examples, None)?,
        &subspace,
        &tests[0],
        soft.scorer()?,
        auto.scorer()?,
        problem,
    ];
    let curve = |scorer: &dyn Scorer| -> Result<Curve> {
        let roc = Roc::new(&scorer.score(test.windows())?, test.labels())?;
        Ok(RATES.map(|rate| roc.detection_rate_at(rate)))
    };
    let (performance, rates) = (
        tests[0].performance(),
        RATES.map(|rate| Probability::new(rate).expect("the rates are probabilities")),
    );
    let [alpha, beta] = [false, true].map(|label| -> Result<Rate> {
        Ok(Rate::of_scores(tests[0].inner().score(&subspace.unmodelled(&test.class(label))?)?))
    });
    let truth = performance.with_inner_rates(alpha?, beta?)?;
    let band = rates.map(|rate| performance.detection_band(rate, Probability::USUAL_CONFIDENCE));
    Ok(Draw {
        is_covered: rates
            .iter()
            .zip(band)
            .all(|(&rate, band)| band.contains(truth.detection_rate(truth.threshold(rate)))),
        detected: scorers.into_iter().map(curve).collect::<Result<_>>()?,
        theory: rates.map(|rate| performance.detection_rate(performance.threshold(rate))),
        band,
        false_alarms,
    })
}

pub(crate) fn run(report: Report, draws: u64) -> Result<Report> {
    let problem = Problem::named("semiparam").context("the problem exists")?;
    let draws = repeat("semiparametric detection", draws, |random| draw(&problem, random))?;
    let setting = "Amehraye and Fillatre. 100 training examples a class, and 100,000 to test. The \
                   paper gives no SVM settings; here gamma is 1/(q var) and C is 1.";
    let report = report
        .heading("Semiparametric detection", setting)
        .claims("semiparam-claims", claims(&draws))?;

    let row = |(detector, name): (usize, &str)| {
        let at = [0, ONE_PERCENT, 5, TEN_PERCENT]
            .map(|rate| Mean::of(&draws, |draw| draw.detected[detector][rate]).to_string());
        [name.into()].into_iter().chain(at).collect()
    };
    let rows: Vec<_> = DETECTORS.into_iter().enumerate().map(row).collect();
    let report = report.table(
        "semiparam-detection",
        &["detection rate at", "Pfa 0.001", "0.01", "0.05", "0.1"],
        &rows,
    )?;

    let mut rows = Vec::new();
    for (inner, (settings, _)) in INNER.into_iter().enumerate() {
        for (estimator, name) in
            ["its training set (published)", "simulated noise"].into_iter().enumerate()
        {
            let percent = |draw: &Draw| 100.0 * draw.false_alarms[inner][estimator];
            let worst = draws.iter().map(percent).fold(0.0, f64::max);
            rows.push(vec![
                settings.into(),
                name.into(),
                format!("{:.2}", Mean::of(&draws, percent)),
                format!("{worst:.2}"),
            ]);
        }
    }
    figure(
        report.table(
            "semiparam-false-alarms",
            &["inner SVM", "its rate measured on", "real Pfa (%) for 1%", "worst"],
            &rows,
        )?,
        &draws,
    )
}

fn claims(draws: &[Draw]) -> Vec<Claim> {
    let lead = |first: usize, second: usize, rate: usize| {
        Mean::of(draws, |draw| draw.detected[first][rate] - draw.detected[second][rate])
    };
    let leads = [
        lead(PUBLISHED, ENERGY, ONE_PERCENT),
        lead(PUBLISHED, SVM, ONE_PERCENT),
        lead(PUBLISHED, SVM, TEN_PERCENT),
    ];
    let gaps = [lead(SVM, ENERGY, ONE_PERCENT), lead(SVM, ENERGY, TEN_PERCENT)];
    let misfit =
        Mean::of(draws, |draw| draw.theory[ONE_PERCENT] - draw.detected[PUBLISHED][ONE_PERCENT]);
    let covered = draws.iter().filter(|draw| draw.is_covered).count();
    let realised = [0, 1].map(|inner| Mean::of(draws, |draw| 100.0 * draw.false_alarms[inner][0]));
    vec![
        Claim {
            published: "The semiparametric test clearly outperforms the energy detector and the \
                        SVM.",
            measured: format!(
                "At Pfa 0.01 its Pd is higher by {} and {}. At 0.1 it leads the SVM by {}.",
                leads[0], leads[1], leads[2]
            ),
            holds: leads.iter().all(|lead| lead.interval.low > 0.01),
            why_not: "The lead is clear at low false-alarm rates only. Higher up, the single bit \
                      discards as much as the model adds."
                .into(),
        },
        Claim {
            published: "The energy detector and the SVM perform comparably.",
            measured: format!(
                "The SVM's Pd less the energy detector's is {} at Pfa 0.01, and {} at 0.1.",
                gaps[0], gaps[1]
            ),
            holds: gaps.iter().all(|gap| gap.value.abs() < 0.05),
            why_not: "Their curves cross. The SVM learns the signal's direction, but says little \
                      far from its training examples."
                .into(),
        },
        Claim {
            published: "Eq. 14 coincides with the measured curve, within the band of eq. 18.",
            measured: format!(
                "At Pfa 0.01 they differ by {misfit:.4}. The 95% band holds the true curve in \
                 {covered} of {} draws.",
                draws.len()
            ),
            holds: misfit.value.abs() < 0.01 && covered * 10 >= 9 * draws.len(),
            why_not: "The inner detection rate comes from only 100 windows.".into(),
        },
        Claim {
            published: "The false-alarm rate is easily controlled from eq. 13.",
            measured: format!(
                "With the paper's estimator, asking for 1% gives {:.2}%, or {:.2}% if the SVM \
                 overfits.",
                realised[0], realised[1]
            ),
            holds: realised.iter().all(|rate| rate.interval.low < 1.02),
            why_not: "The paper measures the SVM's false alarms on its own training set, where it \
                      has too few. Simulated noise corrects that."
                .into(),
        },
    ]
}

fn figure(report: Report, draws: &[Draw]) -> Result<Report> {
    let mean = |value: &dyn Fn(&Draw, usize) -> f64| -> Curve {
        std::array::from_fn(|rate| Mean::of(draws, |draw| value(draw, rate)).value)
    };
    let mut curves: Vec<Curve> = (0..DETECTORS.len())
        .map(|detector| mean(&|draw, rate| draw.detected[detector][rate]))
        .collect();
    let [theory, low, high] = [
        mean(&|draw, rate| draw.theory[rate]),
        mean(&|draw, rate| draw.band[rate].low),
        mean(&|draw, rate| draw.band[rate].high),
    ];
    let points = |curve: &Curve| RATES.into_iter().zip(*curve).collect::<Vec<_>>();

    let mut chart = Chart::new(
        Axis::log("false-alarm rate").range(0.001, 0.2),
        Axis::linear("detection rate").range(0.0, 0.85),
    );
    for (detector, (name, curve)) in
        DETECTORS.into_iter().zip(&curves).enumerate().filter(|(_, (name, _))| *name != "auto")
    {
        chart = if name == "limit" {
            chart.dashed(name, points(curve))
        } else {
            chart.line(name, points(curve))
        };
        if detector == PUBLISHED {
            chart = chart.band(
                "its PAC band (18)",
                (0..RATES.len()).map(|rate| (RATES[rate], low[rate], high[rate])).collect(),
            );
        }
    }
    let chart = chart.points("theory (14)", points(&theory));
    curves.extend([theory, low, high]);
    let header =
        [&["false-alarm rate"][..], &DETECTORS, &["theory (14)", "band low", "band high"]].concat();
    let numbers = (0..RATES.len())
        .map(|rate| {
            [RATES[rate]].into_iter().chain(curves.iter().map(|curve| curve[rate])).collect()
        })
        .collect();
    report.figure(
        "semiparam-fig1",
        "Fig. 1: detection against false alarms",
        "The limit is the likelihood ratio with the true law of y.",
        chart,
        &header,
        numbers,
    )
}
