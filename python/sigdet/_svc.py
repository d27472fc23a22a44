"""The support vector machine, as a scikit-learn classifier."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import Tags, assert_all_finite, compute_class_weight

from ._classifier import Classifier, two_classes
from ._native import Svm
from ._types import Flags, Floats

if TYPE_CHECKING:
    from typing_extensions import Self


class SVC(Classifier):
    """A two-class support vector machine, with the parameters of `sklearn.svm.SVC`.

    Parameters
    ----------
    C : The cost of a margin error.
    kernel : "rbf", "linear", "poly", or a function of two tables that gives the kernel between
        each row of the first and each row of the second.
    degree, gamma, coef0 : "rbf" is `exp(-gamma |a - b|²)`, and "poly" is
        `(gamma a·b + coef0)^degree`. `gamma` may be "scale" or "auto".
    tol : The violation of the optimality conditions at which the solver stops.
    cache_size : The megabytes that may keep kernel rows.
    class_weight : A factor of `C` for each label, or "balanced".
    threads : The threads to use; by default, all cores.

    Attributes
    ----------
    support_ : The places of the support vectors among the examples, in increasing order.
    dual_coef_, intercept_ : Their signed weights, of shape (1, n), and the bias, of shape (1,).
    converged_ : Whether the solver met the tolerance.
    """

    def __init__(
        self,
        *,
        C: float = 1.0,
        kernel: str | Callable[[Floats, Floats], ArrayLike] = "rbf",
        degree: int = 3,
        gamma: float | str = "scale",
        coef0: float = 0.0,
        tol: float = 1e-3,
        cache_size: float = 200,
        class_weight: Mapping[Any, float] | str | None = None,
        threads: int | None = None,
    ) -> None:
        self.C = C
        self.kernel = kernel
        self.degree = degree
        self.gamma = gamma
        self.coef0 = coef0
        self.tol = tol
        self.cache_size = cache_size
        self.class_weight = class_weight
        self.threads = threads

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Solves for the machine. It warns if the solver ends short of the tolerance."""
        rows = self._rows(X, fitting=True)
        classes, labels = two_classes(y)
        solver = (self.C, self._weights(classes, labels), self.tol, self.cache_size)
        self._machine: Svm | Floats
        if callable(self.kernel):
            assert_all_finite(rows, input_name="X")
            solution = Svm.fit_gram(self.kernel(rows, rows), labels, solver, self.threads)
            self._machine = rows[solution[0]]
        else:
            kernel = (self.kernel, self._gamma(rows), self.degree, self.coef0)
            self._machine, solution = Svm.fit(rows, labels, kernel, solver, self.threads)
        self.support_, coefficients, bias, self.converged_ = solution
        self.dual_coef_, self.intercept_ = coefficients[None], np.array([bias])
        self.classes_ = classes
        if not self.converged_:
            message = "the solver did not converge; scale the data, or lower C"
            warnings.warn(message, ConvergenceWarning, stacklevel=2)
        return self

    def decision_function(self, X: ArrayLike) -> Floats:
        """The score of each row, whose margins are at -1 and 1."""
        rows = self._rows(X)
        if isinstance(self._machine, Svm):
            return self._machine.score(rows, self.threads)
        if not callable(self.kernel):
            raise ValueError("the kernel has changed since the fit; fit again")
        assert_all_finite(rows, input_name="X")
        gram = np.asarray(self.kernel(rows, self._machine))
        return np.asarray(gram @ self.dual_coef_[0] + self.intercept_)

    @property
    def support_vectors_(self) -> Floats:
        """The examples that the score depends on."""
        self._require_fitted()
        return self._machine.support_vectors() if isinstance(self._machine, Svm) else self._machine

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags

    def _gamma(self, rows: NDArray[Any]) -> float:
        if not isinstance(self.gamma, str):
            return self.gamma
        if self.gamma not in ("scale", "auto"):
            raise ValueError(f"gamma is '{self.gamma}', but must be a number, 'scale' or 'auto'")
        if self.gamma == "auto":
            return 1 / int(rows.shape[1])
        return Svm.scaled_gamma(rows)

    def _weights(self, classes: NDArray[Any], labels: Flags) -> list[float]:
        if self.class_weight is None:
            return [1.0, 1.0]
        y = classes.take(labels)
        return list(compute_class_weight(self.class_weight, classes=classes, y=y))
