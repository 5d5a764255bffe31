"""Clips that live on workers. The extension fits on them as on any other source."""

# Before Dask 2025.11, `Future[...]` cannot be evaluated.
from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any
from uuid import uuid4

import numpy as np
from distributed import Client, Future
from numpy.typing import NDArray

from .. import _native
from .._clips import Clips, Indices
from . import _tasks

# The statistics that one task adds up. Fixed, so that the order of the sum is too.
_FAN_IN = 8


@dataclass
class Traffic:
    """What training has handed between the client and the workers, in bytes of payload."""

    steps: int = 0
    """Training steps whose statistics the workers computed."""
    trainer_bytes: int = 0
    """Trainers sent out, counted once for each shard that took part in a step."""
    statistics_bytes: int = 0
    """Statistics sent back, counted likewise."""
    clip_bytes: int = 0
    """Clips and feature vectors fetched by the client."""


def submit(client: Client, task: Callable[..., object], *arguments: object) -> Future[Any]:
    """A task under a fresh key, which spares Dask hashing its arguments."""
    return client.submit(_tasks.run, task, *arguments, key=f"sonodict-{task.__name__}-{uuid4().hex}")


def identity(value: object) -> object:
    """As a task, it gives many others one value. Unlike scattered data, that outlives its worker."""
    return value


class Shards:
    """Consecutive runs of clips, each the result of one task."""

    def __init__(self, client: Client, futures: list[Future[Any]], traffic: Traffic) -> None:
        self.client, self.futures, self.traffic = client, futures, traffic
        outlines = client.gather([submit(client, _tasks.outline, future) for future in futures])
        if len({(outline.rows, outline.axes) for outline in outlines}) > 1:
            raise ValueError("the recordings differ in their bands; give all in one form, audio or arrays")
        self.lengths = np.concatenate([outline.lengths for outline in outlines])
        self.longest = (outlines[0].axes, outlines[0].rows, int(self.lengths.max()))
        self._starts = np.cumsum([0] + [len(outline.lengths) for outline in outlines])

    def __len__(self) -> int:
        return len(self.lengths)

    def _locate(self, indices: Indices) -> Iterator[tuple[Future[Any], NDArray[np.intp], NDArray[np.intp]]]:
        """Each shard that holds some of `indices`, their places in `indices`, and those in the shard."""
        wanted = np.asarray(indices)
        owners = np.searchsorted(self._starts, wanted, side="right") - 1
        for owner in np.unique(owners):
            places = np.flatnonzero(owners == owner)
            yield self.futures[owner], places, wanted[places] - self._starts[owner]

    def _fetch(self, futures: list[Future[Any]]) -> Clips:
        clips = Clips.joined(self.client.gather(futures))
        self.traffic.clip_bytes += clips.nbytes
        return clips

    def read(self, indices: Indices, stages: Sequence[_native.Fitted]) -> Clips:
        """Brings the clips at `indices` to the client, after the workers have applied `stages`."""
        located = list(self._locate(indices))
        clips = self._fetch(
            [submit(self.client, _tasks.read, shard, own, stages) for shard, _, own in located]
        )
        return clips.picked(np.argsort(np.concatenate([places for _, places, _ in located])))

    def statistics(self, trainer: bytes, indices: Indices, ids: Indices) -> bytes:
        """Sends a saved trainer to the clips at `indices`, and adds up their statistics in a tree."""
        shared, numbers = submit(self.client, identity, trainer), np.asarray(ids)
        parts = [
            submit(self.client, _tasks.statistics, shard, shared, own, numbers[places])
            for shard, places, own in self._locate(indices)
        ]
        sizes = [submit(self.client, len, part) for part in parts]
        while len(parts) > 1:
            groups = [parts[start : start + _FAN_IN] for start in range(0, len(parts), _FAN_IN)]
            parts = [submit(self.client, _native.merge, group) for group in groups]
        merged, *counts = self.client.gather(parts + sizes)
        self.traffic.steps += 1
        self.traffic.trainer_bytes += len(trainer) * len(counts)
        self.traffic.statistics_bytes += sum(counts)
        return bytes(merged)

    def transformed(self, stages: Sequence[_native.Fitted]) -> Shards | Clips:
        """The clips after `stages`. Once each is one vector, they are cheaper to fetch than to visit."""
        shared = submit(self.client, identity, stages)
        futures = [submit(self.client, _tasks.transform, shard, shared) for shard in self.futures]
        result = Shards(self.client, futures, self.traffic)
        return self._fetch(futures) if result.lengths.max() == 1 else result
