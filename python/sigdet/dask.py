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
from ._types import ChannelEvents, Note, Path, Reading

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

    def submit(file: str, seconds: float) -> list[Future[Any]]:
        edges = [0.0, *(stretch * n for n in range(1, math.ceil(seconds / stretch))), math.inf]
        return [
            client.submit(_scan_stretch, model, file, span, reading, threads, pure=False)
            for span in pairwise(edges)
        ]

    durations = client.gather(client.map(_duration, files, reading=reading, pure=False))
    tasks = [submit(file, seconds) for file, seconds in zip(files, durations, strict=True)]
    channels: list[ChannelEvents] = []
    all_notes: list[Note] = []
    for stretches in tasks:
        try:
            events, notes = zip(*client.gather(stretches), strict=True)
        except (OSError, ValueError) as failure:
            if not skip_failures:
                client.cancel([task for stretches in tasks for task in stretches])
                raise
            events, notes = (), ([(None, "failure", str(failure))],)
        channels += [part for channel in zip(*events, strict=True) for part in channel]
        all_notes += [note for each in notes for note in each]
    warn_of(all_notes)
    return event_table(detector._fitted(), channels)


def _same(model: Model) -> Model:
    return model


def _duration(file: str, reading: Reading) -> float:
    """A file that cannot be opened gets one stretch, whose scan says why."""
    try:
        return duration(file, reading)
    except (OSError, ValueError):
        return 0.0


def _scan_stretch(
    model: Model, file: str, span: tuple[float, float], reading: Reading, threads: int
) -> tuple[list[ChannelEvents], list[Note]]:
    return model.scan_stretch(file, span, reading, threads)
