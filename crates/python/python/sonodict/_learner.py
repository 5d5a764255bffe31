"""What all estimators share: parameters that become a recipe, and its fitted steps."""

import inspect
import json
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, ClassVar

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin

from . import _native, _recipes
from ._clips import Clips, Floats, as_floats, unmasked

# The parameters that go by scikit-learn's names, and their keys in recipes.
_KEYS = {
    "n_components": "atoms",
    "n_time_components": "time-atoms",
    "fixed_components": "fixed-atoms",
    "n_landmarks": "landmarks",
    "n_frames": "frames",
    "n_init": "restarts",
    "max_iter": "iterations",
    "tol": "tolerance",
    "C": "c",
}
_NAMES = {key: name for name, key in _KEYS.items()}


@contextmanager
def named_as_parameters() -> Iterator[None]:
    """Makes an error name the parameter where it would name a recipe's key."""
    try:
        yield
    except ValueError as error:
        renamed = re.sub(r"(?<=`)[a-z-]+(?=`)", lambda key: _NAMES.get(key[0], key[0]), str(error))
        raise ValueError(renamed) from None


class Learner(TransformerMixin, BaseEstimator):
    """An estimator whose parameters are keys of a recipe's steps. One that is `None` keeps its default."""

    _kinds: ClassVar[Sequence[str]]
    _nonnegative: ClassVar[bool] = True

    def _keep(self, arguments: dict[str, Any]) -> None:
        """Stores a constructor's arguments unchanged. scikit-learn reads their names from its signature."""
        self.__dict__.update({name: value for name, value in arguments.items() if name != "self"})

    def __getstate__(self) -> dict[str, Any]:
        return {**super().__getstate__(), "_recipe_version": _native.recipe_version()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        """A pickle without a version gets the defaults of its day as `settings`, which its clones keep."""
        if state.pop("_recipe_version", None) is None:
            stated = {_KEYS.get(name, name).replace("_", "-") for name in state if state[name] is not None}
            old = {
                f"{kind}.{key}": value
                for kind in self._kinds
                for key, value in json.loads(_native.old_defaults(kind)).items()
                if key not in stated
            }
            if old:
                state["settings"] = old | dict(state["settings"] or {})
        added = {name: own.default for name, own in inspect.signature(type(self)).parameters.items()}
        super().__setstate__(added | state)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.positive_only = self._nonnegative
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags

    def _learn(
        self, clips: Clips, labels: tuple[Sequence[int], Sequence[int], int] | None = None, **chosen: object
    ) -> _native.Fitted:
        """Fits the steps, of which the first is the learner. `chosen` replaces parameters."""
        with named_as_parameters():
            fitted = _native.fit(self._recipe(**chosen), clips, labels, self._seed())
        self._step = fitted.part(0)
        for trace in json.loads(fitted.settings())["traces"][:1]:
            self._record(trace)
        return fitted

    def _recipe(self, **chosen: object) -> str:
        parameters = self.get_params(deep=False) | chosen
        del parameters["random_state"]
        settings = parameters.pop("settings")
        if parameters.get("fixed_components") is not None:
            parameters["fixed_components"] = self._stacked(
                as_floats(unmasked(parameters["fixed_components"]))
            )
        keys = {_KEYS.get(name, name): value for name, value in parameters.items() if value is not None}
        steps = _recipes.of_steps(self._kinds)
        return _recipes.changed(steps, keys | dict(settings or {}))

    def _stacked(self, components: Floats) -> Floats:
        """Components, laid out as `components_`, as atoms x rows."""
        if components.ndim != 2:
            raise ValueError(
                f"`fixed_components` has the shape {components.shape}; give components x features"
            )
        return components

    def _seed(self) -> int:
        return _recipes.seed(self.get_params(deep=False)["random_state"])

    def _record(self, trace: dict[str, Any]) -> None:
        self.objective_ = np.array(trace["objective"])
        self.n_iter_ = len(self.objective_)
        self.converged_ = bool(trace["converged"])

    def _atoms(self, clips: Clips) -> Floats:
        """Atoms x rows, in the precision of `clips`."""
        return np.asarray(self._step.atoms(clips.blocks[0].dtype == np.float64))
