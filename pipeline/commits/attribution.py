"""Finding the commit in which each include came or went, and those that touched each file."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cache, lru_cache
from typing import NamedTuple

import polars as pl

from doxtrend.pipeline.commits.repository import Repository
from doxtrend.pipeline.commits.span import Span
from doxtrend.pipeline.cpp.directives import Condition, directives_in
from doxtrend.pipeline.cpp.inclusions import find_inclusions
from doxtrend.pipeline.cpp.lexing import as_utf_8, without_comments
from doxtrend.pipeline.model.languages import stripped
from doxtrend.pipeline.model.limits import COMMITS_NAMED_OF_A_FILE
from doxtrend.pipeline.store.migrations import load_release
from doxtrend.pipeline.store.table_folder import TableFolder
from doxtrend.pipeline.system.collecting import grouped

ADDED, REMOVED = "added", "removed"

_OPERAND = re.compile(rb'(?:_next)?[ \t]*(?:[<"\\]|/\*)[^\n]*')
_IMPORT = re.compile(rb"import\b")
_UPWARDS = re.compile(r"^(?:\.\./)+")


class Revision(NamedTuple):
    """A stored release, with the folder of the repository that it was read from."""

    stored: TableFolder
    subfolder: str


def tracked_places(revision: Revision, commit: str, repository: Repository) -> dict[str, str]:
    """Maps each file of the release that the commit has to its path in the repository."""
    stored, top = revision.stored, posixpath.join(revision.subfolder, "")
    tracked = (path for path in repository.regular_files(commit) if path.startswith(top))
    shown = {path: path.removeprefix(top) for path in tracked}
    if prefixes := stored.facts["strip_prefix"]:
        shown = {path: stripped(name, prefixes) for path, name in shown.items()}
    files = set(stored.read("files", "path")["path"])
    return {name: path for path, name in shown.items() if name in files}


class _Include(NamedTuple):
    included: str
    is_external: bool
    spelled: str
    is_conditional: bool


class Endpoint:
    """One of the two releases between which commits are attributed."""

    def __init__(self, revision: Revision, repository: Repository) -> None:
        self.places = tracked_places(revision, revision.stored.facts["commit"], repository)
        includes = load_release(revision.stored, "includes").tables["includes"]
        self.rows = includes.select("includer", *_Include._fields)


class _Difference(NamedTuple):
    change: str
    includer: str  # The includer has its path in the release that has the include.
    include: _Include


class Attribution:
    def __init__(self, span: Span, before: Endpoint, after: Endpoint) -> None:
        self._span, self._sides = span, {REMOVED: before, ADDED: after}
        # For each path in a release, this has the name by which the span knows its file.
        self._files = {
            REMOVED: {name: span.last_name(path) for name, path in before.places.items()},
            ADDED: after.places,
        }
        self._includes = self._of_changed_includers(before.rows, after.rows)

    def _of_changed_includers(
        self, before: pl.DataFrame, after: pl.DataFrame
    ) -> dict[str, dict[str, set[_Include]]]:
        """For each side, the includes of each file, unless the other side has just the same."""
        moved = [name for name, _ in self._files[REMOVED].items() ^ self._files[ADDED].items()]
        both = pl.concat([before, after])
        is_changed = (
            both.is_unique() | both["includer"].is_in(moved) | both["included"].is_in(moved)
        )
        changed = pl.col("includer").is_in(both.filter(is_changed)["includer"].implode())
        found: dict[str, dict[str, set[_Include]]] = {}
        for change, rows in ((REMOVED, before), (ADDED, after)):
            found[change] = defaultdict(set)
            for includer, *include in rows.filter(changed).rows():
                found[change][includer].add(_Include(*include))
        return found

    def include_rows(self, repository: Repository) -> Iterator[tuple[str, str, str, bool, str]]:
        """Yields each changed include with the commit that changed its line or its #if."""
        pending = self._differences()
        for scan in (in_any_branch, under_no_condition):
            changes = (change for file in pending for change in self._span.changes_of(file))
            blobs = dict.fromkeys(b for one in changes for b in (*one.before, one.after) if b)
            spellings: dict[str | None, frozenset[str]] = {None: frozenset()}
            spellings.update(zip(blobs, map(scan, repository.contents(blobs)), strict=True))
            left = defaultdict(list)
            for file, differences in pending.items():
                edits = [
                    change
                    for change in self._span.changes_of(file)
                    if all(spellings[blob] != spellings[change.after] for blob in change.before)
                ]
                for difference in differences:
                    change, includer, include = difference
                    has_it = self._test_for(difference, spellings)
                    if commit := self._span.commit_that_made(edits, has_it, change == ADDED):
                        yield change, includer, include.included, include.is_external, commit
                    elif not include.is_conditional:
                        left[file].append(difference)
            pending = left

    def file_rows(self) -> Iterator[tuple[str, str, str | None, list[int], list[str]]]:
        for change, files in self._files.items():
            for name, file in files.items():
                changes, path = self._span.changes_of(file), self._sides[change].places[name]
                if change == ADDED:
                    moves = [c for c in changes if c.renamed_from or not any(c.before)]
                else:
                    moves = [c for c in changes if c.renamed_from == path or not c.after]
                own = [c for c in moves if len(c.before) == 1] or moves
                touching = {
                    self._span.number[c.commit]: c.commit for c in changes if len(c.before) == 1
                }
                numbers = sorted(touching)
                latest = [touching[number] for number in numbers[::-1][:COMMITS_NAMED_OF_A_FILE]]
                yield change, name, own[-1].commit if own else None, numbers, latest

    def _differences(self) -> dict[str, list[_Difference]]:
        """Returns, by their file, the includes that the other release lacks through renames."""
        ends = {
            change: {
                _Difference(change, name, include): (file, self._target(change, include))
                for name, file in files.items()
                for include in self._includes[change].get(name, ())
            }
            for change, files in self._files.items()
        }
        in_both = set(ends[ADDED].values()) & set(ends[REMOVED].values())
        found = sorted(item for side in ends.values() for item in side.items())
        return grouped((edge[0], difference) for difference, edge in found if edge not in in_both)

    def _target(self, change: str, include: _Include) -> tuple[str, bool]:
        """Returns the name of what is included, and whether git tracks that."""
        file = None if include.is_external else self._files[change].get(include.included)
        return file or include.included, file is not None

    def _test_for(
        self, difference: _Difference, spellings: dict[str | None, frozenset[str]]
    ) -> Callable[[str | None], bool]:
        """Returns a test for whether a blob has the include, under any of its file's names."""
        change, includer, include = difference
        name, is_tracked = target = self._target(change, include)
        paths = self._span.names_of(name) if is_tracked else set()
        of_other_files = {
            other.spelled
            for side, includes in self._includes.items()
            for other in includes.get(includer, ())
            if self._target(side, other) != target
        }

        @cache
        def is_it(spelled: str) -> bool:
            return spelled not in of_other_files and may_spell(spelled, paths)

        @cache
        def has_it(blob: str | None) -> bool:
            return include.spelled in spellings[blob] or any(map(is_it, spellings[blob]))

        return has_it


