//! The default method beside the likelihood ratio, on the problems that have one.

use anyhow::{Context, Result};
use draws::{Mean, repeat};
use sigdet_core::{Random, Scorer, Unmonitored, Windows};
use sigdet_simulate::{NAMES, Problem};
use sigdet_stats::{Confusion, Roc};
use sigdet_train::{Options, train};

const DRAWS: u64 = 40;

/// The optimum's figure and ours. A partly known signal is judged as in its paper, by the detection
/// rate at 1% false alarms from 100 examples a class; any other by the error from 420.
fn draw(
    problem: &Problem,
    known: Option<&Windows<'static>>,
    random: &mut Random,
) -> Result<[f64; 2]> {
    let options = Options {
        signal: known.cloned(),
        sigma: known.map(|_| problem.deviation),
        ..Options::default()
    };
    let model = train(
        &problem.examples(if known.is_some() { 100 } else { 420 }, random),
        None,
        &options,
        &Unmonitored,
    )?
    .model;
    let test = problem.examples(20_000, random);
    let percent = |scores: Vec<f64>, threshold| -> Result<f64> {
        Ok(100.0
            * match known {
                Some(_) => Roc::new(&scores, test.labels())?.detection_rate_at(0.01),
                None => Confusion::at(&scores, test.labels(), threshold).error_rate(),
            })
    };
    Ok([
        percent(problem.score(test.windows())?, 0.0)?,
        percent(model.score(test.windows())?, model.threshold())?,
    ])
}

pub(crate) fn run() -> Result<()> {
    println!(
        "| problem | samples | measure (%) | optimum | points short of it |\n| --- | --- | --- | \
         --- | --- |"
    );
    for name in NAMES {
        let problem = Problem::named(name).context("the problem exists")?;
        let known = problem
            .modelled_signal()
            .filter(|_| problem.correlation == 0.0)
            .map(|signal| Windows::real(signal, problem.length))
            .transpose()?;
        let draws = repeat(name, DRAWS, |random| draw(&problem, known.as_ref(), random))?;
        let (measure, sign) =
            if known.is_some() { ("Pd at Pfa 0.01", -1.0) } else { ("error", 1.0) };
        let (optimum, shortfall) =
            (Mean::of(&draws, |draw| draw[0]), Mean::of(&draws, |draw| sign * (draw[1] - draw[0])));
        println!(
            "| `{name}` | {} | {measure} | {:.1} | {shortfall:.2} |",
            problem.length, optimum.value
        );
    }
    Ok(())
}
