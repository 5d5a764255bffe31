#!/usr/bin/env python3
"""Holds a build to its accuracy and memory on the real sets: scripts/check_real_data.py BINARY DIR

DIR has esc10/meta.csv and scenes2016/meta.csv, which docs/accuracy.md describes.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

# Set, recipe, score, its floor, and the memory ceiling in GB.
CHECKS = [
    ("esc10", "default", "accuracy", 0.92, 1),
    ("scenes2016", "default", "macro_f1", 0.82, 2),
    ("scenes2016", "nonneg-tdl", "macro_f1", 0.71, 1),
]


def holds(binary: str, data: Path, recipe: str, score: str, floor: float, gigabytes: int) -> bool:
    with tempfile.NamedTemporaryFile() as scores:
        command = [binary, "evaluate", str(data), "--recipe", recipe, "--no-cache", "--json", scores.name]
        _, status, usage = os.wait4(subprocess.Popen(command, stdout=subprocess.DEVNULL).pid, 0)
        if status:
            return False
        result = json.loads(Path(scores.name).read_text())
    peak = usage.ru_maxrss * 1024 / 1e9
    losses = [t["objective"] for fold in result["folds"] for t in fold["traces"] if t["step"] == "tdl"]
    falls = recipe != "nonneg-tdl" or (bool(losses) and all(loss[-1] < loss[0] for loss in losses))
    print(f"{data.parent.name} {recipe}: {score} {result[score]:.3f} (floor {floor}), {peak:.2f} GB")
    return bool(result[score] >= floor and peak < gigabytes and falls)


if __name__ == "__main__":
    verdicts = [holds(sys.argv[1], Path(sys.argv[2], name, "meta.csv"), *check) for name, *check in CHECKS]
    print(f"{sum(verdicts)} passed, {verdicts.count(False)} failed")
    sys.exit(not all(verdicts))
