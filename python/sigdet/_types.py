"""The types that the modules share."""

from collections.abc import Sequence
from enum import Enum
from os import PathLike
from typing import Any, Literal, NamedTuple, TypeAlias, TypedDict

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats: TypeAlias = NDArray[np.float64]
Complexes: TypeAlias = NDArray[np.complex128]
Flags: TypeAlias = NDArray[np.bool_]
Path: TypeAlias = str | PathLike[str]
# A file, a folder, an array, a `Recording`, or an object of MNE or ObsPy.
Input: TypeAlias = Path | ArrayLike | Any
Inputs: TypeAlias = Input | Sequence[Input]
# The file that a note is about, its kind and its text.
Note: TypeAlias = tuple[Path | None, str, str]
# A file, a channel, a row of start, end, score and class for each event, and their clock times.
ChannelEvents: TypeAlias = tuple[str, str, Floats, list[str]]
# The place, the files, the start and the end of some recordings, and the range to scan of those.
Stretch: TypeAlias = tuple[list[tuple[int, list[Path], float, float]], int, int]


class Own(Enum):
    """Stands for the annotations that are beside each recording, or within it."""

    EVENTS = 0


class Recording(NamedTuple):
    """Samples, with a row for each and a column for each channel, and what is known of them."""

    samples: NDArray[Any]
    rate: float | None = None
    channels: Sequence[str] = ()
    # In ISO 8601, with a zone only if that is known.
    start: str | None = None
    # For each seismic channel, NET.STA.LOC.
    stations: Sequence[str] = ()


class Text(NamedTuple):
    """What an annotation file would hold."""

    csv: str


class Trace(NamedTuple):
    """The scores of a recording, whose peaks are its events."""

    times: Floats
    scores: Floats


# Recordings, each with whether it may have events, and the tables of those that may.
Annotated: TypeAlias = tuple[list[tuple[Path | Recording, bool]], list[Path | Text]]


class Reading(TypedDict, total=False):
    """How recordings are read. Each key is the command line's option of the same name."""

    rate: float | None
    channel: int | str | Sequence[int | str] | None
    iq: bool
    label: str | Sequence[str] | None
    marked: Literal["all", "start", "some"]
    variable: str | None
    label_column: int | str | None
    time_column: int | str | Sequence[int | str] | None
    time_unit: Literal["s", "ms", "samples"] | None
    event_column: int | str | Sequence[int | str] | None
    utc_offset: int | str | None
    time_expansion: float | None
    raw: str | None
    raw_channels: int
