/// Why a detector cannot be fitted or built.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum Error {
    #[error(transparent)]
    Core(#[from] sigdet_core::Error),
    #[error(transparent)]
    Stats(#[from] sigdet_stats::Error),
    #[error(transparent)]
    Distribution(#[from] sigdet_tfr::Error),
    #[error(transparent)]
    Cancelled(#[from] sigdet_core::Cancelled),
    #[error("{name} is {value}, but must be {rule}")]
    Setting { name: &'static str, value: f64, rule: &'static str },
    #[error("{what} is {found}, and this method's limit is {limit}; the eigen method has none")]
    TooLarge { what: &'static str, found: usize, limit: usize },
    #[error("the detector's coefficients are not finite, or do not fit its window")]
    BadCoefficients,
}
