"""Writes `released/` from a checkout of the release in which `scripts/test` has run.

cd guard && CHECKOUT/.venv/bin/python -m record CHECKOUT
"""

import json
import pickle
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import estimators
import facts
from desk import RELEASED, Desk

from . import recipes, rust_api


def write(name: str, content: str | bytes) -> Path:
    path = RELEASED / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def write_lines(name: str, lines: Iterable[str]) -> None:
    write(name, "".join(f"{line}\n" for line in sorted(set(lines))))


def record_programs(desk: Desk, names: list[str]) -> None:
    write_lines("flags.txt", facts.flags(desk))
    write_lines("outputs.txt", facts.outputs(desk))
    write_lines("python.txt", facts.python())
    sources = {name: name for name in names}
    sources |= {f"written/{kind}.toml": f"{RELEASED}/written/{kind}.toml" for kind in recipes.RECIPES}
    seen = set[str]()
    lines = ([name, *it] for name, source in sources.items() for it in recipes.settings(source, seen))
    write_lines("settings.txt", map(" ".join, lines))


def record_stored(desk: Desk, names: list[str]) -> None:
    answers: dict[str, Any] = {"models": {}, "pickles": {}}
    for name in names:
        write(f"printed/{name}.toml", desk.run("recipes", name))
    for kind in recipes.RECIPES:
        recipe, model = write(f"written/{kind}.toml", recipes.written(kind)), f"models/{kind}.sonodict"
        desk.run("train", "train", "--recipe", recipe, "--out", RELEASED / model)
        answers["models"][kind] = desk.probabilities(RELEASED / model)
    for estimator in estimators.fitted():
        write(f"pickles/{type(estimator).__name__}.pickle", pickle.dumps(estimator))
        answers["pickles"][type(estimator).__name__] = estimators.answers(estimator)
    write("answers.json", json.dumps(answers) + "\n")


checkout = Path(sys.argv[1]).resolve()

with tempfile.TemporaryDirectory() as folder:
    desk = Desk(checkout / "target/debug/sonodict", Path(folder))
    names = [line.split()[0] for line in desk.run("recipes").splitlines()]
    record_stored(desk, names)
    record_programs(desk, names)
write("api.rs", rust_api.program(checkout))
