"""A folder of a git revision, read from a mirror without a checkout."""

import os
import posixpath
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from pathlib import Path
from typing import NamedTuple

from doxtrend.pipeline.ingest.fetching.archive import archive_stem
from doxtrend.pipeline.ingest.fetching.folder import HEAD_BYTES, Folder, FolderEntry
from doxtrend.pipeline.ingest.fetching.links import follow_links, is_hidden
from doxtrend.pipeline.ingest.fetching.local_git import date_of_folder, moment_of, names_a_version
from doxtrend.pipeline.ingest.fetching.mirror import PINNED, Mirror, read_blob
from doxtrend.pipeline.model.limits import check_file_count
from doxtrend.pipeline.model.tree import BuildFacts, Glance, Member, Read, SeekableTree, Tree

_USUAL_BYTES = 2**24
_LINK, _SUBMODULE = "120000", "160000"
_OBSTACLES = {
    _LINK: "it is a link to another release",
    _SUBMODULE: "it is a submodule. Add its repository as a source",
}


class _Row(NamedTuple):
    mode: str
    kind: str
    object_id: str
    name: str


@dataclass(frozen=True)
class GitTree(Folder, SeekableTree):
    mirror: Mirror
    tree_id: str
    ref: str
    target: str  # What the ref pointed to.
    is_revision: bool = False  # The whole revision is the release, so its commit and date apply.
    folder: str = ""  # The tree is at this path in the revision.

    def members(self) -> Iterator[Member]:
        with self.mirror.start("cat-file", "--batch") as reader:
            for name, blob in _blobs(self.mirror, self.tree_id).items():
                if blob is None:
                    yield Member(name, 0, None)
                else:
                    read = partial(read_blob, reader, blob.object_id)
                    real_name = blob.name if blob.name != name else None
                    yield Member(name, 0, read, real_name, blob.object_id.encode())

    def pinned(self) -> "GitTree":
        """The same folder, under the ref that Mirror.pin gives its commit."""
        return replace(self, ref=PINNED + self.target)

    def names(self) -> list[str]:
        return [row.name for row in _list(self.mirror, self.tree_id, "-r")]

    def read(self, name: str) -> bytes:
        return self.mirror.git("cat-file", "blob", f"{self.tree_id}:{name}")

    def readers(self, names: list[str]) -> Iterator[Read]:
        blobs = _blobs(self.mirror, self.tree_id)
        wanted = [blob.object_id for name in names if (blob := blobs[name])]
        return _readers(self.mirror, self.tree_id, wanted)

    def glance(self) -> Glance:
        return Glance(self.tree_id, 0, _USUAL_BYTES)

    def entries(self) -> list[FolderEntry]:
        return [
            self._entry(row) for row in _list(self.mirror, self.tree_id) if not is_hidden(row.name)
        ]

    def head(self, name: str) -> bytes:
        """Reads a file's start only if its name suggests a map, since a read is costly."""
        return self.read(name)[:HEAD_BYTES] if "map" in name.lower() else b""

    def build_facts(self) -> BuildFacts:
        if not self.is_revision:
            return self._date_of_folder() if names_a_version(self.folder) else BuildFacts()
        listing = self.mirror.git("rev-list", "--timestamp", "--no-walk", self.target, "--")
        committed, commit = listing.decode().split()
        # This is the date of an annotated tag, or else of the commit.
        made = self.mirror.git("for-each-ref", "--format=%(creatordate:unix)", self.ref).split()
        released = moment_of(made[0] if made else committed)
        return BuildFacts(released.isoformat(), commit, moment_of(committed).isoformat())

    def _date_of_folder(self) -> BuildFacts:
        mirror = self.mirror
        mirror.fetch_history()
        cut_off = list(filter(mirror.is_root_cut_off, mirror.shallow_commits()))
        return date_of_folder(mirror.text, self.target, self.folder, cut_off)

    @contextmanager
    def opened(self, *, sees_home: bool) -> Iterator[Tree]:
        if sees_home:
            yield self
            return
        with tempfile.TemporaryDirectory(prefix="doxtrend-") as folder:
            mirror = Mirror(Path(folder) / "mirror", self.mirror.url)
            mirror.fetch({self.ref: self.target})
            yield replace(self, mirror=mirror)

    def _entry(self, row: _Row) -> FolderEntry:
        if row.kind == "tree":
            folder = posixpath.join(self.folder, row.name)
            below = replace(self, tree_id=row.object_id, is_revision=False, folder=folder)
            return FolderEntry(row.name, below)
        packed = "archives in git are not read. Name a checkout" if archive_stem(row.name) else None
        return FolderEntry(row.name, obstacle=_OBSTACLES.get(row.mode, packed))


@lru_cache(maxsize=16)
def _list(mirror: Mirror, tree_id: str, *options: str) -> list[_Row]:
    output = os.fsdecode(mirror.git("ls-tree", "-z", *options, tree_id))
    rows = (row.split("\t", 1) for row in output.split("\0") if row)
    return [_Row._make([*facts.split(), name]) for facts, name in rows]


@lru_cache(maxsize=4)
def _blobs(mirror: Mirror, tree_id: str) -> dict[str, _Row | None]:
    """The file behind each path. A submodule has none, nor has a link that leads out."""
    rows = _list(mirror, tree_id, "-r")
    check_file_count(len(rows))
    files = {row.name: row for row in rows if row.mode not in _OBSTACLES}
    links = {row.name: row.object_id for row in rows if row.mode == _LINK}
    reads = _readers(mirror, tree_id, list(links.values())) if links else ()
    targets = {name: os.fsdecode(read()) for name, read in zip(links, reads, strict=True)}
    found = {row.name: files.get(row.name) for row in rows if row.mode != _LINK}
    found |= {name: files.get(real or "") for name, real in follow_links(files, targets).items()}
    return {name: row for name, row in found.items() if not is_hidden(name)}


def _readers(mirror: Mirror, tree_id: str, object_ids: list[str]) -> Iterator[Read]:
    mirror = mirror.borrowing() or mirror
    mirror.fetch_contents(tree_id, object_ids)
    with mirror.start("cat-file", "--batch") as reader:
        yield from (partial(read_blob, reader, object_id) for object_id in object_ids)


def trees_at(mirror: Mirror, refs: list[str], folder: str) -> dict[str, GitTree | None]:
    """The folder in each of these refs, or None where it is missing."""
    asked = "".join(f"{ref}\n{ref}:{folder}\n" for ref in refs)
    answers = mirror.git("cat-file", "--batch-check", given=os.fsencode(asked)).splitlines()
    rows = [os.fsdecode(answer).split() for answer in answers]
    return {
        ref: GitTree(mirror, tree[0], ref, tip[0], True, folder) if tree[1] == "tree" else None
        for ref, tip, tree in zip(refs, rows[::2], rows[1::2], strict=True)
    }
