"""`sonodict.detect`."""

import numpy as np
import pytest
from conftest import RATE, write_wav
from sklearn.exceptions import NotFittedError

import sonodict


@pytest.fixture(scope="module")
def classifier(recipe, tones):
    return sonodict.SoundClassifier(recipe).fit(*tones)


@pytest.fixture(scope="module")
def low_then_high(tones):
    def joined(wanted):
        return [samples for (samples, _), label in zip(*tones, strict=True) if label == wanted][:4]

    return np.concatenate(joined("low") + joined("high"))


def test_events_are_those_of_the_command_line(classifier, low_then_high, tmp_path, command_line):
    model, tape = tmp_path / "model", tmp_path / "tape.wav"
    classifier.save(model)
    write_wav(tape, low_then_high)
    [events] = sonodict.detect(model, [tape], step_seconds=0.25)
    lines = [f"{event.onset:.3f}\t{event.offset:.3f}\t{event.label}\n" for event in events]
    assert "".join(lines) == command_line("detect", model, tape, "--step-seconds", 0.25)


def test_an_estimator_finds_the_events_in_samples(classifier, low_then_high):
    [events] = sonodict.detect(classifier, [low_then_high], sr=RATE)
    assert (events[0].label, events[-1].label) == ("low", "high")
    assert sonodict.detect(classifier, [(low_then_high, RATE)], threshold=1.0) == [[]]


def test_what_cannot_detect_is_refused(classifier, low_then_high, planted):
    with pytest.raises(NotFittedError):
        sonodict.detect(sonodict.SoundClassifier(), [(low_then_high, RATE)])
    with pytest.raises(TypeError, match="NMF"):
        sonodict.detect(sonodict.NMF(2).fit(planted[0]), [(low_then_high, RATE)])
    with pytest.raises(ValueError, match="threshold"):
        sonodict.detect(classifier, [(low_then_high, RATE)], threshold=2.0)
