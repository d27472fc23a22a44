use std::fmt;

use sigdet_core::Probability;

/// What a model's threshold promises.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs, reason = "the text of each variant explains its fields")]
pub enum Promise {
    /// Nothing: it made the fewest errors on held-out data.
    LeastError,
    /// Nothing: it lies between the two classes, as the fewest errors came from not choosing.
    Midway,
    /// Nothing: it had the best F1 on held-out time.
    BestF1,
    /// Nothing: it is the SVM's own decision boundary.
    Margin,
    /// Nothing: there was no noise to learn from, so a window is given its likeliest kind.
    Likeliest,
    /// Nothing: the user chose it.
    Chosen,
    /// A rate for each window, in any one noise, or in a new group like some `groups`.
    PerWindow {
        rate: Probability,
        confidence: Probability,
        noise_windows: usize,
        groups: Option<usize>,
    },
    /// An exact rate for each window, in white Gaussian noise.
    Gaussian { rate: Probability, sigma: f64 },
    /// A rate of false events in a scan. Format 1 has no `files`, and its promise ends with any
    /// change of level.
    PerHour { rate: f64, confidence: Probability, hours: f64, files: Option<usize> },
}

impl Promise {
    /// The false alarms that it allows, in a window or in an hour, if it promises anything.
    pub fn rate(self) -> Option<f64> {
        match self {
            Self::PerWindow { rate, .. } | Self::Gaussian { rate, .. } => Some(rate.get()),
            Self::PerHour { rate, .. } => Some(rate),
            _ => None,
        }
    }
}

impl fmt::Display for Promise {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let percent = |confidence: Probability| (confidence.get() * 1e8).round() / 1e6;
        match *self {
            Self::LeastError => formatter.write_str(
                "No false-alarm rate is promised. The threshold minimises misses and false alarms \
                 together, at the training data's proportions of signal and noise.",
            ),
            Self::Midway => formatter.write_str(
                "No false-alarm rate is promised. The threshold lies midway between typical noise \
                 and typical signal, since always giving one answer would make the fewest errors.",
            ),
            Self::BestF1 => formatter.write_str(
                "No false-alarm rate is promised. The threshold balances precision and recall \
                 (F1), for events as frequent as in the training recordings.",
            ),
            Self::Margin => formatter.write_str(
                "No false-alarm rate is promised. The threshold is the SVM's own boundary, zero.",
            ),
            Self::Likeliest => formatter.write_str(
                "No false-alarm rate is promised, as no label meant noise. Each window is given \
                 the likeliest kind, and only a scan uses the thresholds.",
            ),
            Self::Chosen => formatter
                .write_str("No false-alarm rate is promised. The threshold was set by hand."),
            Self::PerWindow { rate, confidence, noise_windows, groups } => {
                let confidence = percent(confidence);
                write!(
                    formatter,
                    "With {confidence}% confidence, the false-alarm rate is at most {rate} a window"
                )?;
                match groups {
                    Some(groups) => write!(
                        formatter,
                        " in a new group like the {groups} whose {noise_windows} noise windows set \
                         the threshold. Training did not see those."
                    ),
                    None => write!(
                        formatter,
                        ", from the same sources as the {noise_windows} noise windows that set the \
                         threshold, which training did not see. A promise for new sources needs \
                         their groups."
                    ),
                }
            }
            Self::Gaussian { rate, sigma } => write!(
                formatter,
                "The false-alarm rate is {rate} a window, to within 2% of that. This assumes \
                 white Gaussian noise with mean zero and deviation {sigma:?}."
            ),
            Self::PerHour { rate, confidence, hours, files } => {
                let confidence = percent(confidence);
                write!(
                    formatter,
                    "With {confidence}% confidence, a scan gives at most {rate} false alarms an \
                     hour, over all kinds and the channels that it reads together. "
                )?;
                match files {
                    Some(files @ 2..) => write!(
                        formatter,
                        "This is for a new recording like the {files} whose {hours:.3} hours of \
                         background set the threshold. Training did not see that background."
                    ),
                    Some(_) => write!(
                        formatter,
                        "This is for background like the {hours:.3} hours of one recording that \
                         set the threshold, which training did not see. A promise for other \
                         places and days needs several."
                    ),
                    None => write!(
                        formatter,
                        "This is for steady background at the level of the {hours:.3} hours that \
                         set the threshold. Calibrate again for a promise that follows the level."
                    ),
                }
            }
        }
    }
}
