"""Finding the file that an include names, in the order of a compiler's folders."""

import posixpath
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple, Protocol

from doxtrend.pipeline.cpp.preprocessor.program import Header, IncludeLine, Program


@dataclass(eq=False, slots=True)
class File:
    path: str  # This is its path in the release.
    location: str  # This is its absolute path, as the compiler's flags would spell it.
    program: Program
    real_location: str | None = None  # Set for each of several paths that links give one file.


class Found(NamedTuple):
    file: File | None  # None for an external.
    # An `#include_next` in the file goes on at this place in the list of folders.
    position: int = 0
    is_inferred: bool = False
    candidates: tuple[str, ...] = ()  # The project files that it might be instead.


@dataclass(eq=False, slots=True)
class Link:
    """An include with the file that it names. Units that agree on that share one link."""

    includer: File
    include: IncludeLine
    header: Header
    found: Found
    target: File | Header = field(init=False)  # This is its file, or the header of an external.

    def __post_init__(self) -> None:
        self.target = self.found.file or self.header


class KnownLinks:
    """Gives one `Link` object for equal links, in all searches and from release to release."""

    def __init__(self, before: "KnownLinks | None" = None) -> None:
        self._now: dict[tuple[IncludeLine, Header, Found], Link] = {}
        self._before = before._now if before else {}

    def of(self, includer: File, include: IncludeLine, header: Header, found: Found) -> Link:
        key = include, header, found
        if (link := self._now.get(key)) is None:
            link = self._now[key] = self._before.get(key) or Link(includer, *key)
        return link


class Files(Protocol):
    links: KnownLinks

    def at(self, location: str) -> File | None: ...

    def interface_of(self, module: str) -> File | None: ...


class Search:
    def __init__(
        self,
        files: Files,
        for_quotes: tuple[str, ...],
        folders: tuple[str, ...],
        last_resort: Callable[[File, Header], Found],
        is_installed: Callable[[str], bool],
    ) -> None:
        """`last_resort` is asked about an include that none of the folders has.

        `is_installed` tells whether an external lies at a location.
        """
        self._files, self._last_resort, self._is_installed = files, last_resort, is_installed
        self._folders, self._first_for_angles = for_quotes + folders, len(for_quotes)
        self.links: dict[object, Link] = {}  # A plain include is its own key.
        self._found: dict[tuple[str, Header], Found] = {}  # The files of a folder share these.
        self._confirmed: set[Link] = set()

    def link(self, includer: File, include: IncludeLine, header: Header, position: int) -> Link:
        """Resolves an include. `position` is the includer's place in the search path."""
        is_plain = include.header is not None and not include.is_next
        key = include if is_plain else (include, header, position)
        if key not in self.links:
            if include.is_module:
                found = Found(self._files.interface_of(header.spelled))
            elif include.is_next or includer.real_location:
                found = self.find(includer, header, position if include.is_next else None)
            elif (place := (includer.location.rpartition("/")[0], header)) in self._found:
                found = self._found[place]
            else:
                found = self._found[place] = self.find(includer, header)
            self.links[key] = self._files.links.of(includer, include, header, found)
        return self.links[key]

    def finds_again(self, links: Collection[Link]) -> bool:
        """Whether each of these includes leads to the same file as it did. None is include_next."""
        if self._confirmed.issuperset(links):
            return True
        for link in set(links) - self._confirmed:
            is_forced = link.include.line is None
            if not is_forced and self.link(link.includer, link.include, link.header, 0) is not link:
                return False
            self._confirmed.add(link)
        return True

    def redirected(self, link: Link, file: File) -> Link:
        """The same include, naming another path of its file."""
        other = Link(link.includer, link.include, link.header, link.found._replace(file=file))
        return self.links.setdefault((link, file), other)

    def find(self, includer: File, header: Header, after: int | None = None) -> Found:
        """Searches the folders. With `after`, it skips so many, as `#include_next` does."""
        spelled = header.spelled.replace("\\", "/")
        if header.is_quoted and after is None:
            # Behind a linked folder, `..` leads to the folder above the real one.
            real = includer.real_location if spelled.startswith("..") else None
            for location in filter(None, (includer.location, real)):
                if file := self._in(posixpath.dirname(location), spelled):
                    return Found(file)
        first = after if after is not None else 0 if header.is_quoted else self._first_for_angles
        for position, folder in enumerate(self._folders[first:], first + 1):
            if file := self._in(folder, spelled):
                return Found(file, position)
            if self._is_installed(_joined(folder, spelled)):
                return Found(None)
        if spelled.startswith("/") or spelled[1:3] == ":/":
            return Found(self._in("/", spelled))
        return self._last_resort(includer, header) if after is None else Found(None)

    def _in(self, folder: str, spelled: str) -> File | None:
        return self._files.at(_joined(folder, spelled))


@lru_cache(maxsize=2**16)
def _joined(folder: str, spelled: str) -> str:
    return posixpath.normpath(posixpath.join(folder, spelled))
