"""A dictionary that is learned for its classifier."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import ClassifierMixin, ClassNamePrefixFeaturesOutMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import validate_data

from ._clips import Clips, Floats
from ._learner import Learner
from ._recipes import RandomState, Settings


class TaskDrivenClassifier(ClassNamePrefixFeaturesOutMixin, ClassifierMixin, Learner):
    """Logistic regression on standardised sparse codes, with a dictionary trained on the same loss.

    Each row has a label of its own. For clips of many frames, use `SoundClassifier("nonneg-tdl")`.

    Parameters
    ----------
    n_components : the number of atoms.
    sparsity, ridge : the codes' penalties, as in `SparseNMF`.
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

    def __init__(
        self,
        n_components: int = 256,
        *,
        sparsity: float = 0.25,
        ridge: float = 0.0,
        C: float = 0.1,
        signed: bool | None = None,
        max_iter: int | None = None,
        tol: float | None = None,
        random_state: RandomState = 0,
        settings: Settings = None,
    ) -> None:
        self.n_components = n_components
        self.sparsity = sparsity
        self.ridge = ridge
        self.C = C
        self.signed = signed
        self.max_iter = max_iter
        self.tol = tol
        self.random_state = random_state
        self.settings = settings

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Learns from `X`, samples x features, and a label for each sample."""
        matrix, labels = validate_data(self, X, y, dtype=[np.float64, np.float32], order="C")
        check_classification_targets(labels)
        classes, numbers = np.unique(labels, return_inverse=True)
        if len(classes) < 2:
            raise ValueError("the samples are all of one class; add samples of a second class")
        samples = Clips.of_rows(matrix)
        signed = bool(matrix.min() < 0) if self.signed is None else self.signed
        self._steps = self._learn(
            samples, (numbers.tolist(), range(len(matrix)), len(classes)), signed=signed
        )
        self.classes_, self.components_ = classes, self._atoms(samples)
        return self

    def transform(self, X: ArrayLike) -> Floats:
        """The sparse codes: samples x components."""
        samples = self._samples(X, reset=False)
        return self._step.transform(samples).blocks[0]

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
