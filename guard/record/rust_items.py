"""For each sort of public item, Rust that stops compiling if a use of the item would."""

import re
from collections.abc import Iterator
from dataclasses import replace

from .rust_syntax import Json, Syntax, angled, parameters, tagged

# Users cannot name these, or do not lean on them.
UNPROMISED = {"Freeze", "RefUnwindSafe", "StructuralPartialEq", "TrivialClone", "UnsafeUnpin", "UnwindSafe"}


class HiddenError(Exception):
    """An item has no public path."""


def uses(item: Json, index: Json, syntax: Syntax) -> Iterator[str]:
    """Each is a line of items that stands alone."""
    kind, inner = tagged(item["inner"])
    name = syntax.name(item["id"])
    if kind == "function":
        yield call(item, name, syntax)
    elif kind == "constant":
        yield f"const VALUE: {syntax.type(inner['type'])} = {name};"
    elif kind in ("struct", "enum", "type_alias", "trait"):
        whole = name + angled(parameter for parameter, _ in parameters(inner["generics"]))
        if kind == "trait":
            yield from trait(inner, whole, index, syntax)
            return
        declared, where = syntax.generics(inner["generics"])
        if kind == "type_alias":
            yield f"fn alias{declared}(it: Box<{whole}>) -> Box<{syntax.type(inner['type'])}>{where} {{ it }}"
            return
        syntax = replace(syntax, own_type=whole)
        shapes = [(name, item)] if kind == "struct" else []
        shapes += [
            (f"{name}::{index[str(id_)]['name']}", index[str(id_)]) for id_ in inner.get("variants", [])
        ]
        arms = [arm(path, shape, index, syntax) for path, shape in shapes]
        if kind == "enum" and ("non_exhaustive" in item["attrs"] or inner["has_stripped_variants"]):
            arms.append("_ => {}")
        yield f"fn shape{declared}(it: &{whole}){where} {{ match it {{ {' '.join(arms)} }} }}"
        defaults = [detail.get("default") for _, detail in parameters(inner["generics"])]
        if defaults and all(defaults):
            yield f"fn defaults(it: {name}) -> {name}{angled(map(syntax.type, defaults))} {{ it }}"
    else:
        raise NotImplementedError(kind)


def arm(path: str, item: Json, index: Json, syntax: Syntax) -> str:
    """Takes a struct or a variant apart. Where users can build it, one more field is an error too."""
    form, content = tagged(tagged(item["inner"])[1]["kind"])
    ids = content["fields"] if isinstance(content, dict) else content or []
    closed = not (isinstance(content, dict) and content["has_stripped_fields"]) and None not in ids
    closed = closed and "non_exhaustive" not in item["attrs"]
    if closed and content is None:
        return f"{path} => {{}}"
    fields = [index[str(id_)] for id_ in ids if id_ is not None]
    names = [f"field_{field['name']}" if form == "tuple" else field["name"] for field in fields]
    if form == "tuple" and closed:
        pattern = f"({', '.join(names)})"
    else:
        bound = [f"{name.removeprefix('field_')}: {name}" for name in names] if form == "tuple" else names
        pattern = f" {{ {', '.join(bound + ['..'] * (not closed))} }}"
    # A raw pointer, unlike a reference, is not coerced from `Vec` to slice or from `String` to `str`.
    types = [syntax.type(field["inner"]["struct_field"]) for field in fields]
    checks = [f"let _: *const {type_} = {name}; " for name, type_ in zip(names, types, strict=True)]
    return f"{path}{pattern} => {{ {''.join(checks)}}}"


def call(item: Json, path: str, syntax: Syntax, *scopes: Json, more: tuple[str, ...] = ()) -> str:
    """A function of the same signature that calls `path`."""
    function = item["inner"]["function"]
    inputs, output = function["sig"]["inputs"], function["sig"]["output"]
    names = ["this" if name == "self" else f"a{place}" for place, (name, _) in enumerate(inputs)]
    types, result = [syntax.type(type_) for _, type_ in inputs], syntax
    # A free function does not take a left-out lifetime from its first argument, as a method does.
    if names[:1] == ["this"] and tagged(inputs[0][1])[0] == "borrowed_ref" and not types[0].startswith("&'"):
        types[0], result, more = "&'this " + types[0][1:], replace(syntax, elided="'this"), (*more, "'this")
    declared, where = syntax.generics(*scopes, function["generics"], more=more)
    explicit = angled(name for name, _ in parameters(function["generics"]) if not name.startswith("'"))
    arguments = ", ".join(f"{name}: {type_}" for name, type_ in zip(names, types, strict=True))
    returns = f" -> {result.type(output)}" if output else ""
    head = f"{'const ' * function['header']['is_const']}fn calls{declared}({arguments}){returns}{where}"
    return f"{head} {{ {path}{explicit and '::' + explicit}({', '.join(names)}) }}"


