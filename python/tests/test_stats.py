import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.stats import beta, binomtest, chi2, ncx2, norm
from sklearn.metrics import roc_auc_score, roc_curve

from sigdet import stats

X = np.linspace(0.1, 30, 700)
P = np.geomspace(1e-9, 0.9, 20)
DEGREES = [[1], [4], [25]]


@pytest.mark.parametrize(
    ("ours", "theirs", "arguments"),
    [
        (stats.q, norm.sf, [X[::-1]]),
        (stats.log_q, norm.logsf, [10 * X]),
        (stats.inverse_q, norm.isf, [P]),
        (stats.chi_square_tail, chi2.sf, [DEGREES, X]),
        (stats.inverse_chi_square_tail, chi2.isf, [DEGREES, P]),
        (stats.noncentral_chi_square_tail, ncx2.sf, [DEGREES, 3, X]),
        (stats.inverse_noncentral_chi_square_tail, ncx2.isf, [4, 3, P]),
        (stats.beta_cdf, beta.cdf, [2, DEGREES, P]),
        (stats.beta_quantile, beta.ppf, [2, 7, P]),
    ],
)
def test_tails_agree_with_scipy(ours, theirs, arguments):
    assert_allclose(ours(*arguments), theirs(arguments[-1], *arguments[:-1]), rtol=1e-7)


def test_shapes_follow_numpy():
    assert stats.q(0) == pytest.approx(0.5)
    assert isinstance(stats.q(0), float)
    assert stats.chi_square_tail(2, np.zeros((0, 3))).shape == (0, 3)
    assert np.isnan(stats.inverse_q(2))


def test_the_textbook_quantities_invert_each_other():
    pulse = stats.TextbookDetector("energy", complex=True)
    assert pulse.snr_db(0.9, 1e-6) == pytest.approx(13.18349)
    assert_allclose(pulse.threshold(P), -np.log(P))
    assert_allclose(pulse.pfa(pulse.pd(P, 3), 3), P, rtol=1e-6)
    fading = stats.TextbookDetector("energy", complex=True, target="swerling1")
    assert_allclose(fading.pd(P, 10), P ** (1 / 11))


def test_the_roc_agrees_with_scikit_learn():
    labels = np.arange(300) % 3 == 0
    scores = np.round(np.random.default_rng(0).normal(labels), 1)
    pfa, pd, _ = roc_curve(labels, scores, drop_intermediate=False)
    curve = stats.roc(scores, labels.astype(int))
    assert_allclose([curve.pfa, curve.pd], [pfa, pd])
    assert_allclose(curve.pd, [np.mean(scores[labels] > level) for level in curve.thresholds])
    low, high = stats.auc_interval(scores, labels)
    assert low < stats.auc(scores, labels) == pytest.approx(roc_auc_score(labels, scores))
    assert stats.auc(scores, labels) < high


def test_bounds_and_their_inverses():
    assert_allclose(stats.clopper_pearson(3, 50), binomtest(3, 50).proportion_ci())
    assert_allclose(stats.poisson_interval(4), chi2.ppf([0.025, 0.975], [8, 10]) / 2)
    assert stats.poisson_upper_bound(0) == pytest.approx(-np.log(0.05))
    for margin, n in [
        (stats.hoeffding_margin, stats.hoeffding_sample_size(0.1)),
        (stats.dkw_margin, stats.dkw_sample_size(0.1)),
        (lambda n: stats.vc_margin(5, n), stats.vc_sample_size(5, 0.1)),
        (stats.supported_pfa, stats.noise_windows_needed(0.1)),
    ]:
        assert margin(n) <= 0.1 < margin(n - 1)
    assert stats.order_statistic_threshold(range(299), 0.01) == 298


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: stats.q(1j), "complex"),
        (lambda: stats.beta_cdf([1, 2], [1, 2, 3], 0.5), "broadcast"),
        (lambda: stats.hoeffding_margin(-1), "not a count"),
        (lambda: stats.auc([1, 2], [-1, 1]), "0 for noise"),
        (lambda: stats.auc([1, 2, 3], [0, 1]), "labels"),
        (lambda: stats.TextbookDetector("psychic"), "not one of"),
        (lambda: stats.TextbookDetector().pd([0.1, 0], 3), "pfa: 0 is not"),
    ],
)
def test_bad_input_is_refused(call, message):
    with pytest.raises(ValueError, match=message):
        call()
