import os
import subprocess
import wave
from pathlib import Path

import numpy as np
import pytest

import sigdet

ROOT = Path(__file__).parents[2]
RATE = 2000


def chirp(samples):
    time = np.arange(samples)
    return np.hanning(samples) * np.cos(2 * np.pi * (0.1 + 0.1 * time / samples) * time)


def draw_windows(count, seed=0, strength=1.5):
    """Windows of 32 samples, of which every second holds a chirp."""
    labels = np.arange(count) % 2
    noise = np.random.default_rng(seed).standard_normal((count, 32))
    return noise + strength * np.outer(labels, chirp(32)), labels


def draw_recording(seconds, seed, calls=True):
    """Samples that 16 bits hold exactly, and the times of a chirp in every two seconds."""
    random = np.random.default_rng(seed)
    samples = random.standard_normal(seconds * RATE)
    starts = np.arange(1, seconds - 1 if calls else 0, 2) * RATE
    starts += random.integers(RATE // 2, size=len(starts))
    for start in starts:
        samples[start : start + 200] += 4 * chirp(200)
    return np.round(samples * 1000) / 32768, np.column_stack([starts, starts + 200]) / RATE


def write_wav(path, *channels):
    with wave.open(str(path), "wb") as file:
        file.setparams((len(channels), 2, RATE, 0, "NONE", ""))
        file.writeframes((np.column_stack(channels) * 32768).astype("<i2").tobytes())
    return path


@pytest.fixture(scope="session")
def scanner():
    """A detector trained on a recording. Tests must not change it."""
    return sigdet.Detector().fit_recording(*draw_recording(40, seed=1), rate=RATE)


@pytest.fixture(scope="session")
def binary():
    """The path of the command line."""
    binary = Path(os.environ.get("SIGDET", ROOT / "target/release/sigdet")).absolute()
    if "SIGDET" not in os.environ and not binary.exists():
        pytest.skip("build the command line with `cargo build --release`, or set SIGDET")
    return binary


@pytest.fixture(scope="session")
def command(binary):
    """Runs the command line, and returns what it prints."""
    return lambda *arguments: subprocess.check_output([binary, *map(str, arguments)], text=True)
