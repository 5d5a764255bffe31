"""Detectors, from recordings with marked events or tags."""

import json
import os
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from . import _native, _recipes
from ._data import complete
from ._detect import Event, Predictor, detect, job
from ._model_files import save_model
from ._recordings import Path, Reading, Recordings, as_recordings

# For each recording, the onset, offset and label of each of its events, and its tags.
Marks: TypeAlias = Iterable[Iterable[Sequence[Any]]]


class Columns(NamedTuple):
    path: str | None
    onset: str | None
    offset: str | None
    label: str | None
    tier: str | None


class Training(NamedTuple):
    recipe: str
    settings: list[tuple[str, str]]
    precision: float | None
    seed: int


def read_annotations(
    path: Path,
    *,
    path_column: str | None = None,
    onset_column: str | None = None,
    offset_column: str | None = None,
    label_column: str | None = None,
    tier: str | None = None,
) -> tuple[list[str], list[list[Event]]]:
    """The recordings that `path` annotates, and the events of each, with a confidence of 1.

    `path` is a manifest of events, a Raven, Audacity or Praat file, or a folder of recordings with such
    files. The recordings need not exist. The other parameters are the options of the command line.
    """
    found = _native.read_annotations(
        path, Columns(path_column, onset_column, offset_column, label_column, tier)
    )
    return [os.fspath(file) for file, _ in found], [
        [Event(*mark, 1.0) for mark in marks] for _, marks in found
    ]


def _mark(event: Sequence[Any]) -> tuple[float, float, str]:
    if np.ndim(event) != 1 or len(event) < 3:
        raise ValueError(
            f"{event!r} is no event; give each recording a list of tags or (onset, offset, label)"
        )
    if event[2] is None or str(event[2] == event[2]) != "True":
        raise ValueError(f"the event {event!r} has no label; give one, or leave it out")
    return float(event[0]), float(event[1]), str(event[2])


def _known(marks: Iterable[Sequence[Any]]) -> tuple[list[tuple[float, float, str]], list[str]]:
    own = [marks] if isinstance(marks, str) else list(marks)
    return [_mark(it) for it in own if not isinstance(it, str)], [
        it for it in own if isinstance(it, str) and it
    ]


