"""Tiny estimators of each class, and all that a fitted one answers."""

from typing import Any

import numpy as np

import sonodict
from desk import RATE, RELEASED, sounds

METHODS = ("transform", "cores", "features", "predict_proba", "predict")


def examples(estimator: Any, first_seed: int, count: int) -> tuple[Any, Any]:
    """`X` as the estimator takes it, and labels whose order differs as numbers and as text."""
    clips = sounds(first_seed, count)
    labels = [{"high": 10, "low": 2, "middle": 33}[label] for _, label in clips]
    if isinstance(estimator, sonodict.SoundClassifier):
        return [samples for samples, _ in clips], labels
    # Not from the package, so that a change of its front ends is not taken for a change of a model.
    spectrograms = [np.abs(np.fft.rfft(samples[:384].reshape(6, 64)))[:, 2:8].T for samples, _ in clips]
    if isinstance(estimator, sonodict.ConvNMF | sonodict.Tucker2):
        return spectrograms, labels
    return np.array([spectrogram.mean(axis=1) for spectrogram in spectrograms]), labels


def fitted() -> list[Any]:
    estimators: list[Any] = [
        sonodict.NMF(2, beta=1.0),
        sonodict.SparseNMF(3, sparsity=0.1),
        sonodict.KernelPCA(2, n_landmarks=6),
        sonodict.KernelNMF(2, n_landmarks=6),
        sonodict.TaskDrivenClassifier(3, sparsity=0.1, max_iter=3),
        sonodict.ConvNMF(2, atom_frames=2, max_iter=5),
        sonodict.Tucker2(2, 2, max_iter=5, settings={"online": False}),
        sonodict.SoundClassifier(
            (RELEASED / "written/nmf.toml").read_text(), {"c": 0.5}, sr=RATE, cache=False
        ),
    ]
    return [estimator.fit(*examples(estimator, 0, 6)) for estimator in estimators]


def answers(estimator: Any) -> dict[str, Any]:
    """Its parameters, what it has learned, and what its methods give for new examples."""
    X, _ = examples(estimator, 100, 1)
    found = {name: getattr(estimator, name)(X) for name in METHODS if hasattr(estimator, name)}
    if hasattr(estimator, "get_feature_names_out"):
        found["get_feature_names_out"] = estimator.get_feature_names_out()
    if hasattr(estimator, "inverse_transform"):
        found["inverse_transform"] = estimator.inverse_transform(found["transform"])
    learned = {name: getattr(estimator, name) for name in attributes(estimator)}
    return {name: np.asarray(it).tolist() for name, it in (found | learned | estimator.get_params()).items()}


def attributes(estimator: Any) -> set[str]:
    return {name for name in dir(estimator) if name.endswith("_") and not name.startswith("_")}
