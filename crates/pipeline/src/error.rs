/// Why a model cannot be opened or used.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum Error {
    #[error(transparent)]
    Core(#[from] sigdet_core::Error),
    #[error(transparent)]
    Network(#[from] sigdet_network::Malformed),
    #[error(transparent)]
    Srm(#[from] sigdet_srm::Error),
    #[error(transparent)]
    Svm(#[from] sigdet_kernel_svm::Error),
    #[error(transparent)]
    Semiparam(#[from] sigdet_semiparam::Error),
    #[error(transparent)]
    Pooled(#[from] sigdet_pooled::Error),
    #[error(transparent)]
    Scan(#[from] sigdet_scan::Error),
    #[error(
        "this model finds events in recordings, and has no one score for a window; scan with it, \
         or train on a table of windows"
    )]
    NotForWindows,
    #[error(
        "it holds nothing above {nyquist} Hz, and the events lie from {low:.0} to {high:.0} Hz; \
         use a recording with a higher sample rate"
    )]
    BandGone { nyquist: f64, low: f64, high: f64 },
    #[error(
        "the model takes windows of {expected} channel{}, but these have {found}; an array of \
         several has the axes windows, channels and samples",
        if *.expected == 1 { "" } else { "s" }
    )]
    Channels { expected: usize, found: usize },
    #[error(
        "this model gives no probabilities; they come from training on a table of windows, with \
         some held out"
    )]
    NoOdds,
    #[error("the score of window {0} overflows; its values are far beyond those of training")]
    Overflow(usize),
    #[error("this is not a whole sigdet model ({0}); train one with `sigdet train`")]
    NotAModel(String),
    #[error(
        "the model has format version {0}, and this sigdet reads up to version {newest}; \
         upgrade sigdet",
        newest = crate::file::VERSION
    )]
    NewerModel(u64),
}
