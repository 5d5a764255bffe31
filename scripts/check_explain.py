#!/usr/bin/env python3
"""Times `explain`, and adds up the atoms' sounds: scripts/check_explain.py BINARY [RECIPE...]

It works on generated sounds, and needs numpy and soundfile. Times are the least processor time of five runs
on one thread, for whole commands without the cache.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import soundfile

MOST_PREDICTIONS = 5
# The length of the explained recording, and whether it is also a training clip and so one window.
CASES = [(2, False), (60, False), (600, False), (60, True)]


def seconds(*words: str) -> float:
    process = subprocess.Popen(
        [*words, "--no-cache", "--threads", "1"], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"failed: {' '.join(words)}")
    return usage.ru_utime + usage.ru_stime


def is_cheap(binary: str, recipe: str) -> bool:
    samples, rate = soundfile.read("mix.wav", dtype="float32")
    ratios = []
    for length, in_training in CASES:
        file = Path("sounds/hum/long.wav" if in_training else "long.wav")
        soundfile.write(file, np.resize(samples, length * rate), rate)
        if in_training or not ratios:
            seconds(binary, "train", "sounds", "--recipe", recipe, "--out", "model")
        commands = [
            ["predict"],
            ["explain", "--out", "e.svg"],
            ["explain", "--out", "e.png"],
            ["explain", "--out", "e.png", "--audio", "e.wav"],
        ]
        predict, *others = (
            min(seconds(binary, *words, "model", str(file)) for _ in range(5)) for words in commands
        )
        svg, png, audio = (other / predict for other in others)
        case = f"{recipe}, {length} s{' in one window' * in_training}"
        print(f"{case}: predict {predict:.3f} s; SVG {svg:.1f}x, PNG {png:.1f}x, with audio {audio:.1f}x")
        ratios += [svg, png]
        file.unlink()
    return max(ratios) <= MOST_PREDICTIONS


def adds_up(binary: str, recipe: str) -> bool:
    seconds(binary, "factorize", "mix.wav", "--recipe", recipe, "--out", "atoms")
    total = sum(soundfile.read(file)[0] for file in Path("atoms").glob("*.wav"))
    error = float(np.abs(total - soundfile.read("mix.wav")[0]).max())
    print(f"{recipe}: the atoms' sounds differ from their input by at most {error:.1e}")
    return error < 1e-5


if __name__ == "__main__":
    binary = str(Path(sys.argv[1]).resolve())
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        seconds(binary, "demo", "--write", ".")
        verdicts = [adds_up(binary, recipe) for recipe in ["nmf", "sparse-nmf", "conv-nmf", "pca"]]
        verdicts += [is_cheap(binary, recipe) for recipe in sys.argv[2:] or ["default"]]
    sys.exit(not all(verdicts))
