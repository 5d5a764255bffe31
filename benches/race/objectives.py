"""The objectives by which both sides are judged, in double precision."""

import numpy as np
from scipy.special import kl_div

from .runner import Array


def divergence(beta: int, data: Array, dictionary: Array, activations: Array) -> float:
    """Half the squared error for a `beta` of 2, Kullback-Leibler for 1, Itakura-Saito for 0."""
    model = np.maximum(dictionary.astype(np.float64) @ activations, 1e-12 * data.mean())
    if beta == 2:
        return 0.5 * float(np.square(data - model).sum())
    if beta == 1:
        return float(kl_div(data, model).sum())
    return float(kl_div(1.0, data / model).sum())


def lasso(sparsity: float, data: Array, dictionary: Array, activations: Array) -> float:
    """Activations are priced as if their atoms had unit length, so long atoms gain nothing."""
    priced = np.linalg.norm(dictionary, axis=0)[:, None] * activations.astype(np.float64)
    return divergence(2, data, dictionary, activations) + sparsity * float(priced.sum())
