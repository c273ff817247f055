"""The one search for the change that breaks a build."""

from bisect import bisect_left
from collections.abc import Callable
from functools import cache
from typing import TypeVar

Change = TypeVar("Change")


def first_to_blame(
    changes: list[Change], problem_with: Callable[[list[Change]], str | None]
) -> tuple[Change, str]:
    """All the changes together have a problem. Returns the first with which it appears."""

    @cache
    def problem(last: int) -> str:
        return problem_with(changes[: last + 1]) or ""

    first = bisect_left(range(len(changes) - 1), True, key=lambda last: bool(problem(last)))
    return changes[first], problem(first)
