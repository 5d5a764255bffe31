"""What users wait for, against a pretrained network: a score from WAV files, tags, and a timeline.

The peer is BirdNET 2.4 (Kahl, Wood, Eibl and Klinck, 2021), from the TFLite file that `--network` names.
"""

import csv
import json
from functools import partial
from pathlib import Path
from time import perf_counter

import librosa
import numpy as np
import soundfile
from ai_edge_litert.interpreter import Interpreter
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score
from sklearn.preprocessing import StandardScaler

from .data import Data
from .runner import Array, Failure, Result, Runner, execute, require

NETWORK_RATE, RATE = 48000, 44100
TAPE_CLIPS, CLIP_SECONDS = 200, 5


class Network:
    """Gives the layer before the network's own classifier, or with `species` its scores.

    Reading an inner layer needs all tensors kept, which slows the network. A scan does not need it.
    """

    def __init__(self, runner: Runner, *, species: bool = False) -> None:
        require(runner.network, "give the network's file with --network")
        self.net = Interpreter(
            str(runner.network), num_threads=runner.threads, experimental_preserve_all_tensors=not species
        )
        self.net.allocate_tensors()
        (self.entry,), (scores,) = self.net.get_input_details(), self.net.get_output_details()
        self.layer = scores["index"] - (0 if species else 1)

    def embed(self, file: Path) -> Array:
        """A row for each of the windows that cover the file about once."""
        samples, length = librosa.load(file, sr=NETWORK_RATE)[0], int(self.entry["shape"][1])
        samples = librosa.util.fix_length(samples, size=max(length, len(samples)))
        count, rows = round(len(samples) / length), []
        for index in range(count):
            start = index * (len(samples) - length) // max(count - 1, 1)
            self.net.set_tensor(self.entry["index"], samples[None, start : start + length])
            self.net.invoke()
            rows.append(self.net.get_tensor(self.layer).ravel())
        return np.array(rows)


def as_wav(runner: Runner, data: Data) -> tuple[Path, list[Path]]:
    """A manifest of the clips as 16-bit files, and those files."""
    require(data.listed and data.listed[0].path.suffix != ".npy", "give a manifest of audio with --data")
    manifest, files = runner.folder / "sounds.csv", []
    with manifest.open("w", newline="", encoding="utf-8") as table:
        rows = csv.writer(table)
        rows.writerow(["path", "label", "fold"])
        for index, clip in enumerate(data.listed):
            files.append(runner.folder / f"copy{index}.wav")
            soundfile.write(files[-1], librosa.load(clip.path, sr=RATE)[0].clip(-1, 1), RATE, "PCM_16")
            rows.writerow([files[-1].name, clip.label, clip.fold])
    return manifest, files


def score(recipe: str, allowance: float, runner: Runner, data: Data) -> Result:
    (manifest, files), report = as_wav(runner, data), runner.folder / "sounds.json"
    labels, folds = np.array([(clip.label, clip.fold) for clip in data.listed]).T

    def peer() -> float:
        network, right = Network(runner), 0
        vectors = np.array([network.embed(file).mean(axis=0) for file in files])
        for tested in (folds == fold for fold in np.unique(folds)):
            scaled = StandardScaler().fit(vectors[~tested]).transform(vectors)
            classifier = LogisticRegression(C=0.1, max_iter=300).fit(scaled[~tested], labels[~tested])
            right += int((classifier.predict(scaled[tested]) == labels[tested]).sum())
        return right / len(files)

    peer_seconds, goal = runner.time(peer)
    seconds, _ = runner.time(
        partial(runner.sonodict, "evaluate", manifest, "--recipe", recipe, "--json", report)
    )
    answers = json.loads(report.read_bytes())["predictions"]
    accuracy = np.mean([answer["predicted"] == answer["label"] for answer in answers])
    quality = f"accuracy {accuracy:.3f} against {goal:.3f}"
    require(accuracy >= goal - allowance, quality)
    return Result(peer_seconds, seconds, quality)


