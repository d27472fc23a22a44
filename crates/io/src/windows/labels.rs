//! Turns labels of any spelling into signal or noise.

use std::collections::HashMap;

use sigdet_core::{Note, note};

use crate::error::{Result, listed, quoted, refuse};
use crate::table::{Decimal, is_missing};

/// The pairs of noise and signal labels that need no `--positive`.
const EVIDENT: &[[&str; 2]] = &[
    ["0", "1"],
    ["-1", "1"],
    ["false", "true"],
    ["no", "yes"],
    ["noise", "signal"],
    ["negative", "positive"],
    ["absent", "present"],
    ["h0", "h1"],
];

/// Which of some labels mean signal, as in a file. The error says what is unclear.
pub fn signal_labels(
    labels: &[String],
    positive: Option<&str>,
    notes: &mut Vec<Note>,
) -> Result<Vec<bool>, String> {
    Categories::new(labels).signals(positive, notes).map_err(|fault| fault.0)
}

/// Whether a label is one of those that usually mean noise.
pub fn is_noise_label(label: &str) -> bool {
    EVIDENT.iter().any(|[noise, _]| *noise == canonical(label))
}

/// A name for each window, stored as numbers in order of first appearance.
#[derive(Default)]
pub(super) struct Categories {
    pub(super) names: Vec<String>,
    pub(super) of_window: Vec<usize>,
}

impl Categories {
    pub(super) fn new(names: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let mut numbers: HashMap<String, usize> = HashMap::new();
        let mut all = Self::default();
        for name in names {
            let name = name.as_ref();
            let number = numbers.get(name).copied().unwrap_or_else(|| {
                numbers.insert(name.to_owned(), all.names.len());
                all.names.push(name.to_owned());
                all.names.len() - 1
            });
            all.of_window.push(number);
        }
        all
    }

    /// From samples of one or two values each.
    pub(super) fn of_numbers<'a>(samples: impl Iterator<Item = &'a [f64]>) -> Self {
        Self::new(samples.map(spelling))
    }

    /// The first window without a name, counted from zero.
    pub(super) fn first_missing(&self) -> Option<usize> {
        let missing = self.names.iter().position(|name| is_missing(name))?;
        self.of_window.iter().position(|&number| number == missing)
    }

    /// Which windows are signal. Letter case and the spelling of a number make no difference.
    pub(super) fn signals(
        &self,
        positive: Option<&str>,
        notes: &mut Vec<Note>,
    ) -> Result<Vec<bool>> {
        if let Some(window) = self.first_missing() {
            refuse!("window {} has no label; give it one, or remove it", window + 1);
        }
        let classes = Self::new(self.names.iter().map(|name| canonical(name)));
        let names = &classes.names;
        let signal = match positive {
            Some(positive) => {
                let signal = canonical(positive);
                let noise: Vec<&String> = names.iter().filter(|&name| *name != signal).collect();
                // A table of one class may rightly lack the other.
                if noise.len() == names.len() && names.len() > 1 {
                    refuse!(
                        "--positive {} is not among the labels {}",
                        quoted(positive),
                        listed(names)
                    );
                }
                if noise.len() > 1 || noise.len() == names.len() {
                    notes.push(note!("took the windows labelled {} as noise", listed(noise)));
                }
                signal
            }
            None => {
                match EVIDENT.iter().find(|pair| names.iter().all(|it| pair.contains(&&**it))) {
                    Some([_, signal]) => (*signal).to_owned(),
                    None => refuse!(
                        "the labels are {}; name the one that means signal with --positive",
                        listed(names)
                    ),
                }
            }
        };
        Ok(self
            .of_window
            .iter()
            .map(|&number| names[classes.of_window[number]] == signal)
            .collect())
    }
}

fn canonical(label: &str) -> String {
    let label = label.trim();
    let number = Decimal::Point.complex(label).or_else(|| Decimal::Comma.complex(label));
    number
        .filter(|&[_, imaginary]| imaginary == 0.0)
        .map_or_else(|| crate::names::folded(label), |it| spelling(&it))
}

fn spelling(sample: &[f64]) -> String {
    match *sample {
        [real, imaginary] if imaginary != 0.0 => format!("{real}{imaginary:+}i"),
        // Adding zero turns -0 into 0.
        _ => (sample[0] + 0.0).to_string(),
    }
}
