"""A program written against the release keeps working. `api.rs` is the part for Rust."""

from collections.abc import Iterable

import pytest

import facts
import sonodict
from desk import RELEASED, Desk


def lost(record: str, now: Iterable[str]) -> list[str]:
    return sorted(set((RELEASED / record).read_text().splitlines()) - set(now))


def test_commands_keep_their_flags(desk: Desk) -> None:
    assert lost("flags.txt", facts.flags(desk)) == []


def test_commands_keep_their_columns_keys_and_files(desk: Desk) -> None:
    assert lost("outputs.txt", facts.outputs(desk)) == []


def test_recipes_keep_their_keys_and_words(desk: Desk) -> None:
    for recipe, *settings in map(str.split, (RELEASED / "settings.txt").read_text().splitlines()):
        if settings[0] in (f"tdl.pooling={it}" for it in ("covariance", "deviation", "flatten", "flux")):
            # The release took these here, and then refused to fit them without this.
            settings.append("gradient=clip")
        desk.run(
            "recipes", RELEASED / recipe if "/" in recipe else recipe, *(f"--set={it}" for it in settings)
        )


def test_python_keeps_its_names_and_parameters() -> None:
    assert lost("python.txt", facts.python()) == []


def test_a_method_that_is_removed_is_missed(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.delattr(sonodict.Tucker2, "cores")
    assert "sonodict.Tucker2.cores exists" in lost("python.txt", facts.python())
