//! The named problems.

use std::f64::consts::{PI, TAU};

use crate::{Problem, Signal};

/// The names that [`Problem::named`] takes. The first two are the papers' own problems.
pub const NAMES: [&str; 9] = [
    "srm",
    "semiparam",
    "coloured",
    "fading",
    "components",
    "known-phase",
    "chirp",
    "two-modes",
    "four-modes",
];

impl Problem {
    /// The problem with this name, if there is one.
    pub fn named(name: &str) -> Option<Self> {
        let white =
            |length, deviation, signal| Self { length, deviation, correlation: 0.0, signal };
        Some(match name {
            // Richard and Lengellé give no noise level. This one gives their optimal error, 8.50%.
            "srm" => white(16, 0.985413, Signal::RandomPhase(burst(16, [0.22, 0.22], 1.0))),
            "semiparam" => white(
                3,
                3.0,
                Signal::Exponential { fixed: vec![0.0, 0.0, 5.0], means: vec![2.0, 1.0] },
            ),
            "coloured" => Self {
                correlation: 0.8,
                ..white(32, 1.0, Signal::RandomPhase(burst(32, [0.15, 0.15], 0.5)))
            },
            "fading" => white(24, 1.0, Signal::Fading(burst(24, [0.3, 0.3], 0.9).into())),
            "components" => {
                let bursts =
                    [[0.08, 0.08], [0.2, 0.26], [0.4, 0.4]].map(|sweep| burst(64, sweep, 0.27));
                white(64, 1.0, Signal::Fading(bursts.concat()))
            }
            "known-phase" => {
                let [waveform, _] = burst(48, [0.05, 0.2], 0.4);
                Self { correlation: -0.5, ..white(48, 1.0, Signal::OneOf(vec![waveform])) }
            }
            "chirp" => white(64, 1.0, Signal::RandomPhase(burst(64, [0.05, 0.45], 0.5))),
            "two-modes" => {
                white(3, 3.0, Signal::OneOf(vec![vec![6.0, 2.0, 5.0], vec![-6.0, -2.0, 5.0]]))
            }
            "four-modes" => {
                let mode = |axis: usize| {
                    (0..5).map(|i| if i == 4 { 5.0 } else { 8.0 * f64::from(i == axis) }).collect()
                };
                white(5, 3.0, Signal::OneOf((0..4).map(mode).collect()))
            }
            _ => return None,
        })
    }

    /// What every signal window holds, where the problem is semiparametric: `P x0`.
    pub fn modelled_signal(&self) -> Option<Vec<f64>> {
        match &self.signal {
            Signal::Exponential { fixed, .. } => Some(fixed.clone()),
            Signal::OneOf(modes) => {
                let shared = |(time, &value): (usize, &f64)| {
                    if modes.iter().all(|mode| mode[time] == value) { value } else { 0.0 }
                };
                Some(modes[0].iter().enumerate().map(shared).collect())
            }
            Signal::RandomPhase(_) | Signal::Fading(_) => None,
        }
    }
}

/// The sine and cosine of a linear sweep, in cycles per sample, under a raised cosine.
fn burst(length: usize, [from, to]: [f64; 2], amplitude: f64) -> [Vec<f64>; 2] {
    let last = (length - 1) as f64;
    [0.0, PI / 2.0].map(|phase| {
        let at = |k: f64| {
            (TAU * k * (from + (to - from) * k / last / 2.0) + phase).sin()
                * (1.0 - (TAU * k / last).cos())
        };
        (0..length).map(|k| amplitude * at(k as f64)).collect()
    })
}
