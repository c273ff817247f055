"""Reusing the walks of the release that this process has read before.

A walk follows the directives of one translation unit. From one day to the next, most units reach
no directive that has changed, and walking them again would take most of the time of reading.

A walk depends on four things, and is reused only if all of them are equal:

- The directives of the files that it enters. A file keeps its `File` object for as long as its
  directives are the same, but for their lines and the values of macros. The object is updated.
- The file that each of its includes names. An include keeps its `Link` object for as long as it
  leads to the same `File`. So a new file that shadows another ends the walks that took that link.
- The flags, and what the compiler has answered.
- The macros that it has tested, and which of them are the project's own. See macros.py.

The rounds of questions to a compiler, and the trials of unset options, reuse walks in the same way.
"""

import gc
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

from doxtrend.pipeline.cpp.directives import Directive
from doxtrend.pipeline.cpp.preprocessor.macros import OwnNames
from doxtrend.pipeline.cpp.preprocessor.program import IncludeLine, outline_of, program_of
from doxtrend.pipeline.cpp.preprocessor.search import File, KnownLinks
from doxtrend.pipeline.cpp.preprocessor.walk import Configuration, Walk, walk


@dataclass
class _Release:
    """What the reading of one release has used."""

    files: dict[object, tuple[File, Sequence[Directive]]] = field(default_factory=dict)
    walks: dict[object, Walk] = field(default_factory=dict)
    own_names: OwnNames | None = None


# A reading takes the last release out of this list, so two threads never share one.
_last: list[tuple[_Release, KnownLinks]] = []


@contextmanager
def earlier_walks() -> Iterator["Walker"]:
    gc.collect(1)  # Each reading leaves reference cycles, and the collector rarely runs by itself.
    try:
        before, links = _last.pop()
    except IndexError:
        before, links = _Release(), KnownLinks()
    now, links = _Release(), KnownLinks(links)
    yield Walker(before, now, links)
    _last[:] = [(now, links)]


class Walker:
    """Gives the files and the walks of one release, and takes what it can from the one before."""

    def __init__(self, before: _Release, now: _Release, links: KnownLinks) -> None:
        self._before, self._now, self.links = before, now, links
        self._moved: set[File] = set()  # The directives of these files are on other lines now.
        self._changed_names: set[str] = set()

    def file(
        self, path: str, location: str, real_location: str | None, directives: Sequence[Directive]
    ) -> File:
        key = path, location, real_location
        file, earlier = self._before.files.get(key, (None, ()))
        if file is None or directives != earlier:
            program = program_of(directives)
            is_same = outline_of(directives) == outline_of(earlier)
            if file and is_same and program.problem == file.program.problem:
                self._changed_names |= file.program.update(program)
                self._moved.add(file)
            else:
                file = File(path, location, program, real_location)
        self._now.files[key] = file, directives
        return file

    def set_own_names(self, own: OwnNames) -> None:
        """Tells which macros are the project's own. It must come before the first walk."""
        self._now.own_names = own
        changed = own.differences_from(self._before.own_names) if self._before.own_names else None
        if changed is None:
            self._before.walks.clear()
        else:
            self._changed_names |= changed

    def walk(
        self, unit: File, setup: Configuration, unopened: frozenset[IncludeLine] = frozenset()
    ) -> Walk:
        key = unit, setup.identity, setup.toolchain.identity, setup.forced, unopened
        found = self._now.walks.get(key)
        if found is None:
            found = self._before.walks.pop(key, None)
            if found is None or not self._holds(found, setup):
                found = walk(unit, setup, unopened)
            self._now.walks[key] = found
        return found

    def _holds(self, earlier: Walk, setup: Configuration) -> bool:
        # The links come first, since following them is what finds the files that have changed.
        return (
            earlier.is_reusable
            and setup.search.finds_again(earlier.taken)
            and self._changed_names.isdisjoint(earlier.tested_names)
            and self._moved.isdisjoint([*earlier.uncertain, *earlier.errors])  # These name lines.
            and all(question(setup) == answer for question, answer in earlier.answers.items())
        )
