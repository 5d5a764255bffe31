"""Generated sounds, and a folder that holds them in which the command line runs."""

import csv
import math
import random
import subprocess
import wave
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

RELEASED = Path(__file__).parent / "released"
RATE = 8000
# Pitches in Hz. They overlap, so that no probability is so near 0 or 1 that it would hide a change.
CLASSES = {"high": 700, "low": 400, "middle": 530}


def sound(pitch: float, seed: int) -> NDArray[np.float64]:
    """A wavering tone in noise. `random.random` gives the same numbers in every version of Python."""
    draw = random.Random(seed).random
    pitch, gain, waver = pitch * (0.8 + 0.4 * draw()), 0.1 + 0.2 * draw(), 2 + 6 * draw()
    times = [frame / RATE for frame in range(RATE * 6 // 10)]
    tone = [math.sin(math.tau * pitch * t) * (1 + math.sin(math.tau * waver * t) / 2) for t in times]
    return np.array([round(32768 * (gain * value + 0.2 * (draw() - 0.5))) / 32768 for value in tone])


def sounds(first_seed: int, count: int) -> list[tuple[NDArray[np.float64], str]]:
    labels = list(CLASSES) * count
    return [(sound(CLASSES[label], seed), label) for seed, label in enumerate(labels, first_seed)]


class Desk:
    """`train/` and `new/` have a subfolder for each class, and `train.csv` lists the first."""

    def __init__(self, binary: Path, folder: Path) -> None:
        self.binary, self.folder = binary.resolve(), folder
        rows = ["path,label,fold,group"]
        for part, clips in {"train": sounds(0, 6), "new": sounds(100, 1)}.items():
            for number, (samples, label) in enumerate(clips):
                path = f"{part}/{label}/{number:02}.wav"
                rows += [f"{path},{label},{number % 2},{number}"] * (part == "train")
                (folder / path).parent.mkdir(parents=True, exist_ok=True)
                with wave.open(str(folder / path), "wb") as file:
                    file.setparams((1, 2, RATE, 0, "NONE", ""))
                    file.writeframes((samples * 32768).astype("<i2").tobytes())
        (folder / "train.csv").write_text("\n".join(rows))

    def attempt(self, *words: object) -> subprocess.CompletedProcess[str]:
        command = [str(self.binary), *map(str, words), "--no-cache"]
        return subprocess.run(command, cwd=self.folder, capture_output=True, text=True, check=False)

    def run(self, *words: object) -> str:
        """The standard output of a command that must succeed."""
        done = self.attempt(*words)
        assert done.returncode == 0, f"{' '.join(map(str, words))}: {done.stderr}"
        return done.stdout

    def probabilities(self, model: Path | str) -> dict[str, list[float]]:
        """For each class, its probability for each of the new sounds."""
        rows = list(csv.DictReader(self.run("predict", model, "new", "--probabilities").splitlines()))
        return {label: [round(float(row[f"p({label})"]), 5) for row in rows] for label in CLASSES}
