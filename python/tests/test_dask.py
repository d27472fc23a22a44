import os
import signal

import numpy as np
import pytest
from conftest import draw_recording, write_wav
from distributed import Client, LocalCluster, WorkerPlugin

import sigdet.dask


@pytest.fixture(scope="module")
def client():
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 1}
    with LocalCluster(n_workers=2, processes=True, **options) as cluster, Client(cluster) as client:
        yield client


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    folder = tmp_path_factory.mktemp("archive")
    left, right, short = (draw_recording(*given)[0] for given in [(120, 4), (120, 5), (5, 6)])
    return [write_wav(folder / "long.wav", left, right), write_wav(folder / "short.wav", short)]


class DieMidway(WorkerPlugin):
    """Kills the first worker to finish five stretches, and their results with it."""

    def __init__(self, tombstone):
        self.tombstone, self.finished = tombstone, 0

    def transition(self, key, start, finish, **_):
        self.finished += "scan_stretch" in key and finish == "memory"
        if self.finished == 5 and not self.tombstone.exists():
            self.tombstone.touch(exist_ok=False)
            os.kill(os.getpid(), getattr(signal, "SIGKILL", signal.SIGTERM))


@pytest.mark.parametrize("stretch", [3.05, np.inf])
def test_the_events_are_those_of_one_scan(stretch, scanner, archive, client):
    expected = scanner.scan(archive)
    assert len(expected) > 100
    events = sigdet.dask.scan(scanner, archive, client=client, stretch=stretch)
    np.testing.assert_array_equal(events, expected)


def test_a_failure_reaches_the_caller(scanner, archive, client):
    paths = [archive[0].with_name("absent.wav"), archive[0]]
    with pytest.raises(FileNotFoundError, match=r"absent\.wav"):
        sigdet.dask.scan(scanner, paths, client=client)
    with pytest.warns(sigdet.SigdetWarning, match=r"absent\.wav"):
        events = sigdet.dask.scan(scanner, paths, skip_failures=True, channel=2)
    np.testing.assert_array_equal(events, scanner.scan(archive[0], channel=2))


def test_a_worker_may_die_midway(scanner, archive, client, tmp_path):
    client.register_plugin(DieMidway(tmp_path / "died"))
    events = sigdet.dask.scan(scanner, archive, client=client, stretch=3.05)
    assert (tmp_path / "died").exists()
    np.testing.assert_array_equal(events, scanner.scan(archive))
