import pickle
import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.signal import ShortTimeFFT, get_window, hilbert

from sigdet import SigdetWarning, tfr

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


def test_negative_frequencies_are_shown_or_spoken_of():
    tone = np.exp(-2j * np.pi * 0.1 * np.arange(200))
    image = tfr.spectrogram(tone, 50, rate=1000)
    assert image.frequencies[image.values[8].argmax()] == pytest.approx(-100)
    for kind in ("spectrogram", "wvd"):
        plan = tfr.Plan(200, kind, time_step=10, full_band=True)
        assert plan.frequencies(1000)[plan(tone)[10].argmax()] == pytest.approx(-100)
        assert plan.times(1000)[10] == pytest.approx(0.1)
        with pytest.raises(ValueError, match="full_band"):
            tfr.distribution(tone, kind)
    with pytest.warns(SigdetWarning, match="negative frequencies"):
        both = tfr.distribution(tone + tone.conj())
    assert_allclose(tfr.distribution(tone + tone.conj(), full_band=False), both)


@pytest.mark.parametrize("shape", ["hamming", "hann", "blackman", "blackman-harris"])
@pytest.mark.parametrize("signals", [SIGNALS, SIGNALS + 1j * SIGNALS[::-1]])
def test_the_stft_is_that_of_scipy_and_has_an_inverse(signals, shape):
    ours = tfr.stft(signals, 16, 3, shape=shape, size=20, rate=50)
    mode = "centered" if np.iscomplexobj(signals) else "onesided"
    theirs = ShortTimeFFT(get_window(shape.replace("-", ""), 16), 3, 50, mfft=20, fft_mode=mode)
    for place in np.ndindex(2, 3):
        assert_allclose(ours.values[place], theirs.stft(signals[place], 0, 14).T, atol=1e-12)
    assert_allclose(ours.frequencies, theirs.f, atol=1e-12)
    assert_allclose(ours.times, theirs.t(40, 0, 14))
    assert_allclose(ours.inverse(), signals, atol=1e-12)
    assert_allclose(ours.inverse(2 * ours.values[0]), 2 * signals[0], atol=1e-12)


def test_ridges_follow_two_tones_that_reassignment_has_thinned():
    time = np.arange(512)
    tones = 2 * np.cos(np.pi / 4 * time) + np.cos(np.pi / 2 * time)
    images = [tfr.spectrogram(tones, 64, reassign=True).values[4:-4]]
    images.append(tfr.Plan(512, "spwvd", bins=32, lag_window=31).reassigned(tones)[100:-100])
    for image in images:
        assert image[:, [8, 16]].sum() > 0.98 * image.sum()
        assert (tfr.ridges(image, 2) == [[8], [16]]).all()
    assert tfr.ridges(np.stack([images[0]] * 3), 2).shape == (3, 2, len(images[0]))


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
        (lambda: tfr.stft([]), "length must be at least 1"),
        (lambda: tfr.stft(SIGNAL, 0.5), "whole number"),
        (lambda: tfr.stft(SIGNAL, shape="round"), "not one of"),
        (lambda: tfr.stft(SIGNAL, 8, 9).inverse(), "shorter hop"),
        (lambda: tfr.stft(SIGNAL, 8).inverse(np.ones((3, 5))), "shape"),
        (lambda: tfr.spectrogram([1, np.inf]), "sample 2 is not finite"),
        (lambda: tfr.ridges(SIGNAL), "times and bins"),
        (lambda: tfr.ridges(SIGNALS, penalty=0), "penalty"),
        (lambda: tfr.Plan(40).reassigned(SIGNAL), "only pwvd"),
        (lambda: tfr.analytic(1.0), "at least 1"),
        (lambda: tfr.ambiguity(SIGNALS), "one axis"),
        (lambda: tfr.cross_wigner(SIGNAL, SIGNAL[1:]), "second signal"),
    ],
)
def test_bad_input_is_refused(call, message):
    with pytest.raises(ValueError, match=message):
        call()
