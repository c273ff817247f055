"""What every reader gives: facts about one documented file, as one kind of evidence tells them.

A file is known by its key, the stem of its page's name. A key holds within one release only.
"""

from dataclasses import dataclass, field
from enum import IntEnum
from typing import NamedTuple


class Condition(IntEnum):
    NONE = 0
    GUARD = 1  # Only inside the file's include guard.
    IF = 2
    NEVER = 3  # Under `#if 0`.


class Include(NamedTuple):
    spelled: str
    target: str | None  # The key that Doxygen linked it to.
    is_quoted: bool
    line: int | None = None
    condition: Condition = Condition.NONE


class Listing(NamedTuple):
    lines: int
    digests: bytes  # A CRC-32 of each line that is not blank, without its white space.
    undocumented_digests: bytes | None  # The same without doc comments, if it has any.
    has_gaps: bool  # Line numbers skip where Doxygen stripped doc comments.


@dataclass(slots=True)
class Graph:
    """The boxes are parallel lists in the order of the file. The root is box 0."""

    is_reverse: bool
    keys: list[str | None]  # None for the root and for externals.
    edges: list[tuple[int, int]] | None = None  # From the root's side outwards.
    labels: list[str] | None = None
    cut: set[int] = field(default_factory=set)
    numbers: list[int] | None = None  # Depth-first preorder, in maps without edges.
    rows: list[int] | None = None
    shows_externals: bool = True
    is_traced: bool = False  # The edges come from the shapes of arrows.
    is_direction_assumed: bool = False


@dataclass(slots=True)
class Observation:
    evidence: str  # xml, page, listing, dot, svg or map; or index, a list of files.
    key: str | None  # None for a graph whose name does not tell its root.
    path: str | None = None
    includes: list[Include] | None = None
    listing: Listing | None = None
    graph: Graph | None = None
    version: str | None = None
    project: str | None = None
    is_file: bool = True  # False for a page that only a link or an index can show to be a file's.
    member: str = ""
