use std::fmt;

use sigdet_core::Probability;

/// What a model's threshold promises.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs, reason = "the text of each variant explains its fields")]
pub enum Promise {
    /// Nothing: it made the fewest errors on held-out data.
    LeastError,
    /// Nothing: it had the best F1 on held-out time.
    BestF1,
    /// Nothing: it is the SVM's own decision boundary.
    Margin,
    /// A rate for each window, in any one noise.
    PerWindow { rate: Probability, confidence: Probability, noise_windows: usize },
    /// An exact rate for each window, in white Gaussian noise.
    Gaussian { rate: Probability, sigma: f64 },
    /// A rate of false events in a scan.
    PerHour { rate: f64, confidence: Probability, hours: f64 },
}

impl fmt::Display for Promise {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let percent = |confidence: Probability| (confidence.get() * 1e8).round() / 1e6;
        match *self {
            Self::LeastError => formatter.write_str(
                "No false-alarm rate is promised. The threshold minimises misses and false alarms \
                 together, at the training data's proportions of signal and noise.",
            ),
            Self::BestF1 => formatter.write_str(
                "No false-alarm rate is promised. The threshold balances precision and recall \
                 (F1), for events as frequent as in the training recordings.",
            ),
            Self::Margin => formatter.write_str(
                "No false-alarm rate is promised. The threshold is the SVM's own boundary, zero.",
            ),
            Self::PerWindow { rate, confidence, noise_windows } => write!(
                formatter,
                "With {}% confidence, the false-alarm rate is at most {rate} a window. This \
                 assumes independent windows from the same noise as the {noise_windows} that set \
                 the threshold, which training did not see.",
                percent(confidence)
            ),
            Self::Gaussian { rate, sigma } => write!(
                formatter,
                "The false-alarm rate is {rate} a window, to within 2% of that. This assumes \
                 white Gaussian noise with mean zero and deviation {sigma:?}."
            ),
            Self::PerHour { rate, confidence, hours } => write!(
                formatter,
                "With {}% confidence, a scan gives at most {rate} false alarms an hour in the \
                 channels that it reads together. This assumes a stationary background like the \
                 {hours:.3} hours that set the threshold, which training did not see, and alarms \
                 that do not cluster.",
                percent(confidence)
            ),
        }
    }
}
