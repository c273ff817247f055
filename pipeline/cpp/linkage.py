"""The variables and functions at namespace scope: their linkage and their static initialisers."""

import re
from collections.abc import Iterator
from itertools import pairwise

from doxtrend.pipeline.cpp.names import BUILTIN_TYPES, STD, Effect, Names, Use, is_like_a_macro
from doxtrend.pipeline.cpp.statements import Statement, after_angles, is_name

_RUN_NOTHING = frozenset(("typedef", "constexpr", "constinit"))
_ONLY_COMPUTE = re.compile(
    r"offsetof|alignof|bool|(?:std::)?(?:size_t|u?int\w+_t)"
    r"|std::(?:\w*string(?:_view)?|make_(?:pair|tuple)|pair|tuple|array|vector|min|max|numeric_limits)"
)
_ACTS_ON_THE_WORLD = re.compile(
    r"std::(?:\w*fstream|j?thread|\w*lock\w*|ios(?:_base)?|w?c(?:out|err|log|in))"
)
_STARTS_A_VALUE = frozenset(('"', "&", "-", "!", "[", "new", "true", "false", "nullptr", "NULL"))
_LONGEST_ARGUMENTS = 100  # The length is in tokens.

_CONSTANT = frozenset(("const", "constexpr"))


def note_static_initialiser(
    names: Names, tokens: list[str], braced: list[str] | None, found: Statement
) -> None:
    """Notes a static initialiser that a declaration may have.

    `braced` is the object's initialiser in braces, if it has one.
    """
    has_value = "=" in tokens or braced is not None
    if not _RUN_NOTHING.isdisjoint(tokens) or ("extern" in tokens and not has_value):
        return
    if found.is_function and braced is None:
        _note_arguments(names, tokens, found)
        return
    value = [*found.initialisers, *(braced or ())]
    types = set() if "*" in tokens[: _end_of_declarator(tokens)] else found.by_value
    if _calls(value) or "=" in found.initialisers or any(map(_ACTS_ON_THE_WORLD.fullmatch, types)):
        names.effects.update((Effect.CALL, name) for name in found.declared)
    own_types = {name for name in types if not name.startswith(STD) and not is_like_a_macro(name)}
    if own_types and "=" not in tokens:
        names.effects.update((Effect.OBJECT, name) for name in found.declared)
    names.of(Use.OBJECT_TYPE).update(own_types)
    names.of(Use.INITIALISER).update(filter(is_name, value))


def has_call(tokens: list[str]) -> bool:
    return any(_called(tokens))


def _note_arguments(names: Names, tokens: list[str], found: Statement) -> None:
    """Notes a declaration that looks like a function, as `Entry entry("name")` does."""
    arguments = tokens[tokens.index("(") + 1 :]
    first = arguments[0] if arguments else ""
    if first in _STARTS_A_VALUE or first[:1].isdigit():
        names.effects.update((Effect.CALL, name) for name in found.declared)
        return
    while arguments[1:2] == ["::"]:
        arguments = arguments[2:]
    if arguments[1:2] in ([","], [")"], ["("], ["."], ["->"]) and is_name(arguments[0]):
        names.of(Use.FIRST_ARGUMENT).add(arguments[0])


def _end_of_declarator(tokens: list[str]) -> int:
    return tokens.index("=") if "=" in tokens else len(tokens)


def _calls(value: list[str]) -> bool:
    pairs = set(pairwise(value))
    is_lambda = value[:1] == ["["] or not pairs.isdisjoint((("(", "["), ("]", "("), ("]", "{")))
    is_step = ("+", "+") in pairs or ("-", "-") in pairs
    return (
        is_lambda
        or is_step
        or "new" in value
        or has_call(value)
        or any(map(_ACTS_ON_THE_WORLD.fullmatch, value))
    )


def _called(tokens: list[str]) -> Iterator[str]:
    """Yields the functions and templates that it calls. A macro is judged by its body."""
    is_of_a_pure_class = False  # The last template was one such as std::numeric_limits.
    for position, name in enumerate(tokens):
        after = position + 1
        if tokens[after : after + 1] not in (["("], ["<"]) or not is_name(name):
            continue
        if is_of_a_pure_class and tokens[position - 1] == "::":
            continue
        is_of_a_pure_class = bool(_ONLY_COMPUTE.fullmatch(name))
        if tokens[after] == "<":
            end = after_angles(tokens, after, _LONGEST_ARGUMENTS)
            if tokens[end - 1] != ">":  # The `<` is a shift or a comparison.
                continue
        if not is_of_a_pure_class and not is_like_a_macro(name) and name not in BUILTIN_TYPES:
            yield name


def note_linkage(
    names: Names, tokens: list[str], found: Statement, body: str, *, is_hidden: bool
) -> None:
    """Notes the names with internal linkage, and those of them that hold mutable state.

    `body` is that of a function, if it has one. `is_hidden` is true in an unnamed namespace.
    """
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
    """Tells whether a variable is constant, as `char* const a` is and `const char* a` is not."""
    stars = [place for place, token in enumerate(declarator) if token == "*"]
    return "constexpr" in declarator or not _CONSTANT.isdisjoint(
        declarator[max(stars, default=0) :]
    )
