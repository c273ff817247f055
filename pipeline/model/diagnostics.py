"""Findings about the input. sql/internal/scalars.sql has the severity of each kind."""

from typing import NamedTuple

SELF_INCLUDE = "It includes itself, or a system header of its own name. That is no edge."

SOURCE = "source"  # The release was read from its code.


def ambiguity(spelled: str) -> str:
    """The cause of a possible include that only its name suggests."""
    return f"the include of {spelled} is ambiguous"


class Diagnostic(NamedTuple):
    code: str
    path: str | None
    message: str
