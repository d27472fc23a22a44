"""Detection statistics. A window is detected when its score is above the threshold.

Functions of `ArrayLike` broadcast as NumPy's do. A tail or its inverse is NaN outside its domain;
the other functions raise `ValueError`.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._types import Flags, Floats


def _apply(
    name: str,
    *arguments: ArrayLike,
    evaluate: Callable[[str, Sequence[ArrayLike]], Floats] = _native.evaluate,
) -> Any:
    """The extension takes scalars and arrays of one shape. Scalars alone give a scalar."""
    arrays = [np.asarray(argument) for argument in arguments]
    if len({array.shape for array in arrays if array.ndim}) > 1:
        arrays = list(np.broadcast_arrays(*arrays))
    values = evaluate(name, arrays)
    return values if values.ndim else values[()]


def q(x: ArrayLike) -> Any:
    """The probability that a standard normal variable exceeds `x`."""
    return _apply("q", x)


def log_q(x: ArrayLike) -> Any:
    """The logarithm of `q`, also where that underflows."""
    return _apply("log_q", x)


def inverse_q(p: ArrayLike) -> Any:
    """The `x` at which `q` is `p`."""
    return _apply("inverse_q", p)


def chi_square_tail(degrees: ArrayLike, x: ArrayLike) -> Any:
    """The probability that a chi-square variable exceeds `x`."""
    return _apply("chi_square_tail", degrees, x)


def inverse_chi_square_tail(degrees: ArrayLike, p: ArrayLike) -> Any:
    """The `x` at which `chi_square_tail` is `p`."""
    return _apply("inverse_chi_square_tail", degrees, p)


def noncentral_chi_square_tail(degrees: ArrayLike, noncentrality: ArrayLike, x: ArrayLike) -> Any:
    """The same for a sum of squares whose squared means add up to `noncentrality`."""
    return _apply("noncentral_chi_square_tail", degrees, noncentrality, x)


def inverse_noncentral_chi_square_tail(
    degrees: ArrayLike, noncentrality: ArrayLike, p: ArrayLike
) -> Any:
    """The `x` at which `noncentral_chi_square_tail` is `p`."""
    return _apply("inverse_noncentral_chi_square_tail", degrees, noncentrality, p)


def beta_cdf(a: ArrayLike, b: ArrayLike, x: ArrayLike) -> Any:
    """The regularised incomplete beta function."""
    return _apply("beta_cdf", a, b, x)


def beta_quantile(a: ArrayLike, b: ArrayLike, p: ArrayLike) -> Any:
    """The `x` at which `beta_cdf` is `p`."""
    return _apply("beta_quantile", a, b, p)


class TextbookDetector:
    """A classical detector in white Gaussian noise. The options are those of `sigdet power`.

    The SNR is that of one sample, in decibels.

    Parameters
    ----------
    detector : "matched", "quadrature" or "energy".
    samples : The samples or pulses that are integrated.
    complex : Whether they are complex.
    integration : "coherent" or "noncoherent"; by default, noncoherent for energy alone.
    target : "steady", or "swerling1" to "swerling4".
    """

    def __init__(
        self,
        detector: str = "matched",
        *,
        samples: int = 1,
        complex: bool = False,
        integration: str | None = None,
        target: str = "steady",
    ) -> None:
        self._evaluate = _native.Textbook(detector, samples, complex, integration, target).evaluate

    def threshold(self, pfa: ArrayLike) -> Any:
        """The threshold for this false-alarm rate, in noise of unit power."""
        return _apply("threshold", pfa, evaluate=self._evaluate)

    def pd(self, pfa: ArrayLike, snr_db: ArrayLike) -> Any:
        """The detection rate."""
        return _apply("pd", pfa, snr_db, evaluate=self._evaluate)

    def pfa(self, pd: ArrayLike, snr_db: ArrayLike) -> Any:
        """The false-alarm rate at which this SNR gives this detection rate."""
        return _apply("pfa", pd, snr_db, evaluate=self._evaluate)

    def snr_db(self, pd: ArrayLike, pfa: ArrayLike) -> Any:
        """The SNR that gives these rates."""
        return _apply("snr_db", pd, pfa, evaluate=self._evaluate)


class Roc(NamedTuple):
    """The rates of `score > threshold` at each distinct score, from (0, 0) to (1, 1)."""

    pfa: Floats
    pd: Floats
    thresholds: Floats


def _is_signal(labels: ArrayLike) -> Flags:
    given = np.asarray(labels)
    flags = np.asarray(given == 1)
    if given.ndim != 1 or np.count_nonzero(flags) != np.count_nonzero(given):
        raise ValueError("the labels must be a vector of 0 for noise and 1 for signal")
    return flags


def roc(scores: ArrayLike, labels: ArrayLike) -> Roc:
    """The empirical receiver operating characteristic. A label is 0 for noise, 1 for signal."""
    return Roc(*_native.roc(scores, _is_signal(labels)))


def auc(scores: ArrayLike, labels: ArrayLike) -> float:
    """The area under the `roc`: the chance that signal outscores noise, with ties as half."""
    return _native.auc(scores, _is_signal(labels))


def auc_interval(
    scores: ArrayLike, labels: ArrayLike, confidence: float = 0.95
) -> tuple[float, float]:
    """An approximate two-sided interval for the `auc`."""
    return _native.auc_interval(scores, _is_signal(labels), confidence)


def clopper_pearson(successes: int, trials: int, confidence: float = 0.95) -> tuple[float, float]:
    """The exact two-sided interval for a binomial rate."""
    return _native.clopper_pearson(successes, trials, confidence)


def poisson_interval(count: int, confidence: float = 0.95) -> tuple[float, float]:
    """The exact two-sided interval for a Poisson mean."""
    return _native.poisson_interval(count, confidence)


def poisson_upper_bound(count: ArrayLike, confidence: ArrayLike = 0.95) -> Any:
    """The exact one-sided upper bound on a Poisson mean."""
    return _apply("poisson_upper_bound", count, confidence)


def hoeffding_margin(n: ArrayLike, confidence: ArrayLike = 0.95) -> Any:
    """The two-sided margin for the mean of `n` independent values between 0 and 1."""
    return _apply("hoeffding_margin", n, confidence)


def dkw_margin(n: ArrayLike, confidence: ArrayLike = 0.95) -> Any:
    """The margin for an empirical distribution function, at every threshold at once."""
    return _apply("dkw_margin", n, confidence)


def vc_margin(dimension: ArrayLike, n: ArrayLike, confidence: ArrayLike = 0.95) -> Any:
    """Vapnik's bound on how far the error rate exceeds the training error."""
    return _apply("vc_margin", dimension, n, confidence)


