import pickle
import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.signal import hilbert

from sigdet import tfr

SIGNALS = np.random.default_rng(0).standard_normal((2, 3, 40))
SIGNAL = SIGNALS[0, 0]


@pytest.mark.parametrize("kind", tfr.KINDS)
def test_a_batch_is_that_of_the_command_line(kind, command, tmp_path):
    given, result = tmp_path / "signals.npy", tmp_path / "result.npy"
    np.save(given, SIGNALS.reshape(6, 40))
    command("tfr", given, "--kind", kind, "--bins", 32, "--time-step", 3, "-o", result)
    ours = tfr.distribution(np.asfortranarray(SIGNALS), kind, bins=32, time_step=3)
    assert_allclose(ours, np.load(result).reshape(2, 3, 14, 32), atol=1e-10)


def test_real_signals_are_made_analytic():
    assert_allclose(tfr.analytic(SIGNALS), hilbert(SIGNALS), atol=1e-12)
    assert_allclose(tfr.distribution(SIGNAL), tfr.distribution(hilbert(SIGNAL)), atol=1e-10)
    assert_allclose(tfr.distribution(SIGNAL), tfr.cross_wigner(SIGNAL, SIGNAL), atol=1e-10)


def test_settings_and_custom_kernels_follow_the_definition():
    weights = np.hamming(15)[7:, None]
    expected = tfr.distribution(SIGNAL, weights)
    assert_allclose(tfr.distribution(SIGNAL, "pwvd", lag_window=15), expected, atol=1e-10)
    unsmoothed = tfr.distribution(SIGNAL, "spwvd", lag_window=15, time_window=1)
    assert_allclose(unsmoothed, expected, atol=1e-10)
    sharp = tfr.distribution(SIGNAL, "choi-williams", sigma=1e9)
    assert_allclose(sharp, tfr.distribution(SIGNAL), atol=1e-10)


def test_a_tone_peaks_at_its_frequency():
    plan, phase = tfr.Plan(200, "spectrogram", time_step=50, window=99), np.arange(200) * np.pi / 4
    assert_allclose(plan.times(1000), [0, 0.05, 0.1, 0.15])
    assert plan.frequencies(1000)[plan(np.cos(phase))[2].argmax()] == 125
    whole_band = tfr.distribution(tfr.half_band(np.exp(-1j * phase)))
    assert whole_band[200].argmax() / 400 - 0.5 == -0.125


def test_ambiguity_without_doppler_is_the_correlation():
    x, y = hilbert(SIGNALS[0, :2])
    assert_allclose(tfr.ambiguity(x, y)[:, 20], np.correlate(x, y, "full"), atol=1e-10)
    assert_allclose(tfr.ambiguity(x)[39, 20], np.vdot(x, x))


def test_a_plan_fills_out_and_copies_nothing():
    plan, signals = tfr.Plan(40), np.tile(hilbert(SIGNAL), (500, 1))
    out = np.full((500, *plan.shape), np.nan)
    tracemalloc.start()
    assert plan(signals, out=out) is out
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < signals.nbytes / 10
    assert_allclose(out[-1], pickle.loads(pickle.dumps(plan))(SIGNAL), atol=1e-10)


def test_an_unusable_out_is_refused():
    good = np.zeros((40, 40))
    frozen = np.broadcast_to(good, good.shape)
    for out in (good.T, good.astype("f4"), good.ravel(), frozen, good.tolist()):
        with pytest.raises(ValueError, match="out must be"):
            tfr.Plan(40)(SIGNAL, out=out)
    with pytest.raises(ValueError, match="out must be"):
        tfr.Plan(40)(good[0], out=good)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: tfr.distribution([]), "length must be at least 1"),
        (lambda: tfr.distribution([1, np.nan]), "sample 2 is not finite"),
        (lambda: tfr.distribution(SIGNAL, "wigner"), "choose from"),
        (lambda: tfr.distribution(SIGNAL, sigma=1), "no setting 'sigma'"),
        (lambda: tfr.distribution(SIGNAL, "pwvd", lag_window=-3), "number of samples"),
        (lambda: tfr.distribution(SIGNAL, bins=-1), "bins must be at least 1"),
        (lambda: tfr.Plan(10**6), "limit"),
        (lambda: tfr.Plan(2**40, bins=1, time_step=2**40), "limit"),
        (lambda: tfr.Plan(20)(SIGNAL), "40 samples"),
        (lambda: tfr.analytic(1.0), "at least 1"),
        (lambda: tfr.ambiguity(SIGNALS), "one axis"),
        (lambda: tfr.cross_wigner(SIGNAL, SIGNAL[1:]), "second signal"),
    ],
)
def test_bad_input_is_refused(call, message):
    with pytest.raises(ValueError, match=message):
        call()
