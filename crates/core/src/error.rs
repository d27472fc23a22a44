use crate::Shape;

/// Why values cannot be taken as windows, examples or a probability. Places count from one.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum Error {
    #[error("a window needs at least one sample")]
    EmptyWindow,
    #[error("{values} values do not divide into windows of {shape}")]
    Ragged { values: usize, shape: Shape },
    #[error(
        "window {window}, sample {sample} is {value:e}; samples must be finite (no NaN or inf) \
         and below {:e} in size",
        crate::Windows::LARGEST_VALUE
    )]
    BadSample { window: usize, sample: usize, value: f64 },
    #[error("the windows have {found}, but the detector takes {expected}")]
    WrongShape { expected: Shape, found: Shape },
    #[error("there are {labels} labels for {windows} windows")]
    LabelCount { labels: usize, windows: usize },
    #[error("there is only one class: {noise} noise and {signal} signal windows; both are needed")]
    OneClass { noise: usize, signal: usize },
    #[error("{0} is not a probability strictly between 0 and 1")]
    NotAProbability(f64),
}
