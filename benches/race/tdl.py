"""Cross-validated task-driven dictionary learning, against a version on SPAMS and scikit-learn."""

import csv
import json
from pathlib import Path

import numpy as np
from scipy.special import softmax
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score

from .data import Data
from .runner import Array, Result, Runner, require
from .sparse import encode, learn

# The peer's settings, and the first paper's ten passes.
C, STEP, EPOCHS, BATCH = 0.1, 1e-3, 10, 16


class Peer:
    """Algorithm 2 of the first paper. Clips go in batches, so that NumPy and SPAMS work in bulk."""

    def __init__(self, clips: list[Array], labels: Array, atoms: int, threads: int) -> None:
        rng = np.random.default_rng(0)
        self.threads = threads
        slices = np.asfortranarray(rng.permutation(np.hstack(clips), axis=1))
        self.dictionary = learn(slices, atoms, 2, threads)
        features = self.features(clips)
        self.mean, deviations = features.mean(axis=0), features.std(axis=0)
        self.scale = np.maximum(deviations, 0.1 * deviations.mean())
        self.classifier = LogisticRegression(C=C, max_iter=300, warm_start=True)
        self.refit(features, labels, 300)
        for epoch in range(EPOCHS):
            order = rng.permutation(len(clips))
            for batch in np.array_split(order, max(len(clips) // BATCH, 1)):
                features[batch] = self.descend([clips[i] for i in batch], labels[batch], epoch)
            self.refit(features, labels, 1)
        self.refit(self.features(clips), labels, 300)

    def refit(self, features: Array, labels: Array, iterations: int) -> None:
        self.classifier.max_iter = iterations
        self.classifier.fit((features - self.mean) / self.scale, labels)

    def codes(self, slices: Array) -> Array:
        return np.asarray(encode(slices, self.dictionary, self.threads).T.toarray())

    def features(self, clips: list[Array]) -> Array:
        return mean_by_clip(self.codes(np.hstack(clips)), clips)

    def descend(self, clips: list[Array], labels: Array, epoch: int) -> Array:
        """One projected gradient step on the dictionary. Returns the clips' mean codes before it."""
        atoms, slices = self.dictionary, np.hstack(clips)
        codes, lengths = self.codes(slices), np.array([clip.shape[1] for clip in clips])
        features = mean_by_clip(codes, clips)
        weights = self.classifier.coef_ / self.scale
        scores = (features - self.mean) @ weights.T + self.classifier.intercept_
        if len(weights) == 1:  # Of two classes, scikit-learn scores only the second.
            weights, scores = np.vstack([0 * weights, weights]), np.hstack([0 * scores, scores])
        errors = softmax(scores, axis=1) - (self.classifier.classes_ == labels[:, None])
        slopes = np.repeat(errors @ weights / lengths[:, None], lengths, axis=0)

        # All supports are padded to the largest, so that one call solves every slice's system.
        size = max(np.count_nonzero(codes, axis=1).max(), 1)
        support = np.argpartition(-codes, size - 1, axis=1)[:, :size]
        active = np.take_along_axis(codes, support, axis=1) > 0
        grams = (atoms.T @ atoms)[support[:, :, None], support[:, None, :]]
        grams = grams * (active[:, :, None] & active[:, None, :]) + 1e-6 * np.eye(size)
        targets = np.take_along_axis(slopes, support, axis=1) * active
        adjoints = np.zeros_like(codes)
        np.put_along_axis(adjoints, support, np.linalg.solve(grams, targets[..., None])[..., 0], 1)

        gradient = (slices - atoms @ codes.T) @ adjoints - (atoms @ adjoints.T) @ codes
        moved = np.maximum(atoms - STEP / (1 + epoch) * gradient, 0)
        atoms[:] = moved / np.maximum(np.linalg.norm(moved, axis=0), 1e-20)
        return features

    def predict(self, clips: list[Array]) -> Array:
        return np.asarray(self.classifier.predict((self.features(clips) - self.mean) / self.scale))


def mean_by_clip(codes: Array, clips: list[Array]) -> Array:
    ends = np.cumsum([clip.shape[1] for clip in clips])
    return np.array([own.mean(axis=0) for own in np.split(codes, ends[:-1])])


def tdl(runner: Runner, data: Data) -> Result:
    """256 atoms on every fold. Our macro-F1 may be at most a point below the peer's."""
    means = [slices[: len(slices) // 2] for slices in data.slices]
    folds, labels = np.array([clip.fold for clip in data.clips]), data.labels
    tests = [folds == fold for fold in np.unique(folds)]
    atoms = min(256, data.matrix.shape[1] // 4)

    def peer() -> Array:
        predicted = np.empty_like(labels)
        for test in tests:
            train = np.flatnonzero(~test)
            scale = np.hstack([means[i] for i in train]).std(axis=1, keepdims=True) + 1e-12
            model = Peer([means[i] / scale for i in train], labels[train], atoms, runner.threads)
            predicted[test] = model.predict([means[i] / scale for i in np.flatnonzero(test)])
        return predicted

    def macro_f1(predicted: Array) -> float:
        scores = [f1_score(labels[test], predicted[test], average="macro") for test in tests]
        return float(np.mean(scores))

    manifest, report = runner.folder / "clips.csv", runner.folder / "report.json"
    with manifest.open("w", newline="") as file:
        rows = zip((clip.path.name for clip in data.clips), labels, folds, strict=True)
        csv.writer(file).writerows([("path", "label", "fold"), *rows])
    peer_seconds, expected = runner.time(peer)
    words = ("evaluate", manifest, "--recipe", "nonneg-tdl", "--json", report)
    seconds, _ = runner.time(lambda: runner.sonodict(*words, atoms=atoms))

    answers = json.loads(report.read_text())["predictions"]
    by_name = {Path(answer["path"]).name: int(answer["predicted"]) for answer in answers}
    ours = macro_f1(np.array([by_name[clip.path.name] for clip in data.clips]))
    quality = f"macro-F1 {ours:.3f} against {macro_f1(expected):.3f}"
    require(ours >= macro_f1(expected) - 0.01, quality)
    return Result(peer_seconds, seconds, quality)
