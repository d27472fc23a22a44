"""Files of every format, written by the libraries that users write them with."""

import datetime

import edfio
import guano
import h5py
import hdf5storage
import numpy as np
import obspy
import openpyxl
import pymseed
import sigmf
import soundfile
import wfdb
from praatio import textgrid

START = datetime.datetime(2024, 5, 1, 5, 30, 0, 250_000)


def sound(count, channels=1):
    time = np.arange(count)[:, np.newaxis]
    noise = np.random.default_rng(count).standard_normal((count, channels))
    return 0.3 * np.sin(time * (0.05 + 0.02 * np.arange(channels))) + 0.05 * noise


def counts(count, seed=0):
    """A walk whose steps take from 2 to 24 bits, so that Steim needs every size of difference."""
    random = np.random.default_rng(seed)
    sizes = 2 ** np.repeat(random.integers(1, 24, count // 16 + 1), 16)[:count]
    return np.cumsum(random.integers(-sizes, sizes) // 2).astype(np.int32)


def audio(path, count=3000, channels=2, rate=8000, **options):
    # libsndfile's Vorbis encoder overflows its stack on a long write.
    with soundfile.SoundFile(path, "w", rate, channels, **options) as file:
        for block in np.array_split(sound(count, channels), count // 50_000 + 1):
            file.write(block)
    return path


def bat(path):
    file = guano.GuanoFile(str(audio(path, rate=38_400)))
    file["Timestamp"] = START.replace(tzinfo=datetime.timezone(datetime.timedelta(hours=-7)))
    file["TE"], file["Samplerate"] = 10, 384_000
    file.write(make_backup=False)
    return path


def trace(data, channel="HHZ", after=0.0, station="ABC", rate=100.0):
    start = obspy.UTCDateTime(START) + after
    header = {"network": "XX", "station": station, "channel": channel, "starttime": start}
    return obspy.Trace(data, header | {"sampling_rate": rate})


def stream(dtype=np.int32):
    """Three components that start at different times, one of them with a gap."""
    data = [counts(1500, seed).astype(dtype) for seed in range(4)]
    parts = zip(data, ["HHZ", "HHZ", "HHN", "HHE"], [0, 20, 0.5, 1], strict=True)
    return obspy.Stream([trace(*part) for part in parts])


def miniseed(path, encoding="STEIM2", dtype=np.int32, **options):
    stream(dtype).write(str(path), "MSEED", encoding=encoding, **({"reclen": 512} | options))
    return path


def miniseed3(path, encoding="STEIM2", dtype=np.int32):
    traces = pymseed.MS3TraceList()
    for own in stream(dtype):
        source = "FDSN:XX_ABC__" + "_".join(own.stats.channel)
        kind = {"i": "i", "f": "f", "d": "d"}[own.data.dtype.char]
        traces.add_data(source, own.data, kind, 100.0, starttime_str=str(own.stats.starttime))
    coding = getattr(pymseed.DataEncoding, encoding)
    traces.to_file(str(path), overwrite=True, max_record_length=512, encoding=coding)
    return path


def sac(path, rate=40.0, order="<"):
    trace(counts(300).astype(np.float32), rate=rate).write(str(path), "SAC", byteorder=order)
    return path


def record(path, form="212"):
    bits = {"212": 12, "80": 8, "508": 8, "24": 24, "524": 24, "32": 32}.get(form, 16)
    digital = (sound(1001, 3) * 2 ** (bits - 1)).astype(np.int64)
    digital[100:110, 1] = -(2 ** (bits - 1))
    wfdb.wrsamp(
        path.stem,
        360,
        ["mV", "uV", "mV"],
        ["MLII", "V5", "lead III"],
        d_signal=digital,
        fmt=[form] * 3,
        adc_gain=[200.0, 0.5, 31.0],
        baseline=[0, 12, -7],
        base_datetime=START,
        write_dir=str(path.parent),
    )
    return path


def beats(path, **options):
    samples, symbols = np.array([5, 40, 900, 70_000, 70_001]), ["+", "N", "V", "/", "A"]
    notes = ["(AFIB", "", "odd", "", ""]
    name, annotator, folder = path.stem, path.suffix[1:], str(path.parent)
    wfdb.wrann(name, annotator, samples, symbols, aux_note=notes, write_dir=folder, **options)
    return path


def capture(path, datatype="cf32_le", channels=1):
    order = ">" if datatype.endswith("be") else "<"
    kind, bits = datatype[1], int(datatype[2:].split("_")[0])
    values = sound(500, channels * (2 if datatype[0] == "c" else 1))
    if kind != "f":
        values = (values + (kind == "u")) * 2 ** (bits - 1)
    values.astype(f"{order}{kind}{bits // 8}").tofile(path.with_suffix(".sigmf-data"))
    described = {"core:datatype": datatype, "core:sample_rate": 1e6, "core:num_channels": channels}
    file = sigmf.SigMFFile(data_file=path.with_suffix(".sigmf-data"), global_info=described)
    file.add_capture(0, {"core:frequency": 433e6, "core:datetime": START.isoformat() + "Z"})
    edges = {"core:freq_lower_edge": 432.9e6, "core:freq_upper_edge": 433.2e6}
    file.add_annotation(100, 50, {"core:label": "burst"} | edges)
    if path.suffix == ".sigmf":
        file.archive(path)
    else:
        file.tofile(path)
    return path


def edf(path):
    signals = [
        edfio.EdfSignal(100 * sound(800, 2)[:, 0], 200, label="EEG Fp1", physical_dimension="uV"),
        edfio.EdfSignal(sound(800, 2)[:, 1], 200, label="ECG", physical_dimension="mV"),
    ]
    marks = [edfio.EdfAnnotation(0.5, 1.25, "épi"), edfio.EdfAnnotation(3.0, None, "spike")]
    day = edfio.Recording(startdate=START.date())
    edfio.Edf(signals, recording=day, starttime=START.time(), annotations=marks).write(path)
    return path


def hdf5(path, data=None, libver=None, **options):
    with h5py.File(path, "w", libver=libver) as file:
        data = sound(2000, 3) if data is None else data
        file.create_dataset("run/samples", data=data, **options).attrs["sample_rate"] = 250.0
        file["run"].attrs["start_time"] = START.isoformat()
        file["quality"] = np.arange(4)
    return path


def matlab(path, **variables):
    variables = variables or {"ecg": sound(3000, 2), "fs": 360.0, "who": "a patient"}
    hdf5storage.savemat(str(path), variables, format="7.3", store_python_metadata=False)
    return path


def praat(path, form="long_textgrid"):
    grid = textgrid.Textgrid()
    grid.addTier(textgrid.IntervalTier("calls", [(2e-5, 1.5, 'a "b"'), (2, 3, "é 4")], 0, 10))
    grid.addTier(textgrid.PointTier("clicks", [(4.25, "c")], 0, 10))
    grid.save(str(path), form, includeBlankSpaces=True)
    return path


def workbook(path, rows=(("Night 1",), (), ("Start", "End", "Species"), (1.5, 2, "owl, tawny"))):
    book = openpyxl.Workbook()
    book.active.append(["Notes on the survey"])
    sheet = book.create_sheet("marks")
    for row in rows:
        sheet.append(row)
    book.save(path)
    return path


# A small file of each parser, as a name and what writes it.
EVERY_KIND = {
    "a.wav": bat,
    "a.aiff": lambda path: audio(path, 200),
    "a.flac": lambda path: audio(path, 5000),
    "a.mp3": audio,
    "a.ogg": audio,
    "a.mseed": miniseed,
    "b.mseed": miniseed3,
    "a.sac": sac,
    "a.hea": record,
    "b.atr": lambda path: beats(path, fs=360),
    "a.sigmf-meta": capture,
    "b.sigmf": capture,
    "a.edf": edf,
    "a.h5": lambda path: hdf5(path, sound(600, 2), chunks=(100, 2), compression="gzip"),
    "a.mat": lambda path: matlab(path, ecg=sound(100), fs=360.0),
    "a.TextGrid": praat,
    "a.xlsx": workbook,
}
