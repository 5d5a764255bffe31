"""What runs on the workers. Every task is a pure function, so Dask can run it again if a worker dies."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeVar

import distributed
import numpy as np
from numpy.typing import NDArray

from .. import _native, _warnings
from .._clips import Clips, Floats, Indices, as_floats
from .._detect import Detection, Event, events
from .._recordings import Reading, Recording

Result = TypeVar("Result")


def run(task: Callable[..., Result], *arguments: object) -> Result:
    """Runs `task`, and sends its warnings to the client."""
    token = _warnings.forward.set(distributed.warn)
    try:
        return task(*arguments)
    finally:
        _warnings.forward.reset(token)


def _aligned(recordings: Sequence[Recording]) -> list[Recording]:
    """Arrays that arrive from a network point into its buffers, at any alignment."""

    def align(each: Recording) -> Recording:
        if isinstance(each, str):
            return each
        return (as_floats(each[0]), each[1]) if isinstance(each, tuple) else as_floats(each)

    return [align(each) for each in recordings]


def spectrograms(recipe: str, recordings: Sequence[Recording], reading: Reading) -> Clips:
    return _native.spectrograms(recipe, _aligned(recordings), reading)


class Outline(NamedTuple):
    """All that the client knows of a shard."""

    lengths: NDArray[np.uintp]
    rows: int
    axes: str


def outline(shard: Clips) -> Outline:
    return Outline(shard.lengths, shard.rows, shard.axes)


def transform(shard: Clips, stages: Sequence[_native.Fitted]) -> Clips:
    for stage in stages:
        shard = stage.transform(shard)
    return shard


def read(shard: Clips, indices: Indices, stages: Sequence[_native.Fitted]) -> Clips:
    return transform(shard.picked(indices).packed(), stages)


def statistics(shard: Clips, trainer: bytes, indices: Indices, ids: NDArray[np.intp]) -> bytes:
    return _native.statistics(trainer, ids.tolist(), shard.picked(indices))


def probabilities(model: _native.Model, recordings: Sequence[Recording], reading: Reading) -> Floats:
    return model.probabilities(_aligned(recordings), reading)


def features(model: _native.Model, recordings: Sequence[Recording], reading: Reading) -> Floats:
    return model.features(_aligned(recordings), reading)


def detect(
    model: _native.Model, recordings: Sequence[Recording], reading: Reading, settings: Detection
) -> list[list[Event]]:
    return events(model, _aligned(recordings), reading, settings)


def scan(order: bytes, recordings: Sequence[Recording], reading: Reading) -> bytes:
    return _native.scan(order, _aligned(recordings), reading)


class Experiment(NamedTuple):
    """What the folds and trials on one corpus share, besides its clips."""

    labels: NDArray[np.intp]
    groups: NDArray[np.intp]
    classes: list[str]
    seed: int


def score(
    shards: Sequence[Clips],
    experiment: Experiment,
    recipe: str,
    train: NDArray[np.intp],
    test: NDArray[np.intp],
) -> tuple[float, float, float]:
    """Accuracy, macro-F1 and balanced accuracy on the clips `test`, after training on the clips `train`."""
    clips, (labels, groups, classes, seed) = Clips.joined(shards), experiment
    targets = (labels[train].tolist(), groups[train].tolist(), len(classes))
    longest = (clips.axes, clips.rows, int(clips.lengths[train].max()))
    model = _native.Model.train(recipe, clips.picked(train), targets, classes, longest, None, seed)
    predicted = model.probabilities(clips.picked(test).views(), Reading(None, None, False)).argmax(axis=1)
    return _native.scores(labels[test].tolist(), predicted.tolist(), len(classes))
