"""Each reader gives what the format's own library gives."""

import contextlib
import datetime
import json
import struct
import warnings

import mne
import numpy as np
import obspy
import pytest
import samples
import sigmf
import soundfile
import wfdb
from numpy.testing import assert_allclose, assert_array_equal
from samples import START, sound

import sigdet

LOCAL = "2024-05-01T05:30:00.250000"
BLANK = sigdet.Recording(np.zeros(100_000), 360)

pytestmark = pytest.mark.filterwarnings(
    "ignore::DeprecationWarning", "ignore:.*took the sample rate"
)


def marks(*given, **reading):
    return sigdet.read_events(*given, **reading)[["start", "end", "label"]].tolist()


def damaged(path, words="damaged|truncated", **reading):
    with pytest.warns(sigdet.SigdetWarning, match=words) as notes:
        samples = sigdet.read(path, **reading).samples
    assert len({str(note.message) for note in notes}) == len(notes)
    return samples


@pytest.mark.parametrize(
    "subtype", ["PCM_S8", "PCM_U8", "PCM_16", "PCM_24", "PCM_32", "FLOAT", "DOUBLE", "ULAW", "ALAW"]
)
def test_aiff(tmp_path, subtype):
    for endian in ["FILE", "LITTLE"] if subtype in ("PCM_16", "PCM_24", "PCM_32") else ["FILE"]:
        path = samples.audio(tmp_path / "a.aiff", 301, 3, 22_050, subtype=subtype, endian=endian)
        read = sigdet.read(path)
        assert_array_equal(read.samples, soundfile.read(path)[0][:301])
        assert (read.rate, read.start) == (22_050, None)


@pytest.mark.parametrize("ending", ["mp3", "ogg"])
@pytest.mark.parametrize(
    ("count", "channels", "rate"), [(600_000, 2, 44_100), (600_001, 1, 8000), (900, 1, 22_050)]
)
def test_lossy_sound_across_blocks(tmp_path, ending, count, channels, rate):
    path = samples.audio(tmp_path / f"a.{ending}", count, channels, rate)
    read = sigdet.read(path)
    assert_allclose(read.samples, soundfile.read(path, always_2d=True)[0], atol=1e-5)
    assert (len(read.samples), read.rate) == (count, rate)


@pytest.mark.parametrize("ending", ["mp3", "ogg", "flac"])
def test_sound_keeps_its_time_past_damage(tmp_path, ending):
    options = {"bitrate_mode": "CONSTANT", "compression_level": 0.5} if ending == "mp3" else {}
    path = samples.audio(tmp_path / f"a.{ending}", 400_000, 1, 32_000, **options)
    whole, data = sigdet.read(path).samples, path.read_bytes()
    middle = len(data) // 2
    path.write_bytes(data[:middle] + bytes(2000) + data[middle + 2000 :])
    struck = damaged(path)
    assert 0 < np.isnan(struck).mean() < 0.2
    assert_allclose(struck[-100_000:], whole[-100_000:], atol=1e-5)
    path.write_bytes(data[:middle])
    cut = damaged(path)
    assert 150_000 < len(cut) < 210_000
    assert_allclose(cut, whole[: len(cut)], atol=1e-5)


def test_clocks_of_recorders(tmp_path):
    with pytest.warns(sigdet.SigdetWarning, match="10 times slower"):
        read = sigdet.read(samples.bat(tmp_path / "20200101_000000.wav"))
    assert (read.rate, read.start) == (384_000, LOCAL + "-07:00")

    with soundfile.SoundFile(tmp_path / "moth.wav", "w", 8000, 1) as file:
        file.comment = "Recorded at 05:30:00 01/05/2024 (UTC+5:30) by AudioMoth 24F3 at medium gain"
        file.write(sound(100))
    assert sigdet.read(tmp_path / "moth.wav").start == "2024-05-01T05:30:00.000000+05:30"

    since_midnight = struct.pack("<Q", (5 * 3600 + 30 * 60) * 8000 + 2000)
    chunk = b"bext" + struct.pack("<I", 602) + bytes(320) + b"2024-05-0105:30:00" + since_midnight
    plain = samples.audio(tmp_path / "plain.wav").read_bytes()
    (tmp_path / "bwf.wav").write_bytes(plain[:12] + chunk + bytes(256) + plain[12:])
    assert sigdet.read(tmp_path / "bwf.wav").start == LOCAL
    assert sigdet.read(tmp_path / "bwf.wav", utc_offset=2).start == LOCAL + "+02:00"

    for name, start in [
        ("SMU01_20240501_053000", "2024-05-01T05:30:00.000000"),
        ("site 7 2024-05-01 05.30.00-0001", "2024-05-01T05:30:00.000000"),
        ("20240501T053000Z_a", "2024-05-01T05:30:00.000000Z"),
        ("20240501T053000+1000", "2024-05-01T05:30:00.000000+10:00"),
        ("20241301_053000", None),
        ("120240501053000", None),
    ]:
        assert sigdet.read(samples.audio(tmp_path / f"{name}.wav", 10)).start == start, name


