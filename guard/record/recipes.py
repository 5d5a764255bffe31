"""Recipe files as users write them, and the settings that each recipe takes."""

import json
import re
import tomllib
from collections.abc import Iterator
from typing import Any

from sonodict import _native

CQT = "fmin = 200\nfmax = 3200\nbands-per-octave = 2\nhop-seconds = 0.04"
MEL = 'kind = "mel"\nbands = 8\nhop-seconds = 0.04'
FEATURES, HEAD = "compress; pool; standardize", "standardize; logistic"
BRANCHES = '{ steps = [{ kind = "pool" }%s] }, { steps = [{ kind = "pool", pooling = ["max"] }%s] }'

# The steps of a tiny recipe for each kind. Most keys keep their defaults, which are under guard too.
RECIPES = {
    **{
        step.split()[0]: f"compress; {step}; pool; {HEAD}"
        for step in (
            "slice slice-seconds=0.2",
            "resize resize-frames=5",
            "level",
            "drop-silence",
            "describe",
            "patches patch-frames=2",
            "time-scales",
            "augment copies=2",
            "nmf atoms=3",
            "conv-nmf atoms=2 atom-frames=2",
            "sparse-nmf atoms=3 sparsity=0.01",
            "sparse-pca atoms=3 sparsity=0.01",
            "pca atoms=2",
            "kernel-pca atoms=2 landmarks=8",
            "kernel-nmf atoms=2 landmarks=8",
            "k-means atoms=3",
            "patch-dictionary atoms=3 patch-bands=3 patch-frames=3 regions=2",
            "tdl atoms=4 sparsity=0.01",
            "mlp hidden-units=[4] epochs=5",
        )
    },
    **{
        step.split()[0]: f"compress; {step}; {HEAD}"
        for step in (
            "segments segments=2",
            "hog-spd image-bands=4 image-frames=8 directions=4 levels=3",
            "clustered-nmf atoms=3 atom-frames=2 local-atoms=2",
            "tucker atoms=2 time-atoms=2 frames=6",
            "supervised-tucker atoms=6 time-atoms=1 frames=6",
        )
    },
    **{kind: f"{FEATURES}; {kind}" for kind in ("logistic", "svm", "discriminant")},
    "weigh": f"{FEATURES}; weigh; logistic",
    "gaussian-mixtures": "compress; pool; pca atoms=1; gaussian-mixtures components=2",
    "mfcc": f"mfcc coefficients=3; pool; {HEAD}",
    "pcen": f'compress compression="pcen"; pool; {HEAD}',
    "poolings": 'compress; pool pooling=["root","active","deviation","flux","quantiles","covariance"]; '
    + HEAD,
    "class-wise": f"compress; nmf atoms=1 class-wise=true; pool; {HEAD}",
    "signed-tdl": f"compress; tdl atoms=4 sparsity=0.01 signed=true; pool; {HEAD}",
    "online-tucker": f"compress; tucker atoms=2 time-atoms=2 frames=6 online=true; {HEAD}",
    "supervised-nmf": f"compress; resize resize-frames=6; supervised-nmf atoms=6 sparsity=0.01; pool; {HEAD}",
    "slice-classifier": f"compress; slice slice-seconds=0.2; {HEAD}",
    "join": f"compress; join branches=[{BRANCHES % ('', '')}]; {HEAD}",
    "fuse": "compress; standardize; fuse branches=[%s]" % (BRANCHES % ((', { kind = "logistic" }',) * 2)),
    "calibrate": FEATURES + '; calibrate steps=[{ kind = "logistic" }]',
}


def written(name: str) -> str:
    text = f"[front-end]\n{MEL if name == 'mfcc' else CQT}\n"
    for step in RECIPES[name].split("; "):
        kind, *settings = re.split(r" (?=[a-z-]+=)", step)
        text += f'\n[[steps]]\nkind = "{kind}"\n' + "".join(
            it.replace("=", " = ", 1) + "\n" for it in settings
        )
    return text


def steps(table: dict[str, Any]) -> Iterator[dict[str, Any]]:
    for member in table.get("steps", []) + table.get("branches", []):
        if "kind" in member:
            yield member
        yield from steps(member)


def settings(recipe: str, seen: set[str]) -> Iterator[list[str]]:
    """Lists of `KEY=VALUE` that the recipe takes: one of all its keys, and one for each word not `seen`."""

    def refusal(setting: str) -> str:
        key, _, value = setting.partition("=")
        try:
            _native.set_keys(text, [(key, value)])
        except ValueError as error:
            return str(error)
        return ""

    text = _native.open_recipe(recipe)
    document, accepted, words = tomllib.loads(text), {}, []
    known = refusal("absent=1").split("known keys: ")[1].strip().split(", ")
    for table in [document["front-end"] | {"kind": "front-end"}, *steps(document)]:
        # A key that is chosen from the data is not printed, so each is tried on each step.
        for key in known:
            value = json.dumps(table[key], separators=(",", ":")) if key in table else "auto"
            for name in (key, f"{table['kind']}.{key}", f"{table.get('name', table['kind'])}.{key}"):
                if name not in accepted and not refusal(f"{name}={value}"):
                    accepted[name] = value
            if (name := f"{table['kind']}.{key}") in accepted and name not in seen:
                seen.add(name)
                choices = re.findall(r"`([a-z-]+)`", refusal(f"{name}=absent").partition("expected")[2])
                words += [f"{name}={word}" for word in choices]
    assert set(known) <= set(accepted), recipe
    words += [f"classifier={it}" for it in refusal("classifier=absent").split("from ")[1].strip().split(", ")]
    yield [f"{key}={value}" for key, value in accepted.items()]
    yield from ([word] for word in words if "/" not in recipe or not word.startswith("classifier="))
