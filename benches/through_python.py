"""Time the sigdet package on the inputs of `cargo xtask race`. Prints one JSON line."""

import json
import sys
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

import sigdet
from sigdet import stats, tfr


def best_time(work: Callable[[], object]) -> float:
    """Fastest of at least three runs that last half a second together, as the peers do."""
    times: list[float] = []
    while len(times) < 3 or sum(times) < 0.5:
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
        del result
    return min(times)


def distribution(kind: str, path: str) -> dict[str, float]:
    signals = np.load(path)
    plan = tfr.Plan(signals.shape[1], kind)
    out = plan(signals)
    return {
        "fresh": best_time(lambda: plan(signals)),
        "reused": best_time(lambda: plan(signals, out=out)),
    }


def svm(train: str, labels: str, test: str, gamma: str) -> dict[str, float]:
    x, y, queries = np.load(train), np.load(labels), np.load(test)
    svc = sigdet.SVC(gamma=float(gamma))
    return {
        "fit": best_time(lambda: svc.fit(x, y)),
        "score": best_time(lambda: svc.decision_function(queries)),
    }


def numbers(directory: str) -> dict[str, float]:
    scores, labels, probabilities = (
        np.load(Path(directory, f"{name}.npy")) for name in ("scores", "labels", "probabilities")
    )
    labels = labels.astype(bool)
    return {
        "Q": best_time(lambda: stats.q(scores)),
        "inverse Q": best_time(lambda: stats.inverse_q(probabilities)),
        "ROC": best_time(lambda: stats.roc(scores, labels)),
        "AUC": best_time(lambda: stats.auc(scores, labels)),
    }


def scan(model: str, recording: str) -> dict[str, float]:
    detector = sigdet.Detector.load(model)
    return {
        "seconds": best_time(lambda: detector.scan(recording)),
        "events": len(detector.scan(recording)),
    }


def train(path: str) -> dict[str, float]:
    table = np.loadtxt(path, delimiter=",", skiprows=1)
    x, y = np.ascontiguousarray(table[:, 1:]), table[:, 0]
    return {"seconds": best_time(lambda: sigdet.Detector(threads=1).fit(x, y))}


if __name__ == "__main__":
    contests = {work.__name__: work for work in (distribution, svm, numbers, scan, train)}
    print(json.dumps(contests[sys.argv[1]](*sys.argv[2:])))
