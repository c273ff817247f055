"""What a declaration at namespace scope keeps to its own unit."""

from doxtrend.pipeline.cpp.names import Names
from doxtrend.pipeline.cpp.statements import Statement

_CONSTANT = frozenset(("const", "constexpr"))


def note_linkage(
    names: Names, tokens: list[str], found: Statement, body: str, *, is_hidden: bool
) -> None:
    """`body` is that of a function, if it has one. `is_hidden` is for a nameless namespace."""
    if "typedef" in tokens or not (is_hidden or "static" in tokens):
        return
    names.internal.update(found.declared)
    if found.is_function:
        has_state = "static" in body and any(map(_is_a_static_variable, body.split(";")))
    else:
        has_state = not _is_constant(tokens[: tokens.index("=")] if "=" in tokens else tokens)
    if has_state:
        names.own_state.update(found.declared)


def _is_a_static_variable(statement: str) -> bool:
    words = statement.partition("=")[0].replace("*", " * ").replace("{", " ").split()
    return "static" in words and not _is_constant(words)


def _is_constant(declarator: list[str]) -> bool:
    """`const char* name` may change, and `char* const name` may not."""
    stars = [place for place, token in enumerate(declarator) if token == "*"]
    return "constexpr" in declarator or not _CONSTANT.isdisjoint(
        declarator[max(stars, default=0) :]
    )
