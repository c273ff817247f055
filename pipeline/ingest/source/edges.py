"""The includes of a release as rows: those that some unit takes, and those that each does not."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from operator import itemgetter
from typing import NamedTuple

from doxtrend.pipeline.cpp.directives import Condition
from doxtrend.pipeline.cpp.preprocessor.search import File, Link
from doxtrend.pipeline.ingest.source.files import CodeFiles
from doxtrend.pipeline.ingest.source.walking import Walked, Walks
from doxtrend.pipeline.model.diagnostics import SOURCE, ambiguity
from doxtrend.pipeline.system.collecting import closure


class Edge(NamedTuple):
    includer: str
    included: str
    is_external: bool


class Edges:
    """The includes of all walks. A file outside the scope counts as an external."""

    def __init__(self, walks: Walks, files: CodeFiles) -> None:
        self._walks, self._files = walks, files
        self._unconditional = cache(self._unconditional_lines)
        self._of = {
            link: self._edge(link) for link in walks.taken if self._is_inside(link.includer)
        }
        self.self_includers = {e.includer for e in self._of.values() if _is_loop(e)}
        self._of = {link: edge for link, edge in self._of.items() if not _is_loop(edge)}
        self.links = self._of.keys()
        self._imports = {
            e for link, e in self._of.items() if link.include.is_module and not e.is_external
        }
        self.from_file: dict[str, set[Edge]] = defaultdict(set)
        self._links_of: dict[Edge, set[Link]] = defaultdict(set)
        self._links_from: dict[File, set[Link]] = defaultdict(set)
        for link, edge in self._of.items():
            self.from_file[edge.includer].add(edge)
            self._links_from[link.includer].add(link)
            self._links_of[edge].add(link)

    def include_rows(self) -> Iterator[tuple[object, ...]]:
        """Yields the rows of `includes`.

        Of two directives for one file, the less conditional counts.
        """
        for edge, links in sorted(self._links_of.items(), key=itemgetter(0)):
            link = min(links, key=self._order) if len(links) > 1 else next(iter(links))
            line, scanned = link.include.line, self._files.scans.get(edge.includer)
            pragma = scanned.pragmas.get(line - 1) if scanned and line else None
            how = (line, *link.header, self._is_conditional(link), pragma)
            yield *edge, SOURCE, link.found.is_inferred, False, *how

    def inactive_rows(self) -> set[tuple[str, str, int | None, bool]]:
        taken = {link.include for link in self._walks.taken}
        skipped = (
            unit.configuration.search.link(file, include, include.header, 0)
            for file, unit in self._walks.first_readers.items()
            for include in (file.program.includes if self._is_inside(file) else ())
            if include.header and include not in taken
        )
        return {
            (edge.includer, edge.included, link.include.line, edge.is_external)
            for link in skipped
            if (edge := self._edge(link)) not in self.from_file[edge.includer]
            and not _is_loop(edge)
            and (link.found.file or not link.include.is_module)
        }

    def possible_rows(self) -> Iterator[tuple[str, str, bool, int | None, str, str]]:
        """Yields the rows of `possible_includes`. Some name a file that is not in the release."""
        links: list[tuple[Link, str | None]]
        links = [(link, None) for link in self.links if link.found.candidates]
        for (file, include), (cause, search) in self._walks.undecided.items():
            if not self._is_inside(file):
                continue
            if include.header is None:
                yield file.path, include.text, True, include.line, include.text, cause
                continue
            links.append((link := search.link(file, include, include.header, 0), cause))
            if not _is_loop(self._edge(link)):
                yield *self.described(link), cause
        for link, reason in links:
            where, spelled = link.include.line, link.header.spelled
            for path in link.found.candidates:
                yield link.includer.path, path, False, where, spelled, reason or ambiguity(spelled)

    def described(self, link: Link) -> tuple[str, str, bool, int | None, str]:
        return *self._edge(link), link.include.line, link.header.spelled

    def untaken_by(self, compilations: list[Walked]) -> set[Edge]:
        """The edges of other units that start at a file which these compilations read."""
        files = set[File]().union(*(one.walk.entered for one in compilations))
        others = set[Link]().union(*map(self._links_from.__getitem__, files))
        others.difference_update(*(one.walk.taken for one in compilations))
        # Two directives of a file, or two searches, may give the same edge.
        untaken = {e for e in map(self._of.__getitem__, others) if others >= self._links_of[e]}
        entered = {file.path for file in files} if self._imports else set()

        # An importer loads a module, and does not read what that includes.
        def imported_by(module: str) -> set[str]:
            return {edge.included for edge in self.from_file[module] & self._imports} - entered

        loaded = {e.included for e in self._imports - untaken if e.includer in entered} - entered
        return untaken.union(
            *(self.from_file[m] - self._imports for m in closure(loaded, imported_by))
        )

    def left_out(self) -> Iterator[tuple[Link, str]]:
        """Yields each include of a file outside the scope, with its name as an external."""
        for link, edge in self._of.items():
            if edge.is_external and link.found.file:
                yield link, edge.included

    def _edge(self, link: Link) -> Edge:
        file = link.found.file
        if file and self._is_inside(file):
            return Edge(link.includer.path, file.path, False)
        # The build's own files include by absolute paths, which would differ on each machine.
        is_absolute = file and link.header.spelled.startswith("/")
        return Edge(
            link.includer.path, file.path if file and is_absolute else link.header.spelled, True
        )

    def _is_inside(self, file: File) -> bool:
        return file.path in self._files.within_scope

    def _is_conditional(self, link: Link) -> bool:
        path, line = link.includer.path, link.include.line
        return bool(line and path in self._files.scans and line not in self._unconditional(path))

    def _unconditional_lines(self, path: str) -> set[int]:
        """Returns the lines of the includes that are under no `#if` but an include guard."""
        found = self._files.scans[path].inclusions
        return {one.index_in_file + 1 for one in found if one.condition == Condition.NONE}

    def _order(self, link: Link) -> tuple[bool, int, str, bool]:
        line, spelled = link.include.line or 0, link.header.spelled
        return self._is_conditional(link), line, spelled, link.found.is_inferred


def _is_loop(edge: Edge) -> bool:
    return edge.includer == edge.included and not edge.is_external
