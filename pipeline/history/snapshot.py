"""One side of a comparison: a stored release, loaded as far as comparing needs it."""

from collections import defaultdict
from functools import cached_property
from typing import NamedTuple

from doxtrend.pipeline.store.bundle import Bundle

Edge = tuple[str, str]


class File(NamedTuple):
    kind: str
    evidence: str | None  # None where its includes are not fully known.
    is_certain: bool
    are_externals_named: bool
    is_path_guessed: bool


class Claim(NamedTuple):
    is_inferred: bool
    is_doubtful: bool


class Snapshot:
    def __init__(self, name: str, bundle: Bundle) -> None:
        self.name = name
        self.evidence: list[str] = bundle.facts["evidence"]
        self.strips_comments: bool = bundle.facts["strips_comments"]
        self.bundle = bundle
        rows = bundle.read("files").select("path", *File._fields).iter_rows()
        self.files = {path: File(*facts) for path, *facts in rows}
        self.edges: dict[Edge, Claim] = {}
        self.externals: dict[Edge, Claim] = {}
        includes = bundle.read("includes").select(
            "includer", "included", "is_external", *Claim._fields
        )
        claims = {(a, b): Claim(a, b) for a in (False, True) for b in (False, True)}
        for includer, included, is_external, is_inferred, is_doubtful in includes.iter_rows():
            edges = self.externals if is_external else self.edges
            edges[includer, included] = claims[is_inferred, is_doubtful]

    def listings(self, *, with_doc_comments: bool) -> dict[str, bytes]:
        """Four bytes for each line that is not blank."""
        rows = self.bundle.read("listings", "path", "digests", "undocumented_digests").iter_rows()
        return {
            path: whole if with_doc_comments or undocumented is None else undocumented
            for path, whole, undocumented in rows
        }

    @cached_property
    def neighbours(self) -> dict[str, set[tuple[bool, str]]]:
        """The names that each file includes (True) and is included by (False), without folders."""
        found = defaultdict(set)
        for includer, included in (*self.edges, *self.externals):
            found[includer].add((True, file_name(included).lower()))
        for includer, included in self.edges:
            found[included].add((False, file_name(includer).lower()))
        return found

    @cached_property
    def connected(self) -> set[str]:
        return {p for edge, claim in self.edges.items() if not claim.is_doubtful for p in edge}

    @cached_property
    def has_folders(self) -> bool:
        return any("/" in path for path in self.files)

    @property
    def shows_every_file(self) -> bool:
        """Graphs do not show a file that has no include and no includer."""
        return not {"xml", "page", "listing"}.isdisjoint(self.evidence)


def file_name(path: str) -> str:
    return path.rpartition("/")[2]
