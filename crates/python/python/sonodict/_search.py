"""Search by example, and discovery."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple, TypeAlias

from . import _native, _recipes
from ._events import EventDetector
from ._recordings import Path, Reading, Recording, Recordings, as_recordings

Examples: TypeAlias = Recordings | Mapping[str, Recordings] | None
Verdict: TypeAlias = tuple[int, float, float, str | None, bool]


class Hit(NamedTuple):
    """One occurrence. `recording` is its place among those that were searched, and times are in seconds."""

    recording: int
    onset: float
    offset: float
    label: str
    confidence: float


class Ranking(NamedTuple):
    """The hits of a search, one sound after another and best first, and what it learned."""

    hits: list[Hit]
    detector: EventDetector


class Query(NamedTuple):
    path: Path | None
    clips: list[Recording]
    labels: list[str]
    label: str | None
    verdicts: list[Verdict]
    recipe: str


def _verdict(hit: Sequence[Any], is_right: bool, recordings: int) -> Verdict:
    if len(hit) < 3 or hit[0] not in range(recordings):
        raise ValueError(
            f"{hit!r} is no range of `X`; give (recording, onset, offset), counting recordings from 0"
        )
    return int(hit[0]), float(hit[1]), float(hit[2]), str(hit[3]) if len(hit) > 3 else None, is_right


def search(
    examples: Examples,
    X: Recordings,
    *,
    top: int = 100,
    label: str | None = None,
    right: Iterable[Sequence[Any]] = (),
    wrong: Iterable[Sequence[Any]] = (),
    precision: float | None = None,
    recipe: Path = "windows",
    length_seconds: float | None = None,
    fmin: float | None = None,
    fmax: float | None = None,
    sr: float | None = None,
    channel: int | None = None,
    cache: bool = True,
    random_state: _recipes.RandomState = 0,
) -> Ranking:
    """Ranks the occurrences of some sounds in the recordings `X`, as `sonodict search` does.

    Parameters
    ----------
    examples : a list of clips, a list for each label in a dictionary, the path of a clip, folder, manifest or
        annotations, or `None` if `right` has them.
    X : recordings, as `SoundClassifier` takes them. Files are streamed, and a bad one is skipped with a
        warning.
    right, wrong : earlier hits, or any `(recording, onset, offset)` in `X`, that are the sound and that
        are not. With several sounds, the label follows the offset.
    top, label, precision, recipe, length_seconds, fmin, fmax : the options of the command.
    sr, channel, cache, random_state : as for `SoundClassifier`.
    """
    return run(None, **locals())


def run(
    scan_parts: Callable[[list[Recording], Reading, bytes], list[tuple[int, bytes]]] | None,
    examples: Examples,
    X: Recordings,
    *,
    label: str | None = None,
    right: Iterable[Sequence[Any]] = (),
    wrong: Iterable[Sequence[Any]] = (),
    recipe: Path = "windows",
    sr: float | None = None,
    channel: int | None = None,
    cache: bool = True,
    random_state: _recipes.RandomState = 0,
    **keys: float | None,
) -> Ranking:
    """`search`, with the pass along the archive left to `scan_parts` if there is one."""
    archive = as_recordings(X, sr, channel)
    verdicts = [
        _verdict(hit, side, len(archive)) for side, hits in ((True, right), (False, wrong)) for hit in hits
    ]
    query = Query(None, [], [], label, verdicts, _recipes.opened(recipe))
    if examples is None or isinstance(examples, str | os.PathLike):
        query = query._replace(path=examples)
    elif isinstance(examples, Mapping):
        for name in examples if label is None else [label]:
            query.clips.extend(as_recordings(examples[name], sr, channel))
            query.labels.extend([str(name)] * (len(query.clips) - len(query.labels)))
    else:
        query.clips.extend(as_recordings(examples, sr, channel))
    settings = _recipes.as_json({key.replace("_", "-"): value for key, value in keys.items()})
    reading = Reading(channel, None, cache)
    spread = partial(scan_parts, archive, reading) if scan_parts else None
    rows, model = _native.search(query, archive, settings, reading, _recipes.seed(random_state), spread)
    return Ranking(
        [Hit(*row) for row in rows], EventDetector(sr=sr, channel=channel, cache=cache)._adopt(model)
    )


def discover(
    X: Recordings,
    *,
    groups: int = 40,
    top: int = 20,
    recipe: Path = "windows",
    fmin: float | None = None,
    fmax: float | None = None,
    sr: float | None = None,
    channel: int | None = None,
    cache: bool = True,
    random_state: _recipes.RandomState = 0,
) -> list[Hit]:
    """Groups the sounds in the recordings `X`, as `sonodict discover` does. A hit's label names its group.

    The parameters are those of `search` and of the command. Members can go to `search` as `right`.
    """
    settings = _recipes.as_json({"groups": groups, "top": top, "fmin": fmin, "fmax": fmax})
    archive, reading = as_recordings(X, sr, channel), Reading(channel, None, cache)
    rows = _native.discover(archive, _recipes.opened(recipe), settings, reading, _recipes.seed(random_state))
    return [Hit(*row) for row in rows]
