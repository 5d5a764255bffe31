"""Convolutive NMF, against torchnmf's NMFD on the CPU."""

from functools import partial

import numpy as np
import torch
from torchnmf.nmf import NMFD

from .data import Data, standardised
from .objectives import divergence
from .runner import Array, Result, Runner

# The first paper's atoms, under the divergence that NMFD has a fast path for.
ATOMS, FRAMES, BETA = 40, 8, 1


def objective(matrix: Array, dictionary: Array, activations: Array) -> float:
    """`dictionary` has each atom's frames stacked in its rows, earliest first."""
    columns = matrix.shape[1]
    delayed = [np.pad(activations, ((0, 0), (lag, FRAMES)))[:, :columns] for lag in range(FRAMES)]
    return divergence(BETA, matrix, np.hstack(np.split(dictionary, FRAMES)), np.vstack(delayed))


def conv_nmf(runner: Runner, data: Data) -> Result:
    """One sequence of up to 5000 frames, to where 200 iterations take the peer."""
    matrix = standardised(np.hstack(data.roots[::30])[:, :5000], center=False)
    tensor = torch.from_numpy(np.ascontiguousarray(matrix))[None]
    torch.set_num_threads(runner.threads)

    def peer(iterations: int) -> tuple[Array, Array]:
        torch.manual_seed(0)
        model = NMFD(tensor.shape, rank=ATOMS, T=FRAMES)
        model.fit(tensor, beta=BETA, tol=0, max_iter=iterations)
        return model.W.detach().permute(2, 0, 1).flatten(0, 1).numpy(), model.H.detach()[0].numpy()

    peer(2)  # The first call plans the convolutions.
    # Multiplicative updates drive entries into denormals, which would slow the peer down.
    torch.set_flush_denormal(True)
    theirs = runner.time(partial(peer, 200))
    torch.set_flush_denormal(False)
    ours = partial(runner.factorize(matrix, "conv-nmf"), atoms=ATOMS, atom_frames=FRAMES, beta=BETA)
    return runner.race_factors(theirs, ours, partial(objective, matrix))
