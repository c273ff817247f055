"""What every reader gives: facts about one documented file, as one kind of evidence tells them.

A file is known by its key, the stem of its page's name. A key holds within one release only.
"""

from dataclasses import dataclass, field
from typing import NamedTuple

from doxtrend.pipeline.cpp.directives import Condition
from doxtrend.pipeline.cpp.scans import Listing
from doxtrend.pipeline.ingest.doxygen.readers.stamp import Stamp

OTHER_PROJECT = "/"  # In place of a key: a tag file gave the link, so it leads out of the site.


class ListedInclude(NamedTuple):
    spelled: str
    target: str | None  # The key that Doxygen linked it to.
    is_quoted: bool
    line: int | None = None
    condition: Condition = Condition.NONE
    compiler_takes: bool | None = None  # Set only where a compiler's own macros change the branch.
    is_module: bool = False
    pragma: str | None = None  # `keep` or `export`, from an IWYU pragma.
    is_undecided: bool = False  # Only the build's compiler can tell whether its branch is taken.


@dataclass(slots=True)
class Graph:
    """The boxes are parallel lists in the order of the file. The root is box 0."""

    is_reverse: bool
    keys: list[str | None]  # None for the root and for externals.
    edges: list[tuple[int, int]] | None = None  # From the root's side outwards.
    labels: list[str] | None = None
    cut: set[int] = field(default_factory=set)
    elsewhere: set[int] = field(default_factory=set)  # Boxes that link to another project.
    numbers: list[int] | None = None  # Depth-first preorder, in maps without edges.
    rows: list[int] | None = None
    centres: list[float] | None = None  # Of the boxes, from the left.
    shows_externals: bool = True
    is_traced: bool = False  # The edges come from the shapes of arrows.
    is_direction_assumed: bool = False


@dataclass(slots=True)
class Observation:
    evidence: str  # The name of its format, or `index` for an entry in any list of files.
    key: str | None  # None for a graph whose name does not tell its root.
    path: str | None = None
    includes: list[ListedInclude] | None = None
    listing: Listing | None = None
    graph: Graph | None = None
    version: str | None = None
    project: str | None = None
    stamp: Stamp | None = None
    is_file: bool = True  # False for a page that only a link or an index can show to be a file's.
    member: str = ""
