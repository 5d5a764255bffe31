"""Estimators that a release pickled open whole, and keep their answers and their defaults.

`pickles/format-1` comes from commit 8a55446 and `format-2` from 1163dbe. To record the installed release,
run `python test_pickles.py format-N`. A recorded folder never changes: when its test fails, mend the product.
"""

import json
import pickle
import sys
from pathlib import Path

import numpy as np
import pytest
from sklearn.base import clone

import sonodict

PICKLES = Path(__file__).parent / "pickles"
STORED = Path(__file__).parents[2] / "sonodict/tests/fixtures/stored"
RATE = 8000
# Their order differs as numbers and as text.
LABELS = {"high": 10, "low": 2, "middle": 33}
METHODS = ("transform", "cores", "features", "predict_proba", "predict", "novelty")

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")


def examples(estimator, part):
    """`X` and `y` as the estimator takes them, from the generated sounds of `train` or `new`."""
    paths = sorted(STORED.glob(f"sounds/{part}/*/*.wav"), key=lambda path: path.name)
    sounds = [np.frombuffer(path.read_bytes()[44:], "<i2") / 32768 for path in paths]
    labels = [LABELS[path.parent.name] for path in paths]
    if isinstance(estimator, sonodict.EventDetector):
        tape = np.concatenate([np.pad(sound, (3200, 0)) for sound in sounds])
        return [tape], [[(at + 0.4, at + 1.0, str(label)) for at, label in enumerate(labels)]]
    if isinstance(estimator, sonodict.SoundClassifier | sonodict.NoveltyDetector):
        return sounds, labels
    # Not from the package, so that a change of its front ends is not taken for a change of a model.
    spectrograms = [np.abs(np.fft.rfft(sound[:384].reshape(6, 64)))[:, 2:8].T for sound in sounds]
    if isinstance(estimator, sonodict.ConvNMF | sonodict.Tucker2):
        return spectrograms, labels
    return np.array([spectrogram.mean(axis=1) for spectrogram in spectrograms]), labels


def attributes(estimator):
    return {name for name in dir(estimator) if name.endswith("_") and not name.startswith("_")}


def answers(estimator, wanted=METHODS):
    """Its parameters, what it has learned, and what its methods give for new examples."""
    X, _ = examples(estimator, "new")
    if isinstance(estimator, sonodict.EventDetector):
        return {"predict": [list(event) for event in estimator.predict(X)[0]]} | estimator.get_params()
    methods = [name for name in METHODS if name in wanted and hasattr(estimator, name)]
    found = {name: getattr(estimator, name)(X) for name in methods}
    if hasattr(estimator, "get_feature_names_out"):
        found["get_feature_names_out"] = estimator.get_feature_names_out()
    if hasattr(estimator, "inverse_transform"):
        found["inverse_transform"] = estimator.inverse_transform(found["transform"])
    learned = {name: getattr(estimator, name) for name in attributes(estimator)}
    return {name: np.asarray(it).tolist() for name, it in (found | learned | estimator.get_params()).items()}


def leaves(value, path=()):
    """The numbers and words in JSON, each with the keys and indices that lead to it."""
    if not isinstance(value, dict | list):
        return {path: value}
    members = value.items() if isinstance(value, dict) else enumerate(value)
    return {at: leaf for key, member in members for at, leaf in leaves(member, (*path, key)).items()}


def assert_kept(then, now, tolerance):
    old, new = leaves(then), leaves(now)
    assert old and {key: new.get(key, "lost") for key in old} == pytest.approx(old, abs=tolerance)


def recorded(folder):
    return json.loads((PICKLES / folder / "answers.json").read_text())


class Unpickler(pickle.Unpickler):
    """The pickles were made with NumPy 2, whose module `_core` was `core` in NumPy 1."""

    def find_class(self, module, name):
        if np.__version__.startswith("1."):
            module = module.replace("numpy._core", "numpy.core")
        return super().find_class(module, name)


def load(folder, name):
    with (PICKLES / folder / f"{name}.pickle").open("rb") as file:
        return Unpickler(file).load()


ALL = sorted((path.parent.name, path.stem) for path in PICKLES.glob("*/*.pickle"))


@pytest.mark.parametrize(("folder", "name"), ALL)
def test_a_pickled_estimator_answers_as_it_did_and_its_clone_can_be_fitted(folder, name):
    estimator, then = load(folder, name), recorded(folder)[name]
    assert_kept(then, answers(estimator, then), 2e-3)
    again = clone(estimator).fit(*examples(estimator, "train"))
    assert attributes(again) >= attributes(estimator)


@pytest.mark.parametrize("name", ["SoundClassifier", "NoveltyDetector", "SparseNMF", "TaskDrivenClassifier"])
def test_a_pickled_estimator_is_fitted_again_with_the_defaults_that_it_had(name):
    estimator = load("format-2", name)
    then = {key: value for key, value in recorded("format-2")[name].items() if key in METHODS}
    # Training magnifies the rounding in which instruction sets and kernels differ.
    assert_kept(then, answers(estimator.fit(*examples(estimator, "train"))), 2e-2)


def test_only_a_pickle_without_a_version_gets_the_old_default_of_a_parameter_that_is_none():
    state = sonodict.SparseNMF(3, sparsity=None).__getstate__()
    for dropped, settings in [("", None), ("_recipe_version", {"sparse-nmf.sparsity": 0.25})]:
        estimator = sonodict.SparseNMF()
        estimator.__setstate__({key: value for key, value in state.items() if key != dropped})
        assert clone(estimator).settings == settings


def record(folder):
    written, reading = STORED / "format-2/written", {"sr": RATE, "cache": False}
    estimators = [
        sonodict.NMF(2, beta=1.0),
        sonodict.SparseNMF(3),
        sonodict.KernelPCA(2, n_landmarks=6),
        sonodict.KernelNMF(2, n_landmarks=6),
        sonodict.TaskDrivenClassifier(3, max_iter=3),
        sonodict.ConvNMF(2, atom_frames=2, max_iter=5),
        sonodict.Tucker2(2, 2, max_iter=5, settings={"online": False}),
        sonodict.SoundClassifier((written / "sparse-nmf.toml").read_text(), {"c": 0.5}, **reading),
        sonodict.NoveltyDetector((written / "one-class.toml").read_text(), **reading),
        sonodict.EventDetector({"bands": 12, "channels": 8, "updates": 300}, **reading),
    ]
    folder.mkdir()
    for estimator in estimators:
        estimator.fit(*examples(estimator, "train"))
        (folder / f"{type(estimator).__name__}.pickle").write_bytes(pickle.dumps(estimator))
    found = {type(estimator).__name__: answers(estimator) for estimator in estimators}
    (folder / "answers.json").write_text(json.dumps(found) + "\n")


if __name__ == "__main__":
    record(PICKLES / sys.argv[1])
