"""The constant-Q transform."""

import math
from functools import lru_cache
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._clips import Floats
from ._recipes import as_json
from ._recordings import as_rate, as_samples

# Planning costs more than transforming a short clip.
_planned = lru_cache(maxsize=16)(_native.Cqt)


def _plan(rate: int, **settings: object) -> _native.Cqt:
    for name, value in settings.items():
        if isinstance(value, float | np.floating) and not math.isfinite(value):
            raise ValueError(f"`{name}`: {value} cannot be used; give a finite number")
    return _planned(as_json({name.replace("_", "-"): value for name, value in settings.items()}), rate)


def cqt(
    y: ArrayLike,
    sr: float,
    *,
    fmin: float = 27.5,
    fmax: float = 20000.0,
    bands_per_octave: int = 12,
    hop_seconds: float = 0.02,
    q_scale: float = 2.0,
    bandwidth_offset: float = 0.0,
    mode: Literal["energy", "point"] = "point",
) -> Floats:
    """Constant-Q magnitudes of mono audio: bands x frames, lowest band first.

    A unit cosine reads 0.5 in its band. The bands and the hop are the same at every sample rate, and
    bands from the Nyquist frequency up read zero. float32 samples give float32, and others float64.

    Parameters
    ----------
    y : the samples.
    sr : their rate in Hz.
    fmin, fmax : the frequency of the lowest band, and the one that all bands lie below, in Hz.
    bands_per_octave : the number of bands in an octave.
    hop_seconds : the time between frames, which need not be a whole number of samples.
    q_scale : the length of the windows. Less trades resolution in frequency for resolution in time.
    bandwidth_offset : in Hz. It makes Q variable and low windows shorter, as `gamma` does in `vqt`.
    mode : "point" takes one window at each frame. "energy" takes the root mean square over each hop,
        so that no click falls between frames.
    """
    grid = {"fmin": fmin, "fmax": fmax, "bands_per_octave": bands_per_octave}
    windows = {"q_scale": q_scale, "bandwidth_offset": bandwidth_offset}
    plan = _plan(as_rate(sr), **grid, **windows, hop_seconds=hop_seconds, mode=mode)
    return plan.transform(as_samples(y)).T


def cqt_frequencies(*, fmin: float = 27.5, fmax: float = 20000.0, bands_per_octave: int = 12) -> Floats:
    """The frequency in Hz of each band that `cqt` gives for the same settings."""
    return np.array(_plan(1, fmin=fmin, fmax=fmax, bands_per_octave=bands_per_octave).frequencies_hz())
