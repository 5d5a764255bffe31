"""Transformers for lists of spectrograms, each bands x frames and of any length."""

from collections.abc import Iterable
from typing import Any, Self

from numpy.typing import ArrayLike
from sklearn.utils.validation import check_is_fitted

from ._clips import Clips, Floats
from ._learner import Learner
from ._recipes import RandomState, Settings


class _OfSpectrograms(Learner):
    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array, tags.input_tags.three_d_array = False, True
        return tags

    def _apply(self, X: Iterable[ArrayLike]) -> Clips:
        check_is_fitted(self)
        return self._step.transform(Clips.of_spectrograms(X))


class ConvNMF(_OfSpectrograms):
    """Convolutive NMF: each spectrogram is a sum of short patches, each convolved with its activations.

    Parameters
    ----------
    atom_frames : the length of a patch, in frames.
    fixed_components : known patches to keep as the first ones, laid out as `components_`.
    settings : any other keys of the recipe step `conv-nmf`.

    The other parameters are those of `NMF`.

    Attributes
    ----------
    components_ : components x bands x `atom_frames`.
    objective_, n_iter_, converged_ : the objective by pass, their number, and whether `tol` was met.
    """

    _kinds = ("conv-nmf",)

    def __init__(
        self,
        n_components: int = 40,
        *,
        atom_frames: int = 8,
        fixed_components: ArrayLike | None = None,
        beta: float = 1.0,
        max_iter: int | None = None,
        tol: float | None = None,
        n_init: int = 1,
        random_state: RandomState = 0,
        settings: Settings = None,
    ) -> None:
        self._keep(locals())

    def _stacked(self, components: Floats) -> Floats:
        if components.shape[2:] != (self.get_params()["atom_frames"],):
            raise ValueError(
                f"`fixed_components` is {components.shape}; give components x bands x `atom_frames`"
            )
        return components.transpose(0, 2, 1).reshape(len(components), -1)

    def fit(self, X: Iterable[ArrayLike], y: object = None) -> Self:
        """Learns one dictionary from all spectrograms of `X`. `y` is ignored."""
        clips = Clips.of_spectrograms(X)
        self._learn(clips)
        stacked = self._atoms(clips)
        self.components_ = stacked.reshape(len(stacked), -1, clips.rows).transpose(0, 2, 1)
        return self

    def transform(self, X: Iterable[ArrayLike]) -> list[Floats]:
        """For each spectrogram, components x frames: how strongly each patch starts at each frame."""
        return [activations.T for activations in self._apply(X).views()]


class Tucker2(_OfSpectrograms):
    """Nonnegative Tucker-2 dictionaries, whose features keep the order of events.

    A spectrogram, resized to `n_frames`, is near `spectral_components_.T @ core @ temporal_components_`.

    Parameters
    ----------
    n_components, n_time_components : the numbers of spectral and of temporal atoms.
    n_frames : the length that spectrograms are resized to. `None` takes their median.
    sparsity : the weight of the cores' sum. `None` chooses it from the data's level.
    settings : any other keys of the recipe step `tucker`.

    The other parameters are those of `SparseNMF`.

    Attributes
    ----------
    spectral_components_ : components x bands.
    temporal_components_ : time components x frames.
    objective_, n_iter_, converged_ : the objective by pass, their number, and whether `tol` was met.
    """

    _kinds = ("tucker",)

    def __init__(
        self,
        n_components: int = 32,
        n_time_components: int = 8,
        *,
        n_frames: int | None = None,
        sparsity: float | None = None,
        ridge: float = 0.0,
        max_iter: int | None = None,
        tol: float | None = None,
        random_state: RandomState = 0,
        settings: Settings = None,
    ) -> None:
        self._keep(locals())

    def fit(self, X: Iterable[ArrayLike], y: object = None) -> Self:
        """Learns both dictionaries from the spectrograms of `X`. `y` is ignored."""
        clips = Clips.of_spectrograms(X)
        self._learn(clips)
        self.spectral_components_ = self._atoms(clips)
        self.temporal_components_ = self._step.tensor("temporal").astype(self.spectral_components_.dtype)
        return self

    def transform(self, X: Iterable[ArrayLike]) -> Floats:
        """Spectrograms x features, for a classifier: each core, one time component after another."""
        return self._apply(X).blocks[0]

    def cores(self, X: Iterable[ArrayLike]) -> Floats:
        """Spectrograms x components x time components."""
        features = self._apply(X).blocks[0]
        return features.reshape(len(features), len(self.temporal_components_), -1).transpose(0, 2, 1)
