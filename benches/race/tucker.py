"""Nonnegative Tucker-2, against TensorLy's HALS."""

import numpy as np
import tensorly
from tensorly.decomposition import non_negative_tucker_hals

from .data import Data
from .runner import Array, Result, Runner, fewest_iterations, require

CLIPS, FRAMES, ATOMS, TIME_ATOMS = 100, 64, 16, 8
# The start that TensorLy would take, which it cannot build itself around a fixed factor.
SVD = {"non_negative": True, "random_state": 0}


def tucker(runner: Runner, data: Data) -> Result:
    """100 clips with no penalty, to where the peer's default 100 iterations take it.

    TensorLy has no Tucker-2, so its factor over clips is fixed at the identity. Its core is updated
    by FISTA, because its active-set solver forms a Kronecker product that is far too large.
    """
    chosen = data.roots[:: max(len(data.roots) // CLIPS, 1)][:CLIPS]
    stack = np.array([root.take(range(FRAMES), axis=1, mode="wrap") for root in chosen])
    stack /= stack.std()
    clips, bands, _ = stack.shape

    def error(spectral: Array, cores: Array, temporal: Array) -> float:
        require(min(spectral.min(), cores.min(), temporal.min()) >= 0, "a factor is negative")
        return float(np.square(stack - spectral.astype(np.float64) @ cores @ temporal.T).sum())

    def peer() -> tuple[Array, Array, Array]:
        factors = [np.eye(clips, dtype=stack.dtype)]
        for mode, rank in ((1, ATOMS), (2, TIME_ATOMS)):
            unfolded = tensorly.unfold(stack, mode)
            factors.append(tensorly.tenalg.svd_interface(unfolded, "randomized_svd", rank, **SVD)[0])
        start = factors[1].T @ stack @ factors[2], factors
        ranks = [clips, ATOMS, TIME_ATOMS]
        cores, factors = non_negative_tucker_hals(stack, ranks, init=start, fixed_modes=[0])
        return factors[1], cores, factors[2]

    def attempt(iterations: int) -> float:
        runner.drive("tucker", clips, ATOMS, TIME_ATOMS, iterations)
        cores = np.array(np.split(runner.read("cores"), clips, axis=1))
        return error(runner.read("spectral"), cores, runner.read("temporal"))

    peer_seconds, expected = runner.time(peer)
    runner.write("vectors", stack.transpose(1, 0, 2).reshape(bands, -1))
    iterations, quality = fewest_iterations(attempt, error(*expected))
    seconds = runner.drive("tucker", clips, ATOMS, TIME_ATOMS, iterations)
    return Result(peer_seconds, seconds, quality)
