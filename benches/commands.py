"""Time each command and its Python call, at a usual size and at ten times that.

Usage: commands.py SIGDET. Prints one JSON line for each job. A command's seconds are those of the
whole process, and a call's leave out starting Python.
"""

import contextlib
import json
import os
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Callable, Iterator

import numpy as np
from peers.timing import best_time

import sigdet
from sigdet import Detector, tfr

# A name, a command, and the call that does the same, if there is one.
Job = tuple[str, str, Callable[[], object] | None]


def run(command: str) -> None:
    subprocess.run([sys.argv[1], *command.split()], check=True, stdout=subprocess.DEVNULL)


def table(path: str) -> tuple[np.ndarray, np.ndarray]:
    rows = np.loadtxt(path, delimiter=",", skiprows=1)
    return np.ascontiguousarray(rows[:, 1:]), rows[:, 0]


def on_tables(scale: int) -> Iterator[Job]:
    size = "600 windows"
    yield f"simulate {size}", f"simulate chirp --per-class {300 * scale} -o few", None
    x, y = table("few/train.csv")
    yield f"train on {size}", "train few/train.csv -o table.json", lambda: Detector().fit(x, y)

    run(f"simulate chirp --per-class {5000 * scale} --seed 1 -o many")
    size, (many, labels) = "10,000 windows", table("many/train.csv")
    model = Detector.load("table.json")
    yield (
        f"score {size}",
        "score table.json many/train.csv",
        lambda: model.score_samples(many),
    )
    yield (
        f"evaluate {size}",
        "evaluate table.json many/train.csv",
        lambda: sigdet.stats.roc(model.score_samples(many), labels == 1),
    )
    noise = many[labels == 0]
    yield (
        f"calibrate on {size}",
        "calibrate table.json many/train.csv --pfa 0.01 -o held.json",
        lambda: Detector.load("table.json").calibrate(noise, pfa=0.01),
    )


def on_recordings(scale: int) -> Iterator[Job]:
    run(f"simulate recording --seconds {180 * scale} -o short")
    given = "short/train.wav", "short/train.csv"
    yield (
        "train on 3 minutes",
        "train {} --events {} -o song.json".format(*given),
        lambda: Detector().fit_recording(*given),
    )
    yield "show", "show song.json", lambda: Detector.load("song.json").summary_

    size, model = "10 minutes", Detector.load("song.json")
    yield f"simulate {size}", f"simulate recording --seconds {600 * scale} --seed 1 -o long", None
    test, marks, noise = "long/test.wav", "long/test.csv", "long/noise.wav"
    yield f"scan {size}", f"scan song.json {test} -o found.csv", lambda: model.scan(test)
    yield (
        f"scan {size} with a report",
        f"scan song.json {test} -o found.csv --report found.html",
        None,
    )
    yield (
        f"evaluate {size}",
        f"evaluate song.json {test} --events {marks}",
        lambda: model.evaluate_recording(test, marks),
    )
    yield (
        f"calibrate on {size}",
        f"calibrate song.json {noise} --false-alarms-per-hour 100 -o held.json",
        lambda: Detector.load("song.json").calibrate_recording(noise, false_alarms_per_hour=100),
    )
    yield f"clips of {size}", "clips found.csv -o {fresh}", None

    minute = f"tfr {test} --end {60 * scale}"
    samples = np.ravel(sigdet.read(test).samples)[: 480_000 * scale]
    yield "picture of a minute", f"{minute} -o minute.png", lambda: tfr.spectrogram(samples)
    yield "the same, of spwvd", f"{minute} --kind spwvd -o minute.png", None
    np.save("batch.npy", signals := samples[: 12_800 * scale].reshape(-1, 128))
    yield "wvd of 100 x 128", "tfr batch.npy -o images.npy", lambda: tfr.distribution(signals)
    yield "power for 100 samples", f"power --samples {100 * scale} --pd 0.9 --pfa 1e-6", None


def seconds(scale: int) -> dict[str, tuple[float, float | None]]:
    times = {}
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        for jobs in (on_tables, on_recordings):
            for name, command, call in jobs(scale):

                def fresh_run(command: str = command) -> None:
                    run(command.format(fresh=os.path.basename(tempfile.mkdtemp(dir="."))))

                times[name] = best_time(fresh_run), call and best_time(call)
    return times


if __name__ == "__main__":
    warnings.simplefilter("ignore", sigdet.SigdetWarning)
    usual, tenfold = seconds(1), seconds(10)
    for name in usual:
        command, python = zip(usual[name], tenfold[name], strict=True)
        print(json.dumps({"job": name, "seconds": [*command, *python]}))
