"""What the races run on: a user's clips, or generated scenes."""

import csv
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from .runner import Array, Runner, require

SLICE_FRAMES = 33


class Clip(NamedTuple):
    path: Path
    label: str
    fold: str


def scene(label: int, rng: np.random.Generator) -> Array:
    """60 bands x 495 frames: decaying events over a hum, with the grain of a noise's spectrum."""
    world = np.random.default_rng(0)
    bands, frames = np.arange(60)[:, None], np.arange(495)
    centres, widths = world.uniform(0, 60, (3, 1, 120)), world.uniform(0.7, 9, (3, 1, 120))
    spectra = np.exp(-(((bands - centres) / widths) ** 2)).sum(axis=0)
    habits = world.dirichlet(np.full(120, 1.5), 15)[label]

    sources = rng.choice(120, 40, p=habits)
    ages = frames - rng.uniform(-20, 495, (40, 1))
    envelopes = (ages >= 0) * np.exp(-np.abs(ages) / rng.uniform(2, 60, (40, 1)))
    events = spectra[:, sources] * rng.lognormal(0, 0.8, 40) @ envelopes
    hum = spectra @ rng.dirichlet(40 * habits)
    level = rng.lognormal(0, 0.5) * np.exp(-bands * rng.uniform(0.02, 0.06))
    return np.asarray(level * (events + 4 * hum[:, None]) * rng.gamma(6, 1 / 6, (60, 495)), "f4")


def standardised(rows: Array, center: bool = True) -> Array:
    scale = np.maximum(rows.std(axis=1), 0.01 * rows.std(axis=1).mean())[:, None]
    return np.asfortranarray((rows - center * rows.mean(axis=1, keepdims=True)) / scale, "f4")


@dataclass
class Data:
    runner: Runner
    manifest: Path | None
    limit: int | None
    tags: Path | None

    @cached_property
    def listed(self) -> list[Clip]:
        """The manifest's clips, if there is one. Without folds, each class is dealt into four."""
        if self.manifest is None:
            return []
        with self.manifest.open(newline="", encoding="utf-8-sig") as file:
            rows = list(csv.DictReader(file))
        require(rows and {"path", "label"} <= rows[0].keys(), "the manifest needs path and label")
        rows.sort(key=lambda row: row["label"])
        kept = np.linspace(0, len(rows) - 1, min(self.limit or len(rows), len(rows)), dtype=int)
        return [
            Clip(self.manifest.parent / row["path"], row["label"], row.get("fold", str(place % 4)))
            for place, row in enumerate(rows[index] for index in kept)
        ]

    @cached_property
    def clips(self) -> list[Clip]:
        """The clips as files of magnitudes. Audio goes through sonodict's constant-Q transform."""
        rng = np.random.default_rng(1)
        clips = []
        for index in range(len(self.listed) or self.limit or 900):
            if self.listed:
                path, label, fold = self.listed[index]
                if path.suffix != ".npy":
                    self.runner.sonodict("spectrogram", path, "--out", self.runner.folder / "cqt")
                    path = self.runner.folder / "cqt" / f"{path.stem}.npy"
                magnitudes = np.load(path)
            else:
                magnitudes, label, fold = scene(index % 15, rng), str(index % 15), str(index % 4)
            clips.append(Clip(self.runner.write(f"clip{index}", magnitudes), label, fold))
        return clips

    @cached_property
    def labels(self) -> Array:
        return np.unique([clip.label for clip in self.clips], return_inverse=True)[1]

    @cached_property
    def roots(self) -> list[Array]:
        """Square roots of the magnitudes, kept just above the zeros that some peers refuse."""
        roots = [np.sqrt(np.load(clip.path), dtype=np.float32) for clip in self.clips]
        floor = 1e-4 * float(np.mean([root.mean() for root in roots]))
        return [root + floor for root in roots]

    @cached_property
    def slices(self) -> list[Array]:
        """For each clip, twice its bands x slices: the mean of each slice, then its deviation."""
        pooled = []
        for root in self.roots:
            parts = np.array_split(root, max(root.shape[1] // SLICE_FRAMES, 1), axis=1)
            means = np.transpose([part.mean(axis=1) for part in parts])
            deviations = np.transpose([part.std(axis=1) for part in parts])
            pooled.append(np.vstack([means, deviations + 1e-3 * means]))
        return pooled

    @cached_property
    def matrix(self) -> Array:
        """All slices side by side, with rows of unit variance."""
        return standardised(np.hstack(self.slices), center=False)
