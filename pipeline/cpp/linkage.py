"""What a declaration at namespace scope keeps to its own unit, and which overload it is."""

import re

from doxtrend.pipeline.cpp.names import BUILTIN_TYPES, STD, Names
from doxtrend.pipeline.cpp.statements import Statement

_OF_A_TYPE = BUILTIN_TYPES - {"void"} | {"*", "&", "&&", "[", ",", "."}
_BLOCK = re.compile(r"\{[^{}]*\}")
_MAKES_AN_OBJECT = re.compile(
    r"\bstatic\b|\bnamespace\s*\{|\binline\b[^(;]*[=;]|(?:^|;)\s*const\b|\bconstructor\b"
)
_CONSTANT = frozenset(("const", "constexpr"))


def note_linkage(
    names: Names, tokens: list[str], found: Statement, body: str, *, is_hidden: bool
) -> None:
    """`body` is that of a function, if it has one. `is_hidden` is for a nameless namespace."""
    if found.is_function and "(" in tokens:
        parameters = _types_of_parameters(tokens, found)
        names.overloads.update(f"{name}({parameters})" for name in found.declared)
    if "typedef" in tokens or not (is_hidden or "static" in tokens):
        return
    names.internal.update(found.declared)
    if found.is_function:
        has_state = "static" in body and any(map(_is_a_static_variable, body.split(";")))
    else:
        has_state = not _is_constant(tokens[: tokens.index("=")] if "=" in tokens else tokens)
    if has_state:
        names.own_state.update(found.declared)


def may_make_its_own(body: str) -> bool:
    """Whether a call of the macro with this body may give each unit an object of its own."""
    while (outer := _BLOCK.sub(";", body)) != body and "namespace" not in body:
        body = outer
    return bool(_MAKES_AN_OBJECT.search(body))


def _is_a_static_variable(statement: str) -> bool:
    words = statement.partition("=")[0].replace("*", " * ").replace("{", " ").split()
    return "static" in words and not _is_constant(words)


def _is_constant(declarator: list[str]) -> bool:
    """`const char* name` may change, and `char* const name` may not."""
    stars = [place for place, token in enumerate(declarator) if token == "*"]
    return "constexpr" in declarator or not _CONSTANT.isdisjoint(
        declarator[max(stars, default=0) :]
    )


def _types_of_parameters(tokens: list[str], found: Statement) -> str:
    """It leaves out their names, their defaults and their namespaces."""
    types = found.by_value | found.by_pointer | found.by_reference
    kept, depth, is_default = [], 0, False
    inner = tokens[tokens.index("(") :]
    for token, following in zip(inner, [*inner[1:], ""], strict=True):
        if token == "(":
            depth += 1
        elif token == ")":
            depth -= 1
        if depth == 0:
            break
        if depth == 1 and token in ("=", ","):
            is_default = token == "="
        if not is_default and following != "::" and (token in _OF_A_TYPE or token in types):
            kept.append(token.removeprefix(STD))
    return " ".join(kept)