def in_any_branch(data: bytes) -> frozenset[str]:
    """Returns what a file includes outside `#if 0`. Only its top is scanned, which is cached."""
    return _included_by(data[: _end_of_includes(data)], Condition.IF)


def under_no_condition(data: bytes) -> frozenset[str]:
    return _included_by(data, Condition.GUARD)


def _end_of_includes(data: bytes) -> int:
    """Returns the end of the last `#include` line, or of all data where that is unclear."""
    start = 0 if b"import" in data and _IMPORT.search(data) else len(data)
    while (start := data.rfind(b"include", 0, start)) >= 0:
        if operand := _OPERAND.match(data, start + len(b"include")):
            return len(data) if b"\\" in operand[0] else operand.end()
    return len(data)


@lru_cache(maxsize=16)
def _included_by(data: bytes, most_conditional: Condition) -> frozenset[str]:
    code = without_comments(as_utf_8(data))
    found = find_inclusions(code, directives_in(code)).found
    return frozenset(i.spelled for i in found if i.spelled and i.condition <= most_conditional)


def may_spell(spelled: str, paths: Iterable[str]) -> bool:
    """Whether some folder to search in would lead this include to one of the paths."""
    ending = _UPWARDS.sub("", posixpath.normpath(spelled.replace("\\", "/")))
    return any(f"/{path}".endswith(f"/{ending}") for path in paths)
