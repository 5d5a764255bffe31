"""From recordings to labels."""

import json
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from . import _native, _recipes
from ._clips import Floats
from ._recipe_estimator import RecipeEstimator
from ._recordings import Recording, Recordings, as_recordings


class SoundClassifier(ClassifierMixin, RecipeEstimator):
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

    def fit(
        self,
        X: Recordings,
        y: ArrayLike | None = None,
        groups: ArrayLike | None = None,
        *,
        backgrounds: Recordings = (),
    ) -> Self:
        """Trains on the recordings `X` with the labels `y`, or on the data set at the path `X`.

        `groups` names each recording's source, which the inner folds of calibration keep on one side.
        `backgrounds` are recordings of the place without its sounds, which the recipe `robust` mixes in.
        """
        recipe, data = self._recipe(), self._data(X, y, groups)
        model = data.corpus.train(recipe, _recipes.seed(self.random_state), self._backgrounds(backgrounds))
        return self._adopt(model, data.classes)

    def predict_proba(self, X: Recordings) -> Floats:
        """Recordings x `classes_`."""
        check_is_fitted(self)
        return self._model.probabilities(self._recordings(X), self._reading())[:, self._columns]

    def predict(self, X: Recordings) -> NDArray[Any]:
        """The most probable label of each recording."""
        return self._labels(self.predict_proba(X))

    def stress(
        self,
        X: Recordings,
        y: ArrayLike | None = None,
        groups: ArrayLike | None = None,
        *,
        backgrounds: Recordings = (),
    ) -> list[dict[str, Any]]:
        """Cross-validates as `evaluate --stress` does, and leaves this classifier as it is.

        Each row has a `condition`, and the `accuracy`, `macro_f1` and share `sure_and_wrong` under it.
        """
        corpus, seed = self._data(X, y, groups).corpus, _recipes.seed(self.random_state)
        return list(json.loads(corpus.stress(self._recipe(), seed, self._backgrounds(backgrounds))))

    def _backgrounds(self, backgrounds: Recordings) -> list[Recording]:
        return (
            []
            if isinstance(backgrounds, list | tuple) and not backgrounds
            else as_recordings(backgrounds, self.sr, self.channel)
        )

    def _labels(self, probabilities: Floats) -> NDArray[Any]:
        return np.asarray(self.classes_[probabilities.argmax(axis=1)])

    def _adopt(self, model: _native.Model, classes: NDArray[Any]) -> Self:
        # A model has its own order of labels, which need not be NumPy's.
        places = {name: place for place, name in enumerate(model.classes())}
        self._columns, self.classes_ = [places[str(label)] for label in classes], classes
        return super()._adopt(model, classes)