class EventDetector(BaseEstimator):
    """Learns from marked events or tags to find sounds. Its model files are those of the command line.

    A recording is the path of an audio file, a `(samples, rate)` pair, or samples at the rate `sr`.

    Parameters
    ----------
    settings : keys to change, as `--set` does: `{"fmax": 8000}`.
    recipe : the recipe of a window's features: a name, a path or TOML.
    precision : the share of each class's events that should be right, which sets `thresholds_`.
    partial : whether only some of the events are marked. Otherwise unmarked time is background.
    sr, channel, cache, random_state : as for `SoundClassifier`.

    Attributes
    ----------
    classes_ : the labels, as text.
    bands_ : the lowest and highest frequency of each class, or `None`.
    thresholds_ : the least confidence of each class, or none.
    """

    # Pickles from before these were parameters lack them.
    recipe: Path = "windows"
    precision: float | None = None

    def __init__(
        self,
        settings: _recipes.Settings = None,
        *,
        recipe: Path = "windows",
        precision: float | None = None,
        partial: bool = False,
        sr: float | None = None,
        channel: int | None = None,
        cache: bool = True,
        random_state: _recipes.RandomState = 0,
    ) -> None:
        self.settings = settings
        self.recipe = recipe
        self.precision = precision
        self.partial = partial
        self.sr = sr
        self.channel = channel
        self.cache = cache
        self.random_state = random_state

    @property
    def bands_(self) -> list[tuple[float, float] | None]:
        return self._model.bands()

    @property
    def thresholds_(self) -> list[float]:
        return self._model.thresholds()

    def fit(
        self,
        X: Recordings,
        y: Marks | None = None,
        groups: ArrayLike | None = None,
        *,
        background: Recordings | None = None,
    ) -> Self:
        """Trains on the annotations or tags at the path `X`, or on the recordings `X` with `y`.

        `y` has a list for each recording, of `(onset, offset, label)` in seconds and of bare labels as tags.
        `groups` names each recording's source, which is held out whole. `background` holds no class.
        """
        corpus = self._corpus(X, y, groups)
        if background is not None:
            corpus = corpus.with_backgrounds(as_recordings(background, self.sr, self.channel))
        return self._adopt(corpus.train(self._training()))

    def predict(self, X: Recordings, *, threshold: float | None = None) -> list[list[Event]]:
        """The events in each recording, by onset. `threshold` replaces the least confidence to keep."""
        return detect(self, X, threshold=threshold)

    def predict_proba(self, X: Recordings) -> NDArray[np.floating]:
        """Recordings x classes: the probability that each class is somewhere in the recording."""
        model, recordings, reading, _ = job(self, X)
        return model.probabilities(recordings, reading)

    def predict_tags(self, X: Recordings) -> list[list[str]]:
        """The classes of each recording that reach their threshold, or else a half."""
        return [self.classes_[row >= (self.thresholds_ or 0.5)].tolist() for row in self.predict_proba(X)]

    def predictor(self, sr: float) -> Predictor:
        """Finds events in live mono audio at the rate `sr`."""
        check_is_fitted(self)
        return Predictor(self._model, sr)

    def evaluate(
        self,
        X: Recordings,
        y: Marks | None = None,
        groups: ArrayLike | None = None,
        *,
        folds: int | None = None,
        collar_seconds: float = 0.2,
        offset_share: float | None = 0.5,
        segment_seconds: float = 1.0,
    ) -> dict[str, Any]:
        """Cross-validates by recording, and gives what `sonodict evaluate --json` writes, without fitting.

        With `offset_share=None`, offsets are not compared.
        """
        tolerances = {
            "collar-seconds": collar_seconds,
            "offset-share": offset_share,
            "segment-seconds": segment_seconds,
        }
        scores = self._corpus(X, y, groups).evaluate(self._training(), _recipes.as_json(tolerances), folds)
        return dict(json.loads(scores))

    def save(self, path: Path, *, force: bool = False) -> None:
        """Writes a model file. It replaces any other file only with `force`."""
        check_is_fitted(self)
        save_model(self._model, path, force)

    @classmethod
    def load(cls, path: Path, **parameters: Any) -> Self:
        """Reads a detector's model file. `parameters`, such as `sr`, go to the constructor."""
        model = _native.Model.load(path)
        if not model.is_detector():
            raise ValueError(
                f"{os.fspath(path)}: it labels clips, and is no detector; use `SoundClassifier.load`"
            )
        return cls(**parameters)._adopt(model)

    def _training(self) -> Training:
        keys = [
            (key.replace("_", "-"), _recipes.as_json(value)) for key, value in (self.settings or {}).items()
        ]
        return Training(_recipes.opened(self.recipe), keys, self.precision, _recipes.seed(self.random_state))

    def _corpus(self, X: Recordings, y: Marks | None, groups: ArrayLike | None) -> _native.EventCorpus:
        reading = Reading(self.channel, None, self.cache)
        if isinstance(X, str | os.PathLike) and y is None and groups is None:
            return _native.EventCorpus.open(X, self.partial, reading)
        recordings, marks = as_recordings(X, self.sr, self.channel), [] if y is None else list(y)
        if len(marks) != len(recordings):
            raise ValueError(
                f"there are {len(marks)} lists of events for {len(recordings)} recordings; "
                "give one for each, or the path of annotations as `X` alone"
            )
        sources = np.arange(len(marks)) if groups is None else complete(groups, "group")
        numbers = np.unique(sources, return_inverse=True)[1].tolist()
        return _native.EventCorpus(
            recordings, [_known(each) for each in marks], numbers, self.partial, reading
        )

    def _adopt(self, model: _native.Model) -> Self:
        self._model, self.classes_ = model, np.array(model.classes())
        return self