def members(
    ids: list[int], owner: str, index: Json, syntax: Syntax, scope: Json, *more: str
) -> Iterator[str]:
    """Uses of the functions and constants of an `impl` block or a trait."""
    for member in (index[str(id_)] for id_ in ids):
        kind, inner = tagged(member["inner"])
        path = f"<{owner}>::{member['name']}"
        if kind == "function":
            yield call(member, path, syntax, scope, more=more)
        elif kind == "assoc_const":
            declared, where = syntax.generics(scope, more=more)
            type_ = replace(syntax, elided="'static").type(inner["type"])
            yield f"fn calls{declared}() -> {type_}{where} {{ {path} }}"


def implementation(block: Json, index: Json, syntax: Syntax) -> Iterator[str]:
    """Uses of an `impl` block."""
    syntax = replace(syntax, own_type=syntax.type(block["for"]))
    if block["trait"] is None:
        yield from members(block["items"], syntax.own_type, index, syntax, block["generics"])
    elif block["trait"]["path"].split("::")[-1] not in UNPROMISED and not block["is_negative"]:
        items = [index[str(id_)] for id_ in block["items"]]
        types = [
            (item["name"], item["inner"]["assoc_type"]) for item in items if "assoc_type" in item["inner"]
        ]
        fixed = [f"{name} = {syntax.type(it['type'])}" for name, it in types]
        bound, scope = replace(syntax, elided="'static").path(block["trait"], *fixed), block["generics"]
        if block["is_synthetic"]:
            # rustdoc states `Send` and its like without the bounds of the type itself.
            own = tagged(index[str(block["for"]["resolved_path"]["id"])]["inner"])[1]["generics"]
            scope = own | {"where_predicates": own["where_predicates"] + scope["where_predicates"]}
        declared, where = syntax.generics(scope)
        yield f"fn implements{declared}(it: {syntax.own_type}) -> impl {bound}{where} {{ it }}"


def trait(inner: Json, whole: str, index: Json, syntax: Syntax) -> Iterator[str]:
    """Calls its members, and implements it both with as few of them and with as many as there were."""
    scope, user = inner["generics"], replace(syntax, own_type="Own")
    yield from members(inner["items"], f"Own as {whole}", index, user, scope, f"Own: {whole}")
    declared, where = syntax.generics(scope, more=[f"Own: {whole}"])
    public = []
    for bound in inner["bounds"]:
        try:
            public.append(user.bounds([bound]))
        except HiddenError:
            continue
    if public:
        yield f"fn implies{declared}(it: Own) -> impl {' + '.join(public)}{where} {{ it }}"
    # A trait object must name its associated type, which two traits have.
    if inner["is_dyn_compatible"]:
        dyn = whole.removesuffix(">") + ", Model = ()>" if re.match(r"(Fit|Factorize)<", whole) else whole
        yield f"fn object{syntax.generics(scope)[0]}(it: &dyn {dyn}){where} {{}}"
    if len(public) < len(inner["bounds"]):
        return  # It is sealed.
    required, provided, needs = list[str](), list[str](), [f"Self: {syntax.bounds(inner['bounds'])}"]
    for member in (index[str(id_)] for id_ in inner["items"]):
        name, (kind, detail) = member["name"], tagged(member["inner"])
        if kind == "assoc_type":
            required.append(f"type {name} = Any;")
            needs.append(f"Any: {syntax.bounds(detail['bounds'])}")
        elif kind == "assoc_const":
            text = f"const {name}: {syntax.type(detail['type'])} = panic!();"
            (provided if detail["value"] else required).append(text)
        else:
            own, clause = syntax.generics(detail["generics"])
            inputs, output = detail["sig"]["inputs"], detail["sig"]["output"]
            arguments = ", ".join(f"{'self' if it == 'self' else '_'}: {syntax.type(t)}" for it, t in inputs)
            returns = syntax.type(output or {"tuple": []})
            text = f"fn {name}{own}({arguments}) -> {returns}{clause} {{ panic!() }}"
            (provided if detail["has_body"] else required).append(text)
    head = f"impl{syntax.generics(scope, more=['Any'])[0]} {whole} for Own<Any> where {', '.join(needs)}"
    for body in (required, required + provided):
        yield f"struct Own<Any>(Any); {head} {{ {' '.join(body)} }}"
