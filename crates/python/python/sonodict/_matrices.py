"""Transformers for matrices whose rows are samples."""

import json
import tomllib
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import ClassNamePrefixFeaturesOutMixin
from sklearn.utils.validation import check_array, check_is_fitted, check_non_negative, validate_data

from . import _native
from ._clips import Clips, Floats, as_floats, unmasked
from ._learner import Learner, named_as_parameters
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


@dataclass(frozen=True)
class Weighted:
    """A matrix and what is given beside it, in one precision, as the extension reads them in place."""

    values: Floats
    weights: Floats | None
    components: Floats | None
    activations: Floats | None


def _has_mask(X: object) -> bool:
    return any(map(np.ma.is_masked, X if isinstance(X, list | tuple) else [X]))


class NMF(_Dictionary):
    """Nonnegative matrix factorisation: minimises the beta divergence of `X` from `H @ components_`.

    A masked array's masked entries are missing: they take no part in the fit, and `impute` fills them.

    Parameters
    ----------
    n_components : the number of atoms, fixed ones included.
    fixed_components : known atoms to keep as the first ones: components x features.
    smoothness : the weight of the activations' squared changes from one sample to the next, so the samples
        of a call are consecutive frames. Near 1, a change costs about as much as a misfit of the same size.
    beta : 2 is half the squared error, 1 Kullback-Leibler and 0 Itakura-Saito.
    max_iter : the most passes over the data.
    tol : training stops when a pass lowers the objective by less than this share. 0 runs every pass.
    n_init : the number of starts, of which the best is kept.
    random_state : the seed.
    settings : any other keys of the recipe step `nmf`.

    Attributes
    ----------
    components_ : components x features. The learned ones have unit length.
    objective_, n_iter_, converged_ : the objective by pass, their number, and whether `tol` was met.
    """

    _kinds = ("nmf",)

    def __init__(
        self,
        n_components: int = 128,
        *,
        beta: float = 2.0,
        fixed_components: ArrayLike | None = None,
        smoothness: float = 0.0,
        max_iter: int | None = None,
        tol: float | None = None,
        n_init: int = 1,
        random_state: RandomState = 0,
        settings: Settings = None,
    ) -> None:
        self._keep(locals())

    def fit(
        self,
        X: ArrayLike,
        y: object = None,
        *,
        weights: ArrayLike | None = None,
        components: ArrayLike | None = None,
        activations: ArrayLike | None = None,
    ) -> Self:
        """Learns from `X`: samples x features. `y` is ignored.

        Parameters
        ----------
        weights : what each entry's divergence is multiplied by: an array that broadcasts to `X`. An entry
            of weight 0 is missing, and may be NaN.
        components : the atoms to start from, such as an earlier `components_`.
        activations : their activations, such as an earlier `fit_transform(X)`. The fit then continues from
            both, and its objective never exceeds theirs.
        """
        self._fit(X, weights, components, activations)
        return self

    def fit_transform(
        self,
        X: ArrayLike,
        y: object = None,
        *,
        weights: ArrayLike | None = None,
        components: ArrayLike | None = None,
        activations: ArrayLike | None = None,
    ) -> Floats:
        """`fit`, then `transform`. With a mask or any keyword, the activations that training ended with."""
        trained = self._fit(X, weights, components, activations)
        return self.transform(X) if trained is None else trained

    def transform(self, X: ArrayLike, *, weights: ArrayLike | None = None) -> Floats:
        """Samples x components. With a mask or `weights`, the samples are solved together."""
        if weights is None and not _has_mask(X):
            return super().transform(X)
        check_is_fitted(self)
        return _native.transform_weighted(self._step, self._weighted(X, weights, reset=False))

    def impute(self, X: ArrayLike, *, weights: ArrayLike | None = None) -> Floats:
        """`X`, with each entry that is masked or has weight 0 replaced by the fit to the others."""
        check_is_fitted(self)
        matrix = self._weighted(X, weights, reset=False)
        if matrix.weights is None:
            return self._samples(X, reset=False).blocks[0].copy()
        fit = _native.transform_weighted(self._step, matrix) @ self.components_.astype(matrix.values.dtype)
        return np.where(matrix.weights > 0, matrix.values, fit)

    def choose_n_components(
        self, X: ArrayLike, candidates: Iterable[int], *, weights: ArrayLike | None = None
    ) -> tuple[int, dict[int, float]]:
        """The fewest components that predict held-out entries as well as any, and each candidate's error.

        It fits each candidate to nine tenths of the entries, and leaves this estimator as it is.
        """
        candidates = [int(candidate) for candidate in candidates]
        if not candidates or min(candidates) < 1:
            raise ValueError(f"`candidates` is {candidates}; give numbers of 1 or more, such as range(1, 17)")
        matrix = NMF()._weighted(X, weights, reset=True)
        with named_as_parameters():
            settings = self._settings(n_components=max(candidates))
            chosen, errors = _native.choose_atoms(settings, matrix, candidates, self._seed())
        return chosen, dict(errors)

    def _fit(self, X: ArrayLike, weights: ArrayLike | None, *start: ArrayLike | None) -> Floats | None:
        """Gives the activations of training, unless the fit is a plain one."""
        if not _has_mask(X) and all(given is None for given in (weights, *start)):
            super().fit(X)
            return None
        matrix = self._weighted(X, weights, reset=True)
        dtype = matrix.values.dtype.type
        components, activations = (
            None if factor is None else as_floats(check_array(unmasked(factor)), dtype) for factor in start
        )
        with named_as_parameters():
            self._step, trained, trace = _native.factorize_with(
                self._settings(),
                replace(matrix, components=components, activations=activations),
                self._seed(),
            )
        self._record(json.loads(trace))
        self._describe(Clips.of_rows(matrix.values))
        return trained

    def _settings(self, **chosen: object) -> str:
        """The step's settings as JSON, with a recipe's handling of `settings`."""
        step = next(step for step in tomllib.loads(self._recipe(**chosen))["steps"] if step["kind"] == "nmf")
        if step.pop("class-wise", False):
            raise ValueError("`class-wise`: a plain matrix has no classes; turn it off")
        return json.dumps({key: value for key, value in step.items() if key not in ("kind", "name")})

    def _weighted(self, X: ArrayLike, weights: ArrayLike | None, *, reset: bool) -> Weighted:
        """Checks `X`, in which NaN may be a missing entry, and turns its mask into weights of 0."""
        masked: Any = np.ma.array(X) if _has_mask(X) else None
        checked = validate_data(
            self,
            X if masked is None else masked.data,
            reset=reset,
            dtype=[np.float64, np.float32],
            order="C",
            ensure_all_finite=False,
        )
        values = as_floats(checked)
        if weights is None and masked is None:
            return Weighted(values, None, None, None)
        spread = np.broadcast_to(1.0 if weights is None else np.ma.filled(weights, 0), values.shape)
        spread = spread if masked is None else np.where(masked.mask, 0, spread)
        return Weighted(values, as_floats(spread, values.dtype.type), None, None)

    def _samples(self, X: object, *, reset: bool) -> Clips:
        samples = super()._samples(X, reset=reset)
        parameters = self.get_params(deep=False)
        if not (parameters["smoothness"] or (parameters["settings"] or {}).get("smoothness")):
            return samples
        return replace(samples, lengths=np.array([len(samples.lengths)], np.uintp))


class SparseNMF(_Dictionary):
    """`NMF` with `sparsity * H.sum() + ridge / 2 * (H**2).sum()` added to its objective.

    At `beta=2` it learns from mini-batches and its activations are exact. It may have more
    components than features.

    Parameters
    ----------
    sparsity : the weight of the L1 penalty. At `beta=2` it is in the units of `X`. `None` follows
        their scale, with a tenth of a typical entry.
    fixed_components : known atoms to keep as the first ones. They are scaled to unit length.
    ridge : the weight of the squared penalty, at `beta=2` only.
    settings : any other keys of the recipe step `sparse-nmf`.

    The other parameters and the attributes are those of `NMF`, but it takes no mask, weights or `smoothness`.
    """

    _kinds = ("sparse-nmf",)

    def __init__(
        self,
        n_components: int = 256,
        *,
        sparsity: float | None = None,
        ridge: float = 0.0,
        fixed_components: ArrayLike | None = None,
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
