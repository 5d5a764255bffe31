import pickle

import numpy as np
import pytest
from sklearn import decomposition
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import Pipeline
from sklearn.utils.estimator_checks import check_estimator

from sonodict import NMF, KernelNMF, KernelPCA, SonodictWarning, SparseNMF, TaskDrivenClassifier

TRANSFORMERS = [NMF(4), SparseNMF(4, sparsity=0.01), KernelPCA(4), KernelNMF(4)]
ALL = [*TRANSFORMERS, TaskDrivenClassifier(4, sparsity=0.01)]


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("estimator", [NMF, SparseNMF, KernelPCA, KernelNMF, TaskDrivenClassifier])
def test_defaults_pass_the_checks_of_scikit_learn(estimator):
    check_estimator(estimator())


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("estimator", ALL, ids=repr)
def test_a_pickled_copy_and_a_refit_give_the_same_bits(estimator, dtype, planted):
    X, y = planted[0].astype(dtype), planted[1]
    fitted = clone(estimator).fit(X, y)
    result = fitted.transform(X)
    assert (result.shape, result.dtype) == ((120, 4), dtype)
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(fitted)).transform(X), result)
    np.testing.assert_array_equal(clone(estimator).fit_transform(np.asfortranarray(X), y), result)


@pytest.mark.parametrize("estimator", TRANSFORMERS, ids=repr)
def test_a_grid_search_finds_that_one_component_is_too_few(estimator, planted):
    pipeline = Pipeline([("codes", estimator), ("classifier", LogisticRegression(C=100, max_iter=1000))])
    search = GridSearchCV(pipeline, {"codes__n_components": np.array([1, 6])}, cv=3).fit(*planted)
    assert search.best_params_ == {"codes__n_components": 6}
    assert search.best_score_ > 0.7


def test_nmf_recovers_planted_factors(planted):
    X, _ = planted
    nmf = NMF(4, max_iter=300, tol=0).fit(X)
    assert (nmf.n_iter_, nmf.components_.shape) == (300, (4, 12))
    assert np.linalg.norm(nmf.inverse_transform(nmf.transform(X)) - X) < 0.01 * np.linalg.norm(X)


def test_sparse_codes_meet_the_conditions_for_a_minimum(planted):
    X, _ = planted
    nmf = SparseNMF(16, sparsity=0.1, ridge=0.01).fit(X)
    codes = nmf.transform(X)
    gradient = (codes @ nmf.components_ - X) @ nmf.components_.T + 0.1 + 0.01 * codes
    assert gradient.min() > -1e-6 and np.abs(gradient[codes > 0]).max() < 1e-6


def test_kernel_pca_agrees_with_scikit_learn(planted):
    X, _ = planted
    theirs = decomposition.KernelPCA(3, kernel="rbf", gamma=0.2, eigen_solver="dense").fit_transform(X)
    np.testing.assert_allclose(np.abs(KernelPCA(3, gamma=0.2).fit_transform(X)), np.abs(theirs), atol=1e-3)


@pytest.mark.parametrize("shift", [0, -0.5])
def test_the_task_driven_classifier_learns_data_of_any_sign(planted, shift):
    X, y = planted[0] + shift, np.array(["a", "b", "c", "d"])[planted[1]]
    classifier = TaskDrivenClassifier(8, sparsity=0.01, C=10)
    assert cross_val_score(classifier, X, y, cv=3).mean() > 0.8
    assert (classifier.fit(X, y).components_.min() < 0) == (shift < 0)


def test_the_seed_decides_a_random_start(planted):
    def atoms(seed):
        return NMF(4, max_iter=2, random_state=seed, settings={"start": "random"}).fit(planted[0]).components_

    assert np.array_equal(atoms(1), atoms(1)) and not np.array_equal(atoms(1), atoms(2))
    assert np.array_equal(atoms(np.random.RandomState(0)), atoms(np.random.RandomState(0)))


@pytest.mark.parametrize(
    ("estimator", "words"),
    [
        (NMF(0), "`n_components`"),
        (NMF(2.5), "`n_components`"),
        (NMF(2, tol=np.nan), "`tol`"),
        (NMF(2, random_state=-1), "`random_state`"),
        (NMF(2, settings={"colour": 1}), "known keys"),
        (SparseNMF(2, sparsity=-1), "`sparsity`"),
        (KernelPCA(gamma="wide"), "`gamma`"),
    ],
)
def test_a_bad_parameter_is_named(estimator, words, planted):
    with pytest.raises(ValueError, match=words):
        estimator.fit(planted[0])


def test_a_warning_points_at_the_caller(planted):
    with pytest.warns(SonodictWarning, match="sparsity") as caught:
        SparseNMF(2, sparsity=1e6).fit(planted[0])
    assert caught[0].filename == __file__


@pytest.mark.parametrize("estimator", ALL[1:], ids=repr)
def test_a_mask_is_refused_unless_it_hides_nothing(estimator, planted):
    X, y = planted
    fitted, masked = clone(estimator).fit(np.ma.masked_less(X, 0), y), np.ma.masked_greater(X, 0.5)
    for call in (lambda: clone(estimator).fit(masked, y), lambda: fitted.transform(list(masked))):
        with pytest.raises(ValueError, match="masked"):
            call()


def test_a_missing_label_is_no_class(planted):
    with pytest.raises(ValueError, match="label at index 119"):
        TaskDrivenClassifier(4).fit(planted[0], ["a", "b"] * 59 + ["a", np.nan])
