import pickle

import numpy as np
import pytest
from conftest import draw_windows
from sklearn import svm
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics.pairwise import laplacian_kernel

from sigdet import SVC

X, y = (values[:-41] for values in draw_windows(300, strength=0.7))


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"gamma": "auto", "C": 10, "class_weight": {0: 0.01}},
        {"kernel": "linear", "class_weight": "balanced"},
        {"kernel": "poly", "degree": 2, "gamma": 0.1, "coef0": 1},
        {"kernel": laplacian_kernel},
    ],
)
def test_it_agrees_with_libsvm(options):
    ours = pickle.loads(pickle.dumps(SVC(tol=1e-7, **options).fit(X, y)))
    theirs = svm.SVC(tol=1e-7, **options).fit(X, y)
    order = np.argsort(theirs.support_)
    assert ours.converged_
    np.testing.assert_array_equal(ours.support_, theirs.support_[order])
    np.testing.assert_array_equal(ours.support_vectors_, X[ours.support_])
    np.testing.assert_allclose(ours.dual_coef_, theirs.dual_coef_[:, order], atol=1e-3)
    np.testing.assert_allclose(ours.intercept_, theirs.intercept_, atol=1e-3)
    np.testing.assert_allclose(ours.decision_function(-X), theirs.decision_function(-X), atol=1e-3)


def test_it_warns_when_it_cannot_meet_the_tolerance():
    with pytest.warns(ConvergenceWarning):
        assert not SVC(tol=1e-300).fit(X[:10], y[:10]).converged_


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"C": 0}, "C is 0"),
        ({"kernel": "sigmoid"}, "not rbf"),
        ({"gamma": "large"}, "'scale' or 'auto'"),
        ({"kernel": "poly", "degree": 0}, "degree"),
        ({"kernel": lambda a, b: a}, "259 by 259"),
        ({"kernel": lambda a, b: a @ b.T * np.nan}, "finite"),
    ],
)
def test_a_bad_option_is_named(options, message):
    with pytest.raises(ValueError, match=message):
        SVC(**options).fit(X, y)
