"""What users stored with the release opens whole, and keeps its meaning."""

import csv
import json
import pickle
import tomllib

import pytest
from sklearn.base import clone

import estimators
from desk import CLASSES, RELEASED, Desk
from facts import leaves

ANSWERS = json.loads((RELEASED / "answers.json").read_text())


def assert_kept(then: object, now: object, tolerance: float = 0) -> None:
    """All that there was is still there."""
    old, new = dict(leaves(then)), dict(leaves(now))
    assert old and {key: new.get(key, "lost") for key in old} == pytest.approx(old, abs=tolerance)


@pytest.mark.parametrize("kind", ANSWERS["models"])
def test_a_model_answers_as_it_did(desk: Desk, kind: str) -> None:
    assert_kept(ANSWERS["models"][kind], desk.probabilities(RELEASED / f"models/{kind}.sonodict"), 2e-3)


@pytest.mark.parametrize("kind", ANSWERS["models"])
def test_a_recipe_file_has_the_defaults_that_it_had(desk: Desk, kind: str) -> None:
    model = (RELEASED / f"models/{kind}.sonodict").read_bytes()
    header = json.loads(model[8 : 8 + int.from_bytes(model[:8], "little")])
    resolved = json.loads(header["__metadata__"]["sonodict"])["state"]["settings"]["recipe"]
    assert_kept(
        tomllib.loads(resolved), tomllib.loads(desk.run("recipes", RELEASED / f"written/{kind}.toml"))
    )


@pytest.mark.parametrize("kind", ANSWERS["models"])
def test_a_recipe_file_trains_the_model_that_it_did(desk: Desk, kind: str) -> None:
    desk.run("train", "train", "--recipe", RELEASED / f"written/{kind}.toml", "--out", kind)
    # A model that is trained today keeps only this weight of its probabilities, and gives the rest to chance.
    rows = csv.DictReader(desk.run("predict", kind, "new", "--novelty").splitlines())
    weights = [max(1 / (1 + (float(row["novelty"]) / 1.2) ** 8), 0.01) for row in rows]
    expected = {
        label: [weight * p + (1 - weight) / len(CLASSES) for p, weight in zip(then, weights, strict=True)]
        for label, then in ANSWERS["models"][kind].items()
    }
    # Training magnifies the rounding in which instruction sets and kernels differ.
    assert_kept(expected, desk.probabilities(kind), 2e-2)


@pytest.mark.parametrize("name", sorted(path.name for path in RELEASED.glob("printed/*.toml")))
def test_a_printed_recipe_loses_no_setting(desk: Desk, name: str) -> None:
    file = RELEASED / "printed" / name
    assert_kept(tomllib.loads(file.read_text()), tomllib.loads(desk.run("recipes", file)))


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")
@pytest.mark.parametrize("name", ANSWERS["pickles"])
def test_a_pickled_estimator_answers_as_it_did_and_can_be_fitted_again(name: str) -> None:
    estimator = pickle.loads((RELEASED / f"pickles/{name}.pickle").read_bytes())
    assert_kept(ANSWERS["pickles"][name], estimators.answers(estimator), 2e-3)
    again = clone(estimator).fit(*estimators.examples(estimator, 0, 6))
    assert estimators.attributes(again) >= estimators.attributes(estimator)
