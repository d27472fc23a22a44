"""Recordings as users give them, and events as users get them."""

from collections.abc import Iterable, Iterator, Sequence
from numbers import Number
from os import PathLike
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._native import Model
from ._types import Annotated, ChannelEvents, Inputs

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


def is_path(recording: object) -> bool:
    return isinstance(recording, str | PathLike)


def listed(recordings: Any) -> list[Any]:
    """One recording or several, as a list. A sequence of numbers is one recording."""
    if isinstance(recordings, Iterator):
        return list(recordings)
    is_flat = isinstance(recordings, Iterable) and getattr(recordings, "ndim", 1) == 1
    if is_path(recordings) or not is_flat or isinstance(next(iter(recordings), None), Number):
        return [recordings]
    return list(recordings)


def paired(recordings: Inputs, events: Any) -> list[Annotated]:
    """Each recording with its events, of which it may have none."""
    each = listed(recordings)
    if events is None:
        events = [None] * len(each)
    elif is_path(events) or (each and each[0] is recordings):
        events = [events]
    if len(events) != len(each):
        raise ValueError(f"there are {len(each)} recordings, but events for {len(events)}")
    return [(recording, *_marks(marks)) for recording, marks in zip(each, events, strict=True)]


def _marks(events: Any) -> tuple[Any, list[str]]:
    """A file or rows of numbers, and the labels of the rows if they have any."""
    if events is None:
        return (), []
    columns = getattr(events, "columns", getattr(getattr(events, "dtype", None), "names", None))
    if columns is None:
        return events, []
    if not {"start", "end"} <= set(columns):
        raise ValueError("a table of events needs the columns start and end")
    numbers = (
        ["start", "end", "low", "high"] if {"low", "high"} <= set(columns) else ["start", "end"]
    )
    labels = [str(label) for label in events["label"]] if "label" in columns else []
    return np.column_stack([events[name] for name in numbers]), labels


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
