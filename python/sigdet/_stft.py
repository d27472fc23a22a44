"""The short-time Fourier transform, spectrograms and ridges."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._types import Complexes, Floats


@dataclass(frozen=True, eq=False)
class Spectrogram:
    """Powers of shape `(..., times, bins)`, with each row's seconds and each column's hertz."""

    values: Floats
    times: Floats
    frequencies: Floats


@dataclass(frozen=True, eq=False)
class Stft:
    """Spectra of shape `(..., times, bins)`, with each row's seconds and each column's hertz."""

    values: Complexes
    times: Floats
    frequencies: Floats
    _length: int = field(repr=False)
    _settings: tuple[bool, Floats, int, int] = field(repr=False)

    def inverse(self, values: ArrayLike | None = None) -> Floats | Complexes:
        """The signals whose spectra are nearest to `values`, which are these by default."""
        spectra = np.asarray(self.values if values is None else values, np.complex128)
        if spectra.shape[-2:] != self.values.shape[-2:]:
            raise ValueError(f"the spectra have the shape {spectra.shape}, not {self.values.shape}")
        plan = _native.Stft(*self._settings)
        signals = _for_each(lambda own: plan.inverse(own, self._length), spectra, axes=2)
        return signals.view(np.complex128) if self._settings[0] else signals


def stft(
    signals: ArrayLike,
    window: int | ArrayLike = 256,
    hop: int | None = None,
    *,
    shape: str = "hann",
    size: int | None = None,
    rate: float = 1.0,
) -> Stft:
    """The short-time Fourier transform. Complex signals have negative frequencies too.

    Parameters
    ----------
    signals : They lie along the last axis, and are zero past their ends.
    window : The samples in a frame, or their weights.
    hop : The samples from one frame's centre to the next; by default, a quarter of the window.
    shape : Rectangular, hamming, hann, blackman or blackman-harris, in lower case.
    size : That of the Fourier transform; by default, the window's.
    rate : Samples a second.
    """
    signals = np.atleast_1d(signals)
    settings = _settings(signals, window, hop, shape, size)
    plan, length = _native.Stft(*settings), signals.shape[-1]
    values = _for_each(plan.forward, signals, axes=1)
    return Stft(values, plan.times(length, rate), plan.frequencies(rate), length, settings)


def spectrogram(
    signals: ArrayLike,
    window: int | ArrayLike = 256,
    hop: int | None = None,
    *,
    shape: str = "hann",
    size: int | None = None,
    rate: float = 1.0,
    reassign: bool = False,
) -> Spectrogram:
    """The squared magnitudes of `stft`. `reassign` moves each to its centre of gravity."""
    signals = np.atleast_1d(signals)
    plan = _native.Stft(*_settings(signals, window, hop, shape, size))
    values = _for_each(lambda own: plan.spectrogram(own, reassign), signals, axes=1)
    return Spectrogram(values, plan.times(signals.shape[-1], rate), plan.frequencies(rate))


def ridges(
    images: ArrayLike, count: int = 1, *, penalty: float = 0.1, clearance: int = 4
) -> NDArray[np.int64]:
    """The bins along the paths of most energy, of shape `(..., count, times)`.

    Parameters
    ----------
    images : Powers of shape `(..., times, bins)`.
    count : The ridges to find, one after another.
    penalty : The cost of a jump of one bin, against the natural logarithm of the power.
    clearance : The bins on each side of a ridge that count as empty for later ones.
    """
    if min(count, clearance) < 0:
        raise ValueError("count and clearance cannot be negative")
    return _native.ridges(images, count, penalty, clearance)


def _settings(
    signals: NDArray[Any], window: int | ArrayLike, hop: int | None, shape: str, size: int | None
) -> tuple[bool, Floats, int, int]:
    if isinstance(window, int | np.integer):
        weights = _native.window(shape, int(window))
    elif (weights := np.array(window, np.float64)).ndim != 1:
        raise ValueError("the window must be a whole number of samples, or a row of weights")
    hop = max(len(weights) // 4, 1) if hop is None else hop
    return np.iscomplexobj(signals), weights, hop, len(weights) if size is None else size


def _for_each(
    work: Callable[[NDArray[Any]], NDArray[Any]], items: NDArray[Any], axes: int
) -> NDArray[Any]:
    """Applies a function of the last `axes` axes along the others."""
    batch = items.shape[:-axes]
    if not batch:
        return work(items)
    results = np.stack([work(items[place]) for place in np.ndindex(batch)])
    return results.reshape(batch + results.shape[1:])
