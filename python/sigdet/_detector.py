"""The detector, as a scikit-learn classifier."""

from __future__ import annotations

import html
import json
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.utils import Tags

from . import _foreign as foreign
from ._classifier import Classifier
from ._labels import read_labels, saved_classes
from ._native import Model, has_channels_last, write_whole
from ._recordings import event_table, listed, paired, recording_of
from ._types import Floats, Input, Inputs, Own, Path, Reading, Trace

if TYPE_CHECKING:
    from typing_extensions import Self, Unpack


class Detector(Classifier):
    """Learns a signal from examples, and holds a false-alarm rate.

    The parameters are the options of `sigdet train`.

    Parameters
    ----------
    method : The kind of detector. "auto" takes the best on held-out data.
    positive : The label that means signal, where that is not evident, or a list of several kinds.
    pfa : The false-alarm rate to hold for each window. Without this or the next, the threshold
        minimises the error rate.
    false_alarms_per_hour : The rate to hold in a scan, for `fit_recording`.
    confidence : The confidence of either promise.
    signal : The modelled part of the signal, as one window.
    subspace : Columns that span the modelled part; by default, the signal's direction.
    sigma : Declares the noise white and Gaussian, with this deviation.
    gamma, c : The SVM's settings, which are otherwise cross-validated.
    kind : The Wigner methods' distribution, one of `sigdet.tfr.KINDS`.
    selection : How the Wigner methods choose their complexity.
    rate : The sample rate of arrays, in hertz.
    window, band : The seconds in a window, and the (low, high) hertz to keep, of recordings. By
        default the events decide.
    cfar : Divides recordings by their noise level over this many seconds.
    seed : The seed of every random choice.
    threads : The threads to use; by default, all cores. The results do not depend on it.
    """

    _takes_complex = True
    _model: Model
    # What each of `classes_` is: 0 for noise, and from 1 for the kinds.
    _columns: NDArray[np.intp]
    _flaw: str | None = None

    def __init__(
        self,
        method: str = "auto",
        *,
        positive: object = None,
        pfa: float | None = None,
        false_alarms_per_hour: float | None = None,
        confidence: float = 0.95,
        signal: ArrayLike | None = None,
        subspace: ArrayLike | None = None,
        sigma: float | None = None,
        gamma: float | None = None,
        c: float | None = None,
        kind: str = "wvd",
        selection: str = "validation",
        rate: float | None = None,
        window: float | None = None,
        band: tuple[float, float] | None = None,
        cfar: float | None = None,
        seed: int = 0,
        threads: int | None = None,
    ) -> None:
        self.method = method
        self.positive = positive
        self.pfa = pfa
        self.false_alarms_per_hour = false_alarms_per_hour
        self.confidence = confidence
        self.signal = signal
        self.subspace = subspace
        self.sigma = sigma
        self.gamma = gamma
        self.c = c
        self.kind = kind
        self.selection = selection
        self.rate = rate
        self.window = window
        self.band = band
        self.cfar = cfar
        self.seed = seed
        self.threads = threads

    def fit(
        self, X: ArrayLike, y: ArrayLike | None = None, groups: ArrayLike | None = None
    ) -> Self:
        """Learns from real or complex windows, and two labels or more.

        The windows are rows, an array of (windows, channels, samples), or MNE's `Epochs`, whose
        labels are by default the names of their events.

        A group is validated as a whole, and a promise is then for a new group. A model that is no
        better than chance gives a warning here, so that a search can go on, and cannot be saved.
        """
        windows = self._windows(X, fitting=True)
        source: tuple[float | None, list[str]] = (None, [])
        if foreign.is_epochs(epochs := cast(Any, X)):
            source = epochs.info["sfreq"], foreign.signal_channels(epochs)
            y = foreign.labels_of(epochs) if y is None else y
        if y is None:
            raise ValueError("Detector requires y to be passed, but the target y is None")
        kinds, classes = read_labels(y, self.positive)
        model = Model.train(
            windows, kinds, _numbered(groups), source, self, self._known(), self.threads
        )
        self._model, self._flaw = model, model.flaw
        self.classes_, self._columns = classes
        return self

    def fit_recording(
        self,
        recordings: Inputs,
        events: Any = Own.EVENTS,
        *,
        noise: Inputs = (),
        **reading: Unpack[Reading],
    ) -> Self:
        """Learns from a recording and its events, or from a list of each.

        A recording is a file or a folder, an array, a `Recording`, MNE's `Raw`, or ObsPy's `Trace`
        or `Stream`. Its events are an annotation file, a table with the columns of one, MNE's
        `Annotations`, rows of (start, end), or times. By default they are those beside it or within
        it. A column `verdict` holds yes, no or nothing. `noise` is recordings of background.
        The other keywords are the command line's options for reading. A list for `label` gives one
        model of several kinds. With `marked="start"` or `"some"`, a few marks do.
        """
        pairs = paired(recordings, events, reading, noise=noise)
        model = Model.train_on_recordings(pairs, reading, self, self._known(), self.threads)
        return self._adopt(model)

    def fit_clips(
        self, folders: Path | Sequence[Path], *, noise: Inputs = (), **reading: Unpack[Reading]
    ) -> Self:
        """Learns from folders of short files: one for each kind, and one named `background`."""
        paths = [listed(folders), listed(noise)]
        return self._adopt(Model.train_on_clips(paths, reading, self, self._known(), self.threads))

    def score_samples(self, X: ArrayLike) -> Floats:
        """The score of each window. Higher means signal, of whichever kind."""
        return self._fitted().leading(self._by_kind(X))

    def decision_function(self, X: ArrayLike) -> Floats:
        """The score less the threshold, with the sign that is positive for `classes_[1]`.

        With more than two classes there is a column for each, and that of noise is zero.
        """
        margins = self._by_kind(X) - [threshold for _, threshold in self._model.kinds]
        # Just above zero, since a score that equals its threshold is noise.
        noise = np.full((len(margins), 1), np.finfo(float).smallest_subnormal)
        each = np.hstack([noise, margins])[:, self._columns]
        return each[:, 1] - each[:, 0] if len(self._columns) == 2 else each

    def predict_proba(self, X: ArrayLike) -> Floats:
        """The probability of each of `classes_`, at their proportions in training.

        The likeliest is what `predict` gives, unless the threshold was promised or set.
        """
        return self._fitted().probabilities(self._by_kind(X))[:, self._columns]

    def scan(
        self, recordings: Inputs, *, skip_failures: bool = False, **reading: Unpack[Reading]
    ) -> NDArray[np.void]:
        """Finds the events in one recording or in several.

        The result is a structured array, which `pandas.DataFrame` takes, with the columns `file`,
        `channel`, `start`, `end`, `score`, `label` and `time`. With `skip_failures`, a file that
        cannot be scanned is a warning. The other keywords are the options for reading.
        """
        model, rate = self._fitted(), self._array_rate(reading)
        each = [recording_of(own, reading, rate) for own in listed(recordings)]
        return event_table(model, model.scan(each, reading, skip_failures, self.threads))

    def evaluate_recording(
        self, recordings: Inputs, events: Any = Own.EVENTS, **reading: Unpack[Reading]
    ) -> dict[str, Any]:
        """Scans annotated recordings, and gives what `sigdet evaluate --json` prints."""
        pairs = paired(recordings, events, reading, self._array_rate(reading))
        return dict(json.loads(self._fitted().evaluate_on_recordings(pairs, reading, self.threads)))

    def leave_one_out(
        self, recordings: Inputs, events: Any = Own.EVENTS, **reading: Unpack[Reading]
    ) -> dict[str, Any]:
        """Evaluates each recording with a model trained on the others, and fits nothing.

        The result is that of `evaluate_recording`, with each recording's figures under `files`.
        """
        pairs = paired(recordings, events, reading)
        summary = Model.leave_one_out(pairs, reading, self, self._known(), self.threads)
        return dict(json.loads(summary))

    def score_trace(self, recording: Input, **reading: Unpack[Reading]) -> Trace:
        """The `times` of a scan's steps in seconds, and their `scores`, whose peaks are the events.

        With several kinds, the scores have a column for each. They are minus infinity where samples
        are missing.
        """
        samples = recording_of(recording, reading, self._array_rate(reading))
        times, scores = self._fitted().trace(samples, reading, self.threads)
        return Trace(times, scores[0] if len(scores) == 1 else scores.T)

    def set_threshold(self, threshold: float | Mapping[str, float]) -> Self:
        """Sets the threshold of every kind, or of some by their labels. It ends any promise."""
        each = threshold.items() if isinstance(threshold, Mapping) else [(None, threshold)]
        self._model = self._fitted().with_thresholds(list(each))
        return self

    def calibrate(
        self,
        X: ArrayLike,
        *,
        groups: ArrayLike | None = None,
        pfa: float | None = None,
        confidence: float | None = None,
    ) -> Self:
        """Sets a new threshold from noise windows, less any that it was trained on.

        By default it renews the promise. With groups, that is for a new group.
        """
        noise = self._windows(X)
        self._model = self._model.calibrate(noise, _numbered(groups), pfa, confidence, self.threads)
        return self

    def calibrate_recording(
        self,
        recordings: Inputs,
        events: Any = None,
        *,
        false_alarms_per_hour: float | None = None,
        confidence: float | None = None,
        **reading: Unpack[Reading],
    ) -> Self:
        """Sets a new threshold from recordings, less any events, as `calibrate` does."""
        pairs = paired(recordings, events, reading, self._array_rate(reading))
        self._model = self._fitted().calibrate_on_recordings(
            pairs, reading, false_alarms_per_hour, confidence, self.threads
        )
        return self

    @property
    def threshold_(self) -> float:
        """What scores above this is detected. With several kinds, it is the lowest."""
        return self._fitted().threshold

    @property
    def thresholds_(self) -> dict[str, float]:
        """The threshold of each kind, by its label."""
        return dict(self._fitted().kinds)

    @property
    def summary_(self) -> dict[str, Any]:
        """The chosen method, the promise and the rest of what `sigdet train --json` prints."""
        return dict(json.loads(self._fitted().summary()))

    def save(self, path: Path) -> None:
        """Writes the command line's model file, whole or not at all."""
        if self._flaw:
            raise ValueError(self._flaw)
        write_whole(path, self._fitted().to_json())

    @classmethod
    def load(cls, path: Path) -> Self:
        """Reads a model file. With one kind, its labels are 0 for noise and 1 for signal."""
        detector = cls()._adopt(Model.load(path))
        summary = detector.summary_
        for name in summary.keys() & {"method", "pfa", "false_alarms_per_hour", "confidence"}:
            setattr(detector, name, summary[name])
        return detector

    def report(self) -> str:
        """A self-contained HTML page about the model, and about its training if that is at hand."""
        return self._fitted().report(self.threads)

    def save_report(self, path: Path) -> None:
        """Writes `report`, whole or not at all."""
        write_whole(path, self.report())

    def _repr_html_(self) -> str | None:
        if not self.__sklearn_is_fitted__():
            return None
        # A frame keeps the page's styles and the notebook's apart.
        page, style = html.escape(self.report()), "width: 100%; height: 40em; border: 0"
        return f'<iframe title="sigdet report" sandbox style="{style}" srcdoc="{page}"></iframe>'

    def _repr_mimebundle_(self, **kwargs: Any) -> dict[str, str]:
        if page := self._repr_html_():
            return {"text/plain": repr(self), "text/html": page}
        return dict(super()._repr_mimebundle_(**kwargs))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.three_d_array = True
        return tags

    def _fitted(self) -> Model:
        self._require_fitted()
        return self._model

    def _adopt(self, model: Model) -> Self:
        """Takes a model that comes with no labels or column names."""
        self.__dict__.pop("feature_names_in_", None)
        self._model, self._flaw, self.n_features_in_ = model, None, model.size[0]
        self.classes_, self._columns = saved_classes(*model.labels)
        return self

    def _by_kind(self, X: ArrayLike) -> Floats:
        return self._fitted().score(self._windows(X), self.threads)

    def _windows(self, X: Any, *, fitting: bool = False) -> NDArray[Any]:
        """A window in each row, with the channels along any third axis."""
        model = None if fitting else self._fitted()
        if foreign.is_epochs(X):
            names, rate = (model.channel_names, model.rate) if model else ([], None)
            windows = foreign.of_epochs(X, names, rate).swapaxes(1, 2)
        elif _has_three_axes(X):
            windows = np.asarray(foreign.unmasked(X))
            if not has_channels_last(windows.shape[1:], model.size if model else None):
                windows = windows.swapaxes(1, 2)
        else:
            return self._rows(X, fitting=fitting)
        if fitting:
            self.__dict__.pop("feature_names_in_", None)
            self.n_features_in_ = windows.shape[1]
        return np.ascontiguousarray(windows)

    def _array_rate(self, reading: Reading) -> float | None:
        """Arrays have the detector's rate, unless another is given."""
        return None if reading.get("rate") else self.rate

    def _known(self) -> tuple[ArrayLike | None, ArrayLike | None]:
        return self.signal, None if self.subspace is None else np.asarray(self.subspace).T


def _has_three_axes(X: Any) -> bool:
    if isinstance(X, list | tuple):
        return len(X) > 0 and np.ndim(X[0]) == 2
    return getattr(X, "ndim", None) == 3


def _numbered(groups: ArrayLike | None) -> list[int] | None:
    """Numbers the groups in order of appearance, as the command line's reader does."""
    if groups is None:
        return None
    numbers: dict[object, int] = {}
    return [numbers.setdefault(group, len(numbers)) for group in np.ravel(groups).tolist()]
