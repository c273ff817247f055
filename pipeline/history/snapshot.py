"""One side of a comparison: a release, loaded as far as comparing needs it."""

from collections import defaultdict
from functools import cached_property
from typing import NamedTuple

import polars as pl

from doxtrend.pipeline.ingest.doxygen.readers.registry import shows_every_file
from doxtrend.pipeline.model.languages import file_name
from doxtrend.pipeline.store.scope import ScopedRelease

TABLES_COMPARED = ("files", "includes", "listings", "kept_figures")


class ComparedFile(NamedTuple):
    evidence: str | None  # None where its includes are not fully known.
    is_path_guessed: bool
    lines: int | None
    code_bytes: int | None
    code_digest: int | None


class Snapshot:
    def __init__(self, name: str, release: ScopedRelease) -> None:
        self.name = name
        self.evidence: list[str] = release.facts["evidence"]
        self.strips_comments: bool = release.facts["strips_comments"]
        self.shows_every_file = shows_every_file(self.evidence)
        self._tables = release.tables
        rows = release.tables["files"].select("path", *ComparedFile._fields).iter_rows()
        self.files = {path: ComparedFile(*facts) for path, *facts in rows}

    def listings(self, *, with_doc_comments: bool) -> dict[str, bytes]:
        """Returns each file's hashes: four bytes for each line that is not blank."""
        return {
            path: whole if with_doc_comments or undocumented is None else undocumented
            for path, whole, undocumented in self._tables["listings"].iter_rows()
        }

    def includes_of(self, paths: set[str]) -> list[tuple[str, str]]:
        """The project includes that lead to these files."""
        found = self._tables["includes"].filter(
            ~pl.col("is_external"), pl.col("included").is_in(list(paths))
        )
        return found.select("includer", "included").rows()

    @cached_property
    def neighbours(self) -> dict[str, set[tuple[bool, str]]]:
        """The names that each file includes (True) and is included by (False), without folders."""
        found = defaultdict(set)
        rows = self._tables["includes"].select("includer", "included", "is_external").iter_rows()
        for includer, included, is_external in rows:
            found[includer].add((True, file_name(included).lower()))
            if not is_external:
                found[included].add((False, file_name(includer).lower()))
        return found

    @cached_property
    def connected(self) -> set[str]:
        sure = self._tables["includes"].filter(~pl.col("is_external"), ~pl.col("is_doubtful"))
        return {*sure["includer"], *sure["included"]}

    @cached_property
    def has_folders(self) -> bool:
        return any("/" in path for path in self.files)