def birds(runner: Runner, data: Data) -> Result:
    """Tags are learned from the other folds, and given to that of the first clip."""
    if data.tags is None:
        raise Failure("give a manifest of tags with --tags")
    with data.tags.open(newline="", encoding="utf-8-sig") as table:
        rows = list(csv.DictReader(table))
    files = [runner.folder / f"tagged{index}.wav" for index in range(len(rows))]
    for row, file in zip(rows, files, strict=True):
        samples, rate = soundfile.read(data.tags.parent / row["path"])
        soundfile.write(file, samples.clip(-1, 1), rate, "PCM_16")
    tags = [set(row["labels"].split(";")) - {""} for row in rows]
    tested = np.array([row["fold"] == rows[0]["fold"] for row in rows])
    known, new, model = (runner.folder / name for name in ("known.csv", "new.csv", "tags.model"))
    heard = []
    for manifest, side in ((known, ~tested), (new, tested)):
        lines = [(files[clip].name, rows[clip]["labels"]) for clip in np.flatnonzero(side)]
        with manifest.open("w", newline="", encoding="utf-8") as table:
            csv.writer(table).writerows([("path", "labels"), *lines])
        heard.append({tag for clip in np.flatnonzero(side) for tag in tags[clip]})
    classes = sorted(heard[0] & heard[1])
    truth = np.array([[tag in own for tag in classes] for own in tags])

    def peer() -> Array:
        network = Network(runner)
        vectors = np.array([network.embed(file).mean(axis=0) for file in files])
        fits = (LogisticRegression(max_iter=300).fit(vectors[~tested], has) for has in truth[~tested].T)
        return np.transpose([fit.decision_function(vectors[tested]) for fit in fits])

    def ours(threads: int) -> float:
        start, options = perf_counter(), ("--threads", threads, "--no-cache")
        execute(threads, runner.binary, "train", known, "--out", model, "--force", *options)
        printed = execute(threads, runner.binary, "predict", model, new, "--probabilities", *options)
        (runner.folder / "tags.txt").write_text(printed, encoding="utf-8")
        return perf_counter() - start

    (peer_seconds, scores), runner.last_job = runner.time(peer), ours
    seconds, _ = runner.time(partial(ours, runner.threads))
    answers = csv.DictReader((runner.folder / "tags.txt").read_text(encoding="utf-8").splitlines())
    found = [[float(answer[f"p({tag})"]) for tag in classes] for answer in answers]
    precision, goal = (average_precision_score(truth[tested], own) for own in (found, scores))
    quality = f"mean average precision {precision:.3f} against {goal:.3f}"
    require(precision >= goal - 0.1, quality)
    return Result(peer_seconds, seconds, quality)


def timeline(recipe: str, runner: Runner, data: Data) -> Result:
    """The tape is training clips one after another, so this checks the timeline and not the accuracy."""
    manifest, files = as_wav(runner, data)
    tape, model, found = (runner.folder / name for name in ("tape.wav", "tape.model", "tape.txt"))
    chosen = np.random.default_rng(0).permutation(len(files))[:TAPE_CLIPS]
    parts = [np.resize(soundfile.read(files[clip])[0], CLIP_SECONDS * RATE) for clip in chosen]
    soundfile.write(tape, np.concatenate(parts), RATE, "PCM_16")
    runner.sonodict("train", manifest, "--recipe", recipe, "--out", model)
    peer_seconds, _ = runner.time(lambda: Network(runner, species=True).embed(tape))
    seconds, _ = runner.time(partial(runner.sonodict, "detect", model, tape, "--out", found, "--force"))
    events = [line.split("\t") for line in found.read_text(encoding="utf-8").splitlines()]

    def is_found(place: int, clip: int) -> bool:
        start, label = place * CLIP_SECONDS, data.listed[clip].label
        own = [(float(onset), float(offset)) for onset, offset, name in events if name == label]
        return any(onset < start + CLIP_SECONDS and offset > start for onset, offset in own)

    count = sum(is_found(place, clip) for place, clip in enumerate(chosen))
    quality = f"{count} of {len(chosen)} clips found"
    require(count >= 0.9 * len(chosen), quality)
    return Result(peer_seconds, seconds, quality)


main, main_fast = partial(score, "default", 0.01), partial(score, "fast", 0.025)
scan, scan_fast = partial(timeline, "default"), partial(timeline, "fast")
