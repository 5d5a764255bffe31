"""Recordings as users give them: paths, samples or spectrograms."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from ._clips import Floats, as_floats, unmasked

Path: TypeAlias = str | os.PathLike[str]
Recordings: TypeAlias = Path | Iterable[Path | ArrayLike | tuple[ArrayLike, int]]
# A path, samples with their rate, or frames x bands.
Recording: TypeAlias = str | tuple[Floats, int] | Floats


@dataclass(frozen=True)
class Reading:
    """How files and arrays are read."""

    channel: int | None
    frame_seconds: float | None
    cache: bool

    def __post_init__(self) -> None:
        if self.channel is not None and self.channel < 0:
            raise ValueError(f"`channel`: {self.channel} is out of range; count channels from 0")


def as_rate(sr: float) -> int:
    """A sample rate as a whole number."""
    if not 0 < sr < 2**32 or sr != int(sr):
        raise ValueError(f"`sr`: {sr} is not a sample rate; give a whole number of Hz")
    return int(sr)


def as_samples(y: ArrayLike, dtype: type[np.float32] | None = None) -> Floats:
    """Mono audio. Integers are refused, because their full scale is anyone's guess."""
    samples = np.asarray(unmasked(y))
    if samples.dtype.kind != "f":
        raise TypeError(f"the samples are of type {samples.dtype}; give floats from -1 to 1")
    if samples.ndim != 1:
        raise ValueError(f"the samples have the shape {samples.shape}; average the channels, or take one")
    return as_floats(samples, dtype)


def as_recordings(X: Recordings, sr: float | None) -> list[Recording]:
    """Each item of `X` in the form that the extension takes. A lone path is one recording."""
    recordings: list[Recording] = []
    for index, item in enumerate([X] if isinstance(X, str | os.PathLike) else X):
        if isinstance(item, str | os.PathLike):
            recordings.append(os.fspath(item))
        elif isinstance(item, tuple) and len(item) == 2 and np.ndim(item[0]) > np.ndim(item[1]) == 0:
            recordings.append((as_samples(item[0], np.float32), as_rate(item[1])))
        elif (array := np.asarray(unmasked(item))).ndim == 2:
            recordings.append(as_floats(array.T, np.float32))
        elif array.ndim != 1:
            raise ValueError(
                f"recording {index} has the shape {array.shape}; give a list of paths, "
                "of (samples, rate) pairs or of spectrograms of bands x frames"
            )
        elif sr is None:
            raise ValueError(f"recording {index} has no sample rate; set `sr`, or give (samples, rate) pairs")
        else:
            recordings.append((as_samples(array, np.float32), as_rate(sr)))
    if not recordings:
        raise ValueError("there are no recordings; give at least one")
    return recordings
