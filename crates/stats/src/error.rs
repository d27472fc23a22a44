use crate::Probability;

/// Why a statistic cannot be computed. Places count from one.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum Error {
    #[error(transparent)]
    Core(#[from] sigdet_core::Error),
    #[error("{name} is {value:?}, but must be {rule}")]
    OutOfRange { name: &'static str, value: f64, rule: &'static str },
    #[error("{name} {place} is {value:?}, but must be {rule}")]
    BadValue { name: &'static str, place: usize, value: f64, rule: &'static str },
    #[error("the number of {name} is {found}, but must be {expected}")]
    WrongCount { name: &'static str, found: usize, expected: usize },
    #[error("{successes} successes in {trials} trials; there cannot be more than one a trial")]
    TooManySuccesses { successes: u64, trials: u64 },
    #[error("the covariance must be symmetric and positive definite, and fails at row {row}")]
    BadCovariance { row: usize },
    #[error("there is no such detector: {0}")]
    ImpossibleDetector(&'static str),
    #[error(
        "a detection rate of {detection_rate} needs no signal; it must be above the false-alarm \
         rate, {false_alarm_rate}"
    )]
    BelowChance { detection_rate: Probability, false_alarm_rate: Probability },
    #[error(
        "a false-alarm rate of {false_alarm_rate} at confidence {confidence} needs {needed} noise \
         windows, but there are {count}, which support a rate of {supported} or more"
    )]
    TooFewNoiseWindows {
        count: usize,
        needed: u64,
        supported: f64,
        false_alarm_rate: Probability,
        confidence: Probability,
    },
    #[error(
        "validation needs {class} windows in at least 2 {units}, one to train on and one to \
         test, but they are in {found}"
    )]
    CannotSplit { class: &'static str, units: &'static str, found: usize },
    #[error("example {place} is tested twice; each may have one held-out score")]
    TestedTwice { place: usize },
}
