"""`sonodict.search`."""

import numpy as np
import pytest
from conftest import RATE, write_wav

import sonodict

TIMES = np.arange(RATE // 2) / RATE
RISING = np.round(8000 * np.sin(2 * np.pi * TIMES * (600 + 1200 * TIMES))) / 32768


@pytest.fixture(scope="module")
def night():
    """Noise with a sweep every 2 s. Those at 1, 5, 9 and 13 s rise, and the others fall."""
    samples = np.round(np.random.default_rng(0).normal(0, 1000, 16 * RATE)) / 32768
    for index in range(8):
        samples[(2 * index + 1) * RATE :][: RISING.size] += RISING[:: (-1) ** index]
    return samples


def starts(events):
    return sorted(round(event.onset) for event in events)


def test_hits_and_model_are_those_of_the_command_line(night, tmp_path, command_line):
    example, tape = tmp_path / "up.wav", tmp_path / "night.wav"
    write_wav(example, RISING)
    write_wav(tape, night)
    hits, detector = sonodict.search(example, [tape], top=6)
    rows = command_line("search", example, tape, "--top", 6, "--out", tmp_path / "command").splitlines()[1:]
    assert [row.split(",")[1:4] for row in rows] == [
        [f"{hit.onset:.6f}", f"{hit.offset:.6f}", "up"] for hit in hits
    ]
    detector.save(tmp_path / "python")
    assert (tmp_path / "python").read_bytes() == (tmp_path / "command").read_bytes()


def test_judged_hits_go_back_in(night):
    hits, _ = sonodict.search([RISING], [night], sr=RATE)
    assert starts(hits[:4]) == [1, 5, 9, 13]
    again, detector = sonodict.search(None, [night], sr=RATE, right=hits[:2], wrong=[(0, 3.0, 3.5)])
    assert starts(again[:4]) == starts(detector.predict([night])[0]) == [1, 5, 9, 13]
    assert not any(abs(hit.onset - 3) < 0.2 for hit in again)


def test_several_sounds_are_sought_and_discovered(night):
    examples = {"up": [RISING], "down": [RISING[::-1]]}
    hits, _ = sonodict.search(examples, [night], sr=RATE, top=4)
    assert [starts(hit for hit in hits if hit.label == label) for label in examples] == [
        [1, 5, 9, 13],
        [3, 7, 11, 15],
    ]
    with pytest.warns(sonodict.SonodictWarning, match="too thin"):
        _, detector = sonodict.search(examples, [night], sr=RATE, right=hits[3:5], precision=0.9)
    assert detector.thresholds_ == pytest.approx([0.9, 0.9])
    assert all(low < 1200 < high for low, high in detector.bands_)
    assert {hit.label for hit in sonodict.discover([night], sr=RATE, groups=2)} == {"group-1", "group-2"}


def test_a_survey_is_written_as_the_command_line_writes_it(night, tmp_path, command_line):
    tape = tmp_path / "OAK_20240531_215955.wav"
    write_wav(tape, night)
    _, detector = sonodict.search([RISING], [tape], sr=RATE)
    detector.save(tmp_path / "model")
    ours, its = ([tmp_path / f"{who}-{kind}.txt" for kind in range(3)] for who in ("ours", "its"))
    sonodict.write_survey(
        detector, [tape], detector.predict([tape]), csv=ours[0], counts=ours[1], raven_table=ours[2]
    )
    command_line(
        "detect",
        tmp_path / "model",
        tape,
        "--clock",
        "--bands",
        "--csv",
        its[0],
        "--counts",
        its[1],
        "--raven-table",
        its[2],
    )
    assert [path.read_text() for path in ours] == [path.read_text() for path in its]
    assert "OAK,2024-05-31T22:00:00,event," in ours[1].read_text()


def test_tags_are_learned_and_given(night):
    up, down, quiet = (
        [night[(at + start) * RATE // 2 :][:RATE] for at in range(0, 32, 8)] for start in (1, 5, 3)
    )
    detector = sonodict.EventDetector({"atoms": 8}, sr=RATE)
    detector.fit(up[:3] + down[:3], [["up"]] * 3 + ["down"] * 3, background=quiet[:3])
    assert detector.predict_tags([up[3], down[3], quiet[3]]) == [["up"], ["down"], []]


def test_a_bad_file_is_skipped_and_a_bad_verdict_refused(night):
    with pytest.warns(sonodict.SonodictWarning, match="lost"):
        assert sonodict.search([RISING], ["lost.wav", night], sr=RATE).hits[0].recording == 1
    with pytest.raises(ValueError, match="no range"):
        sonodict.search([RISING], [night], sr=RATE, wrong=[(1, 3.0, 3.5)])
