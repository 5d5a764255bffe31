"""NMF and kernel PCA, against scikit-learn."""

from functools import partial

import numpy as np
from sklearn.decomposition import NMF, KernelPCA

from .data import Data, standardised
from .objectives import divergence
from .runner import Array, Result, Runner, require


def nmf(beta: int, runner: Runner, data: Data) -> Result:
    """64 atoms, to where 200 iterations take the better of the peer's solvers for this `beta`."""
    matrix, solver = data.matrix, "cd" if beta == 2 else "mu"

    def peer() -> tuple[Array, Array]:
        model = NMF(64, init="nndsvda", solver=solver, beta_loss=beta, tol=0, random_state=0)
        activations = model.fit_transform(matrix.T)
        return model.components_.T, activations.T

    ours = partial(runner.factorize(matrix, "nmf"), atoms=64, beta=beta)
    return runner.race_factors(runner.time(peer), ours, partial(divergence, beta, matrix))


nmf_euclidean, nmf_kl, nmf_is = (partial(nmf, beta) for beta in (2, 1, 0))


def kernel_pca(runner: Runner, data: Data) -> Result:
    """256 components of at most 9000 slices, whose inner products must agree within 2 %."""
    matrix = standardised(np.log(data.matrix[:, :: 1 + data.matrix.shape[1] // 9000]))
    atoms, gamma = min(256, matrix.shape[1] // 4), 0.5 / len(matrix)
    model = KernelPCA(atoms, kernel="rbf", gamma=gamma, eigen_solver="randomized", random_state=0)
    peer_seconds, expected = runner.time(lambda: model.fit_transform(matrix.T))
    ours = partial(runner.factorize(matrix, "kernel-pca"), atoms=atoms, gamma=gamma)
    seconds, _ = runner.time(ours)

    found = runner.read("activations").T
    require(found.shape == expected.shape, f"the components have the shape {found.shape}")
    our_products, products = (scores[::5] @ scores[::5].T for scores in (found, expected))
    gap = np.linalg.norm(our_products - products) / np.linalg.norm(products)
    quality = f"inner products differ by {gap:.2%}"
    require(gap <= 0.02, quality)
    return Result(peer_seconds, seconds, quality)
