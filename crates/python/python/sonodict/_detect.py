"""From recordings to events."""

import os
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from . import _native
from ._recordings import Path, Reading, Recording, Recordings, as_rate, as_recordings, as_samples


class Event(NamedTuple):
    """A stretch of a recording with one label. Times are in seconds."""

    onset: float
    offset: float
    label: str
    confidence: float


class Detection(NamedTuple):
    threshold: float | None = None
    window_seconds: float | None = None
    step_seconds: float | None = None
    silence_db: float | None = None
    most_novelty: float | None = None


class Predictor:
    """Finds events in audio as it arrives. `EventDetector.predictor` makes one."""

    def __init__(self, model: _native.Model, sr: float) -> None:
        self._native = _native.Predictor(model, as_rate(sr))

    def push(self, samples: ArrayLike) -> list[Event]:
        """Takes the next mono samples, and gives the events that are now complete."""
        return [Event(*row) for row in self._native.push(as_samples(samples, np.float32))]

    def finish(self) -> list[Event]:
        """Ends the input, and gives the last events."""
        return [Event(*row) for row in self._native.finish()]


def detect(
    model: Path | BaseEstimator,
    X: Recordings,
    *,
    threshold: float | None = None,
    window_seconds: float | None = None,
    step_seconds: float | None = None,
    silence_db: float | None = None,
    most_novelty: float | None = None,
    sr: float | None = None,
    channel: int | None = None,
) -> list[list[Event]]:
    """The events in each of the recordings `X`, as `sonodict detect` finds them.

    Parameters
    ----------
    model : the path of a model file, or one of this package's fitted estimators of recordings.
    X : recordings, as `SoundClassifier` takes them. Files of any length are streamed.
    threshold, window_seconds, step_seconds, silence_db, most_novelty : the options of the command, or `None`.
    sr : the rate in Hz of bare arrays of samples. `None` takes the estimator's.
    channel : the channel to take, counted from 0. `None` takes the estimator's, or the model's own.
    """
    settings = Detection(threshold, window_seconds, step_seconds, silence_db, most_novelty)
    return events(*job(model, X, sr=sr, channel=channel, **settings._asdict()))


def job(
    model: Path | BaseEstimator,
    X: Recordings,
    *,
    sr: float | None = None,
    channel: int | None = None,
    **settings: float | None,
) -> tuple[_native.Model, list[Recording], Reading, Detection]:
    """The arguments of `events` for those of `detect`."""
    if isinstance(model, str | os.PathLike):
        native, parameters = _native.Model.load(model), {}
    else:
        check_is_fitted(model)
        native, parameters = vars(model).get("_model"), model.get_params()
    if not isinstance(native, _native.Model):
        raise TypeError(
            f"{type(model).__name__} does not take recordings; "
            "give a model file, an EventDetector or a SoundClassifier"
        )
    sr = parameters.get("sr") if sr is None else sr
    channel = parameters.get("channel") if channel is None else channel
    reading = Reading(channel, parameters.get("frame_seconds"), parameters.get("cache", True))
    return native, as_recordings(X, sr, channel, native.channel()), reading, Detection(**settings)


def events(
    model: _native.Model, recordings: list[Recording], reading: Reading, settings: Detection
) -> list[list[Event]]:
    return [[Event(*row) for row in rows] for rows in _native.detect(model, recordings, reading, settings)]
