import copy

import numpy as np
import pandas as pd
import pytest
from conftest import RATE, draw_recording, write_wav

from sigdet import Detector, SigdetWarning

SAMPLES, EVENTS = draw_recording(40, seed=1)
NEW_SAMPLES, NEW_EVENTS = draw_recording(30, seed=2)
NOISE, _ = draw_recording(60, seed=3, calls=False)
TIMES = ["start", "end", "score"]


def test_a_scan_finds_each_event(scanner):
    table = pd.DataFrame(scanner.scan(NEW_SAMPLES, rate=RATE))
    assert list(table) == ["file", "channel", *TIMES, "label"]
    np.testing.assert_allclose((table.start + table.end) / 2, NEW_EVENTS.mean(axis=1), atol=0.05)
    assert list(pd.DataFrame(scanner.scan([]))) == list(table)


def test_arrays_and_files_mix_and_agree_with_the_command_line(command, tmp_path):
    song, noise = write_wav(tmp_path / "a.wav", SAMPLES), write_wav(tmp_path / "b.wav", NOISE)
    marks, table = tmp_path / "a.csv", pd.DataFrame(EVENTS, columns=["start", "end"])
    table.to_csv(marks, index=False)
    model, ours = tmp_path / "model.json", tmp_path / "ours.json"
    command("train", song, "--events", marks, "--noise", noise, "--method", "eigen", "-o", model)
    for recordings, events, background in [
        (song, marks, noise),
        (SAMPLES, EVENTS[::-1].tolist(), NOISE),
        (SAMPLES, str(marks), [noise]),
        ([song, NOISE], [table, None], []),
    ]:
        Detector("eigen", rate=RATE).fit_recording(recordings, events, noise=background).save(ours)
        assert ours.read_text() == model.read_text()

    stereo = write_wav(tmp_path / "c.wav", NEW_SAMPLES, NEW_SAMPLES[::-1] + NEW_SAMPLES / 2)
    command("scan", model, song, stereo, "-o", tmp_path / "events.csv")
    theirs = pd.read_csv(tmp_path / "events.csv", dtype={"channel": str}, keep_default_na=False)
    events = pd.DataFrame(Detector.load(model).scan([song, stereo]))
    pd.testing.assert_frame_equal(events, theirs, check_dtype=False, atol=1e-3)


def test_several_kinds_in_several_channels_agree_with_the_command_line(command, tmp_path):
    def record(seed):
        random = np.random.default_rng(seed)
        samples, starts = random.standard_normal((40 * RATE, 3)), 0.4 + 0.65 * np.arange(60)
        for index, start in enumerate(starts):
            samples[int(start * RATE) :][: RATE // 10, index % 3] += 3 * np.sin(
                np.arange(RATE // 10)
            )
        labels = ["left", "right", "other"] * 20
        return samples, pd.DataFrame({"start": starts, "end": starts + 0.1, "label": labels})

    (samples, marks), (new_samples, new_marks) = record(0), record(1)
    detector = Detector(rate=RATE)
    with pytest.warns(SigdetWarning, match='"other" as background'):
        detector.fit_recording(samples, marks, label=["left", "right"])
    assert list(detector.thresholds_) == ["left", "right"]
    assert detector.scan(new_samples)["label"].tolist() == ["left", "right"] * 20
    results = detector.evaluate_recording(new_samples, new_marks[new_marks.label != "other"])
    assert results["overlap_f1"] == 1
    assert [kind["hits"] for kind in results["kinds"]] == [20, 20]

    recording, table, model = (tmp_path / name for name in ("a.npy", "a.csv", "model.json"))
    np.save(recording, samples)
    marks.to_csv(table, index=False)
    labels = ["--label", "left", "--label", "right"]
    command("train", recording, "--events", table, "--rate", str(RATE), *labels, "-o", model)
    detector.save(tmp_path / "ours.json")
    assert (tmp_path / "ours.json").read_text() == model.read_text()


def test_a_model_from_integers_finds_the_same_events_in_scaled_sound():
    detector = Detector(rate=RATE).fit_recording(
        (3000 * SAMPLES / SAMPLES.max()).astype("i2"), EVENTS
    )
    found = detector.scan(1e-4 * NEW_SAMPLES)
    np.testing.assert_allclose(found[["start", "end"]].tolist(), NEW_EVENTS, atol=0.03)


def test_a_channel_of_a_file_scans_as_its_array_does(scanner, tmp_path):
    path = write_wav(tmp_path / "stereo.wav", NOISE[: len(NEW_SAMPLES)], NEW_SAMPLES)
    expected = scanner.scan(NEW_SAMPLES.tolist(), rate=RATE)[TIMES]
    for paths in (path, [path], tmp_path.glob("*.wav"), pd.Series([str(path)])):
        np.testing.assert_array_equal(scanner.scan(paths, channel=2)[TIMES], expected)


def test_a_bad_file_is_an_error_unless_it_may_be_skipped(scanner, tmp_path):
    paths = [tmp_path / "absent.wav", write_wav(tmp_path / "a.wav", NEW_SAMPLES)]
    with pytest.raises(FileNotFoundError, match=r"absent\.wav"):
        scanner.scan(paths)
    with pytest.warns(SigdetWarning, match=r"absent\.wav"):
        assert len(scanner.scan(paths, skip_failures=True)) == len(NEW_EVENTS)


def test_calibration_promises_an_hourly_rate(scanner):
    detector = copy.copy(scanner).calibrate_recording(NOISE, rate=RATE, false_alarms_per_hour=1200)
    assert detector.summary_["false_alarms_per_hour"] == 1200
    assert 0 < len(detector.scan(NOISE, rate=RATE)) < 20


@pytest.mark.parametrize(
    ("recordings", "events", "message"),
    [
        (SAMPLES, EVENTS.T, "rows of"),
        (SAMPLES, EVENTS + 100, "0 usable events"),
        (SAMPLES, EVENTS * [1, np.nan], "events: line 2"),
        (SAMPLES, pd.DataFrame(EVENTS, columns=["a", "b"]), "no column gives the times"),
        (SAMPLES.reshape(2, -1), EVENTS, "a row for each sample"),
        (SAMPLES.reshape(-1, 2, 2), EVENTS, "a row for each sample"),
        ([SAMPLES, NOISE], [EVENTS], "2 recordings, but events for 1"),
        ([], [], "no recordings"),
    ],
)
@pytest.mark.filterwarnings("ignore::sigdet.SigdetWarning")
def test_bad_recordings_are_refused(recordings, events, message):
    with pytest.raises(ValueError, match=message):
        Detector(rate=RATE).fit_recording(recordings, events)


def test_an_array_needs_a_usable_rate(scanner):
    for reading in ({}, {"rate": 0}, {"rate": np.nan}):
        with pytest.raises(ValueError, match="rate"):
            scanner.scan(SAMPLES, **reading)
    with pytest.raises(TypeError, match="'rat'"):
        scanner.scan(SAMPLES, rat=RATE)
