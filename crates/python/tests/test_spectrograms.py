import pickle

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline

from sonodict import ConvNMF, Tucker2


def test_patches_convolved_with_their_activations_rebuild_clips_of_any_length():
    sweep = np.eye(4, 3)
    clips = [np.hstack([np.pad(sweep, ((0, 0), (0, 5)))] * repeats) for repeats in (3, 5)]
    model = ConvNMF(1, atom_frames=3, n_init=8).fit(clips)
    assert model.components_.shape == (1, 4, 3)
    for clip, activations in zip(clips, pickle.loads(pickle.dumps(model)).transform(clips), strict=True):
        rebuilt = [np.convolve(activations[0], band)[: clip.shape[1]] for band in model.components_[0]]
        np.testing.assert_allclose(rebuilt, clip, atol=0.02)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_cores_and_both_dictionaries_rebuild_the_clips(dtype):
    random = np.random.default_rng(0)
    clips = (random.random((9, 3)) @ random.random((20, 3, 2)) @ random.random((2, 7))).astype(dtype)
    model = Tucker2(3, 2, sparsity=0).fit(clips)
    rebuilt = model.spectral_components_.T @ model.cores(clips) @ model.temporal_components_
    assert rebuilt.dtype == dtype
    assert np.linalg.norm(rebuilt - clips) < 0.05 * np.linalg.norm(clips)


def test_tucker_features_tell_a_rise_from_a_fall():
    random = np.random.default_rng(0)
    rises = [np.repeat(np.eye(4), random.integers(2, 6), axis=1) for _ in range(12)]
    pipeline = make_pipeline(Tucker2(4, 4), LogisticRegression())
    assert (
        cross_val_score(pipeline, rises + [rise[:, ::-1] for rise in rises], [0] * 12 + [1] * 12).min() == 1
    )


@pytest.mark.parametrize("estimator", [ConvNMF(2), Tucker2(2, 2)], ids=repr)
@pytest.mark.parametrize(
    ("clips", "words"),
    [
        ([], "no spectrograms"),
        (np.ones((4, 9)), "list of arrays"),
        ([np.ones((4, 9)), np.ones((5, 9))], "5 rows"),
        ([-np.ones((4, 9))], "negative"),
        ([np.full((4, 9), np.nan)], "NaN"),
    ],
)
def test_bad_clips_are_refused(estimator, clips, words):
    with pytest.raises(ValueError, match=words):
        estimator.fit(clips)
