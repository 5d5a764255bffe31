"""What sonodict gains from more threads, on the job that a race has just timed."""

import hashlib
import json
from pathlib import Path

from .runner import Runner, require

ROUNDS = 9


def results(folder: Path) -> bytes:
    """A hash of every array, timeline and prediction in the folder. The rest of a report holds timings."""
    digest = hashlib.blake2b()
    for file in sorted([*folder.rglob("*.npy"), *folder.glob("*.txt")]):
        digest.update(file.read_bytes())
    for report in sorted(folder.glob("*.json")):
        digest.update(json.dumps(json.loads(report.read_bytes())["predictions"]).encode())
    return digest.digest()


def speed_up(runner: Runner) -> float:
    """The two thread counts take turns, so that a busy moment on the machine slows both."""
    counts, outcomes = (1, runner.threads), set()
    for threads in counts:
        runner.last_job(threads)
        outcomes.add(results(runner.folder))
    require(len(outcomes) == 1, "the result depends on the number of threads")
    rounds = [[runner.last_job(threads) for threads in counts] for _ in range(ROUNDS)]
    return min(one for one, _ in rounds) / min(many for _, many in rounds)
