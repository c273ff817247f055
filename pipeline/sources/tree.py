"""What folders, archives and git trees have in common."""

from collections.abc import Callable, Iterator
from typing import NamedTuple, Protocol


class Member(NamedTuple):
    """A file of a release. `read` works until the next member is asked for."""

    name: str
    size: int
    read: Callable[[], bytes] | None  # None for a name or link that leads out of the release.


class Stamp(NamedTuple):
    fingerprint: str
    changed_at: float  # Seconds since the epoch; 0 for what cannot change.
    size: int  # A rough guess at the bytes to read.


class Tree(Protocol):
    """The files of one release. Nothing is extracted, and trees travel to other processes."""

    def members(self) -> Iterator[Member]: ...

    def stamp(self) -> Stamp: ...


class Entry(NamedTuple):
    name: str
    folder: "Folder | None" = None
    file: "Tree | None" = None  # Set for archives.
    is_alias: bool = False


class Folder(Tree, Protocol):
    """A tree that discovery can look into, level by level."""

    def entries(self) -> list[Entry]: ...

    def head(self, name: str) -> bytes:
        """The first bytes of a file in this folder."""


HEAD_BYTES = 1024
