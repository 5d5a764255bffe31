"""Logistic regression and the SVM, against scikit-learn, on clips and on single slices."""

from collections.abc import Callable
from functools import partial

import numpy as np
from scipy.special import log_softmax
from sklearn.linear_model import LogisticRegression
from sklearn.svm import SVC

from .data import Data, standardised
from .runner import Array, Result, Runner, fewest_iterations, require

Examples = Callable[[Data], tuple[Array, Array]]


def activations(data: Data) -> Array:
    """A stand-in for codes: the rectified likeness of each log slice to 256 of them."""
    slices = standardised(np.log(data.matrix))
    atoms = slices[:, np.random.default_rng(0).choice(slices.shape[1], 256)]
    return np.asarray(np.maximum((atoms / np.linalg.norm(atoms, axis=0)).T @ slices, 0))


def of_slices(data: Data) -> tuple[Array, Array]:
    lengths = [slices.shape[1] for slices in data.slices]
    return standardised(activations(data)), np.repeat(data.labels, lengths)


def of_clips(data: Data) -> tuple[Array, Array]:
    ends = np.cumsum([slices.shape[1] for slices in data.slices])
    means = [own.mean(axis=1) for own in np.split(activations(data), ends[:-1], axis=1)]
    return standardised(np.transpose(means)), data.labels


def race_logistic(examples: Examples, runner: Runner, data: Data) -> Result:
    """To the objective at which the peer's L-BFGS meets its default tolerance, with C = 1."""
    vectors, labels = examples(data)
    require(labels.max() >= 2, "scikit-learn has another objective for two classes; use three")

    def objective(weights: Array, intercepts: Array) -> float:
        scores = log_softmax(weights.astype(np.float64) @ vectors + intercepts, axis=0)
        return float(np.square(weights).sum() / 2 - scores[labels, np.arange(len(labels))].sum())

    def attempt(iterations: int) -> float:
        runner.drive("logistic", iterations)
        return objective(runner.read("weights"), runner.read("intercepts"))

    peer_seconds, peer = runner.time(lambda: LogisticRegression(max_iter=5000).fit(vectors.T, labels))
    runner.write("vectors", vectors)
    runner.write("labels", labels[None])
    goal = objective(peer.coef_, peer.intercept_[:, None])
    iterations, quality = fewest_iterations(attempt, goal)
    return Result(peer_seconds, runner.drive("logistic", iterations), quality)


def race_svm(examples: Examples, runner: Runner, data: Data) -> Result:
    """Training, and decisions on a held-out fifth. Only our side also calibrates probabilities."""
    vectors, labels = examples(data)
    held_out = np.random.default_rng(0).random(len(labels)) < 0.2
    train, test, labels = vectors[:, ~held_out], vectors[:, held_out], labels[~held_out]
    c, gamma = 10, 1 / len(vectors)
    peer = SVC(C=c, gamma=gamma, cache_size=2000, decision_function_shape="ovo")
    samples, queries = (np.ascontiguousarray(part.T, np.float64) for part in (train, test))
    peer_seconds, expected = runner.time(lambda: peer.fit(samples, labels).decision_function(queries))

    runner.write("vectors", train)
    runner.write("labels", np.unique(labels, return_inverse=True)[1][None])
    runner.write("test", test)
    seconds = runner.drive("svm", c, gamma)
    # With two classes, scikit-learn turns libsvm's sign round.
    expected = expected.T if expected.ndim == 2 else -expected
    gap = np.abs(runner.read("decisions") - expected).max()
    quality = f"decision values differ by at most {gap:.4f}"
    require(gap < 0.02, quality)
    return Result(peer_seconds, seconds, quality)


logistic, logistic_slices = partial(race_logistic, of_clips), partial(race_logistic, of_slices)
svm, svm_slices = partial(race_svm, of_clips), partial(race_svm, of_slices)
