"""Labelled recordings, from lists or from a data set on disk."""

import os
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import column_or_1d

from . import _native
from ._clips import unmasked
from ._recordings import Reading, Recording, Recordings, as_recordings


def complete(values: ArrayLike, name: str) -> NDArray[Any]:
    """One value for each item. Among words, NumPy would make a NaN the word "nan", and so a class."""
    column = column_or_1d(unmasked(values), warn=name == "label")
    # NaN, NaT and pandas' NA are not equal to themselves.
    for index, value in enumerate(np.asarray(values, object).ravel()):
        if value is None or str(value == value) != "True":
            raise ValueError(f"the {name} at index {index} is {value}; give one, or leave that item out")
    return np.asarray(column)


def numbered(y: ArrayLike) -> tuple[NDArray[Any], NDArray[np.intp]]:
    """The classes in sorted order, and the place of each label among them."""
    labels = complete(y, "label")
    check_classification_targets(labels)
    return np.unique(labels, return_inverse=True)


@dataclass(frozen=True)
class Data:
    """A corpus, and its classes as the caller's own values in sorted order."""

    corpus: _native.Corpus
    recordings: list[Recording]
    classes: NDArray[Any]

    @classmethod
    def of(
        cls, X: Recordings, y: ArrayLike | None, groups: ArrayLike | None, sr: float | None, reading: Reading
    ) -> Self:
        if isinstance(X, str | os.PathLike):
            if y is not None or groups is not None:
                raise ValueError("a data set brings its own labels and groups; give `X` alone, or as a list")
            corpus = _native.Corpus.open(X, reading)
            return cls(corpus, list(corpus.paths()), np.array(corpus.classes()))
        if y is None:
            raise ValueError("the recordings have no labels; give `y`, or the path of a data set as `X`")
        recordings, (classes, numbers) = as_recordings(X, sr, reading.channel), numbered(y)
        names = [str(label) for label in classes]
        sources = None if groups is None else [str(group) for group in complete(groups, "group")]
        corpus = _native.Corpus(recordings, [names[number] for number in numbers], sources, reading)
        return cls(corpus, recordings, classes)