def assert_is_stream(read, stream):
    stream = stream.copy().merge().sort()
    start, end = min(t.stats.starttime for t in stream), max(t.stats.endtime for t in stream)
    stream.trim(start, end, pad=True)
    expected = [np.ma.filled(own.data.astype(float), np.nan) for own in stream]
    assert_array_equal(read.samples, np.column_stack(expected))
    assert list(read.channels) == [own.stats.channel for own in stream]
    assert (read.rate, obspy.UTCDateTime(read.start)) == (stream[0].stats.sampling_rate, start)


CODINGS = [
    ("STEIM1", "i4"),
    ("STEIM2", "i4"),
    ("INT32", "i4"),
    ("FLOAT32", "f4"),
    ("FLOAT64", "f8"),
]


@pytest.mark.parametrize(("encoding", "dtype"), [*CODINGS, ("INT16", "i2")])
@pytest.mark.parametrize(("order", "size"), [(">", 256), ("<", 4096)])
def test_miniseed_2(tmp_path, encoding, dtype, order, size):
    path = samples.miniseed(tmp_path / "a", encoding, dtype, byteorder=order, reclen=size)
    assert_is_stream(sigdet.read(path), obspy.read(path))


@pytest.mark.parametrize(("encoding", "dtype"), CODINGS)
def test_miniseed_3(tmp_path, encoding, dtype):
    path = samples.miniseed3(tmp_path / "a", encoding, dtype)
    assert path.read_bytes().startswith(b"MS\x03")
    assert_is_stream(sigdet.read(path), samples.stream(dtype))


@pytest.mark.parametrize("form", ["MSEED", "SAC"])
def test_components_in_several_files(tmp_path, form):
    stream = samples.stream(np.float32).select(channel="HH[NE]") + samples.stream(np.float32)[0]
    for own in stream:
        (tmp_path / own.stats.channel).mkdir()
        own.write(str(tmp_path / own.stats.channel / f"{own.id}.D.2024.122"), form)
    assert_is_stream(sigdet.read(tmp_path), stream)
    assert list(sigdet.read(tmp_path, channel="Z").channels) == ["HHZ"]


@pytest.mark.parametrize("write", [samples.miniseed, samples.miniseed3])
def test_damaged_miniseed_loses_one_record(tmp_path, write):
    path = write(tmp_path / "a.mseed")
    whole, data = sigdet.read(path).samples, path.read_bytes()
    second = 512 if write is samples.miniseed else data.index(b"MS\x03", 3)
    for place in [second + 2 + 4 * (write is samples.miniseed), second + 300]:
        path.write_bytes(data[:place] + b"\x55" + data[place + 1 :])
        struck = damaged(path)
        lost = np.isnan(struck) & ~np.isnan(whole)
        assert 0 < lost.sum() < 500
        assert_array_equal(struck[~lost], whole[~lost])


@pytest.mark.parametrize(("rate", "order"), [(40.0, "<"), (0.1, ">"), (300.0, "<")])
def test_sac(tmp_path, rate, order):
    path = samples.sac(tmp_path / "a.z", rate, order)
    read = sigdet.read(path)
    assert_array_equal(read.samples[:, 0], obspy.read(path)[0].data)
    assert read[1:] == (rate, ["HHZ"], LOCAL + "Z", ["XX.ABC."])
    path.write_bytes(path.read_bytes()[:-6])
    assert len(damaged(path)) == 298


@pytest.mark.parametrize("form", ["16", "24", "32", "80", "212", "508", "516", "524"])
def test_wfdb(tmp_path, form):
    path = samples.record(tmp_path / "a.hea", form)
    expected = wfdb.rdrecord(str(tmp_path / "a"))
    for name in [path, tmp_path / "a", tmp_path / "a.dat"]:
        read = sigdet.read(name)
        assert_allclose(read.samples, expected.p_signal, rtol=1e-14)
        assert read[1:4] == (360, expected.sig_name, LOCAL)


