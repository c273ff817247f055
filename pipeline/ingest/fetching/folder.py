"""What the search for releases needs of a folder, wherever it lies."""

import re
from abc import abstractmethod
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import NamedTuple

from doxtrend.pipeline.ingest.doxygen.readers.maps import starts_like_map
from doxtrend.pipeline.ingest.doxygen.readers.names import could_be_renamed
from doxtrend.pipeline.ingest.doxygen.readers.registry import is_doxygen_name
from doxtrend.pipeline.model.tree import BuildFacts, Glance, Member, Read, Tree

HEAD_BYTES = 1024
HASHED_FOLDER = re.compile(r"d[0-9a-f]")  # As CREATE_SUBDIRS makes them.

_MAX_NESTING = 5
_MAX_SNIFFED = 50


class FolderEntry(NamedTuple):
    name: str
    folder: "Folder | None" = None
    archive: Tree | None = None
    is_alias: bool = False  # A link to a sibling.
    obstacle: str | None = None  # Why it cannot be read.


class Folder(Tree):
    @abstractmethod
    def entries(self) -> list[FolderEntry]: ...

    def head(self, name: str) -> bytes:
        """The start of a file. It is empty where reading would be slow, as on the web."""
        return b""

    def is_site(self) -> bool:
        """Whether Doxygen wrote into this very folder."""
        entries = self.entries()
        files = [entry.name for entry in entries if not entry.folder and not entry.archive]
        if any(map(is_doxygen_name, files)):
            return True
        hashed = (e.folder for e in entries if e.folder and HASHED_FOLDER.fullmatch(e.name))
        if any(child.holds_output(1) for child in hashed):
            return True
        unknown = [name for name in files if could_be_renamed(name)]
        return any(starts_like_map(self.head(name)) for name in unknown[:_MAX_SNIFFED])

    def holds_output(self, nesting: int = _MAX_NESTING) -> bool:
        if self.is_site():
            return True
        below = (entry.folder for entry in self.entries() if entry.folder) if nesting else ()
        return any(folder.holds_output(nesting - 1) for folder in below)

    def without(self, paths: Collection[str]) -> Tree:
        """This folder as a release, less some folders below it."""
        return Subtree(self, "", tuple(sorted(paths))) if paths else self


@dataclass(frozen=True)
class Subtree(Tree):
    """The members of a tree below a prefix, less those in some folders."""

    whole: Tree
    prefix: str
    left_out: tuple[str, ...] = ()

    def members(self) -> Iterator[Member]:
        return filter(None, map(self._own, self.whole.members()))

    def chosen(self, is_wanted: Callable[[Member], object]) -> Iterator[tuple[Member, Read]]:
        def is_own_and_wanted(member: Member) -> object:
            return (own := self._own(member)) and is_wanted(own) and own.read

        for member, read in self.whole.chosen(is_own_and_wanted):
            yield self._own(member) or member, read

    def _own(self, member: Member) -> Member | None:
        name = member.name.removeprefix(self.prefix)
        is_left_out = any(name.startswith(f"{path}/") for path in self.left_out)
        is_inside = member.name.startswith(self.prefix) and not is_left_out
        if not is_inside:
            return None
        if member.real_name is None:
            return member._replace(name=name)
        if not member.real_name.startswith(self.prefix):
            return Member(name, 0, None)
        return member._replace(name=name, real_name=member.real_name.removeprefix(self.prefix))

    def glance(self) -> Glance:
        return self.whole.glance()

    def build_facts(self) -> BuildFacts:
        return self.whole.build_facts()

    @contextmanager
    def opened(self, *, sees_home: bool) -> Iterator[Tree]:
        with self.whole.opened(sees_home=sees_home) as whole:
            yield replace(self, whole=whole)
