"""Types, bounds and generics of rustdoc's JSON, as Rust source."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

Json: TypeAlias = Any


def tagged(value: Json) -> tuple[str, Json]:
    """The variant and the content of one of rustdoc's enums."""
    return (value, None) if isinstance(value, str) else next(iter(value.items()))


def angled(parts: Iterable[str]) -> str:
    text = ", ".join(parts)
    return f"<{text}>" if text else ""


@dataclass(frozen=True)
class Syntax:
    name: Callable[[int], str]
    """How a user spells the item with an id."""
    own_type: str = "Self"
    """What stands for `Self`."""
    elided: str = "'_"
    """What stands for a lifetime that is left out."""

    def type(self, type_: Json) -> str:
        match tagged(type_):
            case "generic", "Self":
                return self.own_type
            case "generic" | "primitive", name:
                return str(name)
            case "resolved_path", path:
                return self.path(path)
            case "tuple", members:
                return f"({', '.join(map(self.type, members))}{',' * (len(members) == 1)})"
            case "slice", member:
                return f"[{self.type(member)}]"
            case "array", array:
                return f"[{self.type(array['type'])}; {array['len']}]"
            case "borrowed_ref", reference:
                lifetime, target = self.lifetime(reference["lifetime"]), self.type(reference["type"])
                if tagged(reference["type"])[0] in ("dyn_trait", "impl_trait") and "+" in target:
                    target = f"({target})"
                return f"&{lifetime} {'mut ' * reference['is_mutable']}{target}".replace("&'_ ", "&")
            case "impl_trait", bounds:
                return f"impl {self.bounds(bounds)}"
            case "dyn_trait", dyn:
                outlives = [self.lifetime(dyn["lifetime"])] if dyn["lifetime"] else []
                return "dyn " + " + ".join([self.path(each["trait"]) for each in dyn["traits"]] + outlives)
            case "function_pointer", pointer:
                return "fn" + self.call(
                    [each for _, each in pointer["sig"]["inputs"]], pointer["sig"]["output"]
                )
            case "qualified_path", path:
                return f"{self.type(path['self_type'])}::{path['name']}"
        raise NotImplementedError(type_)

    def lifetime(self, name: str | None) -> str:
        return self.elided if name in (None, "'_") else str(name)

    def call(self, inputs: list[Json], output: Json) -> str:
        inner = replace(self, elided="'_")
        return f"({', '.join(map(inner.type, inputs))})" + (f" -> {inner.type(output)}" if output else "")

    def path(self, path: Json, *more: str) -> str:
        """A type or a trait with its arguments, and then `more` of them."""
        kind, given = tagged(path["args"] or {"angle_bracketed": {"args": [], "constraints": []}})
        if kind == "parenthesized":
            return self.name(path["id"]) + self.call(given["inputs"], given["output"])
        arguments = [
            self.lifetime(value) if sort == "lifetime" else self.type(value)
            for sort, value in map(tagged, given["args"])
        ]
        for constraint in given["constraints"]:
            sort, value = tagged(constraint["binding"])
            value = f" = {self.type(value['type'])}" if sort == "equality" else f": {self.bounds(value)}"
            arguments.append(constraint["name"] + value)
        return self.name(path["id"]) + angled([*arguments, *more])

    def bounds(self, bounds: list[Json]) -> str:
        return " + ".join(
            self.lifetime(bound)
            if kind == "outlives"
            else "?" * (bound["modifier"] == "maybe") + self.path(bound["trait"])
            for kind, bound in map(tagged, bounds)
            if kind != "use"
        )

    def generics(self, *scopes: Json, more: Iterable[str] = ()) -> tuple[str, str]:
        """The parameter list and the `where` clause of nested scopes, with `more` parameters."""
        declared, clauses = list(more), []
        for scope in scopes:
            for name, detail in parameters(scope):
                bounds = self.bounds(detail.get("bounds", []))
                declared.append(f"{name}: {bounds}" if bounds else name)
            for kind, clause in map(tagged, scope["where_predicates"]):
                if kind == "bound_predicate":
                    clauses.append(f"{self.type(clause['type'])}: {self.bounds(clause['bounds'])}")
        declared.sort(key=lambda parameter: not parameter.startswith("'"))
        return angled(declared), " where " + ", ".join(clauses) if clauses else ""


def parameters(generics: Json) -> list[tuple[str, Json]]:
    """Those that are written out, which `impl Trait` arguments are not."""
    named = [(parameter["name"], tagged(parameter["kind"])[1]) for parameter in generics["params"]]
    return [(name, detail) for name, detail in named if not detail.get("is_synthetic")]
