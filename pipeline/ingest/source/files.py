"""The files of a release of source code. Each is read and scanned once something needs it."""

import os
import re
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import partial

from doxtrend.pipeline.config.path_patterns import within_scope
from doxtrend.pipeline.config.settings import ProjectSettings
from doxtrend.pipeline.cpp.lexing import as_utf_8, without_comments, without_literals
from doxtrend.pipeline.cpp.preprocessor.program import Header
from doxtrend.pipeline.cpp.scan_cache import ScanCache
from doxtrend.pipeline.cpp.scans import Scan
from doxtrend.pipeline.cpp.words import STANDARD_HEADERS
from doxtrend.pipeline.ingest.fetching.folder import Folder
from doxtrend.pipeline.model.languages import file_name, is_c_family
from doxtrend.pipeline.model.limits import MAX_CODE_FILE_BYTES
from doxtrend.pipeline.model.tree import Member, Read, SeekableTree, TooLargeError, Tree
from doxtrend.pipeline.system.collecting import grouped
from doxtrend.pipeline.system.errors import DoxtrendError

_NO_WRAPPERS = ("src/", "include/", "lib/", "source/")


def as_spelled(path: str) -> str:
    """Spells a path as an include has it, even if it is not UTF-8 or has a no-break space."""
    return path if path.isascii() else as_utf_8(os.fsencode(path)).decode()


