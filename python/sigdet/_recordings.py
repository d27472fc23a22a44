"""Recordings as users give them, and events as users get them."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from numbers import Number
from os import PathLike
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from ._native import Model
from ._types import Annotated, ChannelEvents, Inputs, Path, Recording, Text

EVENT = np.dtype(
    [
        ("file", "O"),
        ("channel", "O"),
        ("start", "f8"),
        ("end", "f8"),
        ("score", "f8"),
        ("label", "O"),
    ]
)

# How pandas's empty cells print.
_EMPTY = ("nan", "<NA>")


def is_path(recording: object) -> bool:
    return isinstance(recording, str | PathLike)


def listed(recordings: Any) -> list[Any]:
    """One recording or several, as a list. A sequence of numbers is one recording."""
    if isinstance(recordings, Iterator):
        return list(recordings)
    is_flat = isinstance(recordings, Iterable) and getattr(recordings, "ndim", 1) == 1
    if is_path(recordings) or _is_trace(recordings) or not is_flat:
        return [recordings]
    first = next(iter(recordings), None)
    return [recordings] if isinstance(first, Number) or first is np.ma.masked else list(recordings)


def recording_of(given: Any, array_rate: float | None) -> Recording:
    """A file as it is, or samples with their rate. What is masked is missing."""
    if is_path(given):
        return cast(Path, given)
    samples, rate = (
        (given.data, given.stats.sampling_rate) if _is_trace(given) else (given, array_rate)
    )
    return unmasked(samples), rate


def unmasked(values: Any) -> Any:
    """NaN in place of whatever a masked array hides."""
    if not np.ma.isMaskedArray(values):
        return values
    return np.ma.filled(values.astype(np.result_type(values, np.float64)), np.nan)


def paired(
    recordings: Inputs, events: Any, array_rate: float | None = None, noise: Inputs = ()
) -> Annotated:
    """Recordings with their tables of events. One with `None` for its table is background."""
    each = listed(recordings)
    is_one = bool(each) and each[0] is recordings
    is_list_of_tables = isinstance(events, list | tuple) and any(map(_is_table, events))
    if events is None:
        events = [None] * len(each)
    elif (is_one and not is_list_of_tables) or is_path(events) or _columns(events):
        events = [events]
    has_events = [table is not None for table in events]
    if len(events) != len(each):
        if not all(has_events):
            raise ValueError(f"there are {len(each)} recordings, but events for {len(events)}")
        has_events = [True] * len(each)
    flagged = [*zip(each, has_events, strict=True), *((own, False) for own in listed(noise))]
    tables = [_marks(table) for table in events if table is not None]
    return [(recording_of(own, array_rate), flag) for own, flag in flagged], tables


def _is_table(events: Any) -> bool:
    """Whether it is a whole table of events, and not one row."""
    return is_path(events) or bool(_columns(events)) or np.ndim(events) == 2


def _is_trace(recording: Any) -> bool:
    """Whether it is an ObsPy trace, which can be told without importing ObsPy."""
    return hasattr(getattr(recording, "stats", None), "sampling_rate")


def _columns(table: Any) -> list[Any]:
    """The names of the columns of a data frame or a structured array."""
    names = getattr(table, "columns", getattr(getattr(table, "dtype", None), "names", None))
    # pandas numbers columns that have no names.
    return [] if names is None or all(isinstance(name, int) for name in names) else list(names)


def _marks(events: Any) -> Path | Text:
    """A table becomes the text of a file, so that one reader decides what its columns mean."""
    if is_path(events):
        return cast(Path, events)
    if header := _columns(events):
        rows = list(zip(*(np.asarray(events[name]).tolist() for name in header), strict=True))
    else:
        times = np.asarray(events, np.float64)
        if times.size > 0 and times.shape[1:] not in ((2,), (4,)):
            raise ValueError(
                "events must be rows of (start, end) in seconds, or of (start, end, low, high)"
            )
        header, rows = ["start", "end", "low", "high"][: max(times.shape[-1], 2)], times.tolist()
    text = io.StringIO()
    cells = (["" if str(cell) in _EMPTY else cell for cell in row] for row in rows)
    csv.writer(text).writerows([header, *cells])
    return Text(text.getvalue())


def event_table(model: Model, channels: Sequence[ChannelEvents]) -> NDArray[np.void]:
    """The events of some channels, in the command line's columns."""
    table = np.empty(sum(len(events) for _, _, events in channels), EVENT)
    labels = np.array([label for label, _ in model.kinds], object)
    first = 0
    for file, channel, events in channels:
        rows = table[first : first + len(events)]
        rows["file"], rows["channel"] = file, channel
        rows["start"], rows["end"], rows["score"], classes = events.T
        rows["label"] = labels[classes.astype(int)]
        first += len(events)
    return table
