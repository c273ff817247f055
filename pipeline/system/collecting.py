"""Two loops that much of the code needs: grouping pairs, and following links to their end."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import TypeVar

Key = TypeVar("Key")
Value = TypeVar("Value")


def grouped(pairs: Iterable[tuple[Key, Value]]) -> defaultdict[Key, list[Value]]:
    """Maps each key to its values, in their order."""
    groups = defaultdict(list)
    for key, value in pairs:
        groups[key].append(value)
    return groups


def closure(starts: Iterable[Key], following: Callable[[Key], Iterable[Key]]) -> set[Key]:
    """Returns the starts, and all that `following` leads to from them in any number of steps."""
    found = set(starts)
    pending = list(found)
    while pending:
        new = set(following(pending.pop())) - found
        found |= new
        pending += new
    return found
