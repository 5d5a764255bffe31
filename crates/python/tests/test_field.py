"""Input unlike the training clips."""

import pickle

import numpy as np
import pytest
from sklearn.base import clone, is_outlier_detector

from sonodict import NoveltyDetector, SonodictWarning, SoundClassifier

NOISE = (np.random.default_rng(0).normal(0, 0.1, 5000), 8000)


def test_noise_is_novel_and_silence_gets_chance(tones):
    classifier = SoundClassifier("statistics").fit(tones[0][::2], tones[1][::2])
    assert np.median(classifier.novelty(tones[0][1::2])) < 1 < classifier.novelty([NOISE])[0]
    assert classifier.training_rates_ == [8000]
    with pytest.warns(SonodictWarning, match="silent"):
        np.testing.assert_allclose(classifier.predict_proba([(np.zeros(5000), 8000)]), 1 / 3)


def test_the_detector_flags_other_sounds_as_scikit_learn_would(tones, folder, tmp_path):
    random, time = np.random.default_rng(0), np.arange(5000) / 8000
    hums = (np.sin(2 * np.pi * random.uniform(1150, 1250) * time) for _ in range(30))
    normal = [(0.25 * hum + random.normal(0, 0.05, len(time)), 8000) for hum in hums]
    other = [*tones[0][12:24], NOISE]
    detector = clone(NoveltyDetector()).fit(normal[:20])
    assert is_outlier_detector(detector) and not hasattr(detector, "fit_predict")
    assert (detector.predict(other) == -1).all() and (detector.predict(normal[20:]) == 1).sum() >= 8
    np.testing.assert_allclose(detector.decision_function(other), 1 - detector.novelty(other))
    detector.save(tmp_path / "model")
    for copy in (NoveltyDetector.load(tmp_path / "model"), pickle.loads(pickle.dumps(detector))):
        np.testing.assert_array_equal(copy.score_samples(other), detector.score_samples(other))
    from_files, from_samples = (NoveltyDetector().fit(each) for each in (folder / "high", tones[0][:12]))
    np.testing.assert_allclose(from_files.novelty(other), from_samples.novelty(other), rtol=1e-4)


def test_backgrounds_reach_augmentation_and_stress(tones, recipe):
    noisy = recipe.replace("[[steps]]", '[[steps]]\nkind = "augment"\nnoise-share = 1.0\n\n[[steps]]', 1)
    plain, mixed = (SoundClassifier(noisy).fit(*tones, backgrounds=each) for each in ([], [NOISE]))
    assert not np.array_equal(plain.features([NOISE]), mixed.features([NOISE]))
    scores = {row["condition"]: row for row in plain.stress(*tones, backgrounds=[NOISE])}
    assert scores["unchanged"]["accuracy"] > 0.9 and "backgrounds at 10 dB" in scores
