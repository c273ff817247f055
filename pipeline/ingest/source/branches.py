"""The directives that no unit comes to."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from doxtrend.pipeline.cpp.directives import Directive


class _Group(NamedTuple):
    """An `#if` with the branches that have followed it so far."""

    is_taken: bool  # Some unit takes the current branch.
    goes_on: bool  # Some unit comes to the next branch.
    is_doubted: bool  # It is in doubt, or one around it is, so that any branch may be taken.


def skipped_lines(
    directives: Iterable[Directive], decisions: Collection[tuple[int, bool | None]]
) -> list[int]:
    """`decisions` has the line of each condition, with every answer that a unit gave to it."""
    groups, skipped = [_Group(True, False, False)], []
    for index, name, _ in directives:
        line, is_reached = index + 1, groups[-1].is_taken
        is_next_branch = name in ("elif", "elifdef", "elifndef", "else") and len(groups) > 1
        if name in ("if", "ifdef", "ifndef") or is_next_branch:
            before = groups.pop() if is_next_branch else groups[-1]
            is_reached = before.goes_on if is_next_branch else before.is_taken
            if before.is_doubted or (line, None) in decisions:
                groups.append(_Group(True, True, True))
            elif name == "else":
                groups.append(_Group(is_reached, False, False))
            else:
                groups.append(_Group((line, True) in decisions, (line, False) in decisions, False))
        elif name == "endif" and len(groups) > 1:
            groups.pop()
        if not is_reached:
            skipped.append(line)
    return skipped
