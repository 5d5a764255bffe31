import pickle

import numpy as np
import pytest

from sonodict import NMF, ConvNMF, SparseNMF


@pytest.fixture
def rank_8():
    """A matrix, and the same with a random half masked and NaN under the mask."""
    random = np.random.default_rng(0)
    whole = random.random((120, 8)) @ random.random((8, 60))
    return whole, np.ma.masked_invalid(np.where(random.random(whole.shape) < 0.5, np.nan, whole))


def error(found, expected):
    return np.linalg.norm(found - expected) / np.linalg.norm(expected)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("beta", [0, 1, 2])
def test_masked_entries_are_recovered_within_2_percent(rank_8, beta, dtype):
    whole, masked = rank_8[0], rank_8[1].astype(dtype)
    nmf = NMF(8, beta=beta)
    assert error(nmf.inverse_transform(nmf.fit_transform(masked)), whole) < 0.02
    imputed = pickle.loads(pickle.dumps(nmf)).impute(masked)
    assert imputed.dtype == dtype and error(imputed[masked.mask], whole[masked.mask]) < 0.02
    np.testing.assert_array_equal(imputed[~masked.mask], masked.compressed())


def test_a_mask_is_a_weight_of_zero_whatever_it_hides(rank_8):
    whole, masked = rank_8
    nmf = NMF(8, max_iter=5).fit(masked)
    by_weights = NMF(8, max_iter=5).fit(np.where(masked.mask, -1e9, whole), weights=~masked.mask)
    np.testing.assert_array_equal(nmf.components_, by_weights.components_)
    np.testing.assert_array_equal(nmf.transform(list(masked)), nmf.transform(whole, weights=~masked.mask))
    with pytest.raises(ValueError, match="NaN"):
        nmf.fit(masked.data, weights=np.ones(60))


def test_held_out_entries_choose_rank_8(rank_8):
    nmf = NMF()
    chosen, errors = nmf.choose_n_components(rank_8[1], range(5, 12))
    assert chosen == 8 and errors[8] < 0.2 * errors[7] and not hasattr(nmf, "n_features_in_")


@pytest.mark.parametrize("beta", [0, 1, 2])
def test_continuing_never_raises_the_objective(rank_8, beta):
    nmf = NMF(8, beta=beta, max_iter=10, tol=0)
    activations = nmf.fit_transform(rank_8[1])
    before = nmf.objective_[-1]
    nmf.fit(rank_8[1], components=nmf.components_, activations=activations)
    assert nmf.objective_[-1] < nmf.objective_[0] <= before


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("estimator", [NMF, SparseNMF])
def test_fixed_components_come_back_first(rank_8, estimator, dtype):
    X = rank_8[0].astype(dtype)
    known = NMF(3).fit(X).components_
    fitted = estimator(8, fixed_components=known).fit(X)
    np.testing.assert_array_equal(fitted.components_[:3], known)
    with pytest.raises(ValueError, match=r"`n_components`.* 3 fixed"):
        estimator(2, fixed_components=known).fit(X)
    with pytest.raises(ValueError, match="`fixed_components`"):
        estimator(8, fixed_components=known[:, 1:]).fit(X)


def test_fixed_patches_come_back_first(rank_8):
    known = ConvNMF(2, atom_frames=3, max_iter=3).fit([rank_8[0]]).components_
    fitted = ConvNMF(4, atom_frames=3, max_iter=3, fixed_components=known).fit([rank_8[0]])
    np.testing.assert_array_equal(fitted.components_[:2], known)


def test_smoothness_ties_consecutive_samples(rank_8):
    def roughness(smoothness):
        return np.linalg.norm(np.diff(NMF(8, smoothness=smoothness).fit_transform(rank_8[0]), axis=0))

    assert roughness(10) < 0.3 * roughness(0)


def test_the_default_penalty_follows_the_scale(rank_8):
    small, large = (SparseNMF(8).fit_transform(rank_8[0] * scale) / scale for scale in (2.0**-20, 2.0**20))
    assert small.max(axis=1).min() > 0 and error(small, large) < 1e-6
