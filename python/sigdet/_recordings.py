"""Recordings as users give them, and events as users get them."""

import csv
import io
from collections.abc import Iterable, Iterator, Mapping, Sequence
from numbers import Number
from os import PathLike
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from . import _foreign as foreign
from ._native import Model
from ._types import Annotated, ChannelEvents, Inputs, Own, Path, Reading, Recording, Text

EVENT = np.dtype(
    [
        ("file", "O"),
        ("channel", "O"),
        ("start", "f8"),
        ("end", "f8"),
        ("score", "f8"),
        ("label", "O"),
        ("time", "O"),
    ]
)

# How pandas's empty cells print.
_EMPTY = ("nan", "<NA>", "NaT", "None")


def is_path(recording: object) -> bool:
    return isinstance(recording, str | PathLike)


def listed(recordings: Any) -> list[Any]:
    """One recording or several, as a list. A sequence of numbers is one recording."""
    if isinstance(recordings, Iterator):
        return list(recordings)
    is_foreign = any(test(recordings) for test in (foreign.is_trace, foreign.is_stream))
    is_flat = isinstance(recordings, Iterable) and getattr(recordings, "ndim", 1) == 1
    if is_path(recordings) or isinstance(recordings, Recording) or is_foreign or not is_flat:
        return [recordings]
    first = next(iter(recordings), None)
    return [recordings] if isinstance(first, Number) or first is np.ma.masked else list(recordings)


def recording_of(given: Any, reading: Reading, array_rate: float | None) -> Path | Recording:
    """A file as it is, or samples with what is known of them. What is masked is missing."""
    if is_path(given):
        return cast(Path, given)
    if foreign.is_trace(given):
        return foreign.of_trace(given)
    if foreign.is_stream(given):
        return foreign.of_stream(given.traces)
    if foreign.is_raw(given):
        return foreign.of_raw(given, reading.get("channel") or reading.get("event_column"))
    if foreign.is_epochs(given):
        raise ValueError("epochs are windows, which go to `fit` and `predict`")
    if not isinstance(given, Recording):
        given = Recording(given, channels=[str(name) for name in _columns(given)])
    return _upright(given, array_rate)


def _upright(given: Recording, array_rate: float | None) -> Recording:
    samples = np.asarray(foreign.unmasked(given.samples))
    # Time runs along the longer axis, as in a file.
    if samples.ndim == 2 and samples.shape[0] < samples.shape[1] != len(given.channels):
        samples = samples.T
    start = None if given.start is None else str(given.start)
    return given._replace(samples=samples, rate=given.rate or array_rate, start=start)


def paired(
    recordings: Inputs,
    events: Any,
    reading: Reading,
    array_rate: float | None = None,
    noise: Inputs = (),
) -> Annotated:
    """Recordings with their tables of events. One with `None` for its table is background."""
    each = listed(recordings)
    is_one = bool(each) and each[0] is recordings
    is_list_of_tables = isinstance(events, list | tuple) and any(map(_is_table, events))
    if events is Own.EVENTS:
        has_flags = bool(reading.get("event_column"))
        events = [own.annotations for own in each if foreign.is_raw(own) and not has_flags]
    elif events is None:
        events = [None] * len(each)
    elif (is_one and not is_list_of_tables) or _is_table(events, of_numbers=False):
        events = [events]
    has_events = [table is not None for table in events]
    owners = each if len(events) == len(each) else [each[0] if is_one else None] * len(events)
    if len(events) != len(each):
        if not all(has_events):
            raise ValueError(f"there are {len(each)} recordings, but events for {len(events)}")
        has_events = [True] * len(each)
    flagged = [*zip(each, has_events, strict=True), *((own, False) for own in listed(noise))]
    tables = [_marks(*pair) for pair in zip(events, owners, strict=True) if pair[0] is not None]
    return [(recording_of(own, reading, array_rate), flag) for own, flag in flagged], tables


def _is_table(events: Any, *, of_numbers: bool = True) -> bool:
    """Whether it is a whole table of events, and not one row."""
    is_named = is_path(events) or foreign.is_annotations(events) or bool(_columns(events))
    is_date = isinstance(events, str) and events[:4].isdigit() and ":" in events
    return not is_date and (is_named or (of_numbers and np.ndim(events) == 2))


def _columns(table: Any) -> list[Any]:
    """The names of the columns of a data frame, a structured array or a dictionary."""
    names = getattr(table, "columns", getattr(getattr(table, "dtype", None), "names", None))
    names = list(table) if isinstance(table, Mapping) else names
    # pandas numbers columns that have no names.
    return [] if names is None or all(isinstance(name, int) for name in names) else list(names)


def _marks(events: Any, recording: Any) -> Path | Text:
    """A table becomes the text of a file, so that one reader decides what its columns mean."""
    if is_path(events):
        return cast(Path, events)
    rows: Sequence[Sequence[Any]]
    if foreign.is_annotations(events):
        header, rows = ["onset (s)", "duration", "label"], foreign.marks_on(events, recording)
    elif header := _columns(events):
        rows = list(zip(*(_cells(events[name]) for name in header), strict=True))
    else:
        times = np.asarray(events)
        times = times[:, np.newaxis] if times.ndim == 1 else times
        if times.size > 0 and times.shape[1:] not in ((1,), (2,), (4,)):
            raise ValueError(
                "events must be times, rows of (start, end) in seconds, or rows of "
                "(start, end, low, high)"
            )
        width = times.shape[1] if times.size > 0 else 2
        header, rows = ["start", "end", "low", "high"][:width], _cells(times)
    text = io.StringIO()
    cells = (["" if str(cell) in _EMPTY else cell for cell in row] for row in rows)
    csv.writer(text).writerows([header, *cells])
    return Text(text.getvalue())


def _cells(column: Any) -> list[Any]:
    """NumPy would give its dates and durations as counts of nanoseconds."""
    values = np.asarray(column)
    if values.dtype.kind == "M":
        values = np.datetime_as_string(values, "ns")
    elif values.dtype.kind == "m":
        values = values / np.timedelta64(1, "s")
    return list(values.tolist())


def event_table(model: Model, channels: Sequence[ChannelEvents]) -> NDArray[np.void]:
    """The events of some channels, in the command line's columns."""
    table = np.empty(sum(len(events) for _, _, events, _ in channels), EVENT)
    labels = np.array([label for label, _ in model.kinds], object)
    first = 0
    for file, channel, events, times in channels:
        rows = table[first : first + len(events)]
        rows["file"], rows["channel"], rows["time"] = file, channel, times or ""
        rows["start"], rows["end"], rows["score"], classes = events.T
        rows["label"] = labels[classes.astype(int)]
        first += len(events)
    return table
