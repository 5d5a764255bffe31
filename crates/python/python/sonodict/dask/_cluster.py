"""The jobs that a cluster runs."""

# Before Dask 2025.11, `Future[...]` cannot be evaluated.
from __future__ import annotations

import math
import os
import time
from collections.abc import Callable
from itertools import accumulate
from typing import Any, NamedTuple, Self, TypeVar

import numpy as np
from distributed import Client, Future
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from .. import _detect, _native, _recipes, _search
from .._classifier import SoundClassifier
from .._clips import Floats
from .._data import Data
from .._detect import Event
from .._recordings import Path, Reading, Recording, Recordings
from .._search import Ranking
from . import _tasks
from ._shards import Shards, Traffic, identity, submit

Classifier = TypeVar("Classifier", bound=SoundClassifier)

# For a cluster with no worker yet. Waiting would not do: an adaptive one starts none until it has tasks.
_EXPECTED_THREADS = 32
# The files of an archive differ in length, so smaller tasks keep the workers evenly busy.
_ARCHIVE_RUNS_A_THREAD = 4


class Fold(NamedTuple):
    """The scores of one split."""

    name: str
    accuracy: float
    macro_f1: float
    balanced_accuracy: float


class Trial(NamedTuple):
    """One candidate of a search."""

    recipe: str
    """Its text, which `SoundClassifier` and `--recipe` take."""
    changes: list[str]
    """What differs from the starting recipe, as `KEY=VALUE`."""
    macro_f1: list[float]
    """Its score on each inner fold that it reached."""


