"""Times librosa's STFT and its inverse on the lengths of peers.rs."""

import timeit
from functools import partial

import librosa
import numpy as np

SECONDS, ROUNDS = 30, 25


def main() -> None:
    for rate, window, hop in [(16_000, 400, 160), (16_000, 512, 128), (44_100, 2048, 512)]:
        samples = np.random.default_rng(0).normal(size=SECONDS * rate).astype(np.float32)
        forward = partial(librosa.stft, samples, n_fft=window, hop_length=hop)
        inverse = partial(librosa.istft, forward(), n_fft=window, hop_length=hop, length=len(samples))
        times = [1e3 * min(timeit.repeat(job, number=1, repeat=ROUNDS)) for job in (forward, inverse)]
        print(f"librosa stft {window}/{hop} at {rate} Hz: {times[0]:.2f} ms; inverse {times[1]:.2f} ms")


if __name__ == "__main__":
    main()
