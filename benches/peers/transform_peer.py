"""Time SciPy, librosa, ssqueezepy and tftb on short-time transforms, reassignment and ridges.

    transform_peer.py short_time SIGNAL.npy WINDOW HOP
    transform_peer.py wigner SIGNAL.npy

Prints one JSON line for each library, and saves the expected results beside the signal. All work
in double precision, and on every core that they can use.
"""

import json
import sys
from copy import copy
from pathlib import Path

import numpy as np
import scipy.fft
import tfr_peer
from numpy.typing import NDArray
from scipy import signal
from threadpoolctl import threadpool_limits
from timing import best_time, timed

Real = NDArray[np.float64]

PENALTY = 0.1


def report(peer: str, seconds: dict[str, float]) -> None:
    print(json.dumps({"peer": peer} | seconds), flush=True)


def gathered(values: Real, rows: Real, bins: Real) -> Real:
    """Adds each value to the cell that it has moved to."""
    cells = rows.astype(int) * values.shape[1] + bins.astype(int)
    return np.bincount(cells.ravel(), values.ravel(), values.size)


def short_time(path: Path, size: int, hop: int) -> None:
    import librosa
    import ssqueezepy

    x, window = np.load(path), signal.get_window("hann", size)
    frames = len(x) // hop + 1

    plan = signal.ShortTimeFFT(window, hop, 1)
    forward, spectra = timed(lambda: plan.stft(x))
    inverse = best_time(lambda: plan.istft(spectra, k1=len(x)))
    report("SciPy's ShortTimeFFT", {"STFT": forward, "inverse STFT": inverse})
    expected = spectra[:, -plan.p_min :][:, :frames]
    np.save(path.with_name("stft"), np.ascontiguousarray(expected.T))

    legacy = {"window": window, "nperseg": size, "noverlap": size - hop}
    forward, (_, _, spectra) = timed(lambda: signal.stft(x, **legacy))
    inverse = best_time(lambda: signal.istft(spectra, **legacy))
    report("SciPy's stft", {"STFT": forward, "inverse STFT": inverse})

    framing = {"n_fft": size, "hop_length": hop}
    forward, spectra = timed(lambda: librosa.stft(x, **framing))
    inverse = best_time(lambda: librosa.istft(spectra, length=len(x), **framing))
    # It only finds where each value belongs. Moving them there is off its clock.
    options = framing | {"sr": 1, "ref_power": 0, "clip": False}
    moving, (cycles, times, sizes) = timed(lambda: librosa.reassigned_spectrogram(x, **options))
    report("librosa", {"STFT": forward, "inverse STFT": inverse, "reassigned spectrogram": moving})
    own, reach = np.arange(frames)[:, None], size // 2 // hop
    # Its ramp is centred half a sample before its window.
    rows = np.rint((times.T - 0.5) / hop).clip(own - reach, own + reach).clip(0, frames - 1)
    bins = np.rint(cycles.T * size).clip(0, size // 2)
    np.save(path.with_name("reassigned"), gathered(sizes.T**2, rows, bins))

    options = {"window": window, "n_fft": size, "hop_len": hop}
    forward, spectra = timed(lambda: ssqueezepy.stft(x, padtype="zero", dtype="float64", **options))
    inverse = best_time(lambda: ssqueezepy.istft(spectra, N=len(x), **options))
    places = np.arange(len(spectra))
    following, ridge = timed(
        lambda: ssqueezepy.extract_ridges(spectra, places, PENALTY, transform="stft")
    )
    report("ssqueezepy", {"STFT": forward, "inverse STFT": inverse, "ridge": following})
    np.save(path.with_name("ridge"), ridge.astype(float))


def wigner(path: Path) -> None:
    """tftb's own reassignment no longer runs, so that peer is the tiled NumPy of tfr_peer."""
    from tftb.processing import PseudoWignerVilleDistribution

    x = np.load(path)
    n = len(x)
    window = signal.windows.hamming((n // 4) | 1)
    seconds, result = timed(lambda: PseudoWignerVilleDistribution(x, fwindow=window).run()[0])
    report("tftb", {"pwvd": seconds})
    np.save(path.with_name("pwvd"), np.ascontiguousarray(result.T))

    plain = tfr_peer.Plan("spwvd", n)
    ramped, sloped = copy(plain), copy(plain)
    smoothing = signal.windows.hamming((n // 10) | 1)
    reach = len(smoothing) // 2
    offsets = np.arange(-reach, reach + 1)
    taps = np.zeros((2, plain.size))
    taps[:, offsets] = np.stack([smoothing, offsets * smoothing]) / smoothing.sum()
    even, odd = scipy.fft.fft(taps)
    ramped.spectrum = odd * plain.h[:, None]
    slopes = np.gradient(np.r_[plain.h[1], plain.h, 0, 0])[1:-1]
    # Its products are the conjugates of the definition's.
    sloped.lags, sloped.spectrum = len(slopes), -1j * even * slopes[:, None]

    def reassigned() -> Real:
        values, delays, shifts = (
            plan.tiled(x[None], np.empty((1, n, n)))[0] for plan in (plain, ramped, sloped)
        )
        rows, bins, own = np.empty((n, n)), np.empty((n, n)), np.arange(n)

        def aim(part: slice) -> None:
            moves = np.rint(delays[part] / values[part]).clip(-reach, reach)
            rows[part] = (own[part, None] - moves).clip(0, n - 1)
            bins[part] = np.rint(own + shifts[part] / values[part] * n / (2 * np.pi)) % n

        tfr_peer.in_tiles(aim, n, tfr_peer.TILE // n)
        return gathered(values, rows, bins)

    with threadpool_limits(1):
        seconds, image = timed(reassigned)
    report("numpy-tiled", {"reassigned spwvd": seconds})
    np.save(path.with_name("reassigned"), image)


if __name__ == "__main__":
    contest = {"short_time": short_time, "wigner": wigner}[sys.argv[1]]
    with scipy.fft.set_workers(-1):
        contest(Path(sys.argv[2]), *map(int, sys.argv[3:]))