def hoeffding_sample_size(margin: float, confidence: float = 0.95) -> int:
    """The least `n` whose `hoeffding_margin` is at most `margin`."""
    return int(_apply("hoeffding_sample_size", margin, confidence))


def dkw_sample_size(margin: float, confidence: float = 0.95) -> int:
    """The least `n` whose `dkw_margin` is at most `margin`."""
    return int(_apply("dkw_sample_size", margin, confidence))


def vc_sample_size(dimension: int, margin: float, confidence: float = 0.95) -> int:
    """The least `n` whose `vc_margin` is at most `margin`."""
    return int(_apply("vc_sample_size", dimension, margin, confidence))


def noise_windows_needed(pfa: float, confidence: float = 0.95) -> int:
    """The fewest noise windows that can promise this false-alarm rate."""
    return int(_apply("noise_windows_needed", pfa, confidence))


def supported_pfa(count: ArrayLike, confidence: ArrayLike = 0.95) -> Any:
    """The lowest false-alarm rate that `count` noise windows can promise."""
    return _apply("supported_pfa", count, confidence)


def order_statistic_threshold(
    noise_scores: ArrayLike, pfa: float, confidence: float = 0.95
) -> float:
    """The least noise score that, as a threshold, holds the rate with this confidence."""
    return _native.order_statistic_threshold(noise_scores, pfa, confidence)
