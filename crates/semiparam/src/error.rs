use sigdet_core::Probability;

/// Why a test cannot be built. Places count from one.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum Error {
    #[error(transparent)]
    Core(#[from] sigdet_core::Error),
    #[error(transparent)]
    Cancelled(#[from] sigdet_core::Cancelled),
    #[error(
        "the noise deviation is {0:?}, but must be positive, finite and within 1e50 of the signal"
    )]
    Deviation(f64),
    #[error("the modelled signal must be one window, but is {0}")]
    NotOneSignal(usize),
    #[error("the modelled signal is zero, so the directions of its subspace must be given")]
    NoDirection,
    #[error("direction {0} of the subspace is zero or a combination of the earlier ones")]
    DependentDirection(usize),
    #[error("{:.2}% of the modelled signal's norm lies outside the subspace", 100.0 * .0)]
    SignalOutsideSubspace(f64),
    #[error(
        "the subspace is the whole window, which leaves nothing to learn; use a matched filter"
    )]
    NothingUnmodelled,
    #[error("{hits} of {trials} is not a rate; it needs at least one trial, and no more hits")]
    BadRate { hits: u64, trials: u64 },
    #[error("ρ is {0:?}, but must be finite and not negative")]
    SignalToNoise(f64),
    #[error("the law of the unmodelled part is not finite, or does not fit the subspace")]
    BadLaw,
    #[error(
        "simulated noise cannot fix a false-alarm rate as low as {0} to within 2% for this \
         detector; ask for a higher rate"
    )]
    RateTooLow(Probability),
}
