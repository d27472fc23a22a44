"""Each field's archive, and its objects, from training to a list of events."""

import datetime
import json
import re
import subprocess

import mne
import numpy as np
import obspy
import pandas as pd
import pytest
import samples
import sigmf
import soundfile
import wfdb
from conftest import RATE, ROOT, draw_recording
from praatio import textgrid

import sigdet

START = pd.Timestamp(samples.START).floor("s")

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning")


def bursts(count, length, seed, channels=1, every=10):
    """Noise with a burst of `length` samples in each stretch of `every` lengths, and the starts."""
    random = np.random.default_rng(seed)
    starts = np.arange(2 * length, count - 3 * length, every * length)
    starts += random.integers(length, size=len(starts))
    values = random.standard_normal((count, channels))
    burst = 5 * np.hanning(length) * np.sin(np.arange(length) * 0.9)
    for start in starts:
        values[start : start + length] += burst[:, np.newaxis]
    return values, starts


def assert_finds(events, times, tolerance):
    """Nearly all of the times, and nearly nothing else."""
    apart = np.abs(np.subtract.outer(np.asarray(events), np.asarray(times)))
    assert (apart.min(axis=0) < tolerance).mean() > 0.9
    assert abs(len(events) - len(times)) <= len(times) // 10


def seconds(times):
    return (pd.to_datetime(times).dt.tz_localize(None) - START).dt.total_seconds()


