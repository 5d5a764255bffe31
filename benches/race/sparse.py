"""Nonnegative sparse coding and dictionary learning, against SPAMS."""

from functools import partial
from typing import Any

import numpy as np
import spams

from .data import Data
from .objectives import lasso
from .runner import Array, Result, Runner, require

SPARSITY = 0.25


def learn(matrix: Array, atoms: int, passes: float, threads: int) -> Array:
    batches = max(round(passes * matrix.shape[1] / 512), 1)
    schedule = {"iter": batches, "batchsize": 512, "numThreads": threads, "verbose": False}
    learned = spams.trainDL(matrix, K=atoms, lambda1=SPARSITY, posD=True, posAlpha=True, **schedule)
    return np.asfortranarray(learned / np.maximum(np.linalg.norm(learned, axis=0), 1e-20))


def encode(matrix: Array, dictionary: Array, threads: int) -> Any:
    """Exact codes by LARS, as a sparse matrix."""
    settings = {"lambda1": SPARSITY, "mode": 2, "pos": True, "numThreads": threads}
    return spams.lasso(np.asfortranarray(matrix), D=dictionary, **settings)


def codes(runner: Runner, data: Data) -> Result:
    """Codes on 512 fixed atoms."""
    matrix = data.matrix
    dictionary = learn(matrix, min(512, matrix.shape[1] // 2), 1, runner.threads)
    peer_seconds, expected = runner.time(partial(encode, matrix, dictionary, runner.threads))
    ours = runner.factorize(matrix, "sparse-nmf", "--dictionary", runner.write("fixed", dictionary))
    seconds, _ = runner.time(partial(ours, sparsity=SPARSITY))

    found, objective = runner.read("activations"), partial(lasso, SPARSITY, matrix, dictionary)
    ratio = objective(found) / objective(expected.toarray())
    quality = f"objective {ratio:.5f} of the peer's"
    require(found.min() >= 0 and ratio <= 1.0001, quality)
    return Result(peer_seconds, seconds, quality)


def sparse_nmf(runner: Runner, data: Data) -> Result:
    """256 atoms and their codes, to where ten passes take the peer."""
    matrix, atoms = data.matrix, min(256, data.matrix.shape[1] // 2)

    def peer() -> tuple[Array, Any]:
        dictionary = learn(matrix, atoms, 10, runner.threads)
        return dictionary, encode(matrix, dictionary, runner.threads)

    seconds, (dictionary, activations) = runner.time(peer)
    ours = partial(runner.factorize(matrix, "sparse-nmf"), atoms=atoms, sparsity=SPARSITY)
    factors = dictionary, activations.toarray()
    return runner.race_factors((seconds, factors), ours, partial(lasso, SPARSITY, matrix))
