"""A program that uses every public item of the library crates, from their rustdoc JSON."""

import json
import os
import subprocess
import tempfile
from collections import Counter
from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path
from typing import TypeAlias

from .rust_items import HiddenError, implementation, uses
from .rust_syntax import Json, Syntax, tagged

FEATURES = frozenset({"audio", "plot"})
# Where an item is defined, which is often a private module. It is the same from every crate.
Origin: TypeAlias = tuple[str, ...]
PRELUDE = {
    "AsRef",
    "Box",
    "Clone",
    "Copy",
    "Default",
    "Eq",
    "Fn",
    "FnMut",
    "FnOnce",
    "From",
    "Into",
    "Option",
}
PRELUDE |= {"IntoIterator", "Iterator", "PartialEq", "Send", "Sized", "String", "Sync", "Unpin", "Vec"}


def program(checkout: Path) -> str:
    """Its lines that need a feature say so, so that it also compiles without them."""
    whole = list(lines(documented(checkout, FEATURES)))
    without = {each: set(lines(documented(checkout, FEATURES - {each}))) for each in sorted(FEATURES)}
    gates = (
        "".join(f'#[cfg(feature = "{it}")] ' for it in without if line not in without[it]) for line in whole
    )
    return "// Written by guard/record.\n" + "".join(f"{a}{b}\n" for a, b in zip(gates, whole, strict=True))


def cargo(checkout: Path, command: str) -> list[Json]:
    words = ["cargo", *command.split(), "--locked", "--quiet"]
    output = subprocess.run(words, cwd=checkout, check=True, stdout=subprocess.PIPE).stdout
    return [json.loads(line) for line in output.splitlines()]


@cache
def libraries(checkout: Path) -> dict[str, tuple[frozenset[str], tuple[str, ...]]]:
    """Each library's features, and rustdoc's arguments. `cargo doc` would compile all dependencies anew."""
    (metadata,), built = cargo(checkout, "metadata --format-version 1"), {}
    for message in cargo(checkout, "test --no-run --message-format json"):
        if message["reason"] != "compiler-artifact" or message["executable"]:
            continue
        # What build scripts and macros use is compiled a second time, unoptimised.
        if message["profile"]["opt_level"] != "0" or message["package_id"] not in built:
            built[message["package_id"]] = message["filenames"][0]
    dependencies, found = {node["id"]: node["deps"] for node in metadata["resolve"]["nodes"]}, {}
    for package in metadata["packages"]:
        target = package["targets"][0]
        if package["source"] is None and package["publish"] is None and target["kind"] == ["lib"]:
            arguments = [target["src_path"], f"--edition={target['edition']}"]
            arguments += [f"-Ldependency={metadata['target_directory']}/debug/deps"]
            arguments += [f"--extern={it['name']}={built[it['pkg']]}" for it in dependencies[package["id"]]]
            found[target["name"]] = (FEATURES & set(package["features"]), tuple(arguments))
    return found


@cache
def rustdoc(name: str, features: frozenset[str], arguments: tuple[str, ...]) -> Json:
    with tempfile.TemporaryDirectory() as folder:
        command = ["rustdoc", "-Zunstable-options", "--output-format=json", "--cap-lints=allow", "-o", folder]
        command += [f"--crate-name={name}", *arguments, *(f'--cfg=feature="{each}"' for each in features)]
        subprocess.run(
            command, check=True, env=os.environ | {"RUSTC_BOOTSTRAP": "1", "CARGO_PKG_VERSION": "0"}
        )
        return json.loads(Path(folder, f"{name}.json").read_text())


def documented(checkout: Path, features: frozenset[str]) -> dict[str, Json]:
    return {
        name: rustdoc(name, own & features, rest) for name, (own, rest) in sorted(libraries(checkout).items())
    }


def origin(crate: Json, id_: int) -> Origin:
    if str(id_) not in crate["paths"]:
        raise HiddenError(id_)
    return tuple(crate["paths"][str(id_)]["path"])


def exports(crates: dict[str, Json], crate: Json, module: int, prefix: str) -> Iterator[tuple[str, Origin]]:
    """Every path below a module, through its re-exports, with the item that it leads to."""
    for id_ in crate["index"][str(module)]["inner"]["module"]["items"]:
        item = crate["index"][str(id_)]
        use = item["inner"].get("use", {"name": item["name"], "id": id_, "is_glob": False})
        path = prefix if use["is_glob"] else f"{prefix}::{use['name']}"
        if "module" in crate["index"].get(str(use["id"]), {"inner": {}})["inner"]:
            yield from exports(crates, crate, use["id"], path)
        elif other := crates.get("::".join(origin(crate, use["id"]))):
            yield from exports(crates, other, other["root"], path)
        else:
            yield path, origin(crate, use["id"])


def spelling(names: dict[Origin, str], crate: Json, id_: int) -> str:
    owner, *_, name = where = origin(crate, id_)
    if where in names:
        return names[where]
    if owner in ("alloc", "core", "std"):
        return name if name in PRELUDE else f"std::{where[1]}::{name}"
    if owner.startswith("serde"):
        return f"{owner.removesuffix('_core')}::{'de::' * (name == 'DeserializeOwned')}{name}"
    if owner == "nalgebra":
        return f"nalgebra::{name}"
    raise HiddenError(where)


def lines(crates: dict[str, Json]) -> Iterator[str]:
    paths = dict(each for name, it in crates.items() for each in exports(crates, it, it["root"], name))
    # Names that several globs bring in are ambiguous unless they are one item, which checks re-exports.
    sharing = Counter(where[-1] for where in set(paths.values()))
    names = {where: where[-1] if sharing[where[-1]] == 1 else path for path, where in paths.items()}
    for path, where in sorted(paths.items()):
        module = path.replace("::", "__")
        yield f"mod {module} {{ pub use {path}; }}"
        if names[where] == where[-1]:
            yield f"use {module}::*;"
    for crate in crates.values():
        index, syntax, found = crate["index"], Syntax(partial(spelling, names, crate)), set[str]()
        for item in (item for item in index.values() if item["crate_id"] == 0):
            kind, inner = tagged(item["inner"])
            if kind == "impl" and inner["blanket_impl"] is None:
                try:
                    found.update(implementation(inner, index, syntax))
                except HiddenError as hidden:
                    print(f"left out: the rest of an `impl` block that involves the hidden {hidden}")
            elif (
                tuple(crate["paths"].get(str(item["id"]), {"path": ()})["path"]) in names and kind != "module"
            ):
                found.update(uses(item, index, syntax))
        yield from (f"const _: () = {{ {line} }};" for line in sorted(found))
