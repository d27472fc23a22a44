"""The objects of MNE and ObsPy, which are told by their attributes, so that neither is imported."""

from collections.abc import Iterable
from itertools import groupby
from typing import Any

import numpy as np

from ._types import Recording

# The samples that the gaps of a stream may stand for, as in a file.
_MOST_MISSING = 1 << 28


def is_trace(given: Any) -> bool:
    return hasattr(getattr(given, "stats", None), "sampling_rate")


def is_stream(given: Any) -> bool:
    return isinstance(getattr(given, "traces", None), list)


def is_raw(given: Any) -> bool:
    return hasattr(given, "get_data") and hasattr(given, "first_time")


def is_epochs(given: Any) -> bool:
    return hasattr(given, "get_data") and hasattr(given, "event_id")


def is_annotations(given: Any) -> bool:
    return hasattr(given, "onset") and hasattr(given, "orig_time")


def unmasked(values: Any) -> Any:
    """NaN in place of whatever a masked array hides."""
    if not np.ma.isMaskedArray(values):
        return values
    return np.ma.filled(values.astype(np.result_type(values, np.float64)), np.nan)


def of_trace(trace: Any) -> Recording:
    stats, code = trace.stats, getattr(trace.stats, "channel", "")
    start = getattr(stats, "starttime", None)
    return Recording(
        unmasked(trace.data),
        stats.sampling_rate,
        channels=[code] if code else [],
        # ObsPy gives a trace without a clock the start of 1970.
        start=str(start) if start is not None and float(start) != 0 else None,
        stations=[_station(trace)] if code else [],
    )


def of_stream(traces: Iterable[Any]) -> Recording:
    """The channels of the highest rate, by station, on one grid. Gaps are missing."""
    traces = sorted((own for own in traces if len(own.data)), key=_channel)
    if not traces:
        raise ValueError("the stream has no samples")
    rate = max(own.stats.sampling_rate for own in traces)
    traces = [own for own in traces if own.stats.sampling_rate > rate * (1 - 1e-4)]
    start = min(own.stats.starttime for own in traces)

    def first(trace: Any) -> int:
        return int(round((trace.stats.starttime - start) * rate))  # noqa: RUF046

    count = max(first(own) + len(own.data) for own in traces)
    if count - sum(len(own.data) for own in traces) > _MOST_MISSING:
        raise ValueError("the stream's gaps are too long; give a list of its parts")
    channels = [(key, list(group)) for key, group in groupby(traces, _channel)]
    samples = np.full((count, len(channels)), np.nan)
    for column, (_, pieces) in zip(samples.T, channels, strict=True):
        for piece in pieces:
            column[first(piece) :][: len(piece.data)] = unmasked(piece.data)
    stations, codes = zip(*(key for key, _ in channels), strict=True)
    return Recording(samples, rate, codes, str(start), stations)


def _station(trace: Any) -> str:
    return ".".join(getattr(trace.stats, part, "") for part in ("network", "station", "location"))


def _channel(trace: Any) -> tuple[str, str]:
    return _station(trace), trace.stats.channel


def signal_channels(instance: Any) -> list[str]:
    """The channels that are not marked as bad. A trigger channel would give the events away."""
    kinds = zip(instance.ch_names, instance.get_channel_types(), strict=True)
    return [name for name, kind in kinds if kind != "stim" and name not in instance.info["bads"]]


def of_raw(raw: Any, wanted: Any) -> Recording:
    """With channels that are `wanted`, all are offered, so that their numbers are MNE's."""
    names, rate = raw.ch_names if wanted else signal_channels(raw), raw.info["sfreq"]
    samples = raw.get_data(picks=names).T
    for onset, duration, label in marks_on(raw.annotations, raw, with_skips=True):
        if label == "BAD_ACQ_SKIP":
            samples[max(round(onset * rate), 0) : round((onset + duration) * rate)] = np.nan
    date = raw.info["meas_date"]
    if date is None:
        return Recording(samples, rate, names)
    lead = np.timedelta64(round(raw.first_time * 1e6), "us")
    return Recording(samples, rate, names, (date + lead.item()).isoformat())


def marks_on(
    annotations: Any, recording: Any, *, with_skips: bool = False
) -> list[tuple[float, float, str]]:
    """The onset from the first sample, the duration and the label of each annotation."""
    shift = 0.0
    if is_raw(recording):
        date, origin = recording.info["meas_date"], annotations.orig_time
        # A recording's own annotations count from the start of the acquisition.
        if origin is not None or annotations is recording.annotations:
            shift = -recording.first_time
        if origin is not None and date is not None:
            shift += (origin - date).total_seconds()
    marks = zip(annotations.onset, annotations.duration, annotations.description, strict=True)
    return [
        (float(onset + shift), float(duration), str(label))
        for onset, duration, label in marks
        if with_skips or not (label == "BAD_ACQ_SKIP" or label.endswith(" boundary"))
    ]


def of_epochs(epochs: Any, names: list[str], rate: float | None) -> Any:
    """Their samples in the channels that a model names, which must be at its rate."""
    if rate is not None and not np.isclose(epochs.info["sfreq"], rate):
        raise ValueError(f"the epochs are at {epochs.info['sfreq']} Hz; resample them to {rate}")
    return epochs.get_data(picks=names or signal_channels(epochs))


def labels_of(epochs: Any) -> Any:
    """The name of each one's event. Bad ones must have been dropped, as reading them does."""
    names = {code: name for name, code in epochs.event_id.items()}
    return np.array([names[code] for code in epochs.events[:, 2]])
