"""From recordings to labels."""

import errno
import json
import os
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from . import _native, _recipes
from ._clips import Floats
from ._data import Data
from ._recordings import Path, Reading, Recording, Recordings, as_recordings


class SoundClassifier(ClassifierMixin, BaseEstimator):
    """Labels recordings with a recipe. Its model files are those of the command line.

    A recording is the path of an audio or `.npy` file, a `(samples, rate)` pair, samples at the rate
    `sr`, or a magnitude spectrogram of bands x frames. Samples are `(n,)`, `(n, channels)` or
    `(channels, n)`.

    Parameters
    ----------
    recipe : one of `recipe_names()`, the path of a recipe file, or a recipe's text.
    settings : keys to change, as `--set` does: `{"atoms": 64}`.
    sr : the rate in Hz of recordings that are bare arrays of samples.
    frame_seconds : the hop of recordings that are spectrograms. `None` takes 0.06, or a model's own.
    channel : the channel of audio to take, counted from 0. `None` averages them, or takes a model's own.
    cache : whether to keep the spectrograms of audio files on disk, where the command line does.
    random_state : the seed.

    Attributes
    ----------
    classes_ : the labels, in the order of the probabilities.
    recipe_ : the recipe's text, with every setting resolved.
    traces_ : for each iterative step, its kind (`step`), `objective` by pass, and whether it `converged`.
    """

    def __init__(
        self,
        recipe: Path = "default",
        settings: _recipes.Settings = None,
        *,
        sr: float | None = None,
        frame_seconds: float | None = None,
        channel: int | None = None,
        cache: bool = True,
        random_state: _recipes.RandomState = 0,
    ) -> None:
        self.recipe = recipe
        self.settings = settings
        self.sr = sr
        self.frame_seconds = frame_seconds
        self.channel = channel
        self.cache = cache
        self.random_state = random_state

    def fit(self, X: Recordings, y: ArrayLike | None = None, groups: ArrayLike | None = None) -> Self:
        """Trains on the recordings `X` with the labels `y`, or on the data set at the path `X`.

        `groups` names each recording's source, which the inner folds of calibration keep on one side.
        """
        recipe, data = self._recipe(), self._data(X, y, groups)
        return self._adopt(data.corpus.train(recipe, _recipes.seed(self.random_state)), data.classes)

    def predict_proba(self, X: Recordings) -> Floats:
        """Recordings x `classes_`."""
        check_is_fitted(self)
        return self._model.probabilities(self._recordings(X), self._reading())[:, self._columns]

    def predict(self, X: Recordings) -> NDArray[Any]:
        """The most probable label of each recording."""
        return self._labels(self.predict_proba(X))

    def features(self, X: Recordings) -> Floats:
        """Recordings x features: the vectors that the recipe's classifiers are given."""
        check_is_fitted(self)
        return self._model.features(self._recordings(X), self._reading())

    def save(self, path: Path, *, force: bool = False) -> None:
        """Writes a model file, in which labels are text. It replaces any other file only with `force`."""
        check_is_fitted(self)
        if not force and os.path.isfile(path) and os.path.getsize(path) > 0:
            try:
                _native.Model.load(path)
            except ValueError as error:
                remedy = "it does not open as a model; name another file, or replace it with `force=True`"
                raise FileExistsError(errno.EEXIST, remedy, os.fspath(path)) from error
        self._model.save(path)

    @classmethod
    def load(cls, path: Path, **parameters: Any) -> Self:
        """Reads a model file. `parameters`, such as `sr`, go to the constructor."""
        model = _native.Model.load(path)
        classifier = cls(**{"recipe": model.recipe() or "default", **parameters})
        return classifier._adopt(model, np.unique(model.classes()))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array, tags.input_tags.string = False, True
        return tags

    def _recipe(self) -> str:
        return _recipes.changed(_recipes.opened(self.recipe), self.settings)

    def _reading(self) -> Reading:
        return Reading(self.channel, self.frame_seconds, self.cache)

    def _recordings(self, X: Recordings) -> list[Recording]:
        return as_recordings(X, self.sr, self.channel, self._model.channel())

    def _data(self, X: Recordings, y: ArrayLike | None, groups: ArrayLike | None) -> Data:
        return Data.of(X, y, groups, self.sr, self._reading())

    def _labels(self, probabilities: Floats) -> NDArray[Any]:
        return np.asarray(self.classes_[probabilities.argmax(axis=1)])

    def _adopt(self, model: _native.Model, classes: NDArray[Any]) -> Self:
        # A model sorts its labels as text, which puts 10 before 2.
        places = {name: place for place, name in enumerate(model.classes())}
        self._model, self._columns = model, [places[str(label)] for label in classes]
        self.classes_, self.recipe_ = classes, model.recipe()
        self.traces_: list[dict[str, Any]] = json.loads(model.traces())
        return self
