"""Generated sounds and matrices, and a cluster on this machine."""

import os
import subprocess
import wave
from pathlib import Path

import numpy as np
import pytest

RATE = 8000
PITCHES = {"high": 1200.0, "low": 300.0, "middle": 600.0}

# Small enough to train in milliseconds, and with a step of each sort that a cluster treats differently.
RECIPE = """
[front-end]
fmin = 100
fmax = 3200
bands-per-octave = 6

[[steps]]
kind = "compress"
compression = "root"

[[steps]]
kind = "sparse-nmf"
atoms = 8
sparsity = 0.05
iterations = 3
tolerance = 0

[[steps]]
kind = "pool"

[[steps]]
kind = "standardize"

[[steps]]
kind = "logistic"
"""


def write_wav(path, samples):
    path.parent.mkdir(parents=True, exist_ok=True)
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, RATE, 0, "NONE", ""))
        file.writeframes((samples * 32768).astype("<i2").tobytes())


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    os.environ["SONODICT_CACHE_DIR"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(scope="session")
def recipe():
    return RECIPE


@pytest.fixture(scope="session")
def tones():
    """Twelve noisy tones of each class, of unequal lengths, which 16 bits hold exactly."""
    random, samples, labels = np.random.default_rng(0), [], []
    for label, pitch in PITCHES.items():
        for _ in range(12):
            time = np.arange(random.integers(RATE // 2, RATE * 3 // 4)) / RATE
            tone = random.uniform(0.1, 0.4) * np.sin(2 * np.pi * pitch * random.uniform(0.9, 1.1) * time)
            samples.append(np.round((tone + random.normal(0, 0.05, len(time))) * 32768) / 32768)
            labels.append(label)
    return [(each, RATE) for each in samples], np.array(labels)


@pytest.fixture(scope="session")
def folder(tones, tmp_path_factory):
    """The tones as a data set with a subfolder for each class."""
    root = tmp_path_factory.mktemp("data") / "sounds"
    for index, ((samples, _), label) in enumerate(zip(*tones, strict=True)):
        write_wav(root / label / f"{index:02}.wav", samples)
    return root


@pytest.fixture(scope="session")
def paths(folder):
    return sorted(folder.glob("*/*.wav"))


@pytest.fixture
def planted():
    """Samples x features that four nonnegative atoms explain exactly, and each sample's strongest atom."""
    random = np.random.default_rng(1)
    activations = random.random((120, 4)) ** 4
    return activations @ (np.kron(np.eye(4), np.ones(3)) + 0.1 * random.random((4, 12))), activations.argmax(
        1
    )


@pytest.fixture(scope="session")
def command_line():
    if "SONODICT_BINARY" not in os.environ:
        pytest.skip("set SONODICT_BINARY to the command line's path, as test.sh does")

    def run(*arguments):
        command = [Path(os.environ["SONODICT_BINARY"]), *map(str, arguments)]
        return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout

    return run


@pytest.fixture(scope="session")
def cluster(private_cache):
    from sonodict.dask import Cluster

    loopback = {
        "host": "127.0.0.1",
        "dashboard_address": "127.0.0.1:0",
        "scheduler_kwargs": {"dashboard": False},
    }
    with Cluster(n_workers=2, threads_per_worker=1, **loopback) as cluster:
        yield cluster
