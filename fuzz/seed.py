"""Writes a small file of each format into fuzz/corpus/files, for the fuzzer to start from."""

import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "python/tests"))
from samples import EVERY_KIND

TABLE = b"file,start,end,label,channel\na.wav,2024-05-01 05:30:00Z,2024-05-01 05:30:01Z,owl,1\n"
WINDOWS = b"# Two channels\n@classLabel true a b\n@data\n1,2:3,4:a\n5,6:7,8:b\n"

corpus = Path(__file__).parent / "corpus/files"
corpus.mkdir(parents=True, exist_ok=True)
with tempfile.TemporaryDirectory() as folder:
    files = {name: write(Path(folder) / name).read_bytes() for name, write in EVERY_KIND.items()}
for name, data in (files | {"20240501_053000.csv": TABLE, "a.ts": WINDOWS}).items():
    (corpus / name).write_bytes(name.encode() + b"\n" + data)
