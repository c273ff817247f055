"""What one declaration declares and uses, from its tokens. An ambiguous name counts as both."""

import re
from functools import lru_cache
from typing import NamedTuple

from doxtrend.pipeline.cpp.names import (
    BUILTIN_TYPES,
    KEYWORDS,
    Reference,
    Use,
    is_like_a_macro,
    reference_to,
)

# A name keeps the qualifiers that tell which standard header has it.
STANDARD_QUALIFIER = r"(?:std::(?:ranges::|pmr::|)|)"

_TOKEN = re.compile(rf"{STANDARD_QUALIFIER}[^\W\d]\w*|\d[\w.']*|::|->|&&|[<>=!]=|\S")
_AFTER_A_DECLARATOR = {"(", "[", "=", ",", ":", ""}
_STRUCTURE = frozenset("()[]<>=:")
_POINTERS = {"*", "&", "&&"}
_QUALIFIERS = {"const", "volatile"}
_LONGEST_ARGUMENTS = 100  # A template with more tokens counts as used by value, which is safe.
_NEED_NO_DEFINITION = {"std::shared_ptr", "std::weak_ptr"}


class Statement(NamedTuple):
    declared: list[str]
    qualifiers: list[str]  # The Layer in: void Layer::run();
    by_value: set[str]
    by_reference: set[str]
    by_pointer: set[str]
    local: set[str]
    initialisers: list[str]
    is_function: bool

    @property
    def references(self) -> tuple[Reference, ...]:
        whole = self.by_value | self.by_reference
        return tuple(
            reference_to(name) if name in whole else Reference(name, Use.BY_POINTER)
            for name in sorted(whole | self.by_pointer)
        )


def tokens_of(text: str) -> list[str]:
    return _TOKEN.findall(text)


@lru_cache(maxsize=2**16)
def is_name(token: str) -> bool:
    return (token[:1].isalpha() or token[:1] == "_") and token not in KEYWORDS


def after_angles(tokens: list[str], start: int, most: int | None = None) -> int:
    """The position after the > that closes the < at `start`. It looks at `most` tokens."""
    depth = parentheses = 0
    for position in range(start, min(start + most, len(tokens)) if most else len(tokens)):
        token = tokens[position]
        parentheses += (token == "(") - (token == ")")
        depth += 0 if parentheses else (token == "<") - (token == ">")
        if depth == 0:
            return position + 1
    return len(tokens)


def read_statement(words: list[str]) -> Statement:
    found = Statement([], [], set(), set(), set(), set(), [], False)
    tokens = ["", "", *words, "", ""]
    depth = angles = 0
    initialiser: int | None = None  # The depth at which the current one began.
    is_function = False
    is_trailing = False  # A trailing return type or a requires-clause has begun.
    for position in range(2, len(tokens) - 2):
        token = tokens[position]
        if initialiser is None and token not in _STRUCTURE:  # Most tokens are of this kind.
            if is_name(token) and is_trailing:
                _read_type(found, tokens, position)
            elif is_name(token):
                _read_name(found, tokens, position, depth, angles)
            elif is_function and depth == angles == 0 and token in ("->", "requires", ","):
                is_trailing = token != ","
            continue
        if token in "([":
            is_function |= depth == angles == 0 and initialiser is None and token == "("
            depth += 1
        elif token in ")]":
            depth -= 1
        if initialiser is not None and (
            depth < initialiser or (token == "," and depth == initialiser)
        ):
            initialiser = None
        elif initialiser is not None:
            found.initialisers.append(token)
        elif token == "=" and not angles:
            initialiser = depth
        elif token == ":" and depth == 0:
            initialiser = -1  # A constructor's initialisers go on to the end.
        elif token == "<" and (is_name(before := tokens[position - 1]) or before == "template"):
            angles += 1
        elif token == ">" and angles:
            angles -= 1
    return Statement(*found[:-1], is_function)


def _read_name(found: Statement, tokens: list[str], position: int, depth: int, angles: int) -> None:
    earlier, before, name, after, later = tokens[position - 2 : position + 3]
    follows_a_type = (
        is_name(before) or before in BUILTIN_TYPES or before in _POINTERS or before == ">"
    )
    if depth == angles == 0:
        # The first name in `Result (*compare)(...)` is a type.
        is_declarator = after in _AFTER_A_DECLARATOR and not _is_a_wrapped_pointer(
            tokens[position + 1 : position + 6]
        )
        # An attribute may follow, as in `int count DEPRECATED`.
        is_perhaps = follows_a_type and is_like_a_macro(after) and later in _AFTER_A_DECLARATOR
    else:  # As in `int (*compare)(...)` and `int (open)(...)`.
        is_wrapped = after in (")", "[") and later in ("(", "[", "]", "") and depth == 1
        # A calling convention may come first, but `f(int a, UINT *p)` declares only f.
        has_convention = later != "" and is_like_a_macro(earlier) and tokens[position - 3] != ","
        is_declarator = is_wrapped and before == "*" and (earlier == "(" or has_convention)
        is_perhaps = depth == 1 and before in ("(", "*") and (after, later) == (")", "(")
        is_parameter = follows_a_type and not (before in _POINTERS and earlier in ("(", ","))
        if depth and not is_declarator and is_parameter and after in (",", ")", "=", "["):
            found.local.add(name)
            if not is_like_a_macro(name) and not is_perhaps:
                return
    if is_declarator or is_perhaps:
        found.declared.append(name)
        if before == "::":
            found.qualifiers.append(earlier)
        elif (earlier, before) == ("::", "~"):
            found.qualifiers.append(tokens[position - 3])
        if is_declarator and not is_like_a_macro(name):
            return
    _read_type(found, tokens, position)


def _read_type(found: Statement, tokens: list[str], position: int) -> None:
    earlier, before, name, after = tokens[position - 2 : position + 2]
    following = (
        after_angles(tokens, position + 1, _LONGEST_ARGUMENTS) if after == "<" else position + 1
    )
    while following < len(tokens) - 1 and tokens[following] in _QUALIFIERS:
        following += 1
    mark = tokens[min(following, len(tokens) - 1)]
    if mark == "*":
        found.by_pointer.add(name)
    elif mark in _POINTERS or (before == "<" and earlier in _NEED_NO_DEFINITION and mark == ">"):
        found.by_reference.add(name)
    else:
        found.by_value.add(name)


def _is_a_wrapped_pointer(tokens: list[str]) -> bool:
    return tokens[:2] in (["(", "*"], ["(", "&"]) and tokens[3:] in ([")", "("], [")", "["])
