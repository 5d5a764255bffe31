"""What every estimator of recordings shares."""

import json
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from . import _native, _recipes
from ._clips import Floats
from ._data import Data
from ._model_files import save_model
from ._recordings import Path, Reading, Recording, Recordings, as_recordings


class RecipeEstimator(BaseEstimator):
    """A recipe, how recordings are read for it, and the model that it gave."""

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

    @property
    def training_rates_(self) -> list[int]:
        """The sample rates of the training recordings, where the model has them."""
        return self._model.training_rates()

    def novelty(self, X: Recordings) -> Floats:
        """How unlike the training recordings each is. Of new ones like them, 95 % stay at or under 1."""
        check_is_fitted(self)
        return self._model.novelty(self._recordings(X), self._reading())[:, 0]

    def features(self, X: Recordings) -> Floats:
        """Recordings x features: the vectors that the recipe's classifiers are given."""
        check_is_fitted(self)
        return self._model.features(self._recordings(X), self._reading())

    def save(self, path: Path, *, force: bool = False) -> None:
        """Writes a model file, in which labels are text. It replaces any other file only with `force`."""
        check_is_fitted(self)
        save_model(self._model, path, force)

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

    def _adopt(self, model: _native.Model, classes: NDArray[Any]) -> Self:
        self._model, self.recipe_ = model, model.recipe()
        self.traces_: list[dict[str, Any]] = json.loads(model.traces())
        return self
