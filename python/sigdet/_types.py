"""The types that the modules share."""

from collections.abc import Sequence
from os import PathLike
from typing import Literal, NamedTuple, TypeAlias, TypedDict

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


class Trace(NamedTuple):
    """The scores of a recording, whose peaks are its events."""

    times: Floats
    scores: Floats


# Recordings, each with whether it may have events, and the tables of those that may.
Annotated: TypeAlias = tuple[list[tuple[Recording, bool]], list[Path | Text]]


class Reading(TypedDict, total=False):
    """How recordings are read. Each key is the command line's option of the same name."""

    rate: float | None
    channel: int | str | Sequence[int | str] | None
    iq: bool
    label: str | Sequence[str] | None
    marked: Literal["all", "start", "some"]
    variable: str | None
