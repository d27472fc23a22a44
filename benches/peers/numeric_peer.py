"""Time SciPy, scikit-learn and NumPy on tails, the ROC and reading a table.

DIR holds scores.npy, labels.npy, probabilities.npy and table.csv. Prints one JSON
line for each piece of work, with the sum of its results so that answers can be compared.
"""

import argparse
import json
from collections.abc import Callable
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtr, ndtri
from sklearn.metrics import roc_auc_score, roc_curve
from timing import timed


def report(work: str, run: Callable[[], ArrayLike], sign: int = 1) -> None:
    seconds, result = timed(run)
    print(json.dumps({"work": work, "seconds": seconds, "sum": sign * float(np.sum(result))}))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", type=Path, metavar="DIR")
    directory = parser.parse_args().directory
    scores, labels, probabilities = (
        np.load(directory / f"{name}.npy") for name in ("scores", "labels", "probabilities")
    )
    # SciPy has the lower tail. Changing signs is off the clock.
    negated, labels = -scores, labels.astype(bool)
    report("Q", lambda: ndtr(negated))
    report("inverse Q", lambda: ndtri(probabilities), sign=-1)
    report("ROC", lambda: roc_curve(labels, scores, drop_intermediate=False)[1])
    report("AUC", lambda: roc_auc_score(labels, scores))
    report("table", lambda: np.loadtxt(directory / "table.csv", delimiter=",", skiprows=1))


if __name__ == "__main__":
    main()
