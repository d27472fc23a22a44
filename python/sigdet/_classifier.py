"""What the two estimators share.

scikit-learn's validation takes longer than a small fit, so plain arrays go round it. The
extension checks their values.
"""

from abc import ABC, abstractmethod
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import NotFittedError
from sklearn.utils import assert_all_finite, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import validate_data

from ._foreign import unmasked
from ._types import Flags, Floats


class Classifier(ClassifierMixin, BaseEstimator, ABC):
    """A classifier that chooses by its decision function."""

    classes_: NDArray[Any]
    n_features_in_: int
    _takes_complex: ClassVar[bool] = False

    @abstractmethod
    def decision_function(self, X: ArrayLike) -> Floats: ...

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """The label of each row.

        Of two, it is `classes_[1]` where the decision function is above zero. Of more, it is the
        one whose decision function is highest.
        """
        decisions = self.decision_function(X)
        return self.classes_.take(decisions > 0 if decisions.ndim == 1 else decisions.argmax(1))

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "classes_")

    def _require_fitted(self) -> None:
        if not self.__sklearn_is_fitted__():
            raise NotFittedError(f"this {type(self).__name__} is not fitted yet; call fit first")

    def _rows(self, X: ArrayLike, *, fitting: bool = False) -> NDArray[Any]:
        """Checks a table, and records its columns or compares them with those recorded."""
        if not fitting:
            self._require_fitted()
        if type(X) is np.ndarray and self._is_plain(X) and not hasattr(self, "feature_names_in_"):
            if fitting:
                self.n_features_in_ = X.shape[1]
            if X.shape[1] == self.n_features_in_:
                return X
        X = unmasked(X)
        rows = np.asarray(X)
        if rows.dtype.kind == "c" and self._is_plain(rows):
            validate_data(self, X, reset=fitting, skip_check_array=True)
        else:
            rows = validate_data(self, X, reset=fitting, dtype=np.float64, ensure_all_finite=False)
        return rows

    def _is_plain(self, X: NDArray[Any]) -> bool:
        kinds = "fc" if self._takes_complex else "f"
        return X.ndim == 2 and X.size > 0 and X.dtype.kind in kinds


def class_labels(y: ArrayLike) -> NDArray[Any]:
    """Checks that these are one label for each example."""
    if type(y) is np.ndarray and y.ndim == 1 and y.dtype.kind in "biu":
        return y
    labels: NDArray[Any] = column_or_1d(y, warn=True)
    assert_all_finite(labels, input_name="y")
    check_classification_targets(labels)
    return labels


def two_classes(y: ArrayLike) -> tuple[NDArray[Any], Flags]:
    """The labels in order, and whether each example has the greater."""
    if type(y) is np.ndarray and y.ndim == 1 and y.size > 0 and y.dtype.kind in "biuf":
        classes = y.take((y.argmin(), y.argmax()))
        low, high = classes.tolist()
        is_high = y == high
        if low % 1 == high % 1 == 0 and np.count_nonzero(is_high ^ (y == low)) == y.size:
            return classes, is_high
    labels = class_labels(y)
    classes = np.unique(labels)
    if len(classes) > 2:
        raise ValueError(f"Only binary classification is supported; y has {len(classes)} classes")
    if len(classes) < 2:
        raise ValueError("y has at most one class; both are needed")
    return classes, labels == classes[1]