class Cluster:
    """Runs jobs on Dask workers, which must see the files at the paths that the client does.

    Parameters
    ----------
    scheduler : a scheduler's address, or a Dask cluster or `Client`. `None` starts a `LocalCluster`.
    shard_clips : the most recordings that one task reads and holds.
    options : passed to `distributed.Client`, and by it to a `LocalCluster`: `n_workers=4`, say.

    Attributes
    ----------
    client : the Dask client.
    traffic : what the last `fit` moved.
    """

    def __init__(self, scheduler: object = None, *, shard_clips: int = 2500, **options: Any) -> None:
        if shard_clips < 1:
            raise ValueError(f"`shard_clips`: {shard_clips} is out of range; choose 1 or more")
        self._owned = not isinstance(scheduler, Client)
        self.client = scheduler if isinstance(scheduler, Client) else Client(scheduler, **options)
        self.shard_clips = shard_clips
        self.traffic = Traffic()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Closes the client and any `LocalCluster`, unless the client was given."""
        if self._owned:
            self.client.close()

    def fit(
        self,
        classifier: Classifier,
        X: Recordings,
        y: ArrayLike | None = None,
        groups: ArrayLike | None = None,
    ) -> Classifier:
        """Does what `classifier.fit` does, with the clips on the workers."""
        data = classifier._data(X, y, groups)
        corpus, recipe = data.corpus, data.corpus.adapt(classifier._recipe())
        self.traffic = Traffic()
        shards = self._load(classifier, data, recipe, self.traffic)
        targets = (corpus.labels(), corpus.groups(), len(data.classes))
        longest, seed = shards.longest, _recipes.seed(classifier.random_state)
        model = _native.Model.train(
            recipe, shards, targets, corpus.classes(), longest, classifier.channel, seed
        )
        return classifier._adopt(model, data.classes)

    def predict_proba(self, classifier: SoundClassifier, X: Recordings) -> Floats:
        """`classifier.predict_proba`, mapped over the recordings."""
        return self._map(_tasks.probabilities, classifier, X)[:, classifier._columns]

    def predict(self, classifier: SoundClassifier, X: Recordings) -> NDArray[Any]:
        """`classifier.predict`, mapped over the recordings."""
        return classifier._labels(self.predict_proba(classifier, X))

    def features(self, classifier: SoundClassifier, X: Recordings) -> Floats:
        """`classifier.features`, mapped over the recordings."""
        return self._map(_tasks.features, classifier, X)

    def detect(self, model: Path | BaseEstimator, X: Recordings, **options: Any) -> list[list[Event]]:
        """`sonodict.detect` with the same `options`, mapped over the recordings."""
        native, recordings, reading, settings = _detect.job(model, X, **options)
        shared = submit(self.client, identity, native)
        runs = self._runs(recordings, _ARCHIVE_RUNS_A_THREAD)
        futures = [submit(self.client, _tasks.detect, shared, run, reading, settings) for run in runs]
        return [events for part in self.client.gather(futures) for events in part]

    def search(self, examples: _search.Examples, X: Recordings, **options: Any) -> Ranking:
        """`sonodict.search` with the same `options`, and its pass along the archive mapped over the files.

        The client reads the examples, and a sample of the archive for its background.
        """

        def scan_parts(archive: list[Recording], reading: Reading, order: bytes) -> list[tuple[int, bytes]]:
            runs, shared = self._runs(archive, _ARCHIVE_RUNS_A_THREAD), submit(self.client, identity, order)
            parts = self.client.gather(
                [submit(self.client, _tasks.scan, shared, run, reading) for run in runs]
            )
            return list(zip(accumulate(map(len, runs), initial=0), parts, strict=False))

        return _search.run(scan_parts, examples, X, **options)

    def evaluate(
        self,
        classifier: SoundClassifier,
        X: Recordings,
        y: ArrayLike | None = None,
        groups: ArrayLike | None = None,
        *,
        folds: int | None = None,
    ) -> list[Fold]:
        """Cross-validates with a task for each fold, which holds all spectrograms.

        `folds` makes that many grouped, stratified folds. `None` takes a data set's own, or makes five.
        """
        data, seed = classifier._data(X, y, groups), _recipes.seed(classifier.random_state)
        recipe, splits = data.corpus.adapt(classifier._recipe()), data.corpus.splits(folds, seed)
        score = self._scorer(classifier, data, recipe, seed)
        scores = self.client.gather([score(recipe, train, test) for _, train, test in splits])
        return [Fold(name, *values) for (name, _, _), values in zip(splits, scores, strict=True)]

    def tune(
        self,
        classifier: SoundClassifier,
        X: Recordings,
        y: ArrayLike | None = None,
        groups: ArrayLike | None = None,
        *,
        trials: int = 24,
        inner_folds: int = 4,
        budget_seconds: float = 300.0,
    ) -> list[Trial]:
        """Searches as `sonodict tune` does, with a task for each trial. The best comes first.

        No round of trials starts after `budget_seconds`.
        """
        data, seed = classifier._data(X, y, groups), _recipes.seed(classifier.random_state)
        recipe = data.corpus.adapt(classifier._recipe())
        score, deadline = self._scorer(classifier, data, recipe, seed), time.monotonic() + budget_seconds

        def score_round(recipes: list[str], train: list[int], test: list[int]) -> list[float]:
            futures = [score(each, train, test) for each in recipes] if time.monotonic() < deadline else []
            return [macro_f1 for _, macro_f1, _ in self.client.gather(futures)]

        tuning = {"trials": trials, "inner-folds": inner_folds, "budget-seconds": budget_seconds}
        return [
            Trial(*trial) for trial in data.corpus.search(recipe, _recipes.as_json(tuning), seed, score_round)
        ]

    def _runs(self, recordings: list[Recording], each: int = 1) -> list[list[Recording]]:
        """`each` runs for a worker thread, or more if they would be too long. Workers start in any folder."""
        threads = sum(self.client.nthreads().values()) or _EXPECTED_THREADS
        size = min(self.shard_clips, math.ceil(len(recordings) / threads / each)) or 1
        recordings = [os.path.abspath(one) if isinstance(one, str) else one for one in recordings]
        return [recordings[start : start + size] for start in range(0, len(recordings), size)]

    def _load(self, classifier: SoundClassifier, data: Data, recipe: str, traffic: Traffic) -> Shards:
        if len(data.classes) < 2:
            raise ValueError("the recordings are all of one class; add recordings of a second class")
        runs, reading = self._runs(data.recordings), classifier._reading()
        futures = [submit(self.client, _tasks.spectrograms, recipe, run, reading) for run in runs]
        return Shards(self.client, futures, traffic)

    def _map(self, task: Callable[..., Floats], classifier: SoundClassifier, X: Recordings) -> Floats:
        check_is_fitted(classifier)
        runs, reading = self._runs(classifier._recordings(X)), classifier._reading()
        model = submit(self.client, identity, classifier._model)
        return np.concatenate(
            self.client.gather([submit(self.client, task, model, run, reading) for run in runs])
        )

    def _scorer(
        self, classifier: SoundClassifier, data: Data, recipe: str, seed: int
    ) -> Callable[[str, list[int], list[int]], Future[Any]]:
        """Computes the spectrograms once, and gives a function that starts one split of one recipe."""
        shards, corpus = self._load(classifier, data, recipe, Traffic()), data.corpus
        experiment = _tasks.Experiment(
            np.array(corpus.labels()), np.array(corpus.groups()), corpus.classes(), seed
        )
        shared = submit(self.client, identity, experiment)
        return lambda recipe, train, test: submit(
            self.client, _tasks.score, shards.futures, shared, recipe, np.array(train), np.array(test)
        )
