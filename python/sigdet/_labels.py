"""Which label means signal."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.utils import column_or_1d

from ._classifier import two_classes
from ._native import signal_labels
from ._notes import warn
from ._types import Flags


class Labels(NamedTuple):
    # The label of noise and that of signal, in sorted order, as scikit-learn needs.
    classes: NDArray[Any]
    signal_is_last: bool
    is_signal: Flags


def read_labels(y: ArrayLike, positive: object) -> Labels:
    """Follows the command line, except that of two labels which say nothing, it takes the last."""
    if positive is not None:
        return _named(column_or_1d(y, warn=True), str(positive))
    classes, is_last = two_classes(y)
    signals = signal_labels([str(label) for label in classes], None)
    if signals is None and classes.dtype.kind in "OSU":
        warn(f"took {str(classes[1])!r} as the signal; `positive` names another")
    signal_is_last = signals is None or signals[1]
    return Labels(classes, signal_is_last, is_last == signal_is_last)


def _named(y: NDArray[Any], positive: str) -> Labels:
    """All other labels are noise, for which the most frequent stands."""
    names, numbers, counts = np.unique(y, return_inverse=True, return_counts=True)
    signals = np.array(signal_labels([str(name) for name in names], positive))
    if signals.all() or not signals.any():
        raise ValueError("y has at most one class; both are needed")
    noise, signal = (counts * ~signals).argmax(), (counts * signals).argmax()
    return Labels(names[sorted([noise, signal])], bool(signal > noise), signals[numbers])
