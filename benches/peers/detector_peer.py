"""Measure Python detectors on a two-class set of windows.

Usage: detector_peer.py DIR...

Each DIR holds train.csv and test.csv, with the header ``label,s0,s1,...`` and one
window per row (0 = background, 1 = event). One JSON line is printed per set and peer:

auc          area under the test ROC curve
error        test error rate at the decision threshold learned in training
pd_at_1pct   best detection rate on the test ROC with at most 1% false alarms
fit_s        seconds to fit on one thread, parameter search included
score_s      seconds to score the test set on one thread

Every peer sees the same input: one mean and one scale, both taken from the
training samples. Parameters are chosen on the training set alone.
"""

import argparse
import json
from collections.abc import Callable
from pathlib import Path
from typing import Any, Protocol, Self

import numpy as np
from aeon.transformations.collection.convolution_based import MiniRocket
from numpy.typing import NDArray
from scipy.signal import spectrogram
from sklearn.discriminant_analysis import QuadraticDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression, RidgeClassifierCV
from sklearn.metrics import roc_auc_score, roc_curve
from sklearn.model_selection import GridSearchCV, StratifiedKFold
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sklearn.svm import SVC
from threadpoolctl import threadpool_limits
from timing import best_time, timed

Floats = NDArray[np.float64]
Labels = NDArray[np.int64]

FALSE_ALARM_RATE = 0.01
FOLDS = 5
SEED = 0


class Detector(Protocol):
    """Scores windows; a score above zero means an event."""

    def fit(self, x: Floats, y: Labels) -> Self: ...

    def decision_function(self, x: Floats) -> Floats: ...


class Energy:
    """Mean square of the window, cut where the training error is least."""

    threshold: float = 0.0

    def fit(self, x: Floats, y: Labels) -> Self:
        pfa, pd, thresholds = roc_curve(y, np.mean(x**2, axis=1))
        errors = pfa * np.sum(y == 0) + (1 - pd) * np.sum(y == 1)
        # roc_curve counts a tie as a detection, and its first threshold is infinite.
        self.threshold = float(np.nextafter(thresholds[1 + np.argmin(errors[1:])], 0))
        return self

    def decision_function(self, x: Floats) -> Floats:
        return np.asarray(np.mean(x**2, axis=1) - self.threshold)


def search(estimator: Any, grid: dict[str, list[Any]]) -> Detector:
    """Pick the estimator's parameters by cross-validated AUC."""
    folds = StratifiedKFold(FOLDS, shuffle=True, random_state=SEED)
    best: Detector = GridSearchCV(estimator, grid, scoring="roc_auc", cv=folds, error_score="raise")
    return best


def log_spectrogram(x: Floats, segment: int) -> Floats:
    """Log power in half-overlapping Hann segments, one row per window."""
    power = spectrogram(x, window="hann", nperseg=segment, noverlap=segment // 2, detrend=False)[2]
    return np.asarray(np.log(power + 1e-10).reshape(len(x), -1))


def energy(_length: int) -> Detector:
    return Energy()


def rbf_svc(length: int) -> Detector:
    gammas = [g / length for g in (0.03, 0.3, 1, 3, 30, 300)]
    return search(SVC(), {"C": [0.3, 3, 30], "gamma": gammas})


def spectrogram_logistic(length: int) -> Detector:
    steps = [
        ("spectrogram", FunctionTransformer(log_spectrogram)),
        ("scale", StandardScaler()),
        ("logistic", LogisticRegression(max_iter=2000)),
    ]
    grid: dict[str, list[Any]] = {
        "spectrogram__kw_args": [{"segment": length // k} for k in (1, 2, 4, 8)],
        "logistic__C": [0.003, 0.03, 0.3, 3],
    }
    return search(Pipeline(steps), grid)


def shrinkage_qda(_length: int) -> Detector:
    qda = QuadraticDiscriminantAnalysis(solver="eigen", tol=0.0)
    return search(qda, {"shrinkage": [1e-4, 1e-3, 0.01, 0.1, 0.3, 0.6, 0.9]})


def minirocket_ridge(_length: int) -> Detector:
    pipeline: Detector = make_pipeline(
        FunctionTransformer(np.expand_dims, kw_args={"axis": 1}),
        MiniRocket(random_state=SEED),
        StandardScaler(with_mean=False),
        RidgeClassifierCV(alphas=np.logspace(-3, 5, 17)),
    )
    return pipeline


PEERS: list[Callable[[int], Detector]] = [
    energy,
    rbf_svc,
    spectrogram_logistic,
    shrinkage_qda,
    minirocket_ridge,
]


def read_windows(path: Path) -> tuple[Floats, Labels]:
    table = np.loadtxt(path, delimiter=",", skiprows=1, ndmin=2)
    if set(table[:, 0]) != {0, 1} or not np.isfinite(table).all():
        raise ValueError(f"{path}: needs both labels, 0 and 1, and finite samples")
    return table[:, 1:], table[:, 0].astype(np.int64)


def measure(
    detector: Detector, train: tuple[Floats, Labels], test: tuple[Floats, Labels]
) -> dict[str, float]:
    windows, labels = test
    fit_seconds = best_time(lambda: detector.fit(*train))
    score_seconds, scores = timed(lambda: detector.decision_function(windows))
    pfa, pd, _ = roc_curve(labels, scores, drop_intermediate=False)
    results = {
        "auc": roc_auc_score(labels, scores),
        "error": np.mean((scores > 0) != labels),
        "pd_at_1pct": pd[pfa <= FALSE_ALARM_RATE].max(),
        "fit_s": fit_seconds,
        "score_s": score_seconds,
    }
    return {name: round(float(value), 4) for name, value in results.items()}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("directories", type=Path, nargs="+", metavar="DIR")
    parser.add_argument("--only", choices=[peer.__name__ for peer in PEERS])
    arguments = parser.parse_args()
    for place, directory in enumerate(arguments.directories):
        try:
            x_train, y_train = read_windows(directory / "train.csv")
            x_test, y_test = read_windows(directory / "test.csv")
        except (OSError, ValueError) as error:
            parser.error(str(error))
        mean, scale = x_train.mean(), x_train.std()
        train = ((x_train - mean) / scale, y_train)
        test = ((x_test - mean) / scale, y_test)
        length = x_train.shape[1]

        with threadpool_limits(1):
            # MiniRocket compiles on first use; keep that out of the timings.
            if place == 0:
                minirocket_ridge(length).fit(*train).decision_function(train[0])
            for peer in PEERS:
                if arguments.only not in (None, peer.__name__):
                    continue
                row = {"set": directory.resolve().name, "peer": peer.__name__}
                print(json.dumps(row | measure(peer(length), train, test)), flush=True)


if __name__ == "__main__":
    main()
