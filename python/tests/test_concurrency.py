import _thread
import multiprocessing
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from conftest import draw_windows

from sigdet import SVC, Detector, stats, tfr


def brief_and_long_work():
    X, y = draw_windows(1200)
    machines = [SVC().fit(X[:20], y[:20]), SVC().fit(X, y), Detector("matched").fit(X, y)]
    sums = [machine.decision_function(X).sum() for machine in machines]
    return [*sums, tfr.distribution(X[0]).sum(), tfr.distribution(X).sum()]


@pytest.mark.parametrize(
    "work",
    [
        lambda: SVC(kernel="linear", C=1e7).fit(*draw_windows(400, strength=0)),
        lambda: Detector("svm").fit(*draw_windows(20_000, strength=0)),
        lambda: stats.inverse_noncentral_chi_square_tail(3, 5, np.full(2_000_000, 0.1)),
    ],
    ids=["on the calling thread", "in the pool", "elementwise"],
)
def test_another_thread_runs_meanwhile_and_can_interrupt(work):
    timer, start = threading.Timer(0.2, _thread.interrupt_main), time.monotonic()
    timer.start()
    try:
        with pytest.raises(KeyboardInterrupt):
            work()
    finally:
        timer.cancel()
    assert time.monotonic() - start < 3


def test_threads_work_at_once():
    with ThreadPoolExecutor(4) as pool:
        results = [pool.submit(brief_and_long_work) for _ in range(4)]
    assert [result.result() for result in results] == [brief_and_long_work()] * 4


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="no fork")
@pytest.mark.filterwarnings("ignore:.*multi-threaded:DeprecationWarning")
def test_a_process_forked_after_the_pool_started_does_not_hang():
    expected = brief_and_long_work()
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(brief_and_long_work).get(timeout=30) == expected
