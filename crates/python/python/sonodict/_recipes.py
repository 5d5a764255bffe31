"""Python values as the settings of a recipe."""

import json
from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
from sklearn.utils import check_random_state

from . import _native
from ._recordings import Path

RandomState: TypeAlias = int | np.random.RandomState | None
Settings: TypeAlias = Mapping[str, Any] | None


def _plain(value: object) -> Any:
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    raise TypeError(f"{value!r} cannot be a setting; give a number, a word or a list")


def as_json(value: object) -> str:
    """JSON, which for numbers, words and lists is also TOML."""
    return json.dumps(value, default=_plain)


def changed(recipe: str, settings: Settings) -> str:
    """`recipe` with each key set as by `--set`. A key may have `_` for `-`, and `None` is `auto`."""
    pairs = []
    for name, value in (settings or {}).items():
        step, dot, key = name.rpartition(".")
        pairs.append((step + dot + key.replace("_", "-"), "auto" if value is None else as_json(value)))
    return _native.set_keys(recipe, pairs)


def of_steps(kinds: Sequence[str]) -> str:
    """A recipe of these kinds of step, with today's defaults."""
    steps = "".join(f'[[steps]]\nkind = "{kind}"\n' for kind in kinds)
    return f"version = {_native.recipe_version()}\n{steps}"


def opened(recipe: Path) -> str:
    """The text of a recipe that is given by name, by path, or as text already."""
    return recipe if isinstance(recipe, str) and "\n" in recipe else _native.open_recipe(recipe)


def seed(random_state: RandomState) -> int:
    """An integer is the command line's `--seed`. Anything else gives one as scikit-learn would."""
    if not isinstance(random_state, int | np.integer):
        return int(check_random_state(random_state).randint(2**31 - 1))
    if not 0 <= int(random_state) < 2**64:
        raise ValueError(f"`random_state`: {random_state} is out of range; give a seed of 0 or more")
    return int(random_state)
