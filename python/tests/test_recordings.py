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
    assert list(table) == ["file", "channel", *TIMES, "label", "time"]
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
        (SAMPLES.reshape(-1, 2, 2), EVENTS, "a row for each sample"),
        ([SAMPLES, NOISE], [EVENTS], "2 recordings and 1 tables"),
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


def test_the_peaks_of_the_trace_are_the_events(scanner):
    filters = Detector("eigen").fit_recording(SAMPLES, EVENTS, rate=RATE)
    for detector in (scanner, filters):
        times, scores = detector.score_trace(SAMPLES, rate=RATE)
        found = detector.scan(SAMPLES, rate=RATE)
        inside = (found["start"][:, None] <= times) & (times <= found["end"][:, None])
        assert len(found) == len(EVENTS)
        assert np.array_equal(np.where(inside, scores, -np.inf).max(1), found["score"])


def test_a_threshold_can_be_set_and_is_saved(tmp_path):
    detector = Detector("eigen", rate=RATE).fit_recording(SAMPLES, EVENTS)
    fourth = np.sort(detector.scan(SAMPLES)["score"])[-4]
    detector.set_threshold(fourth).save(tmp_path / "model.json")
    assert len(Detector.load(tmp_path / "model.json").scan(SAMPLES, rate=RATE)) == 3
    for wrong, message in ((np.nan, "finite"), ({"owl": 1}, "no kind")):
        with pytest.raises(ValueError, match=message):
            detector.set_threshold(wrong)


def test_each_recording_is_left_out_of_its_own_model():
    recordings, events = zip(*(draw_recording(20, seed) for seed in range(3)), strict=True)
    results = Detector("eigen", rate=RATE).leave_one_out(recordings, events)
    others = Detector("eigen", rate=RATE).fit_recording(recordings[1:], events[1:])
    assert results["files"][0] == others.evaluate_recording(recordings[0], events[0])["files"][0]
    assert results["hits"] + results["misses"] == sum(map(len, events))


def test_a_checked_scan_is_a_table_of_events(scanner):
    checked = pd.DataFrame(scanner.scan(SAMPLES, rate=RATE))
    checked["verdict"] = pd.array([False, None] + [True] * (len(checked) - 2), "boolean")
    with pytest.warns(UserWarning, match="left out 1 detections"):
        results = scanner.evaluate_recording(
            SAMPLES, [EVENTS[2:5], checked], rate=RATE, marked="some"
        )
    assert [results[key] for key in ("hits", "false_alarms", "misses")] == [len(checked) - 2, 1, 0]


def test_folders_of_clips_teach_their_kinds(tmp_path):
    for folder in ("chirp", "background"):
        (tmp_path / folder).mkdir()
    write_wav(tmp_path / "background/quiet.wav", NOISE)
    for number, (start, end) in enumerate(np.round(EVENTS * RATE).astype(int)):
        write_wav(tmp_path / f"chirp/{number}.wav", SAMPLES[start:end])
    samples, events = draw_recording(20, seed=9)
    found = Detector("eigen").fit_clips(tmp_path).scan(samples, rate=RATE)
    assert found["label"].tolist() == ["chirp"] * len(events)
