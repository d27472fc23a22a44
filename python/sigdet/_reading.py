"""Files as sigdet reads them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._recordings import listed, paired
from ._types import Input, Own, Path, Reading, Recording

if TYPE_CHECKING:
    from typing_extensions import Unpack

MARK = np.dtype([("start", "f8"), ("end", "f8"), ("label", "O"), ("low", "f8"), ("high", "f8")])


def read(
    path: Path | Sequence[Path], *, threads: int | None = None, **reading: Unpack[Reading]
) -> Recording:
    """The channels that training would read of a file, or of the files of one seismic station."""
    values, is_complex, rate, names, start, stations = _native.read(listed(path), reading, threads)
    samples = values.view(np.complex128) if is_complex else values
    return Recording(samples.T, rate, names, start, stations)


def read_events(
    recording: Input, events: Any = Own.EVENTS, **reading: Unpack[Reading]
) -> NDArray[np.void]:
    """The marks on one recording, in seconds and hertz. By default they are its own."""
    return np.array(_native.read_events(paired(recording, events, reading), reading), MARK)
