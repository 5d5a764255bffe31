"""A dictionary that is learned for its classifier."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import ClassifierMixin
from sklearn.utils.validation import check_consistent_length

from ._clips import Floats
from ._data import numbered
from ._matrices import OfRows
from ._recipes import RandomState, Settings


class TaskDrivenClassifier(ClassifierMixin, OfRows):
    """Logistic regression on standardised sparse codes, with a dictionary trained on the same loss.

    `transform` gives the sparse codes.
    Each row has a label of its own. For clips of many frames, use `SoundClassifier("nonneg-tdl")`.

    Parameters
    ----------
    n_components : the number of atoms.
    sparsity, ridge : the codes' penalties, as in `SparseNMF`. A `sparsity` of `None` follows the data.
    C : the inverse of the strength of the classifier's penalty, as in scikit-learn.
    signed : whether atoms and codes may be negative. `None` allows it if the training data is.
    max_iter : the most supervised passes over the data.
    tol : training stops when a pass changes the objective by less than this share. 0 runs every pass.
    random_state : the seed.
    settings : any other keys of the recipe steps `tdl`, `standardize` and `logistic`.

    Attributes
    ----------
    classes_ : the labels, in the order of the probabilities.
    components_ : components x features, each of unit length.
    objective_, n_iter_, converged_ : the objective by pass, their number, and whether `tol` was met.
    """

    _kinds = ("tdl", "standardize", "logistic")
    _nonnegative = False
    signed: bool | None

    def __init__(
        self,
        n_components: int = 256,
        *,
        sparsity: float | None = None,
        ridge: float = 0.0,
        C: float = 0.1,
        signed: bool | None = None,
        max_iter: int | None = None,
        tol: float | None = None,
        random_state: RandomState = 0,
        settings: Settings = None,
    ) -> None:
        self._keep(locals())

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Learns from `X`, samples x features, and a label for each sample."""
        samples, (classes, numbers) = self._samples(X, reset=True), numbered(y)
        check_consistent_length(samples.lengths, numbers)
        if len(classes) < 2:
            raise ValueError("the samples are all of one class; add samples of a second class")
        signed = bool(samples.blocks[0].min() < 0) if self.signed is None else self.signed
        targets = (numbers.tolist(), range(len(numbers)), len(classes))
        self._steps = self._learn(samples, targets, signed=signed)
        self.classes_, self.components_ = classes, self._atoms(samples)
        return self

    def predict_proba(self, X: ArrayLike) -> Floats:
        """Samples x `classes_`."""
        samples = self._samples(X, reset=False)
        return self._steps.transform(samples).blocks[0]

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """The most probable label of each sample."""
        best = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[best])

    @property
    def _n_features_out(self) -> int:
        return len(self.components_)
