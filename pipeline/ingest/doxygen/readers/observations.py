"""What every reader gives: facts about one documented file, as one kind of evidence tells them.

A file is known by its key, the stem of its page's name. A key holds within one release only.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple

from doxtrend.pipeline.cpp.directives import Condition
from doxtrend.pipeline.cpp.scans import Listing

OTHER_PROJECT = "/"  # This stands in for the key of a link to another project.


class Stamp(NamedTuple):
    """What a page says of its whole site."""

    version: str | None = None
    generated_at: str | None = None  # ISO 8601, in the unknown time zone of the machine.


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
    centres: list[float] | None = None  # These are the boxes' horizontal centres.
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


class Role(Enum):
    LIST = auto()  # States a file's direct includes, after Doxygen's preprocessor.
    LISTING = auto()  # Has the file's text.
    GRAPH = auto()  # Draws a file's includes or includers. Opened only if it can add something.
    INDEX = auto()  # Names the files of a build, and says nothing about includes.


class OutputFile(NamedTuple):
    """What the name of an output file says about it."""

    kind: str  # The name of its format.
    key: str | None = None
    is_reverse: bool | None = None


class Format(NamedTuple):
    name: str
    role: Role
    recognise: Callable[[str, str], OutputFile | None]  # From a name's stem and extension.
    read: Callable[[str, OutputFile], list[Observation]]
    names_externals: bool = True
