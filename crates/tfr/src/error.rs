use rayon::prelude::*;
use sigdet_vector::with_simd;

use crate::Kernel;

/// The most values that one call returns.
pub const MAX_VALUES: usize = 1 << 31;
/// The bound on a sample's size, which keeps sums of products finite.
const LARGEST_SAMPLE: f64 = 1e120;
/// The values whose check is worth a task of its own.
const CHECKED_AT_ONCE: usize = 1 << 18;

/// Why a distribution cannot be computed. Places count from one.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum Error {
    #[error("{0} must be at least 1")]
    Zero(&'static str),
    #[error("the Choi-Williams sigma is {0}; it must be positive and finite")]
    Sigma(f64),
    #[error("a custom kernel needs at least one lag, each with at least one weight, all finite")]
    CustomKernel,
    #[error("unknown distribution '{0}'; choose from {names}", names = Kernel::NAMES.join(", "))]
    UnknownKernel(String),
    #[error("the window's weights must be finite")]
    Weights,
    #[error("the transform's values must be finite, and below {LARGEST_SAMPLE:e}")]
    Spectra,
    #[error("a transform of size {size} cannot be inverted, as its window has {window} samples")]
    Wrapped { size: usize, window: usize },
    #[error("no frame sees sample {sample}, so it cannot be recovered; use a shorter hop")]
    Uncovered { sample: usize },
    #[error("only pwvd and spwvd, and the spectrogram of a short-time transform, are reassigned")]
    NotReassignable,
    #[error("the image's {values} values must be finite, and make whole rows of {bins}")]
    Image { values: usize, bins: usize },
    #[error("the penalty is {0}; it must be positive and finite")]
    Penalty(f64),
    #[error("{count} ridges do not fit in {bins} bins")]
    TooManyRidges { count: usize, bins: usize },
    #[error("{samples} samples do not divide into signals of {length}")]
    Ragged { samples: usize, length: usize },
    #[error("signal {signal}, sample {sample} is not finite, or is above {LARGEST_SAMPLE:e}")]
    BadSample { signal: usize, sample: usize },
    #[error("{what} has {found} values, but {expected} are needed")]
    WrongSize { what: &'static str, expected: usize, found: usize },
    #[error(
        "the result would have {values:.3e} values ({:.1} GB), and the limit is {MAX_VALUES}; \
         use a longer time step or fewer bins", values * 8e-9
    )]
    TooLarge { values: f64 },
    #[error(
        "there is not enough memory for {:.1} GB of results; use a longer time step or fewer bins",
        *bytes as f64 * 1e-9
    )]
    OutOfMemory { bytes: usize },
}

/// Refuses the first of some named sizes that is zero.
pub(crate) fn require_nonzero(sizes: &[(&'static str, usize)]) -> Result<(), Error> {
    sizes.iter().find(|(_, size)| *size == 0).map_or(Ok(()), |(name, _)| Err(Error::Zero(name)))
}

pub(crate) fn require_size(what: &'static str, expected: usize, found: usize) -> Result<(), Error> {
    if found == expected { Ok(()) } else { Err(Error::WrongSize { what, expected, found }) }
}

/// The product of the sizes, if it is within the limit.
pub(crate) fn checked_size(sizes: &[usize]) -> Result<usize, Error> {
    let values: f64 = sizes.iter().map(|&size| size as f64).product();
    if values > MAX_VALUES as f64 { Err(Error::TooLarge { values }) } else { Ok(values as usize) }
}

/// The number of signals of `length` samples, all finite, that `samples` holds.
pub(crate) fn count_signals<T: bytemuck::Pod>(
    samples: &[T],
    length: usize,
) -> Result<usize, Error> {
    if !samples.len().is_multiple_of(length) {
        return Err(Error::Ragged { samples: samples.len(), length });
    }
    let values: &[f64] = bytemuck::cast_slice(samples);
    let usable = |value: &f64| value.abs() < LARGEST_SAMPLE;
    let all_usable =
        |part: &[f64]| with_simd!(|_simd| part.iter().fold(true, |all, value| all & usable(value)));
    if values.par_chunks(CHECKED_AT_ONCE).all(all_usable) {
        return Ok(samples.len() / length);
    }
    let place = values.iter().take_while(|value| usable(value)).count() * 8 / size_of::<T>();
    Err(Error::BadSample { signal: place / length + 1, sample: place % length + 1 })
}
