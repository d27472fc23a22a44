"""The types that the modules share."""

from collections.abc import Sequence
from os import PathLike
from typing import TypeAlias, TypedDict

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats: TypeAlias = NDArray[np.float64]
Complexes: TypeAlias = NDArray[np.complex128]
Flags: TypeAlias = NDArray[np.bool_]
Path: TypeAlias = str | PathLike[str]
Input: TypeAlias = Path | ArrayLike
Inputs: TypeAlias = Input | Sequence[Input]
# A recording, its events, and the labels of those if they are rows that have any.
Annotated: TypeAlias = tuple[Input, Input, list[str]]
# A file, a channel, and a row of start, end, score and class for each event.
ChannelEvents: TypeAlias = tuple[str, str, Floats]


class Reading(TypedDict, total=False):
    """How recordings are read. Each key is the command line's option of the same name."""

    rate: float | None
    channel: int | str | Sequence[int | str] | None
    iq: bool
    label: str | Sequence[str] | None
    variable: str | None
