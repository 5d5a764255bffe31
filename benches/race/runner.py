"""Running and timing the two sides."""

import os
import subprocess
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from time import perf_counter
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Value = TypeVar("Value")

# An objective counts as equal to the peer's when it is at most this share above it.
SLACK = 1e-3


class Failure(Exception):
    """A race has no result: a side did not run, or sonodict's answer is worse than the peer's."""


class Result(NamedTuple):
    peer_seconds: float
    our_seconds: float
    quality: str


def require(holds: object, complaint: str) -> None:
    if not holds:
        raise Failure(complaint)


@dataclass
class Runner:
    binary: Path
    driver: Path
    threads: int
    repeats: int
    folder: Path
    network: Path | None
    # Runs sonodict's latest job again on a given number of threads, and returns its seconds.
    last_job: Callable[[int], float] = field(init=False)

    def time(self, work: Callable[[], Value]) -> tuple[float, Value]:
        """The best time of `work`, and its result. Ten seconds of runs are taken as enough."""
        times: list[float] = []
        while not times or (len(times) < self.repeats and sum(times) < 10):
            start = perf_counter()
            value = work()
            times.append(perf_counter() - start)
        return min(times), value

    def write(self, name: str, array: Array) -> Path:
        np.save(self.folder / name, array)
        return self.folder / f"{name}.npy"

    def read(self, name: str) -> Array:
        return np.asarray(np.load(self.folder / f"{name}.npy"), dtype=np.float64)

    def sonodict(self, *words: object, **settings: object) -> None:
        changes = [f"--set={key.replace('_', '-')}={value}" for key, value in settings.items()]

        def job(threads: int) -> float:
            start = perf_counter()
            execute(threads, self.binary, *words, *changes, "--threads", threads, "--no-cache")
            return perf_counter() - start

        self.last_job = job
        job(self.threads)

    def drive(self, job: str, *numbers: float) -> float:
        """The best time that race_driver reports for a job on the arrays in the folder."""
        self.last_job = lambda threads: float(execute(threads, self.driver, job, self.folder, *numbers))
        return min(self.last_job(self.threads) for _ in range(self.repeats))

    def factorize(self, matrix: Array, recipe: str, *more: object) -> Callable[..., None]:
        """A function of settings that leaves `dictionary` and `activations` in the folder."""
        words = ("factorize", self.write("matrix", matrix), "--recipe", recipe, *more)
        return partial(self.sonodict, *words, "--out", self.folder)

    def race_factors(
        self,
        peer: tuple[float, tuple[Array, Array]],
        ours: Callable[..., None],
        objective: Callable[[Array, Array], float],
    ) -> Result:
        """Times `ours` with the fewest iterations that match the objective of the peer's factors."""
        peer_seconds, (dictionary, activations) = peer

        def attempt(iterations: int) -> float:
            ours(iterations=iterations, tolerance=0)
            factors = self.read("dictionary"), self.read("activations")
            require(factors[0].shape == dictionary.shape, "the dictionary has another shape")
            require(all(factor.min() >= 0 for factor in factors), "a factor is negative")
            return objective(*factors)

        iterations, quality = fewest_iterations(attempt, objective(dictionary, activations))
        seconds, _ = self.time(partial(ours, iterations=iterations, tolerance=0))
        return Result(peer_seconds, seconds, quality)


def execute(threads: int, *command: object) -> str:
    words, environment = map(str, command), os.environ | {"RAYON_NUM_THREADS": str(threads)}
    done = subprocess.run(list(words), env=environment, capture_output=True, check=False)
    require(done.returncode == 0, " ".join(done.stderr.decode(errors="replace").split())[-300:])
    return done.stdout.decode()


def fewest_iterations(attempt: Callable[[int], float], goal: float) -> tuple[int, str]:
    """The first count, rising by a quarter, whose objective reaches `goal`, and a note on it."""
    iterations = 1
    while not (reached := attempt(iterations)) <= goal * (1 + SLACK):
        require(iterations < 1000, f"objective {reached:.6g} against the peer's {goal:.6g}")
        iterations += 1 + iterations // 4
    return iterations, f"objective {reached / goal:.4f} of the peer's after {iterations} iterations"
