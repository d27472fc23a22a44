from collections.abc import Mapping, Sequence
from typing import TypeAlias, final

import numpy as np
from numpy.typing import ArrayLike, NDArray
from typing_extensions import Self

from ._detector import Detector
from ._types import (
    Annotated,
    ChannelEvents,
    Complexes,
    Flags,
    Floats,
    Note,
    Path,
    Reading,
    Recording,
    Stretch,
)

_Threads: TypeAlias = int | None
_Known: TypeAlias = tuple[ArrayLike | None, ArrayLike | None]
_Kernel: TypeAlias = tuple[str, float, int, float]
_Solver: TypeAlias = tuple[float, Sequence[float], float, float]
_Solution: TypeAlias = tuple[NDArray[np.intp], Floats, float, bool]

VERSION: str
KINDS: list[str]

@final
class Model:
    def __new__(cls, text: str) -> Self: ...
    @staticmethod
    def load(path: Path) -> Model: ...
    @staticmethod
    def train(
        windows: ArrayLike,
        labels: Flags,
        groups: Sequence[int] | None,
        parameters: Detector,
        known: _Known,
        threads: _Threads,
    ) -> Model: ...
    @staticmethod
    def train_on_recordings(
        each: Annotated, keywords: Reading, parameters: Detector, known: _Known, threads: _Threads
    ) -> Model: ...
    @staticmethod
    def train_on_clips(
        folders_and_noise: Sequence[Sequence[Path]],
        keywords: Reading,
        parameters: Detector,
        known: _Known,
        threads: _Threads,
    ) -> Model: ...
    @staticmethod
    def leave_one_out(
        each: Annotated, keywords: Reading, parameters: Detector, known: _Known, threads: _Threads
    ) -> str: ...
    def with_thresholds(self, each: Sequence[tuple[str | None, float]]) -> Model: ...
    def trace(
        self, samples: Path | Recording, keywords: Reading, threads: _Threads
    ) -> tuple[Floats, Floats]: ...
    def calibrate(
        self,
        noise: ArrayLike,
        groups: Sequence[int] | None,
        pfa: float | None,
        confidence: float | None,
        threads: _Threads,
    ) -> Model: ...
    def calibrate_on_recordings(
        self,
        each: Annotated,
        keywords: Reading,
        per_hour: float | None,
        confidence: float | None,
        threads: _Threads,
    ) -> Model: ...
    def evaluate_on_recordings(
        self, each: Annotated, keywords: Reading, threads: _Threads
    ) -> str: ...
    def score(self, windows: ArrayLike, threads: _Threads) -> Floats: ...
    def scan(
        self,
        each: Sequence[Path | Recording],
        keywords: Reading,
        skip_failures: bool,
        threads: _Threads,
    ) -> list[ChannelEvents]: ...
    def plan(
        self, paths: Sequence[Path], keywords: Reading, threads: _Threads
    ) -> tuple[list[Stretch], list[Note]]: ...
    def scan_stretch(
        self, stretch: Stretch, span: tuple[float, float], keywords: Reading, threads: _Threads
    ) -> tuple[list[tuple[int, ChannelEvents]], list[Note]]: ...
    @property
    def threshold(self) -> float: ...
    @property
    def flaw(self) -> str | None: ...
    @property
    def kinds(self) -> list[tuple[str, float]]: ...
    @property
    def length(self) -> int: ...
    def summary(self) -> str: ...
    def report(self, threads: _Threads) -> str: ...
    def to_json(self) -> str: ...

def warn_of(notes: Sequence[Note]) -> None: ...
def signal_labels(labels: Sequence[str], positive: str | None) -> list[bool] | None: ...
def write_whole(path: Path, text: str) -> None: ...
def duration(stretch: Stretch, keywords: Reading) -> float: ...
def read(
    paths: Sequence[Path], keywords: Reading, threads: _Threads
) -> tuple[Floats, bool, float, list[str], str | None, list[str]]: ...
def read_events(
    each: Annotated, keywords: Reading
) -> list[tuple[float, float, str, float, float]]: ...

@final
class Svm:
    def __new__(
        cls, kernel: _Kernel, vectors: ArrayLike, coefficients: Sequence[float], bias: float
    ) -> Self: ...
    @staticmethod
    def fit(
        rows: ArrayLike, labels: Flags, kernel: _Kernel, solver: _Solver, threads: _Threads
    ) -> tuple[Svm, _Solution]: ...
    @staticmethod
    def fit_gram(
        gram: ArrayLike, labels: Flags, solver: _Solver, threads: _Threads
    ) -> _Solution: ...
    @staticmethod
    def scaled_gamma(rows: ArrayLike) -> float: ...
    def score(self, rows: ArrayLike, threads: _Threads) -> Floats: ...
    def support_vectors(self) -> Floats: ...

@final
class Plan:
    def __new__(
        cls,
        length: int,
        kind: str | ArrayLike,
        bins: int | None,
        time_step: int,
        settings: Mapping[str, float],
    ) -> Self: ...
    @property
    def shape(self) -> tuple[int, int]: ...
    def times(self, rate: float) -> Floats: ...
    def frequencies(self, rate: float) -> Floats: ...
    def compute(self, signals: ArrayLike, out: Floats | None) -> Floats: ...

def half_band(signals: ArrayLike) -> Complexes: ...
def cross_wigner(
    pair: tuple[ArrayLike, ArrayLike], bins: int | None, time_step: int
) -> Complexes: ...
def ambiguity(pair: tuple[ArrayLike, ArrayLike]) -> Complexes: ...

@final
class Textbook:
    def __new__(
        cls, statistic: str, samples: int, is_complex: bool, integration: str | None, target: str
    ) -> Self: ...
    def evaluate(self, name: str, arguments: Sequence[ArrayLike]) -> Floats: ...

def evaluate(name: str, arguments: Sequence[ArrayLike]) -> Floats: ...
def roc(scores: ArrayLike, labels: Flags) -> list[Floats]: ...
def auc(scores: ArrayLike, labels: Flags) -> float: ...
def auc_interval(scores: ArrayLike, labels: Flags, confidence: float) -> tuple[float, float]: ...
def clopper_pearson(successes: int, trials: int, confidence: float) -> tuple[float, float]: ...
def poisson_interval(events: int, confidence: float) -> tuple[float, float]: ...
def order_statistic_threshold(noise_scores: ArrayLike, pfa: float, confidence: float) -> float: ...