@pytest.mark.parametrize(
    "storage", ["61", "160", "310", "311", "16+10", "212:3", "16x2", "212x3", "8"]
)
def test_wfdb_forms_that_its_library_only_reads(tmp_path, storage):
    (tmp_path / "a.dat").write_bytes(np.random.default_rng(0).bytes(3000))
    lines = [f"a.dat {storage} 100(3)/mV 12 0 7 0 0 {name}" for name in "xy"]
    (tmp_path / "a.hea").write_text("\n".join(["# a comment", "a 2 250 201", *lines]))
    if storage == "8":
        with pytest.raises(ValueError, match="format 8 is not read"):
            sigdet.read(tmp_path / "a.hea")
        return
    expected = wfdb.rdrecord(str(tmp_path / "a"), smooth_frames=False).e_p_signal
    # Past the last frame, the library gives nothing for a signal that lags.
    kept = slice(-3) if ":" in storage else slice(None)
    assert_allclose(sigdet.read(tmp_path / "a.hea").samples[kept], np.column_stack(expected)[kept])


def test_wfdb_of_segments(tmp_path):
    for name in "bc":
        samples.record(tmp_path / f"{name}.hea", "16")
    (tmp_path / "a.hea").write_text("a/3 3 360 2502\nb 1001\n~ 500\nc 1001\n")
    part = wfdb.rdrecord(str(tmp_path / "b")).p_signal
    expected = np.concatenate([part, np.full((500, 3), np.nan), part])
    assert_allclose(sigdet.read(tmp_path).samples, expected, rtol=1e-14)


@pytest.mark.parametrize("options", [{}, {"fs": 1000}])
def test_wfdb_annotations(tmp_path, options):
    path = samples.beats(tmp_path / "a.atr", **options)
    read = wfdb.rdann(str(tmp_path / "a"), "atr")
    times = read.sample / options.get("fs", 360)
    expected = list(zip(times, times, read.symbol, strict=True))
    assert marks(BLANK, path, label="+") == expected
    with pytest.warns(sigdet.SigdetWarning, match="1 remark"):
        assert marks(BLANK, path) == expected[1:]


@pytest.mark.parametrize(
    ("name", "datatype", "channels"),
    [
        ("a.sigmf-meta", "cf32_le", 1),
        ("a.sigmf-meta", "ci16_be", 2),
        ("a.sigmf-meta", "cu8", 1),
        ("a.sigmf-meta", "rf64_be", 1),
        ("a.sigmf", "ci16_le", 1),
    ],
)
def test_sigmf(tmp_path, name, datatype, channels):
    path = samples.capture(tmp_path / name, datatype, channels)
    read = sigdet.read(path)
    expected = sigmf.fromfile(path).read_samples()
    assert_allclose(read.samples, expected.reshape(500, channels), atol=1e-7)
    assert (read.rate, read.start) == (1e6, LOCAL + "Z")
    low = -1e5 if datatype[0] == "c" else 0
    assert sigdet.read_events(path).tolist() == [(100e-6, 150e-6, "burst", low, 2e5)]


def test_sigmf_with_headers_in_another_file(tmp_path):
    (tmp_path / "b.bin").write_bytes(b"HH\x01\x02\x03\x04HHH\x05\x06T")
    described = {"core:datatype": "ri8", "core:dataset": "b.bin", "core:trailing_bytes": 1}
    captures = [{"core:sample_start": at, "core:header_bytes": n} for at, n in [(0, 2), (4, 3)]]
    (tmp_path / "a.sigmf-meta").write_text(json.dumps({"global": described, "captures": captures}))
    assert (128 * sigdet.read(tmp_path, rate=1).samples[:, 0]).tolist() == [1, 2, 3, 4, 5, 6]


def test_raw_files_by_name(tmp_path):
    pairs = (sound(100, 2) * 100).astype("<i2")
    expected = (pairs[:, :1] + 1j * pairs[:, 1:]) / 32768
    for name, data, reading in [
        ("g001_433.92M_250k.cs16", pairs, {}),
        ("HackRF-433_920MHz-250KSps.complex32s", pairs, {}),
        ("gqrx_20240501_053000_433920000_250000_fc.raw", expected.astype("<c8"), {}),
        ("a.bin", pairs, {"raw": "cs16", "rate": 250e3}),
    ]:
        data.tofile(tmp_path / name)
        read = sigdet.read(tmp_path / name, **reading)
        assert_array_equal(read.samples, expected)
        assert read.rate == 250e3
    with pytest.raises(ValueError, match="give `raw`"):
        sigdet.read(tmp_path / "a.bin")


def test_edf(tmp_path):
    path = samples.edf(tmp_path / "a.edf")
    read, raw = sigdet.read(path), mne.io.read_raw_edf(path, verbose="error")
    assert_allclose(read.samples * [1e-6, 1e-3], raw.get_data().T, atol=1e-15)
    assert read[1:4] == (200, raw.ch_names, LOCAL)
    assert marks(path) == marks(raw) == [(0.5, 1.75, "épi"), (3.0, 3.0, "spike")]


