import html
import io
import json
import pickle

import numpy as np
import pandas as pd
import pytest
from conftest import chirp, draw_windows
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from sigdet import Detector, SigdetWarning

X, y = draw_windows(200)
NEW_X, NEW_Y = draw_windows(2000, seed=1)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"method": "energy", "pfa": 0.1, "confidence": 0.9},
        {"method": "svm", "gamma": 0.02, "c": 2.0, "rate": 100.0},
        {"method": "wigner-full", "kind": "pwvd", "selection": "vc", "seed": 3},
        {"method": "eigen", "pfa": 0.001, "sigma": 1.0},
    ],
)
@pytest.mark.filterwarnings("ignore:a penalty holds nothing out")
def test_the_model_is_that_of_the_command_line(options, command, tmp_path):
    table, theirs = tmp_path / "windows.csv", tmp_path / "theirs.json"
    groups = (np.arange(len(y)) // 10 * 7) % 20
    pd.DataFrame(X).add_prefix("x").assign(label=y, group=groups).to_csv(table, index=False)
    flags = [part for name, value in options.items() for part in (f"--{name}", value)]
    printed = json.loads(command("train", table, "-o", theirs, "--json", *flags))

    detector = Detector(**options).fit(X, y, groups)
    detector.save(tmp_path / "ours.json")
    assert (tmp_path / "ours.json").read_text() == theirs.read_text()
    assert detector.summary_.items() <= printed.items()
    scored = pd.read_csv(io.StringIO(command("score", theirs, table)))
    loaded = Detector.load(theirs)
    np.testing.assert_allclose(loaded.score_samples(X), scored["score"], rtol=1e-9)
    np.testing.assert_array_equal(loaded.predict(X), scored["detected"])
    assert loaded.pfa == options.get("pfa")


def test_the_decision_is_the_score_less_the_threshold():
    detector = Detector().fit(X, np.array(["noise", "signal"])[y])
    decision = detector.decision_function(NEW_X)
    np.testing.assert_array_equal(decision, detector.score_samples(NEW_X) - detector.threshold_)
    np.testing.assert_array_equal(detector.predict(NEW_X) == "signal", decision > 0)
    assert np.mean((decision > 0) == NEW_Y) > 0.9


def test_layouts_types_threads_and_pickling_change_no_score():
    rounded = np.round(X * 8)
    expected = Detector("eigen").fit(rounded, y).score_samples(rounded)
    unaligned = np.zeros(rounded.nbytes + 1, np.uint8)[1:].view(float).reshape(X.shape)
    unaligned[:] = rounded
    strided = np.repeat(rounded, 2, axis=1)[:, ::2]
    cast = [rounded.astype(dtype) for dtype in ("f4", "i2", ">f8")]
    for rows in [*cast, np.asfortranarray(rounded), strided, unaligned, rounded.tolist()]:
        detector = pickle.loads(pickle.dumps(Detector("eigen", threads=1).fit(rows, y)))
        np.testing.assert_allclose(detector.score_samples(rows), expected, rtol=1e-12)


def test_complex_windows_take_a_real_signal_and_subspace():
    windows = X + 1j * np.random.default_rng(2).standard_normal(X.shape)
    subspace = np.column_stack([chirp(32), np.ones(32)])
    detector = Detector("semiparam", signal=1.5 * chirp(32), subspace=subspace).fit(windows, y)
    assert detector.summary_["complex"]
    assert detector.score(windows.astype("c8").tolist(), y) > 0.9
    with pytest.raises(ValueError, match="32 complex samples"):
        detector.predict(X)


def test_it_works_in_a_grid_search_over_a_pipeline():
    pipeline = make_pipeline(StandardScaler(with_mean=False), Detector())
    search = GridSearchCV(pipeline, {"detector__method": ["energy", "matched"]}, scoring="roc_auc")
    assert search.fit(X, y).best_params_ == {"detector__method": "matched"}


def test_calibration_holds_and_renews_a_rate():
    detector, noise = Detector("matched").fit(X, y), NEW_X[NEW_Y == 0]
    with pytest.raises(ValueError, match="give `pfa`"):
        detector.calibrate(noise)
    assert 0 < detector.calibrate(noise, pfa=0.01).predict(noise).mean() < 0.01
    assert 0 < detector.calibrate(2 * noise).predict(2 * noise).mean() < 0.01
    assert detector.summary_["pfa"] == 0.01


def test_a_note_is_a_warning_at_the_line_of_the_call():
    with pytest.warns(SigdetWarning, match="does not use `gamma`") as caught:
        detector = Detector("energy", gamma=1).fit(X, y)
    with pytest.warns(SigdetWarning, match="far from the training level") as also_caught:
        detector.predict(X * 1000)
    assert {warning.filename for warning in [*caught, *also_caught]} == {__file__}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "magic"}, "not one of auto"),
        ({"pfa": 2}, "pfa: 2 is not a probability"),
        ({"pfa": 1e-4}, "raise `pfa`, or add noise windows"),
        ({"pfa": 0.1, "false_alarms_per_hour": 1}, "not both"),
        ({"sigma": float("nan")}, "`sigma` is NaN"),
        ({"signal": [1, 2]}, "`signal` has 2 real samples"),
        ({"threads": 0}, "threads is 0"),
    ],
)
def test_a_bad_option_is_named(options, message):
    with pytest.raises(ValueError, match=message):
        Detector(**options).fit(X, y)


def test_an_option_of_the_wrong_type_is_named():
    with pytest.raises(TypeError, match="band"):
        Detector(band="wide").fit(X, y)


def test_trouble_with_files_is_an_ordinary_error(tmp_path):
    with pytest.raises(NotFittedError):
        Detector().save(tmp_path / "model.json")
    with pytest.raises(FileNotFoundError):
        Detector.load(tmp_path / "model.json")
    with pytest.raises(OSError, match="absent"):
        Detector("energy").fit(X, y).save(tmp_path / "absent" / "model.json")
    assert not list(tmp_path.iterdir())
    (tmp_path / "cut.json").write_text('{"format": "sigdet-mo')
    with pytest.raises(ValueError, match="not a whole sigdet model"):
        Detector.load(tmp_path / "cut.json")


def test_a_notebook_shows_the_report_once_there_is_one(tmp_path):
    detector = Detector("matched")
    assert "srcdoc" not in detector._repr_mimebundle_()["text/html"]
    detector.fit(X, y).save_report(tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "Validation" in page
    assert f'srcdoc="{html.escape(page)}"' in detector._repr_mimebundle_()["text/html"]
