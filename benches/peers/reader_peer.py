"""Write long files in each field's formats, and time the field's library on reading them.

Prints one JSON line for each file in DIR, with the sum of the squares of its samples, and with the
time that `sigdet.read` takes. Both sides read a whole file into memory.
"""

import argparse
import json
from collections.abc import Callable, Iterator
from pathlib import Path

import edfio
import h5py
import hdf5storage
import mne
import numpy as np
import obspy
import pymseed
import sigmf
import soundfile
import wfdb
from numpy.typing import NDArray
from scipy.signal import lfilter
from timing import best_time

import sigdet

# A file, a library, and its call, which gives arrays of samples.
Contest = tuple[Path, str, Callable[[], list[NDArray[np.number]]]]


def noise(count: int, channels: int) -> NDArray[np.float64]:
    """Red noise, which packs about as well as a real recording."""
    white = np.random.default_rng(0).standard_normal((count, channels))
    return lfilter([0.03], [1, -0.95], white, axis=0)


def sound(folder: Path, count: int) -> Iterator[Contest]:
    blocks = np.array_split(noise(count // 2, 2), count // 100_000 + 1)
    for ending in ("aiff", "mp3", "ogg"):
        path = folder / f"sound.{ending}"
        with soundfile.SoundFile(path, "w", 44_100, 2) as file:
            for block in blocks:
                file.write(block)
        yield path, "libsndfile", lambda path=path: [soundfile.read(path)[0]]


def seismic(folder: Path, count: int) -> Iterator[Contest]:
    counts = (noise(count // 3, 3).T * 2e4).astype(np.int32, order="C")
    header = {"station": "A", "sampling_rate": 100.0}
    channels = zip(counts, "ENZ", strict=True)
    stream = obspy.Stream([obspy.Trace(own, header | {"channel": f"HH{c}"}) for own, c in channels])
    path = folder / "version2.mseed"
    stream.write(str(path), "MSEED", encoding="STEIM2", reclen=512)
    yield path, "ObsPy", lambda: [own.data for own in obspy.read(path, "MSEED")]

    traces, path = pymseed.MS3TraceList(), folder / "version3.mseed"
    for own, component in zip(counts, "ENZ", strict=True):
        traces.add_data(f"FDSN:XX_A__H_H_{component}", own, "i", 100.0, starttime_seconds=1e9)
    traces.to_file(str(path), overwrite=True, encoding=pymseed.DataEncoding.STEIM2)

    def read_version_3() -> list[NDArray[np.number]]:
        read = pymseed.MS3TraceList.from_file(str(path), unpack_data=True)
        return [segment.np_datasamples.copy() for own in read for segment in own]

    yield path, "pymseed", read_version_3
    path = folder / "trace.sac"
    obspy.Trace(counts.ravel().astype(np.float32), header).write(str(path), "SAC")
    yield path, "ObsPy", lambda: [obspy.read(path, "SAC")[0].data]


def medical(folder: Path, count: int) -> Iterator[Contest]:
    values = noise(count // 2 // 256 * 256, 2)
    for form in ("16", "212"):
        name = f"format{form}"
        wfdb.wrsamp(name, 360, ["mV"] * 2, ["I", "II"], values, fmt=[form] * 2, write_dir=folder)
        record = str(folder / name)
        yield folder / f"{name}.hea", "wfdb", lambda own=record: [wfdb.rdrecord(own).p_signal]
    path = folder / "paused.edf"
    signals = [edfio.EdfSignal(values[:, lead], 256, label=f"E{lead}") for lead in range(2)]
    edfio.Edf(signals, annotations=[]).write(path)
    path.write_bytes(path.read_bytes().replace(b"EDF+C", b"EDF+D", 1))
    yield path, "MNE", lambda: [mne.io.read_raw_edf(path, verbose="error").get_data()]


def radio(folder: Path, count: int) -> Iterator[Contest]:
    data = folder / "capture.sigmf-data"
    (noise(count // 2, 2) * 32768).astype("<i2").tofile(data)
    described = {"core:datatype": "ci16_le", "core:sample_rate": 2e6}
    path = data.with_suffix(".sigmf-meta")
    sigmf.SigMFFile(data_file=data, global_info=described).tofile(path)
    yield path, "sigmf", lambda: [sigmf.fromfile(path, skip_checksum=True).read_samples()]


def arrays(folder: Path, count: int) -> Iterator[Contest]:
    def read(path: Path) -> list[NDArray[np.number]]:
        with h5py.File(path) as file:
            return [file["x"][:]]

    values = noise(count, 1)
    for name, options in [("plain.h5", {}), ("gzip.h5", {"compression": "gzip", "shuffle": True})]:
        with h5py.File(folder / name, "w") as file:
            file.create_dataset("x", data=values[:, 0], **options).attrs["fs"] = 4096
        yield folder / name, "h5py", lambda name=name: read(folder / name)
    path = folder / "version7.3.mat"
    variables = {"x": (values * 32768).astype(np.int16), "fs": 4096.0}
    hdf5storage.savemat(str(path), variables, format="7.3", store_python_metadata=False)
    yield path, "h5py", lambda: read(path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", type=Path, metavar="DIR")
    parser.add_argument("--values", type=int, default=30_000_000, help="in each file")
    arguments = parser.parse_args()
    for write in (sound, seismic, medical, radio, arrays):
        for path, peer, read in write(arguments.directory, arguments.values):
            theirs, ours = best_time(read), best_time(lambda path=path: sigdet.read(path))
            power = sum(float(np.sum(np.abs(own).astype(float) ** 2)) for own in read())
            line = {"file": str(path), "peer": peer, "seconds": theirs, "python": ours}
            print(json.dumps(line | {"power": power}), flush=True)


if __name__ == "__main__":
    main()
