"""Windows of several channels, several kinds of signal, and probabilities."""

import json

import h5py
import hdf5storage
import mne
import numpy as np
import pytest
import scipy.io
from conftest import draw_windows
from numpy.testing import assert_allclose, assert_array_equal

from sigdet import Detector


def tones(count, seed=0, size=1.2):
    """Class 0 is noise, and each other is a tone in a channel of its own."""
    random, y = np.random.default_rng(seed), np.arange(count) % 4
    X = random.standard_normal((count, 3, 40))
    tone = size * np.sin(0.8 * np.arange(40) + random.uniform(0, 7, (count, 1)))
    X[np.arange(count), y - 1] += tone * (y > 0)[:, None]
    return X, y


X, y = tones(160)
NEW_X, NEW_Y = tones(800, seed=1)


@pytest.mark.parametrize("names", [[0, 1, 2, 3], ["noise", "z", "a", "b"], ["d", "c", "b", "a"]])
def test_every_way_of_asking_gives_the_same_kinds(names, tmp_path):
    names = np.array(names)
    detector = Detector().fit(X, names[y])
    found, probabilities = detector.predict(NEW_X), detector.predict_proba(NEW_X)
    assert np.mean(found == names[NEW_Y]) > 0.9
    assert_array_equal(detector.classes_[probabilities.argmax(1)], found)
    assert_allclose(probabilities.sum(1), 1)
    detector.save(tmp_path / "model.json")
    loaded = Detector.load(tmp_path / "model.json")
    assert_array_equal(loaded.predict(list(NEW_X)), found)
    assert_allclose(loaded.predict_proba(NEW_X.swapaxes(1, 2)), probabilities)


@pytest.mark.parametrize("pfa", [None, 0.05])
@pytest.mark.parametrize("kinds", [1, 3])
@pytest.mark.filterwarnings("ignore::sigdet.SigdetWarning")
def test_probabilities_are_as_often_right_as_they_say(kinds, pfa):
    (X, y), (new_X, new_y) = tones(1200, size=0.55), tones(4000, seed=1, size=0.55)
    detector = Detector(pfa=pfa).fit(X, np.minimum(y, kinds))
    probabilities = detector.predict_proba(new_X)
    is_right = probabilities.argmax(1) == np.minimum(new_y, kinds)
    assert 0.5 < is_right.mean() < 0.9
    assert abs(probabilities.max(1).mean() - is_right.mean()) < 0.05
    assert abs(probabilities[:, 0].mean() - 0.25) < 0.05


def test_labels_that_are_not_named_are_noise():
    with pytest.warns(match='"0", "1" as noise'):
        detector = Detector(positive=[3, 2]).fit(X[1:], y[1:])
    assert detector.classes_.tolist() == [1, 2, 3]
    assert np.mean(detector.predict(NEW_X) == np.maximum(NEW_Y, 1)) > 0.9
    detector.set_threshold({"3": 1e9})
    assert set(detector.predict(NEW_X)) == {1, 2}


def test_each_kind_of_array_file_gives_the_model_that_python_does(command, tmp_path):
    Detector("pooled").fit(X, y).save(tmp_path / "ours.json")
    np.savez(tmp_path / "plain.npz", X=X, y=y)
    np.savez(tmp_path / "fortran.npz", X=np.asfortranarray(X), y=y)
    np.savez(tmp_path / "keras.npz", X=X.swapaxes(1, 2).copy(), y=y)
    scipy.io.savemat(tmp_path / "eeglab.mat", {"X": X.transpose(1, 2, 0), "y": y})
    hdf5storage.savemat(str(tmp_path / "new.mat"), {"X": X, "y": y}, store_python_metadata=False)
    with h5py.File(tmp_path / "plain.h5", "w") as file:
        file["X"], file["y"] = X, y
    for name in ["plain.npz", "fortran.npz", "keras.npz", "eeglab.mat", "new.mat", "plain.h5"]:
        command("train", tmp_path / name, "--method", "pooled", "-o", tmp_path / "theirs.json")
        assert (tmp_path / "theirs.json").read_text() == (tmp_path / "ours.json").read_text(), name
        results = json.loads(command("evaluate", tmp_path / "ours.json", tmp_path / name, "--json"))
        assert results["accuracy"] > 0.99


def test_epochs_bring_their_labels_channels_and_rate():
    def epochs(X, y):
        info = mne.create_info(["C3", "C4", "Cz", "trigger"], 100, ["eeg"] * 3 + ["stim"])
        data = np.concatenate([X * 1e-6, np.ones_like(X[:, :1]) * y[:, None, None]], axis=1)
        events = np.column_stack([100 * np.arange(len(y)), 0 * y, y + 1])
        names = {"rest": 1, "left": 2, "right": 3, "feet": 4}
        return mne.EpochsArray(data, info, events, event_id=names, verbose="error")

    detector, new = Detector().fit(epochs(X, y)), epochs(NEW_X, NEW_Y)
    assert (detector.summary_["rate"], detector.summary_["channels"]) == (100, 3)
    found = detector.predict(new)
    assert np.mean(found == np.array(["rest", "left", "right", "feet"])[NEW_Y]) > 0.9
    assert_array_equal(detector.predict(new.reorder_channels(["Cz", "C3", "C4"])), found)
    with pytest.raises(ValueError, match="resample"):
        detector.predict(new.resample(50, verbose="error"))


def test_a_model_of_several_channels_and_kinds_scans():
    detector = Detector(pfa=0.02, rate=100).fit(*tones(1200, size=2))
    samples = np.random.default_rng(2).standard_normal((400, 3))
    samples[180:220, 1] += 2 * np.sin(0.8 * np.arange(40))
    found = detector.scan(samples)
    best = found[found["score"].argmax()]
    assert best["label"] == "2"
    assert abs(best["start"] - 1.8) < 0.15


def test_complex_channels_are_learned_and_other_shapes_are_refused():
    detector = Detector().fit(X + 1j * X[:, ::-1], y == 2)
    assert detector.score(NEW_X + 1j * NEW_X[:, ::-1], NEW_Y == 2) > 0.9
    for windows, message in [(X, "complex"), (X[:, :2] * 1j, "3 channels"), (X[:, 0], "3 chan")]:
        with pytest.raises(ValueError, match=message):
            detector.predict(windows)
    with pytest.raises(ValueError, match="no probabilities"):
        Detector("svm", gamma=0.02, c=1).fit(*draw_windows(40)).predict_proba(draw_windows(2)[0])