@pytest.mark.parametrize(
    ("data", "options"),
    [
        (sound(2000, 3), {}),
        (sound(2000, 3).T.astype(">f4"), {}),
        ((sound(300_000, 3) * 1e4).astype("i2"), {"compression": "gzip", "shuffle": True}),
        (sound(300_000, 2).T, {"chunks": (1, 7000), "libver": "latest", "fletcher32": True}),
        (sound(2000, 2).view(complex)[:, 0].astype("c8"), {"chunks": (300,), "maxshape": (None,)}),
    ],
)
def test_hdf5(tmp_path, data, options):
    read = sigdet.read(samples.hdf5(tmp_path / "a.h5", data, **options))
    assert_array_equal(read.samples.squeeze(), data if len(data) > 3 else data.T)
    assert (read.rate, read.start) == (250, LOCAL)


def test_mat_7_3(tmp_path, command):
    read = sigdet.read(samples.matlab(tmp_path / "a.mat"))
    assert_array_equal(read.samples, sound(3000, 2))
    assert read.rate == 360
    wave = sound(20_000, 2).view(complex)
    path = samples.matlab(tmp_path / "b.mat", data={"iq": wave, "other": sound(9000)})
    assert_array_equal(sigdet.read(path, variable="data.iq", rate=1).samples, wave)
    with pytest.raises(ValueError, match='"data.iq", "data.other" with `variable`'):  # noqa: RUF043
        sigdet.read(path)

    labels = np.arange(60) % 2
    windows = np.random.default_rng(0).standard_normal((60, 8)) + 3 * labels[:, np.newaxis]
    path = samples.matlab(tmp_path / "c.mat", X=windows, y=labels)
    model = tmp_path / "model.json"
    assert json.loads(command("train", path, "-o", model, "--json"))["window"] == 8


@pytest.mark.parametrize("form", ["long_textgrid", "short_textgrid"])
def test_textgrid(tmp_path, form):
    path = samples.praat(tmp_path / "a.TextGrid", form)
    calls = [(2e-5, 1.5, 'a "b"'), (2, 3, "é 4")]
    with pytest.warns(sigdet.SigdetWarning, match="tiers"):
        assert marks(BLANK, path) == [*calls, (4.25, 4.25, "c")]
    path.write_bytes(path.read_text("utf-8").encode("utf-16"))
    assert marks(BLANK, path, label_column="calls") == calls


@pytest.mark.filterwarnings("ignore:.*above the table")
def test_workbook(tmp_path):
    path = tmp_path / "a.xlsx"
    assert marks(BLANK, samples.workbook(path)) == [(1.5, 2, "owl, tawny")]
    rows = [("start", "end"), (datetime.time(0, 1, 2, 500_000), datetime.timedelta(seconds=63))]
    assert marks(BLANK, samples.workbook(path, rows)) == [(62.5, 63, "")]
    rows = [("time", "label"), (START + datetime.timedelta(seconds=2.5), "a")]
    assert marks(BLANK._replace(start=LOCAL), samples.workbook(path, rows)) == [(2.5, 2.5, "a")]


@pytest.mark.parametrize("name", samples.EVERY_KIND)
def test_mutated_files_are_read_or_refused(tmp_path, name):
    path = samples.EVERY_KIND[name](tmp_path / name)
    whole, random = np.frombuffer(path.read_bytes(), np.uint8), np.random.default_rng(0)
    for _ in range(150):
        # Headers are at the start, so most changes go there.
        data, places = whole.copy(), (len(whole) * random.random(3) ** 3).astype(int)
        data[places] = random.choice([0, 1, 57, 127, 128, 255, *random.bytes(3)], 3)
        data[: len(data) if random.random() < 0.8 else random.integers(len(data))].tofile(path)
        for read in (lambda: sigdet.read(path, threads=1), lambda: marks(BLANK, path)):
            with contextlib.suppress(ValueError, OSError), warnings.catch_warnings():
                warnings.simplefilter("ignore")
                read()
    whole.tofile(path)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        assert len(marks(BLANK, path) if path.suffix in ".atr.TextGrid.xlsx" else sigdet.read(path))


def test_flac_whose_channels_change_is_read_up_to_there_and_the_rest_is_reported(tmp_path):
    def encoded(channels):
        soundfile.write(tmp_path / "a.flac", sound(8192, channels), 8000)
        return bytearray((tmp_path / "a.flac").read_bytes())

    mono, stereo = encoded(1), encoded(2)
    # Such a stream cannot state its length.
    mono[22:26] = bytes(4)
    (tmp_path / "a.flac").write_bytes(mono + stereo[stereo.index(b"\xff\xf8", 42) :])
    with pytest.warns(sigdet.SigdetWarning, match="what followed is lost"):
        assert len(sigdet.read(tmp_path / "a.flac").samples) == 8192
