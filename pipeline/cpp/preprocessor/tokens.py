"""The tokens of a directive, and the parts of a macro's definition."""

import re
from functools import lru_cache
from typing import NamedTuple

# A macro's definition is the text after its name: `(a, b) a + b` or ` 1`.
Definition = str

_TOKEN = re.compile(
    r"""(\s*+)(
        (?:u8|[uUL])?(?:"(?:[^"\\]|\\.)*+"?|'(?:[^'\\]|\\.)*+'?)
        | \.?\d(?:[eEpP][+-]|'\w|[\w.])*+
        | [\w$]++
        | \.\.\. | \#\# | << | >> | && | \|\| | :: | [<>=!]= | \S
    )""",
    re.VERBOSE,
)
_NAME = re.compile(r"[^\W\d][\w$]*|\$[\w$]*")


class Token(NamedTuple):
    text: str
    is_spaced: bool = False  # White space stands before it.
    hidden: frozenset[str] = frozenset()  # The macros that made it, which it cannot call again.
    unsure: str | None = None  # This says why a real compiler may have another token here.


class Undecided(NamedTuple):
    """The best guess at a macro that a real compiler may define differently."""

    definition: Definition | None
    cause: str


Meaning = Definition | Undecided | None  # What a name is at some point. None is no macro.


class Macro(NamedTuple):
    parameters: tuple[str, ...] | None  # None for `#define LIMIT 4`, and () for `#define F() 4`.
    is_variadic: bool  # The last parameter takes all further arguments.
    body: tuple[Token, ...]


class UndecidedError(Exception):
    """A directive is malformed or past a limit. The message completes "... because"."""


def tokens_in(text: str) -> list[Token]:
    return [Token(token, bool(space)) for space, token in _TOKEN.findall(text.rstrip())]


def is_identifier(text: str) -> bool:
    return bool(_NAME.fullmatch(text))


def split_name(text: str) -> tuple[str, str]:
    """The macro that the rest of a directive starts with, and all that follows it."""
    name = _NAME.match(text)
    return (name[0], text[name.end() :]) if name else ("", text)


@lru_cache(maxsize=2**14)
def parse_macro(definition: Definition) -> Macro:
    if not definition.startswith("("):
        return Macro(None, False, tuple(tokens_in(definition)))
    listed, _, body = definition[1:].partition(")")
    names = [name.strip() for name in listed.split(",")] if listed.strip() else []
    is_variadic = bool(names) and names[-1].endswith("...")
    if is_variadic:
        names[-1] = names[-1].removesuffix("...").strip() or "__VA_ARGS__"
    return Macro(tuple(names), is_variadic, tuple(tokens_in(body)))


def spelling(tokens: list[Token]) -> str:
    return "".join(f" {token.text}" if token.is_spaced else token.text for token in tokens).lstrip()
