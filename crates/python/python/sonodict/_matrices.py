"""Transformers for matrices whose rows are samples."""

import json
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import ClassNamePrefixFeaturesOutMixin
from sklearn.utils.validation import check_array, check_is_fitted, check_non_negative, validate_data

from ._clips import Clips, Floats, unmasked
from ._learner import Learner
from ._recipes import RandomState, Settings


class OfRows(ClassNamePrefixFeaturesOutMixin, Learner):
    def transform(self, X: ArrayLike) -> Floats:
        """Samples x components. A sample's result does not depend on the other samples."""
        samples = self._samples(X, reset=False)
        return self._step.transform(samples).blocks[0]

    def _samples(self, X: object, *, reset: bool) -> Clips:
        """Checks a matrix of samples x features as scikit-learn does."""
        if not reset:
            check_is_fitted(self)
        matrix = validate_data(self, unmasked(X), reset=reset, dtype=[np.float64, np.float32], order="C")
        if self._nonnegative:
            check_non_negative(matrix, f"{type(self).__name__} (input X)")
        return Clips.of_rows(matrix)


class _Encoder(OfRows):
    def fit(self, X: ArrayLike, y: object = None) -> Self:
        """Learns from `X`: samples x features. `y` is ignored."""
        samples = self._samples(X, reset=True)
        self._learn(samples)
        self._describe(samples)
        return self

    def _describe(self, samples: Clips) -> None:
        self.n_components_ = self._step.transform(samples.picked([0])).rows

    @property
    def _n_features_out(self) -> int:
        return self.n_components_


class _Dictionary(_Encoder):
    def _describe(self, samples: Clips) -> None:
        self.components_ = self._atoms(samples)
        self.n_components_ = len(self.components_)

    def inverse_transform(self, X: ArrayLike) -> Floats:
        """The samples that the activations `X` stand for."""
        check_is_fitted(self)
        return np.asarray(check_array(unmasked(X)) @ self.components_)


class _Kernel(_Encoder):
    _nonnegative = False

    def _describe(self, samples: Clips) -> None:
        super()._describe(samples)
        self.gamma_ = float(json.loads(self._step.settings())["gamma"])


class NMF(_Dictionary):
    """Nonnegative matrix factorisation: minimises the beta divergence of `X` from `H @ components_`.

    Parameters
    ----------
    n_components : the number of atoms.
    beta : 2 is half the squared error, 1 Kullback-Leibler and 0 Itakura-Saito.
    max_iter : the most passes over the data.
    tol : training stops when a pass lowers the objective by less than this share. 0 runs every pass.
    n_init : the number of starts, of which the best is kept.
    random_state : the seed.
    settings : any other keys of the recipe step `nmf`.

    Attributes
    ----------
    components_ : components x features, each of unit length.
    objective_, n_iter_, converged_ : the objective by pass, their number, and whether `tol` was met.
    """

    _kinds = ("nmf",)

    def __init__(
        self,
        n_components: int = 128,
        *,
        beta: float = 2.0,
        max_iter: int | None = None,
        tol: float | None = None,
        n_init: int = 1,
        random_state: RandomState = 0,
        settings: Settings = None,
    ) -> None:
        self._keep(locals())


class SparseNMF(_Dictionary):
    """`NMF` with `sparsity * H.sum() + ridge / 2 * (H**2).sum()` added to its objective.

    At `beta=2` it learns from mini-batches and its activations are exact. It may have more
    components than features.

    Parameters
    ----------
    sparsity : the weight of the L1 penalty. At `beta=2` it is in the units of `X`.
    ridge : the weight of the squared penalty, at `beta=2` only.
    settings : any other keys of the recipe step `sparse-nmf`.

    The other parameters and the attributes are those of `NMF`.
    """

    _kinds = ("sparse-nmf",)

    def __init__(
        self,
        n_components: int = 256,
        *,
        sparsity: float = 0.25,
        ridge: float = 0.0,
        beta: float = 2.0,
        max_iter: int | None = None,
        tol: float | None = None,
        n_init: int = 1,
        random_state: RandomState = 0,
        settings: Settings = None,
    ) -> None:
        self._keep(locals())


class KernelPCA(_Kernel):
    """Principal components under the kernel `exp(-gamma * |x - y|**2)`, in the span of landmark samples.

    Parameters
    ----------
    n_components : the number of components. `None` takes those along which the data varies, up to 256.
    gamma : the kernel's sharpness. `None` takes one over the median squared distance between samples.
    n_landmarks : the number of landmarks. With as many as there are samples, the result is exact.
    random_state : the seed that chooses them.
    settings : any other keys of the recipe step `kernel-pca`.

    Attributes
    ----------
    n_components_, gamma_ : the values in use.
    """

    _kinds = ("kernel-pca",)

    def __init__(
        self,
        n_components: int | None = None,
        *,
        gamma: float | None = None,
        n_landmarks: int | None = None,
        random_state: RandomState = 0,
        settings: Settings = None,
    ) -> None:
        self._keep(locals())


class KernelNMF(_Kernel):
    """NMF in the feature space of `KernelPCA`'s kernel. Atoms mix landmarks, and `X` may have any sign.

    Parameters
    ----------
    sparsity : the weight of the L1 penalty, below 1 since every sample has unit length in that space.
    settings : any other keys of the recipe step `kernel-nmf`.

    The other parameters and the attributes are those of `KernelPCA` and `SparseNMF`, but there is no
    `components_`.
    """

    _kinds = ("kernel-nmf",)

    def __init__(
        self,
        n_components: int = 256,
        *,
        gamma: float | None = None,
        n_landmarks: int | None = None,
        sparsity: float = 0.0,
        ridge: float = 0.0,
        max_iter: int | None = None,
        tol: float | None = None,
        random_state: RandomState = 0,
        settings: Settings = None,
    ) -> None:
        self._keep(locals())