class CodeFiles:
    def __init__(
        self, tree: Tree, scope: ProjectSettings, cache: ScanCache, check_time: Callable[[], None]
    ) -> None:
        self._tree, self._cache, self._check_time = tree, cache, check_time
        self.in_scope = partial(within_scope, scope)
        members = list(tree.members())
        top = "" if isinstance(tree, Folder) else _wrapper([m.name for m in members if m.read])
        self._names = {as_storable(m.name.removeprefix(top)): m.name for m in members if m.read}
        self.paths = self._names.keys()
        self._members = {member.name: member for member in members}
        self.unreadable = [as_storable(m.name.removeprefix(top)) for m in members if not m.read]
        self.real_paths = {  # A path that exists only through a link maps to the real path.
            as_storable(m.name.removeprefix(top)): as_storable(m.real_name.removeprefix(top))
            for m in members
            if m.read and m.real_name
        }
        self.within_scope = self.in_scope(self.paths)
        # A second path to a file counts only once an include leads there.
        self.own = sorted(
            path
            for path in filter(is_c_family, self.within_scope)
            if self.real_paths.get(path) not in self.within_scope
        )
        self.scans: dict[str, Scan] = {}
        self.too_large: set[str] = set()
        self._headers: dict[str, list[Header]] = {}
        self._on_disk: dict[str, str] = {}
        self._by_spelling = {
            as_spelled(name.removeprefix(top)): p for p, name in self._names.items()
        }

    def path_spelled(self, spelled: str) -> str | None:
        return self._by_spelling.get(spelled)

    def scan_own(self, *, with_names: bool) -> None:
        """Scans the files named like C or C++, and all that they may include, such as table.inc.

        An archive can only be read from its start, so this spares reading it for single files.
        """
        by_name = grouped((file_name(path), path) for path in self.paths)
        wanted = self.own
        self.scan(wanted, with_names=with_names)
        while wanted:
            spelled = {header.spelled for path in wanted for header in self.headers_in(path)}
            named = (
                p for name in spelled - STANDARD_HEADERS for p in by_name.pop(file_name(name), ())
            )
            wanted = [path for path in named if not self._is_scanned(path)]
            self.scan(wanted, with_names=False)

    def scan(self, paths: Iterable[str], *, with_names: bool) -> None:
        paths_of = defaultdict(list)  # Several paths may lead to one real file, which is read once.
        for path in paths:
            real = self.real_paths.get(path)
            paths_of[real if real and real in self.paths else path].append(path)
        scans = self.scans
        known = {p for p in paths_of if p in scans and (scans[p].has_names or not with_names)}
        members = {p: self._members.get(self._names.get(p, "")) for p in paths_of.keys() - known}
        keys = {path: member and member.content_id for path, member in members.items()}
        found = {p: self._cache.find(key, with_names=with_names) for p, key in keys.items() if key}
        for path, data in self._read({path for path in keys if not found.get(path)}):
            self._check_time()
            found[path] = self._cache.scan(as_utf_8(data), with_names=with_names, key=keys[path])
        for real, same in paths_of.items():
            if scanned := found.get(real) or self.scans.get(real):
                self.scans |= dict.fromkeys([real, *same], scanned)
            else:
                self.too_large.update(same)

    def scanned(self, path: str) -> Scan | None:
        """Returns None for a file that is past the limit."""
        if not self._is_scanned(path):
            self.scan([path], with_names=False)
        return self.scans.get(path)

    def add_from_disk(self, path: str, location: str) -> None:
        """Adds a file that the build has generated, and that the release lacks."""
        self._on_disk[path] = location
        self.within_scope |= self.in_scope([path])

    def generated(self) -> set[str]:
        """The files that the build has made, and those with a template such as config.h.in."""
        templates = {path.rpartition(".")[0] for path in self.paths if path.endswith(".in")}
        return self._on_disk.keys() | (templates & self.paths)

    def headers_in(self, path: str) -> list[Header]:
        """Lists what the file includes, in every branch of its conditions."""
        directives = self.scans[path].directives if path in self.scans else ()
        if path not in self._headers:
            named = (rest for _, name, rest in directives if name.startswith(("inc", "imp")))
            self._headers[path] = list(filter(None, map(Header.parse, named)))
        return self._headers[path]

    def mentions(self, paths: set[str], names: set[str]) -> dict[str, set[str]]:
        """Maps files to those of the names that their code has, outside comments and literals."""
        pattern = re.compile(rf"\b(?:{'|'.join(map(re.escape, names))})\b")
        spellings = [name.encode() for name in names]
        texts = ((path, as_utf_8(data)) for path, data in self._read(paths if names else set()))
        return {
            path: set(pattern.findall(without_literals(without_comments(text).decode())))
            for path, text in texts
            if any(spelling in text for spelling in spellings)
        }

    def _is_scanned(self, path: str) -> bool:
        return path in self.scans or path in self.too_large

    def _read(self, paths: set[str]) -> Iterator[tuple[str, bytes]]:
        for path in sorted(paths & self._on_disk.keys()):
            with open(self._on_disk[path], "rb") as file:  # noqa: PTH123
                if len(data := file.read(MAX_CODE_FILE_BYTES + 1)) <= MAX_CODE_FILE_BYTES:
                    yield path, data
        wanted = {self._names[path]: path for path in paths & self.paths}
        if not wanted:
            return
        listed = (member for name, member in self._members.items() if name in wanted)
        fitting = {one.name: one for one in listed if one.size <= MAX_CODE_FILE_BYTES}
        chosen: Iterator[tuple[Member, Read]]
        if isinstance(self._tree, SeekableTree):  # To list a large folder again would take long.
            chosen = zip(fitting.values(), self._tree.readers(list(fitting)), strict=True)
        else:
            chosen = self._tree.chosen(lambda member: member.name in fitting)
        for member, read in chosen:
            try:
                if len(data := read()) <= MAX_CODE_FILE_BYTES:
                    yield wanted[member.name], data
            except TooLargeError:
                continue  # `scan` notes each file that does not arrive.


def as_storable(path: str) -> str:
    """Spells a path as valid UTF-8, which a name on disk need not be."""
    return path if path.isascii() else os.fsencode(path).decode(errors="backslashreplace")


def _wrapper(names: list[str]) -> str:
    """The one folder, such as engine-1.2/, that an archive has around everything."""
    tops = {name[: name.find("/") + 1] for name in names}
    return tops.pop() if len(tops) == 1 and tops.isdisjoint(_NO_WRAPPERS) else ""


def time_limit(project: ProjectSettings) -> Callable[[], None]:
    """Returns a function that raises an error once a release has taken too long."""
    seconds = project.doxygen_timeout_seconds
    deadline = time.monotonic() + seconds

    def check() -> None:
        if time.monotonic() > deadline:
            raise DoxtrendError(
                f"reading it did not end within {seconds:,} s, the setting doxygen_timeout_seconds"
            )

    return check
