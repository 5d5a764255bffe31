"""`EventDetector` and `read_annotations`."""

import json
import pickle

import numpy as np
import pytest
from conftest import RATE, write_wav
from sklearn.base import clone

import sonodict

SMALL = {"channels": 16, "updates": 150, "bands": 16}


def tape(seed):
    """Six seconds of noise with beeps at two pitches, which 16 bits hold exactly."""
    random, marks = np.random.default_rng(seed), []
    samples = random.normal(0, 0.01, 6 * RATE)
    for label, pitch in ("high", 2000), ("low", 500):
        for start in np.arange(6) * RATE + random.integers(RATE // 10, RATE // 2, 6):
            samples[start : start + 800] += 0.2 * np.sin(2 * np.pi * pitch * np.arange(800) / RATE)
            marks.append((start / RATE, (start + 800) / RATE, label))
    return np.round(samples * 32768) / 32768, sorted(marks)


@pytest.fixture(scope="module")
def tapes(tmp_path_factory):
    root = tmp_path_factory.mktemp("tapes")
    for seed in range(4):
        samples, marks = tape(seed)
        write_wav(root / f"{seed}.wav", samples)
        (root / f"{seed}.txt").write_text(
            "".join(f"{onset}\t{offset}\t{label}\n" for onset, offset, label in marks)
        )
    return root


@pytest.fixture(scope="module")
def detector(tapes):
    return sonodict.EventDetector(SMALL, sr=RATE).fit(tapes)


def test_it_finds_the_events_of_a_new_recording(detector):
    samples, marks = tape(9)
    [events] = pickle.loads(pickle.dumps(detector)).predict([samples])
    for label in detector.classes_:
        found, marked = ([event[:2] for event in side if event[2] == label] for side in (events, marks))
        np.testing.assert_allclose(found, marked, atol=0.02)


def test_lists_files_and_the_command_line_give_one_model(detector, tapes, tmp_path, command_line):
    paths, events = sonodict.read_annotations(tapes)
    assert [event[:3] for event in events[2]] == tape(2)[1]
    clone(detector).fit(paths, events).save(tmp_path / "lists")
    detector.save(tmp_path / "files")
    command_line("train", tapes, "--out", tmp_path / "command", *(f"--set={k}={v}" for k, v in SMALL.items()))
    assert len({(tmp_path / name).read_bytes() for name in ("lists", "files", "command")}) == 1
    assert sonodict.EventDetector.load(tmp_path / "command").predict(paths) == detector.predict(paths)


def test_live_events_are_those_of_the_whole_recording(detector):
    samples, predictor = tape(9)[0], detector.predictor(RATE)
    early = [event for piece in np.array_split(samples, 37) for event in predictor.push(piece)]
    assert len(early) >= 10
    assert sorted(early + predictor.finish()) == sorted(detector.predict([samples])[0])
    with pytest.raises(ValueError, match="finished"):
        predictor.push(samples)


def test_scores_are_those_of_the_command_line(detector, tapes, tmp_path, command_line):
    scores = detector.evaluate(tapes, folds=2, collar_seconds=0.05, offset_share=None)
    options = [
        "--folds=2",
        "--collar-seconds=0.05",
        "--onsets-only",
        *(f"--set={k}={v}" for k, v in SMALL.items()),
    ]
    command_line("evaluate", tapes, "--json", tmp_path / "scores.json", *options)
    assert scores["pooled"] == json.loads((tmp_path / "scores.json").read_text())["pooled"]
    assert scores["pooled"]["overall"]["event_f1"] > 0.9


@pytest.mark.parametrize(
    ("events", "words"),
    [
        (None, "0 lists"),
        ([[1.0, 2.0]], "no event"),
        ([[(2.0, 1.0, "a")]], "no event"),
        ([[(1.0, 2.0, None)]], "no label"),
        ([[(7.0, 8.0, "a")]], "ends at"),
        ([[]], "no event is marked"),
    ],
)
def test_bad_marks_are_refused(events, words):
    with pytest.raises(ValueError, match=words):
        sonodict.EventDetector(sr=RATE).fit([tape(0)[0]], events)


def test_a_clip_model_is_no_detector(recipe, tones, tmp_path):
    sonodict.SoundClassifier(recipe).fit(*tones).save(tmp_path / "model")
    with pytest.raises(ValueError, match="no detector"):
        sonodict.EventDetector.load(tmp_path / "model")
