"""Time the sigdet package on the inputs of `cargo xtask race`. Prints one JSON line."""

import json
import sys
from pathlib import Path

import numpy as np
from peers.timing import best_time, timed

import sigdet
from sigdet import stats, tfr


def distribution(kind: str, path: str) -> dict[str, float]:
    signals = np.load(path)
    plan = tfr.Plan(signals.shape[1], kind, full_band=False)
    fresh, out = timed(lambda: plan(signals))
    return {
        "fresh": fresh,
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


def train(directory: str) -> dict[str, float]:
    train, test = (
        np.loadtxt(Path(directory, f"{name}.csv"), delimiter=",", skiprows=1)
        for name in ("train", "test")
    )
    x, queries = np.ascontiguousarray(train[:, 1:]), np.ascontiguousarray(test[:, 1:])
    seconds, detector = timed(lambda: sigdet.Detector(threads=1).fit(x, train[:, 0]))
    return {"fit_s": seconds, "score_s": best_time(lambda: detector.decision_function(queries))}


def recordings(task: str, method: str) -> dict[str, float]:
    given = Path(task, "train/song.wav"), Path(task, "train/song.csv")
    seconds, detector = timed(lambda: sigdet.Detector(method=method).fit_recording(*given))
    scanning = best_time(lambda: detector.scan(Path(task, "test/song.wav")))
    return {"fit_seconds": seconds, "scan_seconds": scanning}


def short_time(path: str, window: str, hop: str) -> dict[str, float]:
    given = np.load(path), int(window), int(hop)
    seconds, spectra = timed(lambda: tfr.stft(*given))
    powers = tfr.spectrogram(*given).values
    return {
        "STFT": seconds,
        "inverse STFT": best_time(spectra.inverse),
        "reassigned spectrogram": best_time(lambda: tfr.spectrogram(*given, reassign=True)),
        "ridge": best_time(lambda: tfr.ridges(powers)),
    }


def wigner(path: str) -> dict[str, float]:
    signal = np.load(path)
    pseudo, smoothed = (tfr.Plan(len(signal), kind) for kind in ("pwvd", "spwvd"))
    return {
        "pwvd": best_time(lambda: pseudo(signal)),
        "reassigned spwvd": best_time(lambda: smoothed.reassigned(signal)),
    }


if __name__ == "__main__":
    works = (distribution, short_time, wigner, svm, numbers, scan, train, recordings)
    contests = {work.__name__: work for work in works}
    print(json.dumps(contests[sys.argv[1]](*sys.argv[2:])))
