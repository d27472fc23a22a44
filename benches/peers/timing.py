"""The clock that every peer shares. The race sets RUNS to its own number of runs."""

import os
import time
from collections.abc import Callable
from typing import TypeVar

Result = TypeVar("Result")

RUNS = int(os.environ.get("RUNS", "1"))


def timed(work: Callable[[], Result]) -> tuple[float, Result]:
    """The seconds of the fastest run, and the last result. Freeing one is off the clock."""

    def run() -> tuple[float, Result]:
        start = time.perf_counter()
        result = work()
        return time.perf_counter() - start, result

    earlier = [run()[0] for _ in range(RUNS - 1)]
    last, result = run()
    return min([last, *earlier]), result


def best_time(work: Callable[[], object]) -> float:
    return timed(work)[0]
