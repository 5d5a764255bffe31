"""The files of a survey."""

import os
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from sklearn.base import BaseEstimator

from . import _native
from ._detect import job
from ._recordings import Path


class Files(NamedTuple):
    csv: Path | None
    counts: Path | None
    raven_table: Path | None
    excerpts: Path | None
    force: bool


def write_survey(
    model: Path | BaseEstimator,
    paths: Iterable[Path],
    events: Iterable[Iterable[Sequence[Any]]],
    *,
    csv: Path | None = None,
    counts: Path | None = None,
    raven_table: Path | None = None,
    excerpts: Path | None = None,
    force: bool = False,
) -> None:
    """Writes what `sonodict detect` does, for the `events` that `model` found in each of the files `paths`.

    Parameters
    ----------
    csv : the events, with the columns of `--clock` and `--bands`.
    counts, raven_table, excerpts, force : the options of the command.
    """
    files = [os.fspath(path) for path in paths]
    rows = [
        [(float(on), float(off), str(label), float(sure)) for on, off, label, sure in own] for own in events
    ]
    if len(rows) != len(files):
        raise ValueError(f"there are {len(rows)} lists of events for {len(files)} files; give one for each")
    native, _, reading, _ = job(model, files)
    _native.write_survey(native, files, rows, reading, Files(csv, counts, raven_table, excerpts, force))
