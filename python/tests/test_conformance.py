import pytest
from sklearn.utils.estimator_checks import parametrize_with_checks

import sigdet


@parametrize_with_checks([sigdet.Detector(), sigdet.SVC(), sigdet.SVC(kernel="linear")])
@pytest.mark.filterwarnings("ignore::sigdet.SigdetWarning")
def test_scikit_learn_checks(estimator, check):
    check(estimator)
