"""Finding the commit in which each include came or went, and those that touched each file."""

import posixpath
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any, NamedTuple

import polars as pl

from doxtrend.pipeline.commits.links import commit_page
from doxtrend.pipeline.commits.repository import Repository
from doxtrend.pipeline.commits.span import Span
from doxtrend.pipeline.commits.versions import Versions, may_spell
from doxtrend.pipeline.model.languages import C_SUFFIXES, file_name
from doxtrend.pipeline.normalise.catalogue import stripped
from doxtrend.pipeline.store.migrations import load_release
from doxtrend.pipeline.store.table_folder import PackedTables, TableFolder

ADDED, REMOVED = "added", "removed"

_TEXT = pl.String()
# In both, `change` names the release that the paths are of: the new one, or the one before.
SCHEMAS: dict[str, dict[str, pl.DataType]] = {
    "include_commits": {
        **dict.fromkeys(("change", "includer", "included"), _TEXT),
        "is_external": pl.Boolean(),
        "commit": _TEXT,
    },
    # `commit` gave the file this path, or took it away. `commits` has a number for each that
    # touched the file.
    "file_commits": {
        **dict.fromkeys(("change", "path", "commit"), _TEXT),
        "commits": pl.List(pl.Int64),
    },
    "commits": dict.fromkeys(("commit", "commit_subject", "commit_url"), _TEXT),
}


class Revision(NamedTuple):
    """A stored release, with the folder of the repository that it was read from."""

    stored: TableFolder
    subfolder: str


class _Include(NamedTuple):
    included: str
    is_external: bool
    spelled: str


class _Side:
    """One of the two releases."""

    def __init__(self, revision: Revision, repository: Repository) -> None:
        stored, top = revision.stored, posixpath.join(revision.subfolder, "")
        tracked = (p for p in repository.regular_files(stored.facts["commit"]) if p.startswith(top))
        prefixes = stored.facts["strip_prefix"]
        shown = {path: stripped(path.removeprefix(top), prefixes) for path in tracked}
        tables = load_release(stored, "files", "includes").tables
        files = set(tables["files"]["path"])
        # For each file of the release that git tracks, this has its path in the repository.
        self.places = {name: path for path, name in shown.items() if name in files}
        self.includes: dict[str, set[_Include]] = defaultdict(set)
        for includer, *include in tables["includes"].select("includer", *_Include._fields).rows():
            self.includes[includer].add(_Include(*include))


def trace(repository: Repository, old: Revision, new: Revision) -> PackedTables:
    """Where no commit can be told, the fact `obstacle` says why."""
    first, last = old.stored.facts["commit"], new.stored.facts["commit"]
    if not repository.has(first) or not repository.has(last):
        return untraced("the repository lacks the commit of one of the two", may_pass=True)
    parents = repository.parents_between(first, last)
    if repository.is_shallow and not all(parents.values()):
        return untraced("the repository is a shallow clone. Fetch its history", may_pass=True)
    starts_outside = any(p not in parents for own in parents.values() for p in own)
    if first != last and not starts_outside:
        reason = "the two share no history" if parents else "it is an ancestor of that release"
        return untraced(reason, may_pass=False)
    before, after = _Side(old, repository), _Side(new, repository)
    places = (*before.places.values(), *after.places.values())
    endings = {posixpath.splitext(place)[1] or file_name(place) for place in places}
    endings |= {f".{suffix}" for suffix in C_SUFFIXES}
    tracer = _Tracer(Span(parents, repository.changes(parents, endings)), before, after)
    with repository.reading(tracer.blobs()) as read:
        includes = list(tracer.include_rows(read))
    files, page = list(tracer.file_rows()), commit_page(repository.address)
    named = {row[-1] for row in includes} | {commit for _, _, commit, _ in files if commit}
    subjects = sorted(repository.subjects(named).items())
    commits = [(commit, subject, page and page + commit) for commit, subject in subjects]
    rows: dict[str, list[Any]] = {
        "include_commits": includes,
        "file_commits": files,
        "commits": commits,
    }
    tables = {name: pl.DataFrame(rows[name], SCHEMAS[name], orient="row") for name in SCHEMAS}
    return PackedTables.of(tables, {})


def untraced(obstacle: str, *, may_pass: bool) -> PackedTables:
    """The next run tries again where the obstacle may pass."""
    tables = {name: pl.DataFrame(schema=schema) for name, schema in SCHEMAS.items()}
    return PackedTables.of(tables, {"obstacle": obstacle, "may_pass": may_pass})


class _Tracer:
    def __init__(self, span: Span, before: _Side, after: _Side) -> None:
        self._span, self._sides = span, {REMOVED: before, ADDED: after}
        # For each path in a release, this has the name by which the span knows its file.
        self._files = {
            REMOVED: {name: span.last_name(path) for name, path in before.places.items()},
            ADDED: after.places,
        }
        # For each such file, these are its includes that the other release lacks by these paths.
        self._differing: dict[str, list[tuple[str, str, _Include]]] = defaultdict(list)
        for change, here, there in ((REMOVED, before, after), (ADDED, after, before)):
            for name, file in self._files[change].items():
                others = {include[:2] for include in there.includes.get(name, ())}
                for include in sorted(here.includes.get(name, ())):
                    if include[:2] not in others:
                        self._differing[file].append((change, name, include))

    def blobs(self) -> set[str]:
        changes = (change for file in self._differing for change in self._span.changes_of(file))
        return {blob for change in changes for blob in (*change.before, change.after) if blob}

    def include_rows(
        self, read: Callable[[str], bytes]
    ) -> Iterator[tuple[str, str, str, bool, str]]:
        for file, differing in self._differing.items():
            versions = Versions(read)
            for change, name, include in differing:
                if commit := self._commit_of(file, versions, change, name, include):
                    yield change, name, include.included, include.is_external, commit

    def file_rows(self) -> Iterator[tuple[str, str, str | None, list[int]]]:
        for change, files in self._files.items():
            for name, file in files.items():
                changes, path = self._span.changes_of(file), self._sides[change].places[name]
                if change == ADDED:
                    moves = [c for c in changes if c.renamed_from or not any(c.before)]
                else:
                    moves = [c for c in changes if c.renamed_from == path or not c.after]
                own = [c for c in moves if len(c.before) == 1] or moves
                touching = {self._span.number[c.commit] for c in changes if len(c.before) == 1}
                yield change, name, own[-1].commit if own else None, sorted(touching)

    def _commit_of(
        self, file: str, versions: Versions, change: str, name: str, include: _Include
    ) -> str | None:
        """Its line came or went, or else an #if around that line did."""
        is_it = self._spelling_test(change, name, include)
        for spellings in (versions.spellings, versions.spellings_under_no_if):

            def has_it(blob: str | None, of: Callable[..., frozenset[str]] = spellings) -> bool:
                return any(map(is_it, of(blob)))

            if commit := self._span.commit_that_made(file, cache(has_it), change == ADDED):
                return commit
        return None

    def _spelling_test(self, change: str, name: str, include: _Include) -> Callable[[str], bool]:
        """An include may be spelled otherwise in between, and its file may have other paths."""
        target = None if include.is_external else self._files[change].get(include.included)
        paths = self._span.names_of(target) if target else set()
        of_other_files = {
            other.spelled
            for side, release in self._sides.items()
            for other in release.includes.get(name, ())
            if other.is_external or self._files[side].get(other.included) != target
        }

        @cache
        def is_it(spelled: str) -> bool:
            return spelled == include.spelled or (
                spelled not in of_other_files and may_spell(spelled, paths)
            )

        return is_it
