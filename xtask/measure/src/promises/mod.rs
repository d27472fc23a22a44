//! How often a false-alarm promise is broken, in noise that is made to break it.

mod real;
mod recordings;
mod tables;

use anyhow::Result;
use draws::{Mean, repeat};
use sigdet_core::Random;
use sigdet_pipeline::Model;

pub(crate) use real::run as on_tasks;

/// How one model fared in new noise. Rates are shares of the promised one.
#[derive(Clone, Copy)]
struct Outcome {
    /// Over many new groups or recordings.
    rate: f64,
    /// In the first of them.
    rate_in_one: f64,
    detection_rate: f64,
}

/// One training set. Without an outcome, the promise was refused.
struct Draw {
    ours: Option<Outcome>,
    /// The same detector, with a threshold from a plain count of alarms in the same noise.
    plain: Option<Outcome>,
}

/// A refusal is `None`. Any other error is a fault.
fn unless_refused(result: Result<Model, sigdet_train::Error>) -> Result<Option<Model>> {
    match result {
        Err(error) if error.unsupported().is_some() => Ok(None),
        result => Ok(Some(result?)),
    }
}

fn with_threshold(model: &Model, threshold: f64) -> Model {
    let mut model = model.clone();
    model.classes[0].threshold = threshold;
    model
}

/// The draws that were refused, that broke the promise, and that broke it in one new group.
fn tally(outcomes: &[Option<Outcome>]) -> [usize; 3] {
    let count = |is_broken: fn(&Outcome) -> bool| {
        outcomes.iter().flatten().filter(|own| is_broken(own)).count()
    };
    let refused = outcomes.iter().filter(|outcome| outcome.is_none()).count();
    [refused, count(|own| own.rate > 1.0), count(|own| own.rate_in_one > 1.0)]
}

fn print_row(name: &str, draws: &[Draw]) {
    let (ours, plain): (Vec<_>, Vec<_>) = draws.iter().map(|draw| (draw.ours, draw.plain)).unzip();
    let mean = |outcomes: &[Option<Outcome>], value: fn(&Outcome) -> f64| {
        let kept: Vec<Outcome> = outcomes.iter().flatten().copied().collect();
        if kept.len() < 2 { String::new() } else { format!("{:.3}", Mean::of(&kept, value)) }
    };
    let [refused, broken, in_one] = tally(&ours);
    let [without, plainly_broken, _] = tally(&plain);
    let plainly_broken =
        if without == draws.len() { String::new() } else { plainly_broken.to_string() };
    println!(
        "| {name} | {refused} | {broken} | {in_one} | {} | {} | {plainly_broken} | {} |",
        mean(&ours, |own| own.rate),
        mean(&ours, |own| own.detection_rate),
        mean(&plain, |own| own.detection_rate),
    );
}

/// A name, and one draw of it.
type Case = (String, Box<dyn Fn(&mut Random) -> Result<Draw> + Sync>);

/// Runs the cases whose names hold any of some texts, or else all.
pub(crate) fn run(draws: u64, only: &[String]) -> Result<()> {
    println!(
        "| case | refused | broken | in one new group | rate over promise | Pd | broken by a plain \
         count | its Pd |\n{}|",
        "| --- ".repeat(8)
    );
    for (name, draw) in tables::cases().into_iter().chain(recordings::cases()) {
        if only.is_empty() || only.iter().any(|text| name.contains(text)) {
            print_row(&name, &repeat("drawing", draws, draw)?);
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn draws(name: &str, count: u64) -> [Vec<Option<Outcome>>; 2] {
        let mut cases = tables::cases().into_iter().chain(recordings::cases());
        let (_, draw) = cases.find(|case| case.0 == name).unwrap();
        let draws = repeat("", count, draw).unwrap();
        <(Vec<_>, Vec<_>)>::from_iter(draws.iter().map(|draw| (draw.ours, draw.plain))).into()
    }

    #[test]
    fn promises_hold_where_a_plain_count_breaks_them() {
        for name in [
            "table, calibrate: each row 8 times, at 1%",
            "table, calibrate: 10 groups that differ, at 5%",
            "table model, calibrate: drifting by 6 dB, at 10/h",
            "eigen, calibrate: bouts, at 60/h",
        ] {
            let [[refused, broken, _], [_, plainly_broken, _]] =
                draws(name, 60).map(|own| tally(&own));
            // At 5%, more than 7 of 60 has a chance of 1%.
            assert!(
                refused < 40 && broken <= 7 && plainly_broken > 7,
                "{name}: {refused} {broken} {plainly_broken}"
            );
        }
    }

    #[test]
    fn steady_noise_costs_no_detections() {
        for name in
            ["table, calibrate: 10 groups alike, at 5%", "eigen, calibrate: 4 files alike, at 10/h"]
        {
            let mean = |own: Vec<Option<Outcome>>| {
                Mean::of(&own, |own| own.map_or(0.0, |own| own.detection_rate))
            };
            let [ours, plain] = draws(name, 30).map(|own| mean(own).value);
            assert!(ours > plain - 0.02 && plain < 0.95, "{name}: {ours} {plain}");
        }
    }
}
