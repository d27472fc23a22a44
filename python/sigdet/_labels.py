"""Which labels mean signal."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._classifier import class_labels
from ._native import Kinds
from ._notes import warn


class Classes(NamedTuple):
    # A label for noise, if there is any, and one for each kind, in order as scikit-learn needs.
    labels: NDArray[Any]
    # What each of those is: 0 for noise, and from 1 for the kinds.
    columns: NDArray[np.intp]


def read_labels(y: ArrayLike, positive: object) -> tuple[Kinds, Classes]:
    """Follows the command line, except that of two labels which say nothing, it takes the last.

    Of several labels that mean the same, the most frequent stands for all.
    """
    labels, numbers, counts = np.unique(class_labels(y), return_inverse=True, return_counts=True)
    if len(labels) < 2:
        raise ValueError("y has at most one class; two are needed")
    names = [str(label) for label in labels]
    named = [] if positive is None else [str(label) for label in np.ravel(np.asarray(positive))]
    kinds = Kinds.read(names, numbers, named)
    if kinds is None:
        if labels.dtype.kind in "OSU":
            warn(f"took {names[1]!r} as the signal; `positive` names another")
        return read_labels(y, labels[1])
    columns = np.zeros(len(labels), dtype=np.intp)
    columns[numbers] = kinds.columns
    kept = sorted((counts * (columns == column)).argmax() for column in np.unique(columns))
    return kinds, Classes(labels[kept], columns[kept])


def saved_classes(positive: list[str], noise: str | None) -> Classes:
    """Those of a model file: 0 and 1 for one kind, and else its labels, as integers if all are."""
    if len(positive) < 2:
        return Classes(np.array([0, 1]), np.arange(2))
    names = positive if noise is None else [noise, *positive]
    are_integers = all(name.removeprefix("-").isdecimal() for name in names)
    labels = np.array([int(name) for name in names] if are_integers else names)
    order = labels.argsort()
    return Classes(labels[order], order + (noise is None))
