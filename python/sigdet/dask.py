"""Scans an archive on a Dask cluster. It needs the extra `sigdet[dask]`."""

from __future__ import annotations

import math
import os
from collections.abc import Iterable
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np
from distributed import Client, Future, get_client
from numpy.typing import NDArray

from ._detector import Detector
from ._native import Model, duration, warn_of
from ._recordings import event_table, listed
from ._types import ChannelEvents, Note, Path, Reading, Stretch

if TYPE_CHECKING:
    from typing_extensions import Unpack

__all__ = ["scan"]


def scan(
    detector: Detector,
    paths: Path | Iterable[Path],
    *,
    client: Client | None = None,
    stretch: float = 3600.0,
    skip_failures: bool = False,
    **reading: Unpack[Reading],
) -> NDArray[np.void]:
    """Gives the table of `detector.scan(paths)`, from a task for each `stretch` seconds of a file.

    The workers must find the files at these paths. Without `client`, it uses the current one.
    """
    if not stretch > 0:
        raise ValueError(f"stretch is {stretch}, but must be a positive number of seconds")
    client = client or get_client()
    files = [os.fspath(path) for path in listed(paths)]
    # Scattered data dies with its worker, but the scheduler can repeat a task.
    model = client.submit(_same, detector._fitted(), pure=False)
    # Dask's threads are the parallelism, unless the detector asks for more.
    threads = detector.threads or 1

    def submit(own: Stretch, seconds: float) -> list[Future[Any]]:
        edges = [0.0, *(stretch * n for n in range(1, math.ceil(seconds / stretch))), math.inf]
        return [
            client.submit(_scan_stretch, model, own, span, reading, threads, pure=False)
            for span in pairwise(edges)
        ]

    plan, all_notes = client.submit(_plan, model, files, reading, threads, pure=False).result()
    durations = client.gather(client.map(_duration, plan, reading=reading, pure=False))
    tasks = [submit(own, seconds) for own, seconds in zip(plan, durations, strict=True)]
    # By the place of the recording, and then of the channel in it.
    parts: list[tuple[tuple[int, int], ChannelEvents]] = []
    for futures in tasks:
        try:
            results = client.gather(futures)
        except (OSError, ValueError) as failure:
            if not skip_failures:
                client.cancel([task for futures in tasks for task in futures])
                raise
            results = [([], [(None, "failure", str(failure))])]
        for found, notes in results:
            labels = list(dict.fromkeys(events[1] for _, events in found))
            parts += [((place, labels.index(events[1])), events) for place, events in found]
            all_notes += notes
    warn_of(all_notes)
    parts.sort(key=lambda part: part[0])
    return event_table(detector._fitted(), [events for _, events in parts])


def _same(model: Model) -> Model:
    return model


def _plan(
    model: Model, files: list[str], reading: Reading, threads: int
) -> tuple[list[Stretch], list[Note]]:
    return model.plan(files, reading, threads)


def _duration(own: Stretch, reading: Reading) -> float:
    """A file that cannot be opened gets one task, whose scan says why."""
    try:
        return duration(own, reading)
    except (OSError, ValueError):
        return 0.0


def _scan_stretch(
    model: Model, own: Stretch, span: tuple[float, float], reading: Reading, threads: int
) -> tuple[list[tuple[int, ChannelEvents]], list[Note]]:
    return model.scan_stretch(own, span, reading, threads)
