"""Python gives what the command line gives, for the same data, labels and options."""

import pickle
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from conftest import RATE, draw_recording, draw_windows, write_wav
from sklearn.metrics import get_scorer

from sigdet import Detector, SigdetWarning

X, Y = draw_windows(600)
SAMPLES, EVENTS = draw_recording(40, seed=1)


def test_labels_and_groups_mean_what_they_do_in_a_table(command, tmp_path):
    names, groups = np.where(Y, "event", "noise"), np.arange(600) // 75
    table, theirs, ours = (tmp_path / name for name in ["a.csv", "theirs.json", "ours.json"])
    pd.DataFrame(X).add_prefix("s").assign(label=names, group=groups).to_csv(table, index=False)
    command("train", table, "--positive", "event", "--pfa", 0.1, "-o", theirs)
    detector = Detector(positive="event", pfa=0.1).fit(X, names, groups)
    detector.save(ours)
    assert ours.read_text() == theirs.read_text()
    assert "new group" in detector.summary_["promise"]
    assert detector.score(X, names) > 0.85
    assert get_scorer("roc_auc")(detector, X, names) > 0.95

    with pytest.raises(ValueError, match="`positive`"):
        Detector().fit(X, names)
    with pytest.warns(SigdetWarning, match="took 'owl' as the signal"):
        Detector("eigen").fit(X, np.where(Y, "owl", "crow"))
    evident = Detector("eigen").fit(X, np.where(Y, "Signal", "noise"))
    assert np.array_equal(evident.score_samples(X), Detector("eigen").fit(X, Y).score_samples(X))


def test_seen_windows_do_not_calibrate():
    with pytest.raises(ValueError, match="training saw"):
        Detector("eigen").fit(X, Y).calibrate(X[Y == 0], pfa=0.05)


def test_a_model_of_chance_warns_and_cannot_be_saved(tmp_path):
    with pytest.warns(SigdetWarning, match="no better than chance"):
        detector = Detector().fit(*draw_windows(600, strength=0))
    with pytest.raises(ValueError, match="no better than chance"):
        pickle.loads(pickle.dumps(detector)).save(tmp_path / "model.json")
    assert not list(tmp_path.iterdir())


@pytest.mark.filterwarnings("ignore::sigdet.SigdetWarning")
def test_a_data_frame_is_read_as_its_file_is(scanner, tmp_path):
    files = [write_wav(tmp_path / name, SAMPLES) for name in ["a.wav", "b.wav"]]
    count = len(EVENTS)
    table = pd.DataFrame({"onset": EVENTS[:, 0], "duration": 0.1})
    table["label"] = np.where(np.arange(count) % 3, "call, loud", "other")
    table["file"] = np.where(np.arange(count) < 12, "a.wav", "b.wav")
    table.to_csv(tmp_path / "marks.csv", index=False)
    ours = scanner.evaluate_recording(files, table, label="call, loud")
    assert ours == scanner.evaluate_recording(
        files, [tmp_path / "marks.csv"] * 2, label="call, loud"
    )
    assert [file["hits"] for file in ours["files"]] == [8, 4]


def test_a_mask_and_a_traces_own_rate_are_honoured(scanner):
    hidden = np.arange(len(SAMPLES)) > 20.5 * RATE
    with pytest.warns(SigdetWarning, match="skipped"):
        found = scanner.scan(np.ma.masked_array(SAMPLES, hidden), rate=RATE)
    assert len(found) == (EVENTS[:, 1] < 20.5).sum()
    with pytest.raises(ValueError, match="finite"):
        Detector().fit(np.ma.masked_greater(X, 3), Y)

    doubled = np.fft.irfft(np.fft.rfft(SAMPLES), 2 * len(SAMPLES))
    trace = SimpleNamespace(data=doubled, stats=SimpleNamespace(sampling_rate=2.0 * RATE))
    detector = pickle.loads(pickle.dumps(scanner)).set_params(rate=RATE)
    np.testing.assert_allclose(detector.scan(trace)["start"], EVENTS[:, 0], atol=0.05)
