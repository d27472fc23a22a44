"""Time-frequency distributions of Cohen's class, the short-time Fourier transform, and ridges.

Signals lie along the last axis. For a distribution, real ones are made analytic.
"""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._stft import Spectrogram, Stft, ridges, spectrogram, stft
from ._types import Complexes, Floats

__all__ = [
    "KINDS",
    "Plan",
    "Spectrogram",
    "Stft",
    "ambiguity",
    "analytic",
    "cross_wigner",
    "distribution",
    "half_band",
    "ridges",
    "spectrogram",
    "stft",
]

KINDS = tuple(_native.KINDS)


class Plan:
    """The tables for one kernel and signal length, to call many times and from any thread.

    Parameters
    ----------
    length : The samples in a signal.
    kind : One of `KINDS`, or a kernel of the Wigner family as a table: `kind[m][u]` weighs the
        products at lag ±m and time offset ±u.
    bins : The frequencies from zero to just below half the sample rate; by default, `length`.
    time_step : The samples from one time to the next.
    shape : That of the windows: rectangular, hamming, hann, blackman or blackman-harris.
    full_band : If true, the bins of complex signals run from minus to plus half the sample rate,
        and are twice as many by default. If false, they are used as given, which folds or drops
        their negative frequencies. The default is the same, but warns if that is much of them, and
        refuses if it is nearly all.
    **settings : `lag_window` (pwvd, spwvd, zhao-atlas-marks), `time_window` (spwvd) and `window`
        (spectrogram) in samples, and `sigma` (choi-williams).
    """

    def __init__(
        self,
        length: int,
        kind: str | ArrayLike = "wvd",
        *,
        bins: int | None = None,
        time_step: int = 1,
        shape: str = "hamming",
        full_band: bool | None = None,
        **settings: float,
    ) -> None:
        self.__setstate__((length, kind, (bins, time_step), shape, full_band, settings))

    def __getstate__(self) -> tuple[Any, ...]:
        return self._arguments

    def __setstate__(self, arguments: tuple[Any, ...]) -> None:
        self._arguments: tuple[Any, ...] = arguments
        self._plan = _native.Plan(*arguments)

    def __call__(self, signals: ArrayLike, *, out: Floats | None = None) -> Floats:
        """The distributions, of shape `(..., times, bins)`, in `out` if that is given."""
        return self._plan.compute(signals, out)

    def reassigned(self, signals: ArrayLike) -> Floats:
        """The same with each value moved to its centre of gravity, for pwvd and spwvd."""
        return self._plan.reassigned(signals)

    @property
    def shape(self) -> tuple[int, int]:
        """The numbers of times and of bins."""
        return self._plan.shape

    def times(self, rate: float = 1.0) -> Floats:
        """Each row's time in seconds, at `rate` samples a second."""
        return self._plan.times(rate)

    def frequencies(self, rate: float = 1.0) -> Floats:
        """Each column's frequency in hertz, at `rate` samples a second."""
        return self._plan.frequencies(rate)


_recent_plan = lru_cache(maxsize=8)(Plan)


def distribution(
    signals: ArrayLike,
    kind: str | ArrayLike = "wvd",
    *,
    bins: int | None = None,
    time_step: int = 1,
    shape: str = "hamming",
    full_band: bool | None = None,
    **settings: float,
) -> Floats:
    """The distributions, of shape `(..., times, bins)`. The options are those of `Plan`."""
    signals = np.atleast_1d(signals)
    plan: Callable[..., Plan] = _recent_plan if isinstance(kind, str) else Plan
    return plan(
        signals.shape[-1],
        kind,
        bins=bins,
        time_step=time_step,
        shape=shape,
        full_band=full_band,
        **settings,
    )(signals)


def analytic(signals: ArrayLike) -> Complexes:
    """The analytic form of real signals, whose real part is the input."""
    if np.iscomplexobj(signals):
        raise ValueError("the signals are already complex")
    return _native.half_band(signals)


def half_band(signals: ArrayLike) -> Complexes:
    """Oversamples complex signals by two and shifts them up.

    The bins of their distributions then run from minus to plus half the original rate.
    """
    return _native.half_band(np.asarray(signals, np.complex128))


def cross_wigner(
    x: ArrayLike, y: ArrayLike, *, bins: int | None = None, time_step: int = 1
) -> Complexes:
    """The cross-Wigner distribution of two signals, of shape `(times, bins)`."""
    return _native.cross_wigner((x, y), bins, time_step)


def ambiguity(x: ArrayLike, y: ArrayLike | None = None) -> Complexes:
    """The ambiguity function of a signal of N samples, or the cross-ambiguity of two.

    The rows are the delays from `1 - N` to `N - 1`. The columns are the Doppler shifts in the
    order of `numpy.fft.fftshift`.
    """
    return _native.ambiguity((x, x if y is None else y))
