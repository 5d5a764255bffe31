"""Anomalies, from normal recordings alone."""

import os
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import OutlierMixin

from . import _native, _recipes
from ._clips import Floats
from ._recipe_estimator import RecipeEstimator
from ._recordings import Path, Recordings, as_recordings


class NoveltyDetector(OutlierMixin, RecipeEstimator):
    """Learns what normal recordings are like, and flags others, as scikit-learn's outlier detectors do.

    It takes the recordings and the parameters of `SoundClassifier`, and a recipe that ends in `one-class`.
    Of new normal recordings, 95 % have a novelty of at most 1 and count as inliers. A training recording is
    its own nearest neighbour, so judge only new ones.

    Attributes
    ----------
    offset_ : -1, so that `decision_function` is `score_samples - offset_`.
    recipe_ : the recipe's text, with every setting resolved.
    """

    def __init__(
        self,
        recipe: Path = "novelty",
        settings: _recipes.Settings = None,
        *,
        sr: float | None = None,
        frame_seconds: float | None = None,
        channel: int | None = None,
        cache: bool = True,
        random_state: _recipes.RandomState = 0,
    ) -> None:
        reading: dict[str, Any] = {"sr": sr, "frame_seconds": frame_seconds, "channel": channel}
        super().__init__(recipe, settings, **reading, cache=cache, random_state=random_state)

    def fit(self, X: Recordings, y: object = None, groups: ArrayLike | None = None) -> Self:
        """Trains on the recordings `X`, or on all in the folder or manifest `X`. It ignores `y`.

        `groups` names each recording's source, so that recordings from one are not compared in calibration.
        """
        if isinstance(X, str | os.PathLike):
            corpus = _native.Corpus.open_one_class(X, self._reading())
        else:
            recordings = as_recordings(X, self.sr, self.channel)
            corpus = self._data(recordings, ["normal"] * len(recordings), groups).corpus
        model = corpus.train(self._recipe(), _recipes.seed(self.random_state), [])
        return self._adopt(model, np.array(model.classes()))

    def score_samples(self, X: Recordings) -> Floats:
        """The opposite of each recording's novelty: the lower, the more abnormal."""
        return -self.novelty(X)

    def decision_function(self, X: Recordings) -> Floats:
        """Negative for outliers."""
        return self.score_samples(X) - self.offset_

    def predict(self, X: Recordings) -> NDArray[np.intp]:
        """1 for an inlier, and -1 for an outlier."""
        return np.where(self.decision_function(X) < 0, -1, 1)

    @property
    def fit_predict(self) -> Any:
        """Absent, as in `LocalOutlierFactor(novelty=True)`: every training recording would be an inlier."""
        raise AttributeError("fit on normal recordings, and call `predict` on new ones")

    def _adopt(self, model: _native.Model, classes: NDArray[Any]) -> Self:
        self.offset_ = -1.0
        return super()._adopt(model, classes)
