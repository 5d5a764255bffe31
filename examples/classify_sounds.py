"""Trains the default recipe from Python on generated sounds, and labels new ones.

python examples/classify_sounds.py
"""

import numpy as np
from numpy.typing import NDArray

import sonodict

RATE = 8000
LABELS = ["rising", "falling", "steady"]


def sweep(label: str, random: np.random.Generator) -> NDArray[np.float64]:
    """One second of a tone in noise, whose pitch moves by an octave or stays."""
    octaves = {"rising": 1, "falling": -1, "steady": 0}[label] * np.linspace(-0.5, 0.5, RATE)
    hz = random.uniform(400, 1200) * 2**octaves
    return np.sin(2 * np.pi * np.cumsum(hz) / RATE) / 2 + random.normal(0, 0.05, RATE)


def main() -> None:
    random, labels = np.random.default_rng(0), LABELS * 15
    train, test = ([sweep(label, random) for label in labels] for _ in range(2))
    classifier = sonodict.SoundClassifier(sr=RATE).fit(train, labels)
    print(f"accuracy {classifier.score(test, labels):.3f}")


if __name__ == "__main__":
    main()
