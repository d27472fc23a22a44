"""The types that the modules share."""

from collections.abc import Sequence
from os import PathLike
from typing import NamedTuple, TypeAlias, TypedDict

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats: TypeAlias = NDArray[np.float64]
Complexes: TypeAlias = NDArray[np.complex128]
Flags: TypeAlias = NDArray[np.bool_]
Path: TypeAlias = str | PathLike[str]
Input: TypeAlias = Path | ArrayLike
Inputs: TypeAlias = Input | Sequence[Input]
# A file, or samples with their own rate if they have one.
Recording: TypeAlias = Path | tuple[ArrayLike, float | None]
# The file that a note is about, its kind and its text.
Note: TypeAlias = tuple[Path | None, str, str]
# A file, a channel, and a row of start, end, score and class for each event.
ChannelEvents: TypeAlias = tuple[str, str, Floats]


class Text(NamedTuple):
    """What an annotation file would hold."""

    csv: str


# A recording, and its events if it has any.
Annotated: TypeAlias = tuple[Recording, Path | Text | None]


class Reading(TypedDict, total=False):
    """How recordings are read. Each key is the command line's option of the same name."""

    rate: float | None
    channel: int | str | Sequence[int | str] | None
    iq: bool
    label: str | Sequence[str] | None
    variable: str | None
