"""The constant-Q transform, against librosa."""

from pathlib import Path

import librosa
import numpy as np
import soundfile

from .data import Data
from .runner import Array, Result, Runner, require

RATE, HOP, BANDS, LOWEST_HZ, SECONDS = 44100, 2048, 144, 5, 30


def melody(rng: np.random.Generator) -> Array:
    """Two notes a second, of any pitch, over a low rumble."""
    time = np.arange(RATE // 2) / RATE
    pitches, levels = 2 ** rng.uniform(5, 14, (60, 1)), rng.uniform(0, 0.5, (60, 1))
    notes = levels * np.sin(2 * np.pi * pitches * time) * np.sin(2 * np.pi * time) ** 2
    rumble = np.convolve(rng.normal(0, 1e-3, notes.size), np.ones(16), "same")
    return np.asarray(notes.ravel() + rumble)


def recordings(runner: Runner, data: Data) -> list[Path]:
    """WAV files of 30 s, cut from the manifest's audio if it has any."""
    count = min(24, (data.limit or 900) // 15)
    sounds = [clip.path for clip in data.listed if clip.path.suffix != ".npy"]
    rng = np.random.default_rng(0)
    files = []
    for index in range(count):
        own = sounds[index::count][:8]
        parts = [librosa.load(path, sr=RATE, duration=SECONDS)[0] for path in own] or [melody(rng)]
        files.append(runner.folder / f"sound{index}.wav")
        samples = np.resize(np.concatenate(parts), SECONDS * RATE)
        soundfile.write(files[-1], samples.clip(-1, 1), RATE, "PCM_16")
    return files


def transform(file: Path) -> Array:
    samples, _ = soundfile.read(file, dtype="float32")
    return np.abs(librosa.cqt(samples, sr=RATE, hop_length=HOP, fmin=LOWEST_HZ, n_bins=BANDS))


def likeness(ours: Array, theirs: Array) -> float:
    """The windows differ, so compare amplitudes in cells of an octave by 16 frames."""
    amplitudes = theirs * np.sqrt(librosa.cqt_frequencies(BANDS, fmin=LOWEST_HZ))[:, None]
    cells = [
        np.linalg.norm(image[:, :640].reshape(12, 12, 40, 16), axis=(1, 3)).ravel()
        for image in (ours, amplitudes)
    ]
    return float(np.corrcoef(cells)[0, 1])


def cqt(runner: Runner, data: Data) -> Result:
    files = recordings(runner, data)
    transform(files[0])  # The first call compiles librosa's kernels.
    peer_seconds, expected = runner.time(lambda: [transform(file) for file in files])
    grid = {"fmin": LOWEST_HZ, "fmax": LOWEST_HZ * 2 ** ((BANDS - 0.5) / 12)}
    grid |= {"bands_per_octave": 12, "hop_seconds": HOP / RATE}
    words = ("spectrogram", *files, "--out", runner.folder)
    seconds, _ = runner.time(lambda: runner.sonodict(*words, **grid))
    found = [runner.read(file.stem) for file in files]
    require(found[0].shape == expected[0].shape, f"the shape is {found[0].shape}")
    worst = float(np.min(list(map(likeness, found, expected))))
    quality = f"spectrograms correlate at {worst:.3f} or more"
    require(worst > 0.9, quality)
    return Result(peer_seconds, seconds, quality)
