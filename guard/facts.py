"""What programs can lean on, as lines of text. A later release may add lines, and must keep them all."""

import importlib
import inspect
import json
import re
from collections.abc import Iterator
from typing import Any

import numpy as np

from desk import Desk

QUICK = "--recipe statistics --set fmin=200 --set fmax=3200"
# In order, since later ones read what earlier ones wrote.
COMMANDS = [
    f"demo {QUICK} --json demo.json",
    "inspect train.csv --json inspect.json",
    f"evaluate train.csv {QUICK} --learning-curve 1,2 --json evaluate.json --report report.html --out model",
    "compare train.csv --recipe statistics --recipe mfcc-gmm --set components=2 --json compare.json",
    f"tune train.csv {QUICK} --trials 2 --inner-folds 2 --out tuned.toml",
    "train train --recipe tuned.toml --out model",
    "features model new --out features.npy",
    "spectrogram new/high/00.wav --model model --png --out spectrograms",
    "factorize spectrograms/00.npy --set atoms=2 --out factors",
    "explain model new/high/00.wav",
]
# The first cell of each table's header, and of each line of `inspect` that names a value.
HEADINGS = (
    "true \\",
    "class",
    "training",
    "fold",
    "clips",
    "recipe",
    "groups",
    "length",
    "rates",
    "channels",
)


def flags(desk: Desk) -> Iterator[str]:
    """Each command's arguments, and its options with their aliases, values and defaults."""
    for command in re.findall(r"^  (?!help)([a-z]+)  ", desk.run("--help"), re.MULTILINE):
        text = desk.run(command, "--help")
        usage = re.findall(rf"Usage: \S+ ({command} .*)", text)[0]
        usage = "usage: " + re.sub(r"[A-Z][\w.|]*", "_", usage.replace(" [OPTIONS]", ""))
        # A command that takes many inputs also takes one.
        yield from (usage, usage.removesuffix("..."))
        for entry in re.split(r"\n {2,6}(?=-)", text)[1:]:
            entry = " ".join(entry.split())
            flag, value = re.findall(r"(--[a-z-]+)(?: (\[?<))?", entry)[0]
            takes = {"": "no value", "<": "a value", "[<": "an optional value"}[value]
            for name in [flag, *re.findall(r"\[alias\w*: (--[a-z-]+)", entry)]:
                yield f"{command} {name} takes {takes}"
            yield from (
                f"{command} {flag} is {it} by default" for it in re.findall(r"\[default: (\S+)\]", entry)
            )


def leaves(value: Any, path: str = "") -> Iterator[tuple[str, Any]]:
    """The numbers and words in JSON or TOML, each with the keys and indices that lead to it."""
    if not isinstance(value, dict | list):
        yield path, value
        return
    for key, member in value.items() if isinstance(value, dict) else enumerate(value):
        yield from leaves(member, f"{path}.{key}" if isinstance(value, dict) else f"{path}[{key}]")


def outputs(desk: Desk) -> Iterator[str]:
    """Columns, JSON keys with their types, the files that commands write, and exit statuses."""
    for words in COMMANDS:
        command, before = words.split()[0], set(desk.folder.rglob("*.*"))
        for line in desk.run(*words.split()).splitlines():
            if line.startswith((*HEADINGS, "accuracy", "missing", "unreadable")):
                cells = re.split(r"  +", re.sub(r"(?<![F(])\d[\d.]*", "N", line))
                yield from (
                    f"{command} prints `{cells[0]}` with `{it}` at {at}" for at, it in enumerate(cells)
                )
        for path in set(desk.folder.rglob("*.*")) - before:
            yield f"{command} writes {path.relative_to(desk.folder)}"
            if path.suffix == ".npy":
                yield f"{command} writes {path.name} of {np.load(path).dtype} {np.load(path).shape}"
            document = json.loads(path.read_text()) if path.suffix == ".json" else {}
            for key, value in [*leaves(document), *((f".{key}", it) for key, it in document.items())]:
                yield re.sub(r"\[\d+]", "[]", f"{command} --json has {key}: {type(value).__name__}")
    # Programs unpack these rows by position, so they cannot even gain a column.
    for option in ([], ["--probabilities"]):
        yield " ".join(
            ["predict", *option, "prints", desk.run("predict", "model", "new", *option).split()[0]]
        )
    event = desk.run("detect", "model", "new/high/00.wav", "--threshold", 0).splitlines()[0]
    yield "detect prints " + repr(re.sub("[a-z]+", "label", re.sub("[0-9]", "0", event)))
    for words in ("predict model absent.wav", "train train", "recipes nmf --set absent=1"):
        yield f"`{words}` exits with {desk.attempt(*words.split()).returncode}"


def signature(name: str, function: Any) -> Iterator[str]:
    parameters = [it for it in inspect.signature(function).parameters.values() if it.name != "self"]
    variadic = [it for it in parameters if it.kind in (it.VAR_POSITIONAL, it.VAR_KEYWORD)]
    yield from (f"{name} takes any {it.kind.description} argument" for it in variadic)
    named = [it for it in parameters if it not in variadic]
    yield f"{name} needs ({', '.join(it.name for it in named if it.default is it.empty)})"
    for place, it in enumerate(named):
        if it.kind != it.KEYWORD_ONLY:
            yield f"{name} takes {it.name} at {place}"
        if it.kind != it.POSITIONAL_ONLY:
            yield f"{name} takes {it.name}=" + ("" if it.default is it.empty else repr(it.default))


def python() -> Iterator[str]:
    """The package's names, their bases and methods, and the parameters and defaults of each."""
    for module in map(importlib.import_module, ("sonodict", "sonodict.dask")):
        for short in module.__all__:
            name, value = f"{module.__name__}.{short}", getattr(module, short)
            yield f"{name} exists"
            if not (inspect.isclass(value) and issubclass(value, Warning)):
                yield from signature(name, value)
            if not inspect.isclass(value):
                continue
            for base in value.__mro__[1:-1]:
                if base.__module__ in ("builtins", "sklearn.base"):
                    yield f"{name} is a {base.__name__}"
            own = {
                key for base in value.__mro__ if base.__module__.startswith("sonodict") for key in vars(base)
            }
            # scikit-learn adds the `set_*_request` methods.
            for key in (it for it in own if re.fullmatch(r"(?!set_)[a-z]\w*|__enter__|__exit__", it)):
                yield f"{name}.{key} exists"
                if inspect.isroutine(getattr(value, key)):
                    yield from signature(f"{name}.{key}", getattr(value, key))
