"""Clips in the form that the extension reads in place."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self, TypeAlias, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats: TypeAlias = NDArray[np.floating[Any]]
Indices: TypeAlias = Sequence[int] | NDArray[np.integer[Any]]
Values = TypeVar("Values")

# The hop only matters to steps that have settings in seconds, and no estimator has one.
_PLAIN_AXES = json.dumps({"hop-seconds": 1.0})


def unmasked(values: Values) -> Values:
    """Refuses masked values, since NumPy's conversions drop a mask and keep what it hid."""
    if any(map(np.ma.is_masked, values if isinstance(values, list | tuple) else [values])):
        raise ValueError("an array has masked values; replace them with `filled()`, or leave them out")
    return values


def as_floats(values: ArrayLike, dtype: type[np.floating[Any]] | None = None) -> Floats:
    """A C-ordered array of `dtype`, or else of float32 or float64. It copies only if it must."""
    array = np.asarray(values)
    if array.dtype.kind not in "fiub":
        raise TypeError(f"the values are of type {array.dtype}; give real numbers, such as magnitudes")
    dtype = dtype or (np.float32 if array.dtype == np.float32 else np.float64)
    return np.require(array, dtype, ["C_CONTIGUOUS", "ALIGNED"])


@dataclass(frozen=True)
class Clips:
    """Blocks of frames x rows that each hold whole clips, of which `order` may pick some."""

    blocks: list[Floats]
    lengths: NDArray[np.uintp]
    axes: str = _PLAIN_AXES
    order: NDArray[np.uintp] | None = None

    @classmethod
    def of_rows(cls, matrix: Floats) -> Self:
        """A clip for each row."""
        return cls([as_floats(matrix)], np.ones(len(matrix), np.uintp))

    @classmethod
    def of_spectrograms(cls, spectrograms: Iterable[ArrayLike]) -> Self:
        """A clip for each array of bands x frames. They stay float32 if all of them are."""
        arrays = [np.asarray(unmasked(spectrogram)) for spectrogram in spectrograms]
        if not arrays:
            raise ValueError("there are no spectrograms; give at least one")
        for index, array in enumerate(arrays):
            if array.ndim != 2 or array.size == 0:
                raise ValueError(
                    f"spectrogram {index} has the shape {array.shape}; give a list of arrays, bands x frames"
                )
        dtype = np.float32 if all(array.dtype == np.float32 for array in arrays) else np.float64
        blocks = [as_floats(array.T, dtype) for array in arrays]
        return cls(blocks, np.array([len(block) for block in blocks], np.uintp))

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        """All clips of `parts`, with no copy."""
        blocks = [block for part in parts for block in part.blocks]
        return cls(blocks, np.concatenate([part.lengths for part in parts]), parts[0].axes)

    @property
    def rows(self) -> int:
        return int(self.blocks[0].shape[1])

    @property
    def nbytes(self) -> int:
        return sum(block.nbytes for block in self.blocks)

    def __sizeof__(self) -> int:
        # Dask weighs results by this, to decide where tasks run and what to spill.
        return self.nbytes

    def __setstate__(self, state: dict[str, Any]) -> None:
        # Arrays that arrive from a network point into its buffers, at any alignment.
        blocks, lengths = [as_floats(block) for block in state["blocks"]], state["lengths"].copy()
        order = None if state["order"] is None else state["order"].copy()
        vars(self).update(state, blocks=blocks, lengths=lengths, order=order)

    def picked(self, indices: Indices) -> Self:
        """The clips at `indices`, with no copy."""
        return replace(self, order=np.asarray(indices, np.uintp))

    def views(self) -> list[Floats]:
        """Each clip as frames x rows."""
        views, lengths = [], iter(self.lengths.tolist())
        for block in self.blocks:
            start = 0
            while start < len(block):
                views.append(block[start : (start := start + next(lengths))])
        return views if self.order is None else [views[index] for index in self.order]

    def packed(self) -> Self:
        """A copy of only the picked clips, in one block."""
        views = self.views()
        lengths = np.array([len(view) for view in views], np.uintp)
        return replace(self, blocks=[np.concatenate(views)], lengths=lengths, order=None)
