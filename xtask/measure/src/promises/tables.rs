//! Tables of windows, with a tone of random phase for their signal.

use std::f64::consts::TAU;

use anyhow::Result;
use sigdet_core::{Examples, Probability, Random, Unmonitored, Windows};
use sigdet_pipeline::{Method, Model};
use sigdet_stats::order_statistic_threshold;
use sigdet_train::{Options, Rule, calibrate, train};

use super::{Case, Draw, Outcome, unless_refused, with_threshold};

const LENGTH: usize = 16;
const SIGNAL_WINDOWS: usize = 200;
const AMPLITUDE: f64 = 1.1;
/// The new groups that a model is tested on, and the windows of each.
const TESTED: [usize; 2] = [400, 50];
const TESTED_IN_ONE: usize = 5000;

/// How the noise of a table is made up.
#[derive(Clone, Copy)]
struct Noise {
    groups: usize,
    /// The distinct windows of each group, and the times that each is there.
    windows: usize,
    copies: usize,
    /// The deviation of the groups' levels in decibels. Their colours differ in proportion.
    spread: f64,
}

/// The level of a group, and the correlation of its neighbouring samples.
#[derive(Clone, Copy)]
struct Group {
    level: f64,
    correlation: f64,
}

impl Group {
    fn draw(spread: f64, random: &mut Random) -> Self {
        let level = 10_f64.powf(spread * random.normal() / 20.0);
        Self { level, correlation: (0.15 * spread * random.normal()).tanh() }
    }

    fn windows(self, count: usize, amplitude: f64, random: &mut Random) -> Vec<f64> {
        let mut values = Vec::with_capacity(count * LENGTH);
        for _ in 0..count {
            let (mut noise, phase) = (random.normal(), TAU * random.uniform());
            for sample in 0..LENGTH {
                noise = self.correlation * noise
                    + (1.0 - self.correlation.powi(2)).sqrt() * random.normal();
                values.push(self.level * noise + amplitude * (0.9 * sample as f64 + phase).sin());
            }
        }
        values
    }
}

impl Noise {
    /// Windows in random order, and the group of each.
    fn table(self, signal: usize, random: &mut Random) -> Result<(Examples<'static>, Vec<usize>)> {
        let mut rows = Vec::new();
        for number in 0..self.groups {
            let group = Group::draw(self.spread, random);
            for (count, label) in [(self.windows, false), (signal.div_ceil(self.groups), true)] {
                let values =
                    group.windows(count, AMPLITUDE * f64::from(label), random).repeat(self.copies);
                rows.extend(values.chunks(LENGTH).map(|row| (row.to_vec(), label, number)));
            }
        }
        random.shuffle(&mut rows);
        let (values, labels, groups): (Vec<Vec<f64>>, Vec<bool>, Vec<usize>) =
            rows.into_iter().collect();
        Ok((Examples::new(Windows::real(values.concat(), LENGTH)?, labels)?, groups))
    }

    /// Judges each model on the same new groups.
    fn test(self, models: [Option<Model>; 2], rate: f64, random: &mut Random) -> Result<Draw> {
        let mut new = |[groups, windows]: [usize; 2], amplitude| {
            let each = (0..groups)
                .flat_map(|_| Group::draw(self.spread, random).windows(windows, amplitude, random));
            Windows::real(each.collect::<Vec<_>>(), LENGTH)
        };
        let sets =
            [new(TESTED, 0.0)?, new([1, TESTED_IN_ONE], 0.0)?, new([TESTED[0], 5], AMPLITUDE)?];
        let judge = |model: Model| -> Result<Outcome> {
            let share = |set: usize| -> Result<f64> {
                let scores = model.score(&sets[set])?;
                Ok(scores.iter().filter(|&&score| score > model.threshold()).count() as f64
                    / scores.len() as f64)
            };
            Ok(Outcome {
                rate: share(0)? / rate,
                rate_in_one: share(1)? / rate,
                detection_rate: share(2)?,
            })
        };
        let [ours, plain] = models.map(|model| model.map(judge).transpose());
        Ok(Draw { ours: ours?, plain: plain? })
    }

    /// Training sets half of the noise aside, so it is given twice as much.
    fn trained(self, rate: Probability, random: &mut Random) -> Result<Draw> {
        let twice = match self.groups {
            1 => Self { windows: 2 * self.windows, ..self },
            groups => Self { groups: 2 * groups, ..self },
        };
        let (examples, groups) = twice.table(SIGNAL_WINDOWS, random)?;
        let options = Options { rule: Rule::PerWindow(rate), ..Options::default() };
        let training = train(&examples, Some(&groups), &options, &Unmonitored);
        self.test(
            [unless_refused(training.map(|training| training.model))?, None],
            rate.get(),
            random,
        )
    }

    fn calibrated(self, rate: Probability, random: &mut Random) -> Result<Draw> {
        let taught = Self { groups: 20, windows: 10, copies: 1, ..self };
        let (examples, groups) = taught.table(SIGNAL_WINDOWS, random)?;
        let options = Options { method: Method::Eigen, ..Options::default() };
        let model = train(&examples, Some(&groups), &options, &Unmonitored)?.model;
        let ((new, groups), confidence) = (self.table(1, random)?, Probability::USUAL_CONFIDENCE);
        let noise = new.class(false);
        let groups: Vec<usize> = new.indices(false).into_iter().map(|row| groups[row]).collect();
        let ours = calibrate(&model, &noise, Some(&groups), rate, confidence);
        let plain = order_statistic_threshold(&model.score(&noise)?, rate, confidence)?;
        let ours = unless_refused(ours.map(|calibrated| calibrated.model))?;
        self.test([ours, Some(with_threshold(&model, plain))], rate.get(), random)
    }
}

pub(super) fn cases() -> Vec<Case> {
    let noise = |groups, windows, spread| Noise { groups, windows, copies: 1, spread };
    let kinds = [
        ("steady", noise(1, 500, 0.0), 5),
        ("2 groups alike", noise(2, 250, 0.0), 5),
        ("10 groups alike", noise(10, 50, 0.0), 5),
        ("each row 8 times", Noise { copies: 8, ..noise(1, 400, 0.0) }, 1),
        ("3 groups that differ", noise(3, 200, 2.0), 5),
        ("10 groups that differ", noise(10, 100, 2.0), 5),
        ("10 groups that differ", noise(10, 100, 2.0), 1),
        ("10 groups that differ a little", noise(10, 100, 0.5), 5),
        ("100 small groups that differ", noise(100, 10, 2.0), 5),
    ];
    let mut cases: Vec<Case> = Vec::new();
    for (kind, noise, percent) in kinds {
        let rate = Probability::new(f64::from(percent) / 100.0).expect("it is a percentage");
        let name = |command| format!("table, {command}: {kind}, at {percent}%");
        cases.push((name("train"), Box::new(move |random| noise.trained(rate, random))));
        cases.push((name("calibrate"), Box::new(move |random| noise.calibrated(rate, random))));
    }
    cases
}
