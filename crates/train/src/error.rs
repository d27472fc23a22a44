use sigdet_core::{Note, Probability};
use sigdet_pipeline::Method;

use crate::promise::Shortfall;
use crate::{Flaw, Terms};

/// Why a model cannot be trained or calibrated.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum Error {
    #[error(transparent)]
    Core(#[from] sigdet_core::Error),
    #[error(transparent)]
    Cancelled(#[from] sigdet_core::Cancelled),
    #[error(transparent)]
    Stats(#[from] sigdet_stats::Error),
    #[error(transparent)]
    Distribution(#[from] sigdet_tfr::Error),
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
    #[error(transparent)]
    Model(#[from] sigdet_pipeline::Error),
    #[error(transparent)]
    Network(#[from] sigdet_network::Malformed),
    #[error(transparent)]
    Read(#[from] sigdet_core::ReadError),
    #[error("{option} is {value:?}, but must be {rule}")]
    Setting { option: &'static str, value: f64, rule: &'static str },
    #[error("{0}")]
    Unsuitable(&'static str),
    #[error("{option} has {found}, but the windows have {expected}")]
    KnownShape { option: &'static str, found: sigdet_core::Shape, expected: sigdet_core::Shape },
    #[error("the {0} method needs --signal, the part of the signal that is known")]
    NeedsSignal(Method),
    #[error(
        "too few examples: {noise} noise and {signal} signal windows; training needs at least 2 \
         of each class and 10 in all"
    )]
    TooFewExamples { noise: usize, signal: usize },
    #[error("no window is labelled {0:?}")]
    AbsentKind(String),
    #[error("{terms} {}", .shortfall.explain(*.terms, *.supported))]
    Unsupported { terms: Terms, shortfall: Shortfall, supported: Option<f64> },
    #[error("{note}; {error}")]
    AfterNote { note: String, error: Box<Self> },
    #[error(
        "{}{flaw}",
        if .label.is_empty() { String::new() } else { format!("for {:?}, ", .label) }
    )]
    Useless { flaw: Flaw, label: String },
    #[error(
        "--sigma declares white Gaussian noise, but the noise examples {0}, so the rate would not \
         hold; correct it, or leave it out to set the threshold from the examples"
    )]
    NotAsDeclared(String),
    #[error(
        "fixing a false-alarm rate of {0} for this method would take too much simulated noise; \
         raise --pfa, or use eigen, matched, semiparam, wigner or energy, whose rates are exact"
    )]
    TooCostlyToSimulate(Probability),
    #[error(
        "there are {count} usable events{}; training needs at least 3, at separate times",
        if .label.is_empty() { String::new() } else { format!(" labelled {:?}", .label) }
    )]
    TooFewEvents { count: usize, label: String },
    #[error(
        "recording {recording} has {found} channels, but the first has {expected}; --channel \
         picks the same ones from each"
    )]
    UnlikeChannels { recording: usize, found: usize, expected: usize },
    #[error(
        "the recordings hold almost no background between the events; add a recording of noise \
         alone"
    )]
    NoBackground,
    #[error(
        "a window of {seconds} s is {samples} samples in the band that is kept, and must be from \
         1 to {}; change --window, or narrow --band",
        sigdet_scan::FrontEnd::MAX_WINDOW
    )]
    WindowLength { seconds: f64, samples: f64 },
}

impl From<Flaw> for Error {
    fn from(flaw: Flaw) -> Self {
        Self::Useless { flaw, label: String::new() }
    }
}

impl Error {
    /// If a promise was refused, why.
    pub fn unsupported(&self) -> Option<Shortfall> {
        match self {
            Self::Unsupported { shortfall, .. } => Some(*shortfall),
            Self::AfterNote { error, .. } => error.unsupported(),
            _ => None,
        }
    }

    /// Puts first what was left out, since that may be the cause.
    pub(crate) fn after(self, note: Option<&Note>) -> Self {
        match note {
            Some(note) => Self::AfterNote { note: note.text.clone(), error: self.into() },
            None => self,
        }
    }
}
