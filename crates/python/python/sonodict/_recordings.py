"""Recordings as users give them: paths, samples or spectrograms."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._clips import Floats, as_floats, unmasked
from ._warnings import warn

Path: TypeAlias = str | os.PathLike[str]
Recordings: TypeAlias = Path | Iterable[Path | ArrayLike | tuple[ArrayLike, int]]
# A path, samples with their rate, or frames x bands.
Recording: TypeAlias = str | tuple[Floats, int] | Floats

_MOST_CHANNELS = 32
# An array with no rate beside it could be a spectrogram in decibels, so it must be plainly narrow and long.
_MOST_BARE_CHANNELS, _FEWEST_BARE_SAMPLES = 8, 256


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


def _looks_like_channels(array: NDArray[Any]) -> bool:
    """Whether a bare array is a few long channels of samples. Magnitudes are not negative, nor all zero."""
    if array.ndim != 2 or array.dtype.kind != "f" or not 1 <= min(array.shape) <= _MOST_BARE_CHANNELS:
        return False
    return max(array.shape) >= _FEWEST_BARE_SAMPLES and (array.min() < 0 < array.max() or not array.any())


def _mono(values: ArrayLike, channel: int | None, trained_on: int | None, index: int) -> Floats:
    """One channel or the average, as of a file. The channels are along the shorter of two axes."""
    array = np.asarray(unmasked(values))
    if array.ndim != 2 or array.dtype.kind != "f":
        return as_samples(array, np.float32)
    channels = array if array.shape[0] < array.shape[1] else array.T
    if not 1 <= len(channels) <= _MOST_CHANNELS:
        raise ValueError(
            f"recording {index} has the shape {array.shape}; give samples of 1 to {_MOST_CHANNELS} channels, "
            "or a spectrogram without a rate"
        )
    if channel is None and len(channels) > 1:
        channel = trained_on
    if channel is not None:
        if channel >= len(channels):
            raise ValueError(f"recording {index} has no channel {channel}; choose 0 to {len(channels) - 1}")
        return as_samples(channels[channel], np.float32)
    mean = channels.mean(axis=0, dtype=np.float32)
    # Unrelated channels would leave the sum of their powers, over the square of their number.
    powers = channels.var(axis=1, dtype=np.float32)
    if mean.var() < 0.5 * powers.sum() / len(channels) ** 2:
        warn(f"recording {index}: its channels cancel when averaged, as if one were inverted, so one is used")
        return as_samples(channels[powers.argmax()], np.float32)
    return as_samples(mean, np.float32)


def as_recordings(
    X: Recordings, sr: float | None, channel: int | None, trained_on: int | None = None
) -> list[Recording]:
    """Each item of `X` in the form that the extension takes. A lone path is one recording.

    Of several channels, `channel` is taken, else the one that the model was `trained_on`, or else the mean.
    """
    if isinstance(X, np.ndarray) and _looks_like_channels(X) and len(X) > X.shape[1]:
        raise ValueError(f"`X` has the shape {X.shape} of one recording's channels; put it in a list")
    recordings: list[Recording] = []
    for index, item in enumerate([X] if isinstance(X, str | os.PathLike) else X):
        if isinstance(item, str | os.PathLike):
            recordings.append(os.fspath(item))
        elif isinstance(item, tuple) and len(item) == 2 and np.ndim(item[0]) > np.ndim(item[1]) == 0:
            recordings.append((_mono(item[0], channel, trained_on, index), as_rate(item[1])))
        elif (array := np.asarray(unmasked(item))).ndim not in (1, 2):
            raise ValueError(
                f"recording {index} has the shape {array.shape}; give a list of paths, "
                "of (samples, rate) pairs or of spectrograms of bands x frames"
            )
        elif array.ndim == 2 and not (_looks_like_channels(array) and (sr is not None or array.any())):
            recordings.append(as_floats(array.T, np.float32))
        elif sr is None:
            raise ValueError(f"recording {index} has no sample rate; set `sr`, or give (samples, rate) pairs")
        else:
            recordings.append((_mono(array, channel, trained_on, index), as_rate(sr)))
    if not recordings:
        raise ValueError("there are no recordings; give at least one")
    return recordings
