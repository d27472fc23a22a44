/// Why a detector cannot be fitted or built.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum Error {
    #[error(transparent)]
    Core(#[from] sigdet_core::Error),
    #[error(transparent)]
    Stats(#[from] sigdet_stats::Error),
    #[error(transparent)]
    Kernel(#[from] sigdet_kernel_svm::Error),
    #[error(transparent)]
    Cancelled(#[from] sigdet_core::Cancelled),
    #[error("the pooled detector's coefficients are not finite, or do not fit its window")]
    BadCoefficients,
}