def season(folder):
    """Returns the check of what the recipe wrote."""
    times = []
    for night in range(2):
        values, starts = bursts(80 * RATE, 200, night, every=20)
        (card := folder / f"season/pond/card{night}").mkdir(parents=True)
        (card / "CONFIG.TXT").write_text("Device ID : 24F3\nSample rate (Hz) : 2000\n")
        for part in range(4):
            name = card / f"{START + pd.Timedelta(days=night, seconds=20 * part):%Y%m%d_%H%M%S}.WAV"
            soundfile.write(name, values[20 * RATE * part :][: 20 * RATE] / 20, RATE)
            own = starts[starts // (20 * RATE) == part] / RATE % 20
            rows = "".join(f"1\t1\t{start}\t{start + 0.1}\towl\n" for start in own)
            header = "Selection\tChannel\tBegin Time (s)\tEnd Time (s)\tSpecies\n"
            if night == 0:
                name.with_suffix(".Table.1.selections.txt").write_text(header + rows)
        times += list(starts / RATE + 86_400 * night)
    events = lambda: pd.read_csv(folder / "owls.csv")  # noqa: E731
    return lambda: assert_finds(seconds(events()["time"]), times, 0.1)


def network(folder):
    picks = []
    for seed, station in enumerate(["ABC", "DEF"]):
        values, starts = bursts(60_000, 100, seed, 3, every=20)
        for column, code in enumerate(["HHE", "HHN", "HHZ"]):
            (own := folder / f"archive/2024/XX/{station}/{code}.D").mkdir(parents=True)
            for day, part in enumerate(np.split(values[:, column], [31_000 + 40 * column])):
                after = day * (310 + 0.4 * column) - 0.25
                trace = samples.trace((100 * part).astype(np.int32), code, after, station)
                trace.write(str(own / f"{trace.id}.D.2024.12{day}"), "MSEED")
        picks += [(station, START + pd.Timedelta(seconds=at / 100 + 0.5)) for at in starts]
    table = pd.DataFrame(picks, columns=["station", "time"])
    table.to_csv(folder / "picks.csv", index=False)

    def check():
        found = pd.read_csv(folder / "quakes.csv")
        for station, own in table.groupby("station"):
            times = seconds(found["time"][found["file"].str.contains(station)])
            assert_finds(times, seconds(own["time"]), 1.0)

    return check


def ecg(folder):
    for seed, name in enumerate(["train/100", "train/101", "test/200"]):
        (own := folder / "mitdb" / name).parent.mkdir(parents=True, exist_ok=True)
        values, starts = bursts(20_000, 40, seed, 2)
        where = {"write_dir": str(own.parent)}
        wfdb.wrsamp(own.name, 360, ["mV"] * 2, ["MLII", "V5"], values, fmt=["212"] * 2, **where)
        wfdb.wrann(own.name, "atr", np.r_[1, starts + 20], ["+"] + ["V"] * len(starts), **where)

    def check():
        assert json.loads((folder / "beats.json").read_text())["f1"] > 0.9

    return check


def radio(folder):
    for seed, name in enumerate(["marked.sigmf-data", "new.cu8"]):
        values, starts = bursts(100_000, 200, seed, 2)
        (values * 12 + 128).astype("u1").tofile(folder / name)
        if seed == 0:
            described = {"core:datatype": "cu8", "core:sample_rate": 2e6}
            file = sigmf.SigMFFile(data_file=folder / name, global_info=described)
            file.add_capture(0, {"core:frequency": 433e6})
            for start in starts:
                file.add_annotation(int(start), 200, {"core:label": "burst"})
            file.tofile(folder / "marked.sigmf-meta")

    def check():
        written = sigmf.fromfile(folder / "found.sigmf-meta")
        written.validate()
        found = written.get_annotations()
        assert_finds([own["core:sample_start"] for own in found], starts, 100)
        assert {own["core:label"] for own in found} == {"burst"}

    return check


@pytest.mark.parametrize(("place", "prepare"), list(enumerate([season, network, ecg, radio])))
def test_the_recipes_run(tmp_path, binary, place, prepare):
    check = prepare(tmp_path)
    text = (ROOT / "docs/recipes.md").read_text(encoding="utf-8")
    script = re.findall(r"^```sh\n(.*?)^```", text, re.DOTALL | re.MULTILINE)[place]
    path = {"PATH": f"{binary.parent}:/usr/bin:/bin"}
    done = subprocess.run(["sh", "-ec", script], cwd=tmp_path, env=path, capture_output=True)
    assert done.returncode == 0, done.stderr
    check()


def test_events_are_written_as_a_textgrid(tmp_path, scanner, command):
    values, _ = draw_recording(20, seed=2)
    soundfile.write(tmp_path / "a.wav", values, RATE)
    scanner.save(tmp_path / "model.json")
    command("scan", tmp_path / "model.json", tmp_path / "a.wav", "-o", tmp_path / "a.TextGrid")
    grid = textgrid.openTextgrid(str(tmp_path / "a.TextGrid"), includeEmptyIntervals=False)
    found = scanner.scan(tmp_path / "a.wav")[["start", "end"]].tolist()
    np.testing.assert_allclose([own[:2] for own in grid.getTier("event").entries], found)
    assert (len(found), grid.maxTimestamp) == (9, 20)


def test_a_stream_is_scanned_as_its_file_is(tmp_path, scanner):
    values = [(draw_recording(20, seed)[0] * 32768).astype(np.int32) for seed in (2, 3, 4)]
    parts = zip(values, [0, 25, 3], ["ABC", "ABC", "DEF"], strict=True)
    stream = obspy.Stream([samples.trace(own, "GHZ", at, name, RATE) for own, at, name in parts])
    stream.write(str(tmp_path / "a.mseed"), "MSEED")
    with pytest.warns(sigdet.SigdetWarning, match="missing samples"):
        found = [scanner.scan(own) for own in (stream, tmp_path / "a.mseed")]
    columns = ["channel", "start", "score", "time"]
    assert found[0][columns].tolist() == found[1][columns].tolist()
    assert found[0]["channel"].tolist() == ["XX.ABC.:GHZ"] * 18 + ["XX.DEF.:GHZ"] * 9
    first = scanner.scan(stream[0])[0]
    assert obspy.UTCDateTime(first["time"]) == stream[0].stats.starttime + first["start"]


def test_marks_come_in_many_forms():
    recording = sigdet.Recording(np.zeros((2, 1000)), 100, start=str(START))
    dates = START + pd.to_timedelta([1.5, 4], "s")
    points, spans = [(1.5, 1.5), (4, 4)], [(1.5, 2), (4, 4.25)]
    for events, expected in [
        ([1.5, 4], points),
        (dates, points),
        (dates.to_pydatetime().tolist(), points),
        ({"onset": [1.5, 4], "duration": [0.5, 0.25]}, spans),
        (pd.DataFrame({"time": dates, "duration": pd.to_timedelta([0.5, 0.25], "s")}), spans),
        (mne.Annotations([1.5, 4], [0.5, 0.25], "a"), spans),
    ]:
        assert sigdet.read_events(recording, events)[["start", "end"]].tolist() == expected
    picks = [obspy.UTCDateTime(date) for date in dates]
    assert sigdet.read_events(recording, picks, utc_offset=0)["start"].tolist() == [1.5, 4]
    assert sigdet.read_events(recording, [150, 400], time_unit="samples")["start"][1] == 4


@pytest.mark.parametrize("date", [None, samples.START.replace(tzinfo=datetime.timezone.utc)])
def test_a_cropped_raw_keeps_its_marks_names_and_clock(scanner, date):
    values, events = draw_recording(30, seed=2)
    info = mne.create_info(["trigger", "Cz", "loose"], RATE, ["stim", "eeg", "eeg"])
    info["bads"] = ["loose"]
    raw = mne.io.RawArray(np.tile(values, (3, 1)), info, verbose="error").set_meas_date(date)
    raw.set_annotations(mne.Annotations(events[:, 0], 0.1, "call")).crop(10.75)
    later = events[events[:, 0] > 10.75] - 10.75
    np.testing.assert_allclose(sigdet.read_events(raw)["start"], later[:, 0], atol=1e-6)
    assert scanner.evaluate_recording(raw)["f1"] == 1
    first = scanner.scan(raw)[0]
    assert first["channel"] == "Cz"
    expected = date and date + datetime.timedelta(seconds=10.75 + first["start"])
    assert (pd.Timestamp(first["time"]) == expected) if date else first["time"] == ""


def test_a_list_of_arrays_is_scanned_in_either_orientation(scanner):
    values = [draw_recording(10, seed)[0] for seed in (2, 3)]
    found = scanner.scan([values[0][np.newaxis], values[1][:, np.newaxis]], rate=RATE)
    assert found["file"].tolist() == ["samples[0]"] * 4 + ["samples[1]"] * 4
    assert found["start"][4:].tolist() == scanner.scan(values[1], rate=RATE)["start"].tolist()
